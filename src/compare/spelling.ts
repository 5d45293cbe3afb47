import type { Difference } from "../core/json/diff.ts";
import { equal, isEmptyObject, type Json } from "../core/json/value.ts";
import { parseDuration } from "../core/rules/codecs/duration.ts";
import { parseQuantity } from "../core/rules/codecs/quantity.ts";
import { parseDocuments } from "../files/read.ts";

/** YAML or JSON text without comments, as its values. */
export function parseText(text: Json): Json | undefined {
  if (typeof text !== "string" || text.includes("#")) return undefined;
  try {
    return parseDocuments(text, "").map(({ value }) => value);
  } catch {
    return undefined;
  }
}

function isNothing(value: Json): boolean {
  return value === null || value === "" || isEmptyObject(value) || equal(value, []);
}

/** Whether both sides say the same: one duration, quantity or YAML value in two spellings, or nothing in two ways. */
export function isMereSpelling({ before = null, after = null }: Difference): boolean {
  if (isNothing(before) && isNothing(after)) return true;
  return [parseDuration, parseQuantity, parseText].some((parse) => {
    const meaning = parse(before);
    return meaning !== undefined && equal(meaning, parse(after));
  });
}
