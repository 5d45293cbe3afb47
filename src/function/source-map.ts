import { SourceMap } from "node:module";
import { join, resolve } from "node:path";
import { isWithin, portablePath, shown } from "./locate.ts";
import { PACKAGE_ROOT } from "./package.ts";

function isOurs(file: string): boolean {
  return ["src", "dist"].some((folder) => isWithin(join(PACKAGE_ROOT, folder), file));
}

/** Whether a file is the author's: neither a dependency nor part of crdshift. */
export function isAuthors(file: string, folder: string): boolean {
  return !isOurs(file) && !portablePath(folder, file).split("/").includes("node_modules");
}

function sourceFile(source: string, folder: string): string {
  return resolve(folder, decodeURI(source));
}

/** Names each source so that the map is the same wherever the function and crdshift lie. */
export function portableMap(map: string, folder: string): string {
  const parsed = JSON.parse(map);
  parsed.sources = parsed.sources.map((source: string) => {
    const file = sourceFile(source, folder);
    if (isOurs(file)) return `node_modules/crdshift/${portablePath(PACKAGE_ROOT, file)}`;
    return source.replace(/^.*\/node_modules\//, "node_modules/");
  });
  return `${JSON.stringify(parsed)}\n`;
}

/** The innermost `file:line` of the author's in a stack that passes through the compiled file `name`. */
export function authorsLine(stack: string, name: string, map: string, folder: string): string | undefined {
  const lookup = new SourceMap(JSON.parse(map));
  for (const frame of stack.split("\n").filter((line) => line.includes(name))) {
    const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame) ?? [];
    const entry = lookup.findEntry(Number(line) - 1, Number(column) - 1);
    if (!("originalSource" in entry) || /^[a-z-]+:|^crdshift-entry/.test(entry.originalSource)) continue;
    const file = sourceFile(entry.originalSource, folder);
    if (isAuthors(file, folder)) return `${shown(file)}:${entry.originalLine + 1}`;
  }
  return undefined;
}
