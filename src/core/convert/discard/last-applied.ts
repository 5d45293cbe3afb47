import { isConversionError } from "../../errors.ts";
import type { Path } from "../../json/path.ts";
import { parseJson, stringifyJson } from "../../json/text.ts";
import { getAt, putAt, removeAt } from "../../json/tree.ts";
import { equal, isObject, type JsonObject, MAX_DEPTH, nestsDeeper, withField } from "../../json/value.ts";
import type { Steps } from "../../preserve/direction.ts";
import { withoutPreserved } from "../../preserve/stored/annotations.ts";
import { readVersion } from "../../rules/links.ts";
import type { Model } from "../model.ts";
import { scrub } from "./discarder.ts";

// Client-side apply keeps a copy of the manifest, in whichever version its author wrote. Discards go from there too.

const LAST_APPLIED: Path = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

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

/** The object with a last-applied manifest that lacks what the way from its own version to `to` discards. */
export function* scrubLastApplied(model: Model, object: JsonObject, to: string): Steps<JsonObject> {
  const manifest = readLastApplied(object);
  const applied = readVersion(model.crd, manifest?.apiVersion);
  if (manifest === undefined || !("name" in applied)) return object;
  if (!model.discards(applied.name, to).any) return object;
  // An exported manifest holds our annotations and a copy of this one, and the secret may be in either.
  const plain = removeAt(withoutPreserved(manifest), [LAST_APPLIED]);
  try {
    const scrubbed = yield* scrub(
      model,
      isObject(plain.metadata) ? plain : { ...plain, metadata: {} },
      applied.name,
      to,
    );
    return replaceLastApplied(object, manifest, withField(scrubbed, "metadata", plain.metadata && scrubbed.metadata));
  } catch (error) {
    // An author's code has refused it, so we cannot tell what in it is secret.
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    return replaceLastApplied(
      object,
      manifest,
      removeAt(plain, [...model.discards(applied.name, to).paths, ["spec"], ["status"]]),
    );
  }
}
