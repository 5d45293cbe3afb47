import { createRequire } from "node:module";
import { suggestion } from "../core/nearest.ts";
import { commandHelp, overview, parseArguments } from "./arguments.ts";
import { type Command, UsageError } from "./command.ts";
import { print, reportFailure, say } from "./output.ts";

/** Each command with its summary, by job. Its file in `commands/` is loaded only when it is named. */
export const JOBS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Write a function": {
    init: "Start a project, with an example function, its tests and a CDK app",
    scaffold: "Write a whole function, with the rules that the schemas imply",
    generate: "Write the typed module of each CRD",
  },
  "Try it without a cluster": {
    check: "Account for every schema difference, and test the laws on generated objects",
    explain: "Show an object in each version, and say what is hidden in it; FILE may be - for standard input",
    convert: "Convert manifests to another version, without a cluster; FILE may be a folder, or - for standard input",
    serve: "Serve a function over HTTP or HTTPS",
  },
  "Ship it": {
    bundle: "Write a function's deployable index.mjs, and what its platform needs beside it",
    crds: "Print a function's CRDs with their conversion block",
    releases: "List the releases of a Lambda function, or delete one",
  },
  "Connect and watch a cluster": {
    diff: "Compare the function with a cluster, a webhook or another function; exits with 1 on a difference",
    wire: "Prove an endpoint, compare it with what the cluster has, then install or update the CRDs with it",
    doctor: "Examine a wired cluster, only reading; exits with 1 on an error or a warning",
  },
  "Retire a version or a function": {
    migrate: "Rewrite stored objects in the storage version, and clear the way to remove a version",
    unwire: "Take the conversion block out of the function's CRDs, or put back the one that wire replaced",
    uninstall: "Delete those of the function's CRDs that have no objects",
  },
};

const SUMMARIES = new Map(Object.values(JOBS).flatMap((commands) => Object.entries(commands)));

function answer(text: string): number {
  print(text);
  return 0;
}

async function dispatch([name, ...rest]: string[]): Promise<number> {
  if (name === undefined) {
    say(overview(JOBS));
    return 2;
  }
  if (name === "--version") return answer(createRequire(import.meta.url)("crdshift/package.json").version);
  if (name === "help" && rest[0]) return dispatch([rest[0], "--help"]);
  if (["help", "--help", "-h"].includes(name)) return answer(overview(JOBS));
  const summary = SUMMARIES.get(name);
  if (!summary) throw new UsageError(`${JSON.stringify(name)} is not a command.${suggestion(name, SUMMARIES.keys())}`);
  const command: Command = (await import(`./commands/${name}.js`)).default;
  if (rest.includes("--help") || rest.includes("-h")) return answer(commandHelp(name, summary, command));
  return command.run(...parseArguments(command, rest));
}

/** Runs a command line and gives its exit status. */
export async function main(argv: string[]): Promise<number> {
  try {
    return await dispatch(argv);
  } catch (error) {
    const status = reportFailure(error);
    if (status === 2) say(`Run "crdshift ${SUMMARIES.has(argv[0] ?? "") ? `${argv[0]} ` : ""}--help" for usage.`);
    return status;
  }
}
