import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../core/json/text.ts";
import type { HookCall } from "../hooks/calls.ts";
import { listFolder } from "../hooks/listing.ts";
import { type HooksManifest, MANIFEST_FILE } from "../hooks/types.ts";
import { shown } from "./locate.ts";
import { programsOf, REQUIREMENTS } from "./programs.ts";
import { isAuthors } from "./source-map.ts";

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

/** Never data, at any depth: what is hidden, installed or built, tests, and TypeScript, which is compiled in. */
const NEVER_DATA =
  /(^|\/)(\.|(node_modules|cdk\.out|__pycache__|tests?|__tests__|__snapshots__)\/)|[._](test|spec)\.\w+$|\.[cm]?ts$/;

/** In the function's folder these are for tools and people, or are secret. They are data only if its code names them. */
const SELDOM_DATA =
  /^(crds|examples|snapshots|testdata|accepted\.yaml|README\.md|(package(-lock)?|tsconfig|cdk|outputs)\.json|kubeconfig|[^/]*\.(kubeconfig|key|pem))(\/|$)/;

/** Lambda takes 250 MB in all. A folder with more than this is seldom meant to be deployed. */
const MAX_DATA_MIB = 100;

/** The files of a function's folder that its code may read, at any time. `inputs` are the files that were compiled. */
export function dataFiles(folder: string, inputs: readonly string[]): BundleFiles {
  const own = inputs.filter(
    (file) => isAuthors(file, folder) && /(?<!\.gen)\.[cm]?[jt]s$/.test(file) && existsSync(file),
  );
  const code = own.map((file) => readFileSync(file, "utf8").replace(/["'`/]/g, "/")).join("\n");
  const files = listFolder(folder, (path) => {
    const [, seldom] = SELDOM_DATA.exec(path) ?? [];
    if (NEVER_DATA.test(path) || (seldom && !code.includes(`/${seldom}/`))) return true;
    // Such a folder holds an earlier bundle.
    return own.includes(join(folder, path)) || (path.endsWith("/") && existsSync(join(folder, path, "index.mjs.map")));
  });
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_DATA_MIB * 2 ** 20) {
    const [largest] = files.toSorted((a, b) => b.size - a.size);
    throw new Error(
      `${shown(folder)} holds over ${MAX_DATA_MIB} MiB of files, such as ${largest?.path}, and a bundle carries them all. ` +
        "Move out what the function does not read, or give the function a folder of its own.",
    );
  }
  return new Map(
    files.map(({ path, executable }) => [path, { content: readFileSync(join(folder, path)), executable }]),
  );
}
