import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { readText } from "../files/read.ts";
import type { HookCall } from "../hooks/calls.ts";
import type { DiscoveredFolder } from "../hooks/discover.ts";
import { interpreterOf, REQUIREMENTS } from "./programs.ts";

type Image = "lambda" | "container";

/** Python itself knows its standard library, and which package a module comes from. */
function pythonWarnings({ dir, files, frameworkDir }: DiscoveredFolder, hook: string, image: Image): string[] {
  const inside = files.map(({ path }) => path).filter((path) => basename(path) === REQUIREMENTS);
  const lists = [...inside, `../${REQUIREMENTS}`].map((path) => join(dir, path)).filter(existsSync);
  const options = { input: lists.map((file) => readText(file)).join("\n"), encoding: "utf8" } as const;
  const { status, stdout } = spawnSync("python3", [join(frameworkDir, "python_imports.py"), dir, hook], options);
  if (status !== 0) return [`hook ${hook}: its imports were not checked, which needs python3 3.10 or later.`];
  return Object.entries<boolean>(JSON.parse(stdout)).flatMap(([name, required]) => {
    const lacks = `hook ${hook} imports ${name}, which the image lacks.`;
    if (image === "lambda") return `${lacks} Add a layer that has it, or deploy a container.`;
    return required || name === "yaml" ? [] : `${lacks} List its package in a ${REQUIREMENTS} beside the hook.`;
  });
}

/** A bundle takes only the packages inside the folder of hooks. */
function nodeWarnings({ files }: DiscoveredFolder, hook: string, script: string): string[] {
  const imports = script.matchAll(/\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?\w[\w.:-]*)[^"'\s]*["']/g);
  return [...new Set([...imports].map(([, name]) => name as string))]
    .filter((name) => !isBuiltin(name) && !files.some(({ path }) => path.includes(`node_modules/${name}/`)))
    .map((name) => `hook ${hook} imports ${name}, which the image lacks. Install it inside the folder of hooks.`);
}

/** Names what the Python and Node hooks in use import and will not find where they are deployed. */
export function importWarnings(calls: readonly HookCall[], image: Image): string[] {
  return [...new Set(calls.map(({ folder }) => folder))].flatMap((folder) => {
    const hops = calls.flatMap((call) => (call.folder === folder ? call.routes.flatMap((route) => route.hops) : []));
    return folder.files.flatMap(({ path, script = "" }) => {
      if (!hops.some(({ hook }) => hook === path)) return [];
      const interpreter = interpreterOf(script);
      if (interpreter.startsWith("python")) return pythonWarnings(folder, path, image);
      return interpreter === "node" ? nodeWarnings(folder, path, script) : [];
    });
  });
}
