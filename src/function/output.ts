import { chmodSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { writeAtomically } from "../files/write.ts";
import { type HooksManifest, MANIFEST_FILE } from "../hooks/types.ts";
import type { BundleFiles } from "./companions.ts";
import type { LoadedFunction } from "./load.ts";
import { isWithin } from "./locate.ts";

/** Resolves the symbolic links of a path whose end may not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** What an earlier bundle wrote for its hooks. Nothing else in the folder is ours to remove. */
function earlierHookFiles(outDir: string): string[] {
  try {
    const { modes }: HooksManifest = JSON.parse(readFileSync(join(outDir, MANIFEST_FILE), "utf8"));
    return [...Object.keys(modes), MANIFEST_FILE].filter((path) => isWithin(outDir, resolve(outDir, path)));
  } catch {
    return [];
  }
}

/** Writes a bundle's files, readable by the other user as whom platforms run them. */
export function writeBundle(loaded: LoadedFunction, outDir: string, files: BundleFiles): void {
  const out = realPath(resolve(outDir));
  const hookDirs = loaded.hookCalls.map(({ folder }) => realpathSync(folder.dir));
  const amongHooks = (path: string): boolean => hookDirs.some((dir) => isWithin(dir, join(out, path)));
  if (out === loaded.folder || [...files.keys()].some(amongHooks)) {
    throw new Error(`A bundle in ${outDir} would mix with the function's own files. Choose another folder.`);
  }
  const obsolete = earlierHookFiles(out).filter((path) => !files.has(path));
  writeAtomically(new Map([...files].map(([path, { content }]) => [join(outDir, path), content])));
  for (const path of obsolete) rmSync(join(out, path), { force: true });
  for (const [path, { executable }] of files) {
    chmodSync(join(out, path), executable ? 0o755 : 0o644);
    for (let dir = dirname(path); dir !== "."; dir = dirname(dir)) chmodSync(join(out, dir), 0o755);
  }
}
