import type { SchemaType } from "../../core/crd/schema.ts";
import { formatPath, ITEM, type Path, VALUE } from "../../core/json/path.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";

/** One place in a version's schema, with the descriptions and validation that the core's compact schemas leave out. */
export interface Field {
  readonly path: Path;
  /** The path as a rule spells it. */
  readonly text: string;
  /** Its own name, or for an item or a map value that of its collection. */
  readonly name: string;
  readonly type: SchemaType;
  readonly description: string;
  readonly schema: JsonObject;
  readonly children: ReadonlyMap<string, Field>;
  readonly items?: Field;
  /** The values of a map. */
  readonly values?: Field;
  /** Whether it keeps fields that its schema does not name. */
  readonly open: boolean;
}

const TYPES: readonly Json[] = ["object", "array", "string", "integer", "number", "boolean"];
const GOVERNED: readonly string[] = ["apiVersion", "kind", "metadata"];

function typeOf(schema: JsonObject, open: boolean): SchemaType {
  if (schema["x-kubernetes-int-or-string"] === true) return "int-or-string";
  if (TYPES.includes(schema.type as Json)) return schema.type as SchemaType;
  return !open && isObject(schema.properties) ? "object" : "any";
}

function readField(source: Json | undefined, path: Path, name: string): Field {
  const schema = isObject(source) ? source : {};
  const open = schema["x-kubernetes-preserve-unknown-fields"] === true || schema.additionalProperties === true;
  const type = path.length === 0 ? "object" : typeOf(schema, open);
  const resource = path.length === 0 || schema["x-kubernetes-embedded-resource"] === true;
  const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const own = properties.filter(([key]) => !(resource && GOVERNED.includes(key)));
  const values = schema.additionalProperties;
  return {
    path,
    text: formatPath(path),
    name,
    type,
    description: typeof schema.description === "string" ? schema.description : "",
    schema,
    children: new Map(own.map(([key, child]) => [key, readField(child, [...path, key], key)])),
    items: type === "array" ? readField(schema.items, [...path, ITEM], name) : undefined,
    values: isObject(values) ? readField(values, [...path, VALUE], name) : undefined,
    open,
  };
}

/** The root of each version of a CRD that `compactCrd` accepts, less the fields that the API server governs. */
export function readVersions(manifest: JsonObject): Map<string, Field> {
  const versions = getOwn(manifest.spec, "versions") as JsonObject[];
  return new Map(
    versions.map(({ name, schema }) => [String(name), readField(getOwn(schema, "openAPIV3Schema"), [], "")]),
  );
}

/** The strings in a keyword that holds a list, such as `required`. */
export function listed(field: Field, keyword: string): string[] {
  const list = field.schema[keyword];
  return Array.isArray(list) ? list.filter((entry) => typeof entry === "string") : [];
}

export function listMapKeys(list: Field): string[] {
  return list.schema["x-kubernetes-list-type"] === "map" ? listed(list, "x-kubernetes-list-map-keys") : [];
}

export function isScalar(field: Field): boolean {
  return field.type !== "object" && field.type !== "array" && field.type !== "any";
}

/** The named fields of an object, or of the objects that a list or a map holds. */
export function members(field: Field): ReadonlyMap<string, Field> {
  const inner = field.items ?? field.values;
  return inner ? members(inner) : field.children;
}

/** The field and all that lie below it without a list or a map in between. */
export function withDescendants(field: Field): Field[] {
  return [field, ...[...field.children.values()].flatMap(withDescendants)];
}

/** Whether values of one can be copied to the other without a codec. */
export function copies(a: Field, b: Field): boolean {
  if (a.type === "any" || b.type === "any") return true;
  if (a.items && b.items) return copies(a.items, b.items);
  if (a.values && b.values) return copies(a.values, b.values);
  const both = (...types: SchemaType[]): boolean => types.includes(a.type) && types.includes(b.type);
  return (
    a.type === b.type ||
    both("integer", "number") ||
    both("integer", "int-or-string") ||
    both("string", "int-or-string")
  );
}

export function describeType(field: Field): string {
  if (field.items) return `list of ${describeType(field.items)}`;
  return field.values ? `map of ${describeType(field.values)}` : field.type;
}
