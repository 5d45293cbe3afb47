import { canonicalJson } from "../../json/text.ts";
import { getOwn, type Json, type JsonObject, nestsDeeper } from "../../json/value.ts";

export const MAX_KEY_DEPTH = 8;

/** An item's key, or undefined if it has none of the fields. */
export function keyOf(item: Json | undefined, fields: readonly string[]): JsonObject | undefined {
  const key = Object.fromEntries(fields.map((field) => [field, getOwn(item, field) ?? null]));
  return Object.values(key).some((value) => value !== null) && !nestsDeeper(key, MAX_KEY_DEPTH) ? key : undefined;
}

export function keyText(item: Json | undefined, fields: readonly string[]): string | undefined {
  const key = keyOf(item, fields);
  return key && canonicalJson(key);
}

/** The indexes at which each name occurs, in order. */
export function indexesByName(names: readonly (string | undefined)[]): Map<string, number[]> {
  const indexes = new Map<string, number[]>();
  names.forEach((name, index) => {
    if (name === undefined) return;
    const known = indexes.get(name);
    if (known) known.push(index);
    else indexes.set(name, [index]);
  });
  return indexes;
}
