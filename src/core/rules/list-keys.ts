import { type Schema, schemaAt } from "../crd/schema.ts";
import { ITEM, type Path, parsePath } from "../json/path.ts";

/** Where in an item of this list a key field lies. It is a field's name if the item has one so called, and else a path. */
export function keyPath(list: Schema, field: string): Path {
  const literal = schemaAt(list, [ITEM])?.properties?.has(field) || !/[.[]/.test(field);
  return literal ? [field] : parsePath(field);
}
