import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import type { Conversion } from "../core/convert/types.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { isDefinitionError } from "../core/errors.ts";
import type { HookCall } from "../hooks/calls.ts";
import { compile, FUNCTION_MODULE, type FunctionSource, requireBanner } from "./compile.ts";
import { CrdFiles, olderModuleWarnings } from "./crd-files.ts";
import { evaluate } from "./evaluate.ts";
import { installedCore } from "./installed-core.ts";
import { locateFunction } from "./locate.ts";
import { moduleLocations } from "./module-location.ts";
import { HookHost, implicitIndex } from "./own-hooks.ts";

export interface LoadOptions {
  /** Files or folders that hold the full CRDs, instead of the function's `crds/`. */
  readonly crds?: readonly string[];
  /** Refuse a missing CRD or a stale module at once. */
  readonly requireCrds?: boolean;
  /** Hears how far reading those CRDs has come. */
  readonly onProgress?: (text: string) => void;
  /** Picks the conversions to work on. The CRDs of the others are not needed. */
  readonly select?: (conversions: Conversion[]) => Conversion[];
  /** Plugins of esbuild, which may stand in for modules that the function imports. */
  readonly plugins?: readonly Plugin[];
}

export interface LoadedFunction extends FunctionSource {
  readonly conversions: Conversion[];
  readonly warnings: string[];
  readonly hookCalls: readonly HookCall[];
  /** Set only in a job's folder, whose function has been checked and built already. */
  readonly release?: string;
  /** The full CRD of each conversion, in order. Throws if one is missing, or if its module is stale. */
  manifests(): CrdManifest[];
  /** The same for one conversion. It parses no other kind's CRD. */
  manifestOf(conversion: Conversion): CrdManifest;
}

/** What a function prints is no result of the command that loaded it, so it is compiled to print on standard error. */
const OWN_CONSOLE = 'const __crdshiftConsole = new (require("node:console").Console)(process.stderr);';

/** Compiles and runs the function at `path`, its folder or its index file. It needs no node_modules of its own. */
export async function loadFunction(path: string, options: LoadOptions = {}): Promise<LoadedFunction> {
  const place = locateFunction(path);
  const crds = new CrdFiles(place.folder, options.crds);
  const host = new HookHost();
  const source = { ...place, implicitIndex: place.index ? undefined : implicitIndex(place.folder, crds, host) };
  const compiled = await compile(source, `export * as index from "${FUNCTION_MODULE}";`, {
    banner: { js: requireBanner(JSON.stringify(pathToFileURL(join(source.folder, "index.js")))) + OWN_CONSOLE },
    define: { console: "__crdshiftConsole", "process.stdout": "process.stderr" },
    plugins: [...(options.plugins ?? []), moduleLocations(source.folder, "load"), host.plugin, installedCore],
  });
  const exported = await host
    .serving(() => evaluate(compiled, source))
    .catch((error: Error) => {
      const stale = isDefinitionError(error) ? crds.findStale(compiled.inputs) : undefined;
      throw stale ? new Error(`${error.message}\n${stale.message}`) : error;
    });
  const conversions = options.select?.(exported) ?? exported;
  const found = new Map<Conversion, CrdManifest>();
  const manifestOf = (conversion: Conversion): CrdManifest => {
    const manifest = found.get(conversion) ?? crds.manifestOf(conversion.crd, compiled.inputs);
    found.set(conversion, manifest);
    return manifest;
  };
  const manifests = (): CrdManifest[] => conversions.map(manifestOf);
  if (options.requireCrds) {
    await crds.parseAhead(
      conversions.map(({ crd }) => crd),
      options.onProgress,
    );
    manifests();
  }
  const older = olderModuleWarnings(
    conversions.map(({ crd }) => crd),
    place.folder,
  );
  const warnings = [...compiled.warnings, ...host.warnings, ...older];
  return { ...source, conversions, warnings, hookCalls: host.calls, manifests, manifestOf };
}
