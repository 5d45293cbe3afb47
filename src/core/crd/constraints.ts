import { canonicalJson, parseJson } from "../json/text.ts";
import { getOwn, isEmptyObject, isObject, type Json, type JsonObject, mapFields } from "../json/value.ts";
import type { Crd } from "./crd.ts";
import type { CrdManifest } from "./manifest.ts";
import { EMBEDDED, GOVERNED, PRESERVE_UNKNOWN, propertiesOf } from "./openapi.ts";
import type { Schema } from "./schema.ts";
import { unpackSchemas } from "./schema-table.ts";

// What admission needs of a CRD beyond the compact schemas. Generated modules store it, so members may only be added.

/** A node's keywords of validation. Its children are indexes of earlier rows, and are left out if they have none. */
type Row = { keywords?: JsonObject; properties?: Record<string, number>; values?: number; items?: number };

interface Constraints {
  readonly rows: readonly Row[];
  readonly versions: Readonly<Record<string, { root?: number; statusSubresource: boolean }>>;
}

const KEYWORDS = [
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minLength", "maxLength", "pattern", "minItems", "maxItems", "minProperties", "maxProperties"],
  ...["allOf", "anyOf", "oneOf", "not", EMBEDDED],
];

function keywordsOf(node: JsonObject): JsonObject {
  return mapFields(node, (value, key) => {
    if (Array.isArray(value) && value.length === 0) return undefined;
    if (key === "format") return node.type === "string" ? value : undefined;
    if (key === "required" && Array.isArray(value)) return value.toSorted();
    if (key === "x-kubernetes-validations" && Array.isArray(value)) {
      return value.map((entry) => ({ rule: String(getOwn(entry, "rule")) }));
    }
    return KEYWORDS.includes(key) && value !== null ? value : undefined;
  });
}

/** The text of a module's `constraints`. Descriptions, messages and the order of fields and versions do not change it. */
export function packConstraints({ spec }: CrdManifest): string {
  const rows = new Map<string, number>();
  const unlessEmpty = (object: JsonObject): JsonObject | undefined => (isEmptyObject(object) ? undefined : object);

  function add(node: Json | undefined): number | undefined {
    if (!isObject(node)) return undefined;
    const fields = Object.entries(propertiesOf(node)).sort(([a], [b]) => (a < b ? -1 : 1));
    const text = canonicalJson({
      keywords: unlessEmpty(keywordsOf(node)),
      properties: unlessEmpty(mapFields(Object.fromEntries(fields), add)),
      values: add(node.additionalProperties),
      items: add(node.items),
    });
    if (text !== "{}" && !rows.has(text)) rows.set(text, rows.size);
    return rows.get(text);
  }

  const versions = spec.versions
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, schema: { openAPIV3Schema: root }, subresources }) => {
      const properties = mapFields(propertiesOf(root), (field, key) => (GOVERNED.includes(key) ? undefined : field));
      return [name, { root: add({ ...root, properties }), statusSubresource: isObject(subresources?.status) }];
    });
  return `{"rows":[${[...rows.keys()].join(",")}],"versions":${canonicalJson(Object.fromEntries(versions))}}`;
}

/** Whether a module was generated from other validation than the CRD has. One without constraints agrees with any. */
export function constraintsDiffer({ constraints }: Crd, manifest: CrdManifest): boolean {
  return constraints !== undefined && constraints !== packConstraints(manifest);
}

const unpacked = new WeakMap<Crd, Constraints>();

function constraintsOf(crd: Crd): Constraints {
  let constraints = unpacked.get(crd);
  if (constraints === undefined) {
    const text = crd.manifest ? packConstraints(crd.manifest as CrdManifest) : crd.constraints;
    constraints = text ? (parseJson(text) as unknown as Constraints) : { rows: [], versions: {} };
    unpacked.set(crd, constraints);
  }
  return constraints;
}

/** Undefined if the CRD is that of a module without constraints. */
export function hasStatusSubresource(crd: Crd, version: string): boolean | undefined {
  return constraintsOf(crd).versions[version]?.statusSubresource;
}

/** The OpenAPI schema of a version, put together again from its compact schema and its constraints. */
export function constrainedSchema(crd: Crd, version: string): JsonObject {
  const { rows, versions } = constraintsOf(crd);

  function nodeOf(schema: Schema, index: unknown): object {
    const row = (typeof index === "number" && rows[index]) || {};
    const fields = Array.from(schema.properties ?? [], ([name, field]) => [
      name,
      nodeOf(field, getOwn(row.properties, name)),
    ]);
    return {
      type: schema.type,
      "x-kubernetes-int-or-string": schema.type === "int-or-string",
      [PRESERVE_UNKNOWN]: schema.type === "any",
      properties: Object.fromEntries(fields),
      additionalProperties: schema.values && nodeOf(schema.values, row.values),
      items: schema.items && nodeOf(schema.items, row.items),
      nullable: schema.nullable,
      default: schema.default,
      enum: schema.enum?.length ? schema.enum : undefined,
      format: schema.format,
      "x-kubernetes-list-type": schema.keys ? "map" : schema.set && "set",
      "x-kubernetes-list-map-keys": schema.keys,
      ...row.keywords,
    };
  }

  const root = unpackSchemas(crd.schemas)[crd.versions[version] as number] as Schema;
  return nodeOf(root, versions[version]?.root) as JsonObject;
}
