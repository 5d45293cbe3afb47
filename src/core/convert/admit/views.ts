import { getOwn, type Json, type JsonObject, withField } from "../../json/value.ts";
import type { Steps } from "../../preserve/direction.ts";
import { withoutPreserved } from "../../preserve/stored/annotations.ts";
import { convertBetween } from "../convert-object.ts";
import type { Model } from "../model.ts";
import type { TripOptions } from "../reporter.ts";
import { type Field, fieldTree } from "./field-sets.ts";

// A view is an object as a client of one version reads it.

/** The short name of the version that an object is in, which may be an internal one. */
export function versionIn({ apiVersion }: JsonObject): string {
  return String(apiVersion).slice(String(apiVersion).indexOf("/") + 1);
}

export function withMetadata(object: JsonObject, key: string, value: Json | undefined): JsonObject {
  return withField(object, "metadata", withField((object.metadata ?? {}) as JsonObject, key, value));
}

export function hasEntries(object: JsonObject, list: string): boolean {
  const entries = getOwn(object.metadata, list);
  return Array.isArray(entries) && entries.length > 0;
}

/** Whether objects get from one version to the other and back. */
export function areLinked(model: Model, a: string, b: string): boolean {
  return a !== b && model.route(a, b) !== undefined && model.route(b, a) !== undefined;
}

/** Without options, this is what the conversion webhook would answer. */
export function viewIn(
  model: Model,
  object: JsonObject,
  version: string,
  options: TripOptions = { supplyDefaults: true },
): Steps<JsonObject> {
  return convertBetween(model, object, versionIn(object), version, options);
}

/** The view that an object would have if nothing were hidden in it. */
export function plainViewIn(model: Model, object: JsonObject, version: string): Steps<JsonObject> {
  return viewIn(model, withMetadata(withoutPreserved(object), "managedFields", undefined), version);
}

export function treeOf(model: Model, view: JsonObject): Field {
  return fieldTree(model.schema(versionIn(view)), view);
}
