import type { BundleFiles } from "./companions.ts";
import { compileForBundle, FUNCTION_MODULE } from "./compile.ts";
import { importWarnings } from "./hook-imports.ts";
import type { LoadedFunction } from "./load.ts";
import { writeBundle } from "./output.ts";
import { lambdaWarnings, programsOf } from "./programs.ts";
import { buildRelease } from "./release.ts";
import { portableMap } from "./source-map.ts";
import { tryStart } from "./trial.ts";

export interface BundleOptions {
  readonly runtime: "lambda" | "node";
  readonly outDir: string;
  /** JSON that is built in as the options of `createHandler` or `serve`. */
  readonly options?: object;
}

export interface Bundle {
  /** What was written, relative to `outDir`. */
  readonly files: string[];
  /** Those of bundling; the function's own are in `LoadedFunction.warnings`. */
  readonly warnings: string[];
}

export interface FunctionBundle extends Bundle {
  /** The interpreters and tools that its hooks need where it runs, such as `jq`. */
  readonly programs: string[];
  /** What its `/info` gives as `release`. */
  readonly release: string;
}

function entryModule({ runtime, options }: BundleOptions, release: string): string {
  const [name, start] =
    runtime === "lambda"
      ? ["createHandler", "export const handler = createHandler(conversions, options);"]
      : ["serve", 'await serve(conversions, { host: process.env.HOST || "0.0.0.0", ...options });'];
  return [
    `import { ${name} } from "crdshift/${runtime}";`,
    `import exported from "${FUNCTION_MODULE}";`,
    "const conversions = [exported].flat(Infinity);",
    `const options = ${JSON.stringify({ ...options, release })};`,
    start,
  ].join("\n");
}

/** Writes a function's deployable `index.mjs` and what it needs beside it. The bytes depend on neither the time nor any folder's place. */
export async function bundleFunction(loaded: LoadedFunction, options: BundleOptions): Promise<FunctionBundle> {
  const release = await buildRelease(loaded);
  tryStart(loaded, release);
  const { code, map } = await compileForBundle(loaded, entryModule(options, release.id));
  const files: BundleFiles = new Map([
    ["index.mjs", { content: `${code}//# sourceMappingURL=index.mjs.map\n` }],
    ["index.mjs.map", { content: portableMap(map, loaded.folder) }],
    ...release.companions,
  ]);
  writeBundle(loaded, options.outDir, files);
  const { hookCalls } = loaded;
  return {
    files: [...files.keys()],
    release: release.id,
    programs: programsOf(hookCalls),
    warnings:
      options.runtime === "lambda" ? [...lambdaWarnings(hookCalls), ...importWarnings(hookCalls, "lambda")] : [],
  };
}
