import { DefinitionError, hasTag } from "../errors.ts";
import { hash } from "../json/hash.ts";
import type { JsonObject } from "../json/value.ts";
import { type Coercion, findCoercions } from "./coercions.ts";
import { type CrdManifest, crdName, readManifest } from "./manifest.ts";
import { packSchemas } from "./schema-table.ts";

/** The format of generated modules. Every later release reads each earlier one. */
export const MODULE_FORMAT = 1;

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
  /** The whole CustomResourceDefinition. A generated module lacks it. */
  readonly manifest?: JsonObject;
  /** Never present: it only carries the types. */
  readonly types?: Versions;
}

/** Reduces a parsed CustomResourceDefinition to what conversion needs, and keeps it as `manifest`. */
export function compactCrd(source: unknown): Crd & { readonly manifest: CrdManifest } {
  const manifest = readManifest(source);
  const {
    group,
    names: { kind },
  } = manifest.spec;
  const name = crdName(manifest);
  const { versions, schemas } = packSchemas(
    new Map(manifest.spec.versions.map((version) => [version.name, version.schema.openAPIV3Schema])),
  );
  const digest = hash([name, kind, versions, schemas], 16);
  const found = findCoercions(manifest);
  const coercions = found.length > 0 ? found : undefined;
  return { crdshift: "crd", format: MODULE_FORMAT, name, group, kind, digest, versions, schemas, coercions, manifest };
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
