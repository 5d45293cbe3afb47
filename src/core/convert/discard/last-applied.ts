import type { Path } from "../../json/path.ts";
import { parseJson, stringifyJson } from "../../json/text.ts";
import { getAt, putAt } from "../../json/tree.ts";
import { equal, isObject, type JsonObject, MAX_DEPTH, nestsDeeper } from "../../json/value.ts";

// Client-side apply keeps a copy of the manifest, in whichever version its author wrote. Discards go from there too.

export const LAST_APPLIED: Path = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

/** The manifest, unless the annotation is missing or not kubectl's. */
export function readLastApplied(object: JsonObject): JsonObject | undefined {
  const text = getAt(object, LAST_APPLIED);
  try {
    const manifest = typeof text === "string" ? parseJson(text) : undefined;
    return isObject(manifest) && !nestsDeeper(manifest, MAX_DEPTH) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** The object with another manifest. Its text stays as kubectl wrote it unless the content differs. */
export function replaceLastApplied(object: JsonObject, old: JsonObject, manifest: JsonObject): JsonObject {
  if (equal(old, manifest)) return object;
  const end = String(getAt(object, LAST_APPLIED)).endsWith("\n") ? "\n" : "";
  return putAt(object, LAST_APPLIED, stringifyJson(manifest) + end) as JsonObject;
}
