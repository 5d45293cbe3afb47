import { fileURLToPath } from "node:url";
import type { Conversion } from "../core/convert/types.ts";
import { constraintsDiffer } from "../core/crd/constraints.ts";
import { compactCrd, withClaims } from "../core/crd/crd.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { hasTag } from "../core/errors.ts";
import type { LoadedFunction } from "../function/load.ts";
import { manifestOf } from "../objects/shape.ts";

/** A function's folder or index file, or conversions that are loaded already. */
// biome-ignore lint/suspicious/noExplicitAny: a conversion of any CRD will do, and its types vary both ways.
export type Target = string | URL | Conversion<any> | readonly Conversion<any>[] | LoadedFunction;

export interface TargetOptions {
  /** Files or folders that hold the full CRDs: a generated module lacks the validation that objects are made from. */
  readonly crds?: readonly string[];
  /** The parsed CRD, instead of `crds`, for conversions that are loaded already. */
  readonly manifest?: object;
}

/** One kind to check. */
export interface Subject {
  readonly conversion: Conversion;
  readonly manifest: CrdManifest;
}

export interface OpenTarget {
  readonly conversions: readonly Conversion[];
  /** The full CRD. Parsing it takes a good part of a check, so that waits for the thread that checks the kind. */
  manifestOf(conversion: Conversion): CrdManifest;
  /** The function, if the target is one. */
  readonly loaded?: LoadedFunction;
}

export function isStale(error: unknown): error is Error {
  return error instanceof Error && / is stale: /.test(error.message);
}

/** The CRD that a conversion carries, or the given one if its module was generated from it. */
function manifestFor(conversion: Conversion, given: object | undefined): CrdManifest {
  const source = compactCrd(manifestOf(given ?? conversion));
  const { name, digest, manifest } = withClaims([source]).find(({ kind }) => kind === conversion.kind) ?? source;
  if (name !== conversion.crd.name) throw new Error(`The manifest is that of ${name}, not of ${conversion.crd.name}.`);
  if (digest === conversion.crd.digest && !constraintsDiffer(conversion.crd, manifest)) return manifest;
  throw new Error(`The generated module of ${name} is stale: the CRD's schemas differ. Run "crdshift generate" again.`);
}

export async function openTarget(target: Target, { crds, manifest }: TargetOptions): Promise<OpenTarget> {
  if (typeof target === "string" || target instanceof URL) {
    const { loadFunction } = await import("../function/load.ts");
    const path = target instanceof URL || target.startsWith("file:") ? fileURLToPath(target) : target;
    return openTarget(await loadFunction(path, { crds }), {});
  }
  if (typeof target === "object" && target !== null && "manifestOf" in target) {
    return { conversions: target.conversions, manifestOf: target.manifestOf, loaded: target };
  }
  const conversions = withClaims([target].flat() as Conversion[]);
  if (conversions.length === 0 || !conversions.every((conversion) => hasTag(conversion, "conversion"))) {
    throw new TypeError("There is nothing to check. Pass a function's folder, a conversion, or a list of conversions.");
  }
  if (crds === undefined) return { conversions, manifestOf: (conversion) => manifestFor(conversion, manifest) };
  const { CrdFiles } = await import("../function/crd-files.ts");
  const files = new CrdFiles(".", crds);
  return { conversions, manifestOf: ({ crd }) => files.manifestOf(crd, []) };
}
