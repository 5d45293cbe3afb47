import { basename } from "node:path";
import type { HookCall } from "../hooks/calls.ts";
import type { HookFile } from "../hooks/discover.ts";

const IN_LAMBDA = ["bash", "sh", "node"];
/** Stands for a hook that is compiled, and so needs no interpreter but the right processor. */
const BINARY = "";

/** Lists the packages of Python hooks. It lies among them, or beside their folder. */
export const REQUIREMENTS = "requirements.txt";

function interpreterOf(script: string): string {
  const [program = "sh", ...words] = /^#!\s*(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? [];
  return basename(basename(program) === "env" ? (words.find((word) => !/^-|=/.test(word)) ?? "sh") : program);
}

function toolsOf({ script = "" }: HookFile): string[] {
  const code = script.replace(/^\s*#.*/gm, "").replace(/context::(get|has|is_\w+)/g, "jq");
  return code.match(/(?<![\w.-])(jq|yq|python3?|kubectl)(?=\s)/g) ?? [];
}

/** Each program that the hooks in use are seen to need, with one hook that needs it. */
function needs(calls: readonly HookCall[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const { folder, routes } of calls) {
    const used = new Set(routes.flatMap(({ hops }) => hops.map(({ hook }) => hook)));
    const libraries = folder.files.filter(({ path }) => !used.has(path) && /\.(ba)?sh$/.test(path));
    for (const file of folder.files.filter(({ path }) => used.has(path))) {
      const interpreter = file.script === undefined ? BINARY : interpreterOf(file.script);
      const sourced = libraries.filter(({ path }) => file.script?.includes(basename(path)));
      const tools = interpreter.endsWith("sh") ? [file, ...sourced].flatMap(toolsOf) : [];
      for (const program of [interpreter, ...tools]) if (!found.has(program)) found.set(program, file.path);
    }
  }
  return found;
}

/** The interpreters and common tools that hooks need, judged by their text. */
export function programsOf(calls: readonly HookCall[]): string[] {
  return [...needs(calls).keys()].filter((program) => program !== BINARY).sort();
}

export function lambdaWarnings(calls: readonly HookCall[]): string[] {
  return [...needs(calls)]
    .filter(([program]) => !IN_LAMBDA.includes(program))
    .map(([program, hook]) =>
      program === BINARY
        ? `hook ${hook} is a compiled program. On Lambda it must be built for Linux on the function's architecture.`
        : `hook ${hook} needs ${program}, which Lambda's Node image lacks. Add a layer with bin/${program}, or deploy a container.`,
    );
}
