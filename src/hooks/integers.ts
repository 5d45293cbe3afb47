import { getOwn, isObject, type Json, mapFields, mapItems } from "../core/json/value.ts";

function collect(value: Json, found: Map<number, Set<bigint>>): Map<number, Set<bigint>> {
  if (typeof value === "bigint") found.set(Number(value), (found.get(Number(value)) ?? new Set<bigint>()).add(value));
  else if (typeof value === "object" && value !== null) for (const child of Object.values(value)) collect(child, found);
  return found;
}

/** Whether a program that holds numbers as doubles could have printed this. */
function isRounded(value: number | bigint): boolean {
  const double = Number(value);
  return typeof value === "number" || BigInt(double) === value || String(double) === String(value);
}

/**
 * jq 1.6 and JavaScript round each int64 that passes through them. Where the output holds such a rounded number,
 * and only one integer of the source can be meant, this puts that integer back.
 */
export function withExactIntegers(source: Json, output: Json): Json {
  const originals = collect(source, new Map());
  if (originals.size === 0) return output;

  function repair(value: Json, before: Json | undefined): Json {
    if (Array.isArray(value))
      return mapItems(value, (item, at) => repair(item, Array.isArray(before) ? before[at] : undefined));
    if (isObject(value)) return mapFields(value, (field, key) => repair(field, getOwn(before, key)));
    if (typeof value !== "number" && typeof value !== "bigint") return value;
    const candidates = [...(originals.get(Number(value)) ?? [])];
    if (candidates.length === 0 || !isRounded(value)) return value;
    if (candidates.includes(before as bigint)) return before as bigint;
    return candidates.length === 1 ? (candidates[0] as bigint) : value;
  }

  return repair(output, source);
}
