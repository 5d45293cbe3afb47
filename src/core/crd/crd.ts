import { DefinitionError, hasTag } from "../errors.ts";
import { hash } from "../json/hash.ts";
import { getOwn, isObject, type JsonObject } from "../json/value.ts";
import type { CrossplaneRole } from "./crossplane-fields.ts";
import { type CrdManifest, crdName, type Xrd } from "./manifest.ts";
import { type Coercion, findCoercions, packSchemas } from "./schema-table.ts";
import { deriveCrds, isXrd, roleOf, XRD_KIND } from "./xrd.ts";

/** The format of generated modules. Every later release reads each earlier one. */
const MODULE_FORMAT = 1;

/** The object types of a CRD whose versions are not known to the compiler. */
// biome-ignore lint/suspicious/noExplicitAny: an untyped CRD must not get in the way of its author's field access.
export type Untyped = Record<string, any>;

/** A CRD as conversion needs it: the export of a generated module. `Versions` maps each version to its object type. */
export interface Crd<Versions = Untyped> {
  readonly crdshift: "crd";
  readonly format: number;
  /** `<plural>.<group>` */
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  /** Of the names and the compact schemas; not of descriptions, validation, or the `served` and `storage` flags. */
  readonly digest: string;
  /** Each version's root in the table of `schemas`. */
  readonly versions: { readonly [version: string]: number };
  /** The table of compact schemas, as JSON text, which loads faster than a literal. */
  readonly schemas: string;
  /** Absent if there are none. They are no part of `digest`, so that a module written without them stays valid. */
  readonly coercions?: readonly Coercion[];
  /** Of a generated module: the validation that admission checks hidden values by, as JSON text. Older modules lack it. */
  readonly constraints?: string;
  /** Of a kind that an XRD defines: which of Crossplane's own fields it has. Every link copies them. */
  readonly crossplane?: CrossplaneRole;
  /** Of an XRD's composite: its claim, if it has one. */
  readonly claim?: Crd;
  /** The whole CustomResourceDefinition. A generated module lacks it. */
  readonly manifest?: JsonObject;
  /** Never present: it only carries the types. */
  readonly types?: Versions;
}

/** A CRD that was reduced from its manifest, and still has it. */
export interface WholeCrd extends Crd {
  readonly manifest: CrdManifest;
  readonly claim?: WholeCrd;
}

function requireText(parent: unknown, key: string, where: string, what: string): string {
  const value = getOwn(parent, key);
  if (typeof value === "string" && value !== "") return value;
  throw new DefinitionError(`The ${what} lacks ${where}. Pass a whole CRD, or a generated module's export.`);
}

function checkDefinition(manifest: unknown, what: string): void {
  if (getOwn(manifest, "apiVersion") === "apiextensions.k8s.io/v1beta1") {
    throw new DefinitionError("The CRD is apiextensions.k8s.io/v1beta1, which no cluster serves. Rewrite it as v1.");
  }
  const spec = getOwn(manifest, "spec");
  requireText(spec, "group", "spec.group", what);
  requireText(getOwn(spec, "names"), "kind", "spec.names.kind", what);
  const refuse = (fault: string): DefinitionError => new DefinitionError(`${crdName(manifest)}: ${fault}`);
  const versions = getOwn(spec, "versions");
  if (!Array.isArray(versions) || versions.length === 0) throw refuse("spec.versions lists no version.");
  const seen = new Set<string>();
  for (const version of versions) {
    const name = requireText(version, "name", "a name in spec.versions", what);
    if (!/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(name)) {
      throw refuse(`${JSON.stringify(name)} is not a version name. Use one like v1beta1.`);
    }
    if (seen.has(name)) throw refuse(`spec.versions lists ${name} twice.`);
    if (!isObject(getOwn(getOwn(version, "schema"), "openAPIV3Schema"))) {
      throw refuse(`version ${name} lacks schema.openAPIV3Schema.`);
    }
    seen.add(name);
  }
}

/**
 * Checks a parsed CustomResourceDefinition, and gives the same object with its type. An XRD gives the CRD of its
 * composite, so that the code beyond this point knows only CRDs.
 */
export function readManifest(manifest: unknown): CrdManifest {
  checkDefinition(manifest, isXrd(manifest) ? XRD_KIND : "CustomResourceDefinition");
  return isXrd(manifest) ? deriveCrds(manifest as Xrd)[0] : (manifest as CrdManifest);
}

function crossplaneMembers(xrd: Xrd, kind: string): Pick<WholeCrd, "crossplane" | "claim"> {
  const crossplane = roleOf(xrd, kind);
  const claim = crossplane === "Claim" ? undefined : deriveCrds(xrd)[1];
  return { crossplane, claim: claim && compactCrd(claim) };
}

/** Reduces a parsed CustomResourceDefinition or XRD to what conversion needs, and keeps the CRD as `manifest`. */
export function compactCrd(source: unknown): WholeCrd {
  const manifest = readManifest(source);
  const { group } = manifest.spec;
  const { kind } = manifest.spec.names;
  const name = crdName(manifest);
  const { versions, schemas } = packSchemas(
    new Map(manifest.spec.versions.map((version) => [version.name, version.schema.openAPIV3Schema])),
  );
  const digest = hash([name, kind, versions, schemas], 16);
  const found = findCoercions(manifest);
  const coercions = found.length > 0 ? found : undefined;
  const crossplane = manifest.xrd && crossplaneMembers(manifest.xrd, kind);
  return {
    crdshift: "crd",
    format: MODULE_FORMAT,
    name,
    group,
    kind,
    digest,
    versions,
    schemas,
    coercions,
    ...crossplane,
    manifest,
  };
}

/** These CRDs or conversions, each composite followed by its claim. A claim that is listed already stays where it is. */
export function withClaims<T extends { readonly claim?: T }>(kinds: readonly T[]): T[] {
  return kinds.flatMap((kind) => (kind?.claim && !kinds.includes(kind.claim) ? [kind, kind.claim] : [kind]));
}

/** Takes either form in which an author may give a CRD. */
export function toCrd(source: unknown): Crd {
  if (!hasTag(source, "crd")) return compactCrd(source);
  const crd = source as Crd;
  if (crd.format > MODULE_FORMAT) {
    throw new DefinitionError(
      `${crd.name}: its generated module has format ${crd.format}, and this release reads up to ${MODULE_FORMAT}. ` +
        'Upgrade crdshift, or run "crdshift generate" again.',
    );
  }
  return crd;
}
