import type { Shape } from "../core/crd/openapi.ts";
import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../core/json/value.ts";
import { toShape } from "./shape.ts";

function merge(node: Json | undefined, branch: Json | undefined): JsonObject {
  const merged: JsonObject = isObject(node) ? { ...node } : {};
  for (const [keyword, value] of Object.entries(isObject(branch) ? branch : {})) {
    if (keyword === "required" && Array.isArray(merged.required) && Array.isArray(value)) {
      merged.required = [...new Set([...merged.required, ...value])];
    } else if (keyword === "properties" && isObject(value)) {
      const fields = isObject(merged.properties) ? { ...merged.properties } : {};
      for (const [name, field] of Object.entries(value)) {
        if (Object.hasOwn(fields, name)) setOwn(fields, name, merge(getOwn(fields, name), field));
      }
      merged.properties = fields;
    } else setOwn(merged, keyword, keyword === "items" ? merge(merged.items, value) : value);
  }
  return merged;
}

const known = new WeakMap<Shape, readonly Shape[]>();

/** The shape with each branch of its `anyOf` or `oneOf` merged in. A value of one is likely to satisfy the whole. */
export function variantsOf(shape: Shape): readonly Shape[] {
  let variants = known.get(shape);
  if (variants === undefined) {
    const { allOf, anyOf, oneOf, not: _, ...plain } = shape.node;
    const base = (Array.isArray(allOf) ? allOf : []).reduce<JsonObject>(merge, plain);
    const branches = [anyOf, oneOf].flatMap((list) => (Array.isArray(list) ? list : []));
    variants = (branches.length > 0 ? branches : [{}]).map((branch) => toShape(merge(base, branch)));
    known.set(shape, variants);
  }
  return variants;
}
