import { realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const INDEX_FILES = ["index.ts", "index.mts", "index.js", "index.mjs"];

export interface FunctionPlace {
  /** The name of its folder. */
  readonly name: string;
  /** Absolute, with symbolic links resolved. */
  readonly folder: string;
  /** Its index file; none if the function is only `crds/` and `hooks/`. */
  readonly index?: string;
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** Whether a folder is a function: it has an index file, or hooks. */
export function isFunctionFolder(folder: string): boolean {
  return (
    INDEX_FILES.some((name) => kindOf(join(folder, name)) === "file") || kindOf(join(folder, "hooks")) === "folder"
  );
}

/** Finds a function from its folder or its index file. */
export function locateFunction(path: string): FunctionPlace {
  const kind = kindOf(path);
  if (kind === undefined) throw new Error(`${path} does not exist. Name a function's folder or its index file.`);
  if (kind === "file" && !/\.[cm]?[jt]s$/.test(path)) {
    throw new Error(`${path} is not TypeScript or JavaScript. Name a function's folder or its index file.`);
  }
  if (kind === "folder" && !isFunctionFolder(path)) {
    throw new Error(
      `${path} is not a function: it has neither index.ts nor hooks/. "crdshift scaffold" writes one from a CRD.`,
    );
  }
  const given = kind === "file" ? dirname(resolve(path)) : resolve(path);
  const folder = realpathSync(given);
  const candidates = kind === "file" ? [basename(path)] : INDEX_FILES;
  const index = candidates.map((name) => join(folder, name)).find((file) => kindOf(file) === "file");
  return { name: basename(given), folder, index: index && realpathSync(index) };
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path as messages show it: from the working directory, if it lies below that. */
export function shown(path: string): string {
  return isWithin(process.cwd(), path) ? relative(process.cwd(), path) || "." : path;
}

/** A relative path with forward slashes, as URLs and manifests spell it. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).split(sep).join("/");
}
