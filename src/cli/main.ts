import { createRequire } from "node:module";
import { suggestion } from "../core/nearest.ts";
import { parseArguments } from "./arguments.ts";
import { type Command, UsageError } from "./command.ts";
import { commandHelp, overview } from "./help.ts";

const COMMANDS: readonly string[] = [
  "init",
  "generate",
  "scaffold",
  "check",
  "explain",
  "convert",
  "serve",
  "bundle",
  "crds",
  "diff",
  "wire",
  "doctor",
  "releases",
  "migrate",
  "unwire",
  "uninstall",
];

async function load(name: string): Promise<Command> {
  return (await import(`./commands/${name}.js`)).default;
}

async function overviewText(): Promise<string> {
  return overview(await Promise.all(COMMANDS.map(async (name) => [name, await load(name)] as const)));
}

function print(text: string): number {
  console.log(text);
  return 0;
}

async function dispatch([name, ...rest]: string[]): Promise<number> {
  if (name === undefined) {
    console.error(await overviewText());
    return 2;
  }
  if (name === "--version") return print(createRequire(import.meta.url)("crdshift/package.json").version);
  if (name === "help" && rest[0]) return dispatch([rest[0], "--help"]);
  if (["help", "--help", "-h"].includes(name)) return print(await overviewText());
  if (!COMMANDS.includes(name)) {
    throw new UsageError(`${JSON.stringify(name)} is not a command.${suggestion(name, COMMANDS)}`);
  }
  const command = await load(name);
  if (rest.includes("--help") || rest.includes("-h")) return print(commandHelp(name, command));
  return command.run(...parseArguments(command, rest));
}

/** Runs a command line and gives its exit status. A stack is printed only when `CRDSHIFT_DEBUG` is set. */
export async function main(argv: string[]): Promise<number> {
  try {
    return await dispatch(argv);
  } catch (error) {
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    console.error(`crdshift: ${process.env.CRDSHIFT_DEBUG ? stack : message}`);
    if (!(error instanceof UsageError)) return 1;
    console.error(`Run "crdshift ${COMMANDS.includes(argv[0] ?? "") ? `${argv[0]} ` : ""}--help" for usage.`);
    return 2;
  }
}
