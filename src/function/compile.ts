import { dirname, resolve } from "node:path";
import { type BuildFailure, type BuildOptions, build, type Message, type Plugin } from "esbuild";
import { type FunctionPlace, shown } from "./locate.ts";
import { moduleLocations } from "./module-location.ts";
import { entryPoints, PACKAGE_ROOT } from "./package.ts";

/** The name under which an entry module imports the function. */
export const FUNCTION_MODULE = "crdshift:function";

export interface FunctionSource extends FunctionPlace {
  /** The module that stands for the index file of a function that has none. */
  readonly implicitIndex?: string;
}

export interface Compiled {
  readonly code: string;
  /** Its `sources` are relative to the function's folder. */
  readonly map: string;
  /** The absolute path of each file that was read. */
  readonly inputs: readonly string[];
  readonly warnings: readonly string[];
}

/** ES modules have no `require`, with which CommonJS dependencies load Node's own modules. */
export function requireBanner(url: string): string {
  return `import{createRequire as __createRequire}from"node:module";const require=__createRequire(${url});`;
}

/** A function gets the copy of crdshift that compiles it, so that it needs no node_modules and never mixes releases. */
function resolvePackages(source: FunctionSource): Plugin {
  const entries = entryPoints();
  const retry = Symbol();
  return {
    name: "crdshift",
    setup(esbuild): void {
      esbuild.onResolve({ filter: /^crdshift:function$/ }, () =>
        source.index ? { path: source.index } : { path: "index", namespace: "implicit" },
      );
      esbuild.onLoad({ filter: /^/, namespace: "implicit" }, () => ({
        contents: source.implicitIndex,
        resolveDir: source.folder,
      }));
      esbuild.onResolve({ filter: /^crdshift(\/|$)/ }, ({ path }) => {
        const file = entries.get(path);
        if (file) return { path: file, sideEffects: false };
        return { errors: [{ text: `There is no ${JSON.stringify(path)}. Use ${[...entries.keys()].join(", ")}` }] };
      });
      esbuild.onResolve({ filter: /^(zod|yaml)(\/|$)/ }, async ({ path, kind, resolveDir, pluginData }) => {
        if (pluginData === retry) return undefined;
        const own = await esbuild.resolve(path, { kind, resolveDir, pluginData: retry });
        if (own.errors.length === 0) return undefined;
        const ours = await esbuild.resolve(path, { kind, resolveDir: PACKAGE_ROOT, pluginData: retry });
        return ours.errors.length === 0 ? { path: ours.path, sideEffects: ours.sideEffects } : undefined;
      });
    },
  };
}

/** esbuild runs a module that is required, unlike one that is imported, only when that line is reached. */
const lazyLibraries: Plugin = {
  name: "crdshift-lazy-libraries",
  setup: (esbuild) =>
    esbuild.onLoad({ filter: /[\\/]core[\\/]crd[\\/]validation[\\/]libraries\.[jt]s$/ }, ({ path }) => ({
      contents: 'export const cel = () => require("@marcbachmann/cel-js"), re2 = () => require("re2js");',
      resolveDir: dirname(path),
    })),
};

function remedy(text: string, folder: string): string {
  if (/^Could not resolve ".*\.gen(\.[jt]s)?"$/.test(text)) {
    return ` Write it with "crdshift generate ${shown(resolve(folder, "crds"))} --out ${shown(folder)}".`;
  }
  return /^Could not resolve "[^./]/.test(text) ? " Install that package in the function's project." : "";
}

function describe({ text, location }: Message, folder: string): string {
  const place = location ? `${shown(resolve(folder, location.file))}:${location.line}:${location.column + 1}: ` : "";
  return `${place}${text.replace(/\.?$/, ".")}${remedy(text, folder)}`;
}

/** Bundles an entry module, which imports `FUNCTION_MODULE`, into one ES module. Nothing is written. */
export async function compile(source: FunctionSource, entry: string, options: BuildOptions): Promise<Compiled> {
  const { folder } = source;
  const result = await build({
    stdin: { contents: entry, sourcefile: "crdshift-entry.js", resolveDir: folder },
    absWorkingDir: folder,
    outfile: "crdshift-output.mjs",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    sourcemap: "external",
    sourcesContent: false,
    logLevel: "silent",
    ...options,
    plugins: [...(options.plugins ?? []), resolvePackages(source), lazyLibraries],
    metafile: true,
    write: false,
  }).catch((failure: BuildFailure) => {
    if (!failure.errors?.length) throw failure;
    const more = failure.errors.length > 5 ? [`${failure.errors.length - 5} more errors follow from there.`] : [];
    throw new Error([...failure.errors.slice(0, 5).map((error) => describe(error, folder)), ...more].join("\n"));
  });
  const output = (ending: string): string => result.outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  return {
    code: output(".mjs"),
    map: output(".map"),
    inputs: Object.keys(result.metafile.inputs).map((file) => resolve(folder, file)),
    warnings: result.warnings
      .filter(({ location }) => !location?.file.endsWith("crdshift-entry.js"))
      .map((warning) => describe(warning, folder)),
  };
}

/** Compiles as for deployment: minified, and with the function's files expected beside the output. */
export function compileForBundle(source: FunctionSource, entry: string, plugins: Plugin[] = []): Promise<Compiled> {
  return compile(source, entry, {
    minify: true,
    banner: { js: requireBanner("import.meta.url") },
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    plugins: [...plugins, moduleLocations(source.folder, "bundle")],
  });
}
