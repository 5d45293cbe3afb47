import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import type { Plugin } from "esbuild";
import { type BundleFiles, dataFiles, hookFiles } from "./companions.ts";
import { compileForBundle, FUNCTION_MODULE } from "./compile.ts";
import type { LoadedFunction } from "./load.ts";

/** What every bundle of a function has in common, whatever its runtime and its options. */
export interface BuiltRelease {
  /** A hash of the two other members. */
  readonly id: string;
  /** The function with both runtimes, as a module that starts neither. */
  readonly code: string;
  /** Its data files and its hooks. */
  readonly companions: BundleFiles;
}

const ENTRY = `export { default } from "${FUNCTION_MODULE}";
  export { createHandler } from "crdshift/lambda";
  export { serve } from "crdshift/node";`;

/** crdshift as it is installed. Under a test runner its TypeScript source runs instead, which would give another id. */
const installedCrdshift: Plugin = {
  name: "crdshift-installed",
  setup: (esbuild) =>
    esbuild.onResolve({ filter: /^crdshift(\/|$)/ }, ({ path }) => ({
      path: createRequire(import.meta.url).resolve(path),
      sideEffects: false,
    })),
};

async function build(loaded: LoadedFunction): Promise<BuiltRelease> {
  const { code, inputs } = await compileForBundle(loaded, ENTRY, [installedCrdshift]);
  const companions: BundleFiles = new Map([...dataFiles(loaded.folder, inputs), ...hookFiles(loaded.hookCalls)]);
  const hash = createHash("sha256").update(code);
  for (const [path, { content }] of companions) hash.update(`\0${path}\0${content.length}\0`).update(content);
  return { id: hash.digest("hex").slice(0, 16), code, companions };
}

const built = new WeakMap<LoadedFunction, Promise<BuiltRelease>>();

/** Builds once for each load, since the check, the bundle and the comparison with a deployed function all ask for it. */
export function buildRelease(loaded: LoadedFunction): Promise<BuiltRelease> {
  if (!built.has(loaded)) built.set(loaded, build(loaded));
  return built.get(loaded) as Promise<BuiltRelease>;
}

/** The `release` that `/info` gives for each bundle of this function. It covers custom code, hooks and crdshift itself. */
export async function releaseOf(loaded: LoadedFunction): Promise<string> {
  return (await buildRelease(loaded)).id;
}
