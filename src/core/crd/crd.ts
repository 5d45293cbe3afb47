import { DefinitionError, hasTag } from "../errors.ts";
import { hash } from "../json/hash.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";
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
  /** The whole CustomResourceDefinition. A generated module lacks it. */
  readonly manifest?: JsonObject;
  /** Never present: it only carries the types. */
  readonly types?: Versions;
}

function text(parent: unknown, key: string, where: string): string {
  const value = getOwn(parent, key);
  if (typeof value === "string" && value !== "") return value;
  throw new DefinitionError(
    `The CustomResourceDefinition lacks ${where}. Pass a whole CRD, or a generated module's export.`,
  );
}

/** Reduces a parsed CustomResourceDefinition to what conversion needs, and keeps it as `manifest`. */
export function compactCrd(manifest: unknown): Crd {
  const spec = getOwn(manifest, "spec");
  if (getOwn(manifest, "apiVersion") === "apiextensions.k8s.io/v1beta1") {
    throw new DefinitionError("The CRD is apiextensions.k8s.io/v1beta1, which no cluster serves. Rewrite it as v1.");
  }
  const group = text(spec, "group", "spec.group");
  const kind = text(getOwn(spec, "names"), "kind", "spec.names.kind");
  const plural = getOwn(getOwn(spec, "names"), "plural");
  const name = `${typeof plural === "string" ? plural : `${kind.toLowerCase()}s`}.${group}`;
  const listed = getOwn(spec, "versions");
  if (!Array.isArray(listed) || listed.length === 0)
    throw new DefinitionError(`${name}: spec.versions lists no version.`);
  const roots = new Map<string, Json>();
  for (const version of listed) {
    const versionName = text(version, "name", "a name in spec.versions");
    const schema = getOwn(getOwn(version, "schema"), "openAPIV3Schema");
    if (!/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(versionName)) {
      throw new DefinitionError(`${name}: ${JSON.stringify(versionName)} is not a version name. Use one like v1beta1.`);
    }
    if (roots.has(versionName)) throw new DefinitionError(`${name}: spec.versions lists ${versionName} twice.`);
    if (!isObject(schema)) throw new DefinitionError(`${name}: version ${versionName} lacks schema.openAPIV3Schema.`);
    roots.set(versionName, schema);
  }
  const { versions, schemas } = packSchemas(roots);
  const digest = hash([name, kind, versions, schemas], 16);
  const whole = manifest as JsonObject;
  return { crdshift: "crd", format: MODULE_FORMAT, name, group, kind, digest, versions, schemas, manifest: whole };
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
