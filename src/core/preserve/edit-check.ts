import { ANY, acceptsType, childSchema, type Schema } from "../crd/schema.ts";
import { ITEM } from "../json/path.ts";
import { isEmptyObject, isObject, type Json } from "../json/value.ts";
import { PRESERVED_PREFIX } from "../rules/reserved.ts";
import type { Edit } from "./edit.ts";
import type { Place } from "./place.ts";

/** A null field or an unknown one inside a value is let through: the API server prunes those that must go. */
function wellTyped(schema: Schema | undefined, value: Json): boolean {
  if (schema === undefined || schema === ANY || value === null) return true;
  if (!acceptsType(schema, value)) return false;
  const items = childSchema(schema, ITEM);
  if (Array.isArray(value)) return value.every((item) => (item !== null || items?.nullable) && wellTyped(items, item));
  return !isObject(value) || Object.keys(value).every((key) => wellTyped(childSchema(schema, key), value[key] as Json));
}

function mayTouchMetadata(root: Place, { p, v }: Edit): boolean {
  const [, map, key] = p;
  if (map !== "labels" && map !== "annotations") return false;
  if (key === undefined) return v === undefined ? root.opaque || root.namesMetadata(map, key) : isEmptyObject(v);
  return (
    typeof key === "string" &&
    v !== null &&
    !key.startsWith(PRESERVED_PREFIX) &&
    (root.opaque || root.namesMetadata(map, key))
  );
}

/** Anyone who may update an object may write our annotations. Gives the edit's place, or the reason to drop it. */
export function checkEdit(root: Place, edit: Edit): Place | string {
  const [top] = edit.p;
  if (top === undefined)
    return edit.u !== undefined && (edit.v ?? edit.o ?? edit.s) === undefined ? root : "it is malformed";
  if (top === "apiVersion" || top === "kind" || (top === "metadata" && !mayTouchMetadata(root, edit))) {
    return "it names metadata that no rule names";
  }
  let place: Place | undefined = root;
  for (const step of edit.p) place = place?.child(typeof step === "string" ? step : ITEM);
  if (place === undefined || ((edit.o ?? edit.s) !== undefined && !place.child(ITEM)))
    return "it names a path that the schema lacks";
  if (edit.v === null && typeof edit.p.at(-1) !== "string" && !place.schema.nullable)
    return "its value has the wrong type";
  return edit.v === undefined || wellTyped(place.schema, edit.v) ? place : "its value has the wrong type";
}
