import type { Plugin } from "esbuild";
import type { BundleFiles } from "./companions.ts";
import { compileForBundle, FUNCTION_MODULE } from "./compile.ts";
import { jobFiles } from "./job-files.ts";
import type { LoadedFunction } from "./load.ts";
import { writeBundle } from "./output.ts";
import { ownModule } from "./package.ts";
import { lambdaWarnings, programsOf } from "./programs.ts";
import { buildRelease } from "./release.ts";
import { portableMap } from "./source-map.ts";
import { tryStart } from "./trial.ts";

export interface BundleOptions {
  /** A `job` serves nothing: it has the command line beside the function. */
  readonly runtime: "lambda" | "node" | "job";
  readonly outDir: string;
  /** More files that belong to the bundle. */
  readonly more?: BundleFiles;
}

export interface WrittenBundle {
  /** Relative to `outDir`. */
  readonly files: string[];
  /** Those of bundling; the function's own are in `LoadedFunction.warnings`. */
  readonly warnings: string[];
  /** The interpreters and tools that its hooks need where it runs, such as `jq`. */
  readonly programs: string[];
}

const lambdaLibrary: Plugin = {
  name: "crdshift-lambda-library",
  setup(esbuild): void {
    const path = ownModule("src/webhook/adapters/lambda-library");
    esbuild.onResolve({ filter: /^crdshift$/ }, () => ({ path, sideEffects: false }));
  },
};

const ENTRIES = {
  lambda: (options: string): string => `import { createHandler } from "crdshift/lambda";
    import exported from "${FUNCTION_MODULE}";
    export const handler = createHandler([exported].flat(Infinity), ${options});`,
  node: (options: string): string => `import { serve } from "crdshift/node";
    import exported from "${FUNCTION_MODULE}";
    await serve([exported].flat(Infinity), { host: process.env.HOST || "0.0.0.0", overrideGlobalObjects: true, ...${options} });`,
  job: (): string => `import exported from "${FUNCTION_MODULE}";
    export default [exported].flat(Infinity);`,
};

/** Writes a function's deployable `index.mjs` and what it needs beside it. The bytes depend on neither the time nor any folder's place. */
export async function bundleFunction(loaded: LoadedFunction, options: BundleOptions): Promise<WrittenBundle> {
  const release = await buildRelease(loaded);
  tryStart(loaded, release);
  const entry = ENTRIES[options.runtime](JSON.stringify({ release: release.id }));
  const { code, map } = await compileForBundle(loaded, entry, options.runtime === "lambda" ? [lambdaLibrary] : []);
  const files: BundleFiles = new Map([
    ...release.companions,
    ...(options.more ?? []),
    ...(options.runtime === "job" ? await jobFiles(loaded, release.id) : []),
    ["index.mjs", { content: `${code}//# sourceMappingURL=index.mjs.map\n` }],
    ["index.mjs.map", { content: portableMap(map, loaded.folder) }],
  ]);
  writeBundle(loaded, options.outDir, files);
  const { hookCalls } = loaded;
  return {
    files: [...files.keys()],
    programs: programsOf(hookCalls),
    warnings: options.runtime === "lambda" ? lambdaWarnings(hookCalls) : [],
  };
}
