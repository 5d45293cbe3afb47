import { canonicalJson, parseJson } from "../json/text.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";
import { ANY, type Schema, type SchemaType } from "./schema.ts";

/** A schema whose children are indexes of earlier rows. Row 0 stands for `ANY`. */
type Row = Omit<Schema, "properties" | "values" | "items"> & {
  readonly properties?: readonly (readonly [string, number])[];
  readonly values?: number;
  readonly items?: number;
};

const TYPES: readonly Json[] = ["object", "array", "string", "integer", "number", "boolean"];
const STRING = { type: "string" };
const OPEN = "x-kubernetes-preserve-unknown-fields";

/** The API server governs these three fields of a resource, whatever its schema says of them. */
const RESOURCE_FIELDS: JsonObject = { apiVersion: STRING, kind: STRING, metadata: { type: "object", [OPEN]: true } };
const ROOT_METADATA: JsonObject = {
  type: "object",
  [OPEN]: true,
  properties: {
    labels: { type: "object", additionalProperties: { type: "string", format: "label" } },
    annotations: { type: "object", additionalProperties: STRING },
  },
};

function typeOf(node: JsonObject): SchemaType {
  if (node["x-kubernetes-int-or-string"] === true) return "int-or-string";
  if (TYPES.includes(node.type as Json)) return node.type as SchemaType;
  return node[OPEN] !== true && isObject(node.properties) ? "object" : "any";
}

/** Writes the OpenAPI schemas of all versions as one table, in which equal nodes share a row. */
export function packSchemas(roots: ReadonlyMap<string, Json>): { versions: Record<string, number>; schemas: string } {
  const rows = new Map<string, number>([[canonicalJson(ANY), 0]]);

  function add(source: Json | undefined, inheritsOpen: boolean = false, fixed?: JsonObject): number {
    if (!isObject(source)) return 0;
    const type = typeOf(source);
    const open = inheritsOpen || source[OPEN] === true;
    const fields = {
      ...(isObject(source.properties) && source.properties),
      ...(fixed ?? (source["x-kubernetes-embedded-resource"] === true && RESOURCE_FIELDS)),
    } as JsonObject;
    const names = Object.keys(fields).sort();
    const extra = source.additionalProperties;
    const listType = source["x-kubernetes-list-type"];
    const keys = source["x-kubernetes-list-map-keys"];
    const row: Row = {
      type,
      properties: names.length > 0 ? names.map((name) => [name, add(getOwn(fields, name))]) : undefined,
      values: type === "object" && (extra || open) ? add(extra) : undefined,
      items: type === "array" ? add(source.items, open) : undefined,
      nullable: source.nullable === true || undefined,
      default: source.default ?? undefined,
      enum: Array.isArray(source.enum) ? source.enum : undefined,
      format: source.format === "int32" || source.format === "label" ? source.format : undefined,
      keys: listType === "map" && Array.isArray(keys) ? keys.map(String) : undefined,
      set: listType === "set" || undefined,
      atomic: source["x-kubernetes-map-type"] === "atomic" || undefined,
    };
    const text = canonicalJson(row);
    if (!rows.has(text)) rows.set(text, rows.size);
    return rows.get(text) as number;
  }

  // Rows are numbered in the order of the versions' names, so that reordering a CRD's versions changes no digest.
  const fixed = { ...RESOURCE_FIELDS, metadata: ROOT_METADATA };
  const addRoot = (name: string): number => add({ ...(roots.get(name) as JsonObject), type: "object" }, false, fixed);
  const indexes = new Map([...roots.keys()].sort().map((name) => [name, addRoot(name)]));
  const versions = Object.fromEntries([...roots.keys()].map((name) => [name, indexes.get(name) as number]));
  return { versions, schemas: `[${[...rows.keys()].join(",")}]` };
}

/** Reads a table back. */
export function unpackSchemas(text: string): readonly Schema[] {
  const table: Schema[] = [ANY];
  const at = (index: number | undefined): Schema | undefined => (index === undefined ? undefined : table[index]);
  for (const row of (parseJson(text) as unknown as Row[]).slice(1)) {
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
