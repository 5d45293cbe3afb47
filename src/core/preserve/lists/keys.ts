import { canonicalJson } from "../../json/text.ts";
import { getOwn, type Json, type JsonObject, nestsDeeper, setOwn } from "../../json/value.ts";

export const MAX_KEY_DEPTH = 8;

/** An item's key, or undefined if it has none of the fields. */
export function keyOf(item: Json | undefined, fields: readonly string[]): JsonObject | undefined {
  const key: JsonObject = {};
  for (const field of fields) setOwn(key, field, getOwn(item, field) ?? null);
  return fields.some((field) => key[field] !== null) && !nestsDeeper(key, MAX_KEY_DEPTH) ? key : undefined;
}

/** Equal for items with the same key in these fields. It is never stored. */
export function keyText(item: Json | undefined, fields: readonly string[]): string | undefined {
  const name = fields.length === 1 && getOwn(item, fields[0] as string);
  if (typeof name === "string") return `=${name}`;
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
