import type { Path } from "../json/path.ts";
import { eachLeaf, putAt } from "../json/tree.ts";
import type { JsonObject } from "../json/value.ts";
import { type Schema, schemaAt } from "./schema.ts";

/** The object as the API server takes it: without the nulls of fields that are not nullable, but for its metadata. */
export function withoutNulls(schema: Schema, object: JsonObject): { object: JsonObject; nulls: Path[] } {
  const nulls: Path[] = [];
  eachLeaf(object, (value, path) => {
    const field = value === null && path[0] !== "metadata" && typeof path.at(-1) === "string" && schemaAt(schema, path);
    if (field && !field.nullable) nulls.push([...path]);
  });
  return { object: nulls.reduce((rest, path) => putAt(rest, path, undefined) as JsonObject, object), nulls };
}
