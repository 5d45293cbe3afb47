import { parseArgs } from "node:util";
import { suggestion } from "../core/nearest.ts";
import { type Command, type Flag, type Flags, type FlagValues, UsageError } from "./command.ts";

type Given = string | undefined;

function flagValue(name: string, flag: Flag, given: readonly Given[]): unknown {
  if (flag.value === undefined) {
    if (given.some((value) => value !== undefined)) throw new UsageError(`--${name} takes no value.`);
    return given.length > 0;
  }
  if (flag.required && given.length === 0) throw new UsageError(`--${name} ${flag.value} is required.`);
  if (!flag.multiple && given.length > 1) throw new UsageError(`--${name} is given more than once.`);
  for (const value of given) {
    if (!value || value.startsWith("--")) throw new UsageError(`--${name} needs a value: ${flag.value}.`);
    if (flag.choices && !flag.choices.includes(value)) {
      throw new UsageError(`--${name} takes one of ${flag.choices.join(", ")}, not ${JSON.stringify(value)}.`);
    }
  }
  return flag.multiple ? given : given[0];
}

/** Checks a command line against what the command declares. */
export function parseArguments(command: Command, argv: string[]): [[string, ...string[]], FlagValues<Flags>] {
  const flags = Object.entries(command.flags);
  const options = Object.fromEntries(
    flags.map(([name, { value, short }]) => [
      name,
      { type: value === undefined ? ("boolean" as const) : ("string" as const), ...(short ? { short } : {}) },
    ]),
  );
  const { tokens, positionals } = parseArgs({ args: argv, options, strict: false, tokens: true });
  const given = new Map<string, Given[]>(flags.map(([name]) => [name, []]));
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const values = given.get(token.name);
    if (!values) {
      const known = flags.map(([name]) => `--${name}`);
      throw new UsageError(`${token.rawName} is not a flag of this command.${suggestion(token.rawName, known)}`);
    }
    values.push(token.value);
  }
  const missing = command.args[positionals.length];
  if (missing && !missing.startsWith("[")) throw new UsageError(`${missing.replace("...", "")} is missing.`);
  const extra = positionals[command.args.length];
  if (extra !== undefined && !command.args.at(-1)?.includes("...")) {
    throw new UsageError(`${JSON.stringify(extra)} is one argument too many.`);
  }
  const values = Object.fromEntries(flags.map(([name, flag]) => [name, flagValue(name, flag, given.get(name) ?? [])]));
  return [positionals as [string, ...string[]], values as FlagValues<Flags>];
}
