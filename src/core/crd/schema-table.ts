import { ITEM, type Path, VALUE } from "../json/path.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import type { JsonObject } from "../json/value.ts";
import type { CrdManifest } from "./manifest.ts";
import { EMBEDDED, PRESERVE_UNKNOWN, readRoot, type Shape, withProperties } from "./openapi.ts";
import { ANY, type Schema } from "./schema.ts";

/** A schema whose children are indexes of earlier rows. Row 0 stands for `ANY`. */
type SchemaRow = Omit<Schema, "properties" | "values" | "items"> & {
  readonly properties?: readonly (readonly [string, number])[];
  readonly values?: number;
  readonly items?: number;
};

const STRING = { type: "string" };

/** The API server governs these three fields of a resource, whatever its schema says of them. */
const RESOURCE_FIELDS: JsonObject = {
  apiVersion: STRING,
  kind: STRING,
  metadata: { type: "object", [PRESERVE_UNKNOWN]: true },
};
const ROOT_METADATA: JsonObject = {
  type: "object",
  [PRESERVE_UNKNOWN]: true,
  properties: {
    labels: { type: "object", additionalProperties: { type: "string", format: "label" } },
    annotations: { type: "object", additionalProperties: STRING },
  },
};

/** Writes the OpenAPI schemas of all versions as one table, in which equal nodes share a row. */
export function packSchemas(roots: ReadonlyMap<string, JsonObject>): {
  versions: Record<string, number>;
  schemas: string;
} {
  const rows = new Map<string, number>([[canonicalJson(ANY), 0]]);

  function add({ node, type, names, properties, values, items, nullable, keys, set }: Shape): number {
    const row: SchemaRow = {
      type,
      properties:
        names.length > 0 ? names.toSorted().map((name) => [name, add(properties.get(name) as Shape)]) : undefined,
      values: values && add(values),
      items: items && add(items),
      nullable: nullable || undefined,
      default: node.default ?? undefined,
      enum: Array.isArray(node.enum) ? node.enum : undefined,
      format: node.format === "int32" || node.format === "label" ? node.format : undefined,
      keys,
      set: set || undefined,
      atomic: node["x-kubernetes-map-type"] === "atomic" || undefined,
    };
    const text = canonicalJson(row);
    if (!rows.has(text)) rows.set(text, rows.size);
    return rows.get(text) as number;
  }

  function addRoot(name: string): number {
    const root = withProperties(roots.get(name) as JsonObject, { ...RESOURCE_FIELDS, metadata: ROOT_METADATA });
    return add(readRoot(root, (embedded) => withProperties(embedded, RESOURCE_FIELDS)));
  }

  // Rows are numbered in the order of the versions' names, so that reordering a CRD's versions changes no digest.
  const indexes = new Map([...roots.keys()].sort().map((name) => [name, addRoot(name)]));
  const versions = Object.fromEntries([...roots.keys()].map((name) => [name, indexes.get(name) as number]));
  return { versions, schemas: `[${[...rows.keys()].join(",")}]` };
}

/** Reads a table back. */
export function unpackSchemas(text: string): readonly Schema[] {
  const table: Schema[] = [ANY];
  const at = (index: number | undefined): Schema | undefined => (index === undefined ? undefined : table[index]);
  for (const row of (parseJson(text) as unknown as SchemaRow[]).slice(1)) {
    // Every node gets every member, in one order, so that the engine sees a single shape.
    table.push({
      type: row.type,
      properties: row.properties && new Map(row.properties.map(([name, index]) => [name, at(index) as Schema])),
      values: at(row.values),
      items: at(row.items),
      nullable: row.nullable,
      default: row.default,
      enum: row.enum,
      format: row.format,
      keys: row.keys,
      set: row.set,
      atomic: row.atomic,
    });
  }
  return table;
}

/**
 * A place where the API server stores less than the schema seems to allow. Under `additionalProperties: true` it keeps the
 * keys and empties every nested object, and it reduces the metadata of an embedded resource to ObjectMeta.
 */
export interface Coercion {
  readonly version: string;
  readonly kind: "additionalProperties" | "embeddedResource";
  readonly path: Path;
}

function* coercionsIn(version: string, shape: Shape | undefined, path: Path): Generator<Coercion> {
  if (shape === undefined || (shape.names.length === 0 && shape.type === "any" && !shape.node[EMBEDDED])) return;
  if (shape.node.additionalProperties === true) yield { version, kind: "additionalProperties", path };
  if (shape.node[EMBEDDED] === true) yield { version, kind: "embeddedResource", path };
  for (const name of shape.names.toSorted()) yield* coercionsIn(version, shape.properties.get(name), [...path, name]);
  yield* coercionsIn(version, shape.values, [...path, VALUE]);
  yield* coercionsIn(version, shape.items, [...path, ITEM]);
}

export function findCoercions({ spec }: CrdManifest): Coercion[] {
  return spec.versions
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, schema }) => [...coercionsIn(name, readRoot(schema.openAPIV3Schema), [])]);
}
