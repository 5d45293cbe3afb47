import type { Plugin } from "esbuild";
import type { Conversion } from "../core/convert/types.ts";
import { readManifest } from "../core/crd/crd.ts";
import type { JsonObject } from "../core/json/value.ts";
import { loadFunction } from "../function/load.ts";
import { entryPoints, PACKAGE_ROOT } from "../function/package.ts";
import type { ConversionOptions } from "../zod/conversion.ts";

/** The arguments of one call of `conversion` in an author's function. */
export type ExistingConversion = Pick<Conversion, "kind" | "group" | "links"> & {
  readonly options?: ConversionOptions;
};

/**
 * Gives the function a `conversion` that only records its arguments. The real one would refuse the very function that
 * needs a draft: that whose module has just gained a version, which no link names yet.
 */
const recordConversions: Plugin = {
  name: "crdshift-record-conversions",
  setup(esbuild): void {
    esbuild.onResolve({ filter: /^crdshift$/ }, ({ path }) => ({ path, namespace: "recording" }));
    esbuild.onLoad({ filter: /^/, namespace: "recording" }, () => ({
      resolveDir: PACKAGE_ROOT,
      contents: `export * from ${JSON.stringify(entryPoints().get("crdshift"))};
        export function conversion(crd, links = [], options) {
          const { kind, group } = crd.spec ? { ...crd.spec.names, group: crd.spec.group } : crd;
          return { crdshift: "conversion", crd: { manifest: crd }, kind, group, links: links.flat(), options };
        }`,
    }));
  },
};

export function conversionFor(
  existing: readonly ExistingConversion[],
  manifest: JsonObject,
): ExistingConversion | undefined {
  const { group, names } = readManifest(manifest).spec;
  return existing.find((one) => one.kind === names.kind && one.group === group);
}

/** The links that the function in this folder has for each kind. */
export async function readExistingFunction(folder: string): Promise<ExistingConversion[]> {
  return (await loadFunction(folder, { plugins: [recordConversions] })).conversions;
}
