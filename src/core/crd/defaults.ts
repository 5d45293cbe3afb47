import { equal, getOwn, isObject, type Json, mapFields, mapItems, withField } from "../json/value.ts";
import { childSchema, type Schema } from "./schema.ts";

const holdsDefaults = new WeakMap<Schema, boolean>();

/** Whether any field below this node has a default. */
export function hasDefaults(schema: Schema | undefined): schema is Schema {
  if (schema === undefined) return false;
  let known = holdsDefaults.get(schema);
  if (known === undefined) {
    const children = [...(schema.properties?.values() ?? []), schema.values, schema.items];
    known = children.some((child) => child?.default !== undefined || hasDefaults(child));
    holdsDefaults.set(schema, known);
  }
  return known;
}

/**
 * The value as the API server defaults it. Conversion itself never outputs a default.
 *
 * @example
 * const stored = withDefaults(widgets.schema("v2"), widgets.convert(widget, "v2"));
 */
export function withDefaults<T extends Json>(schema: Schema | undefined, value: T): T {
  if (value === null && schema?.default !== undefined && !schema.nullable)
    return withDefaults(schema, schema.default as T);
  if (typeof value !== "object" || !hasDefaults(schema)) return value;
  if (Array.isArray(value)) return mapItems(value, (item) => withDefaults(schema.items, item)) as T;
  if (!isObject(value)) return value;
  let object: Json = value;
  for (const [key, field] of schema.properties ?? []) {
    if (field.default !== undefined && getOwn(object, key) === undefined)
      object = withField(object, key, field.default);
  }
  return mapFields(object, (child, key) => withDefaults(childSchema(schema, key), child)) as T;
}

/** The value less every field that equals its default: the same before and after the API server's defaulting. */
export function withoutDefaults<T extends Json>(schema: Schema | undefined, value: T): T {
  if (typeof value !== "object" || !hasDefaults(schema)) return value;
  if (Array.isArray(value)) return mapItems(value, (item) => withoutDefaults(schema.items, item)) as T;
  if (!isObject(value)) return value;
  return mapFields(value, (child, key) => {
    const field = schema.properties?.get(key);
    const rest = withoutDefaults(field ?? schema.values, child);
    return field?.default !== undefined && equal(rest, withoutDefaults(field, field.default)) ? undefined : rest;
  }) as T;
}
