import { type CommanderError, Option, Command as Parser } from "commander";
import { type Command, type Flag, type Flags, type FlagValues, UsageError } from "./command.ts";

/** Commander would let the last of two values win, and take the next flag or an unset shell variable as a value. */
function readValue(name: string, flag: Flag, value: string, earlier: unknown): string | string[] {
  if (value === "" || value.startsWith("--")) throw new UsageError(`--${name} needs a value: ${flag.value}.`);
  if (flag.choices && !flag.choices.includes(value)) {
    throw new UsageError(`--${name} takes one of ${flag.choices.join(", ")}, not ${JSON.stringify(value)}.`);
  }
  if (flag.multiple) return [...((earlier as string[] | undefined) ?? []), value];
  if (earlier !== undefined) throw new UsageError(`--${name} is given more than once.`);
  return value;
}

function optionFor(name: string, flag: Flag): Option {
  const value = flag.value === undefined ? "" : ` <${flag.choices?.join("|") ?? flag.value}>`;
  const option = new Option(`${flag.short ? `-${flag.short}, ` : ""}--${name}${value}`, flag.help);
  // A flag such as --no-preserve is a switch under its own name.
  option.negate = false;
  return value ? option.argParser((given, earlier) => readValue(name, flag, given, earlier)) : option;
}

function throwAsUsage({ message }: CommanderError): never {
  throw new UsageError(message.replace(/^error: /, "").replace(/\n\((.*)\)$/, ". $1"));
}

function parserFor({ args, flags }: Command): Parser {
  const parser = new Parser()
    .helpOption("-h, --help", "print this help")
    .allowExcessArguments()
    .configureOutput({ outputError() {} })
    .exitOverride(throwAsUsage);
  for (const arg of args) parser.argument(arg);
  for (const [name, flag] of Object.entries(flags)) parser.addOption(optionFor(name, flag));
  return parser;
}

/** Checks a command line against what the command declares. */
export function parseArguments(command: Command, argv: string[]): [[string, ...string[]], FlagValues<Flags>] {
  const parser = parserFor(command).parse(argv, { from: "user" });
  const extra = parser.registeredArguments.at(-1)?.variadic ? undefined : parser.args[command.args.length];
  if (extra !== undefined) throw new UsageError(`${JSON.stringify(extra)} is one argument too many.`);
  const values = Object.entries(command.flags).map(([name, flag], index) => {
    const given = parser.getOptionValue((parser.options[index] as Option).attributeName());
    // Checked after parsing, so that a misspelt flag is reported as that, and not as a missing one.
    if (flag.required && given === undefined) throw new UsageError(`--${name} ${flag.value} is required.`);
    return [name, given ?? (flag.multiple ? [] : flag.value === undefined ? false : undefined)];
  });
  return [parser.args as [string, ...string[]], Object.fromEntries(values)];
}

/** What follows a command's name in the shortest call of it. */
export function usageOf({ args, flags }: Command): string {
  const required = Object.entries(flags).flatMap(([name, flag]) => (flag.required ? `--${name} ${flag.value}` : []));
  return [...args, ...required, "[options]"].join(" ");
}

export function commandHelp(name: string, summary: string, command: Command): string {
  const parser = parserFor(command).name(`crdshift ${name}`).usage(usageOf(command)).description(summary);
  return `${parser.helpInformation()}\nExample:\n  ${command.example}`;
}

/** Lists the commands, given as their summaries by name under the heading of each job. */
export function overview(jobs: Readonly<Record<string, Readonly<Record<string, string>>>>): string {
  const parser = new Parser("crdshift")
    .usage("COMMAND [arguments] [options]")
    .description("A conversion webhook for Kubernetes CRDs. FUNCTION is a function's folder or its index file.")
    .helpOption(false)
    .helpCommand(false);
  for (const [job, commands] of Object.entries(jobs)) {
    for (const [name, summary] of Object.entries(commands)) parser.command(name).summary(summary).helpGroup(`${job}:`);
  }
  return `${parser.helpInformation()}\nRun "crdshift COMMAND --help" for its options and an example.`;
}
