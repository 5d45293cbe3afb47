import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { stringifyJson } from "../core/json/text.ts";
import type { HookCall } from "../hooks/calls.ts";
import { type HooksManifest, MANIFEST_FILE } from "../hooks/types.ts";
import { isWithin, portablePath } from "./locate.ts";
import { programsOf, REQUIREMENTS } from "./programs.ts";

export interface BundleFile {
  readonly content: string | Uint8Array;
  readonly executable?: boolean;
}

/** Files by their path in the bundle. */
export type BundleFiles = Map<string, BundleFile>;

/** The hooks with their libraries and snapshots, our shell library, and the manifest of them all. */
export function hookFiles(calls: readonly HookCall[]): BundleFiles {
  const files: BundleFiles = new Map();
  const dirs = [...new Set(calls.map(({ folder }) => folder.dir))];
  const listed = calls.map(({ crd, folder, routes }) => {
    const index = dirs.indexOf(folder.dir);
    const suffix = index === 0 ? "" : `-${index + 1}`;
    const [dir, snapshotsDir] = [`hooks${suffix}`, `snapshots${suffix}`];
    for (const { path, executable } of folder.files) {
      files.set(`${dir}/${path}`, { content: readFileSync(join(folder.dir, path)), executable });
    }
    for (const { id } of routes.flatMap(({ hops }) => hops.flatMap((hop) => hop.snapshots))) {
      files.set(`${snapshotsDir}/${id}.json`, { content: `${stringifyJson(folder.snapshot(id))}\n` });
    }
    const beside = join(folder.dir, "..", REQUIREMENTS);
    if (existsSync(beside)) files.set(`${dir}-${REQUIREMENTS}`, { content: readFileSync(beside) });
    for (const name of ["shell_lib.sh", "shell_paths.sh"]) {
      files.set(name, { content: readFileSync(join(folder.frameworkDir, name)) });
    }
    return { crd, dir, snapshotsDir, imagePaths: folder.imagePaths, routes };
  });
  if (calls.length === 0) return files;
  const modes = Object.fromEntries([...files].map(([path, { executable }]) => [path, executable ? "755" : "644"]));
  const manifest: HooksManifest = { calls: listed, modes, programs: programsOf(calls) };
  return files.set(MANIFEST_FILE, { content: `${JSON.stringify(manifest, null, 2)}\n` });
}

/** The files of its own folder that a function read while it loaded, such as a CRD that it parses. */
export function dataFiles(folder: string, reads: readonly string[]): BundleFiles {
  const own = reads.filter((path) => isOwnFile(folder, path)).sort();
  return new Map(own.map((path) => [portablePath(folder, path), { content: readFileSync(path) }]));
}

/** Whether a bundle can hold this file. A relative path starts at the working directory, which differs where it runs. */
export function isOwnFile(folder: string, path: string): boolean {
  return isAbsolute(path) && isWithin(folder, path);
}
