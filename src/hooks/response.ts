import { ConversionError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json/text.ts";
import { getOwn, isObject, type Json, type JsonObject, MAX_DEPTH, nestsDeeper, withField } from "../core/json/value.ts";
import { placeOf } from "../webhook/kinds.ts";
import { withExactIntegers } from "./integers.ts";
import type { HookHop } from "./types.ts";

const MAX_MESSAGE_LENGTH = 4000;

/** A failure on these objects, named after the first. `detail` holds the hook's own words, which may quote an object. */
export function hookFailure(
  hop: HookHop,
  objects: readonly JsonObject[],
  reason: string,
  detail?: string,
): ConversionError {
  const place = placeOf(objects[0] ?? {});
  const batch = objects.length > 1 ? `, given this object and ${objects.length - 1} more,` : "";
  return new ConversionError(`hook ${hop.hook}${batch} ${reason}`, { ...place, detail: detail || undefined });
}

/** The parsed response; undefined if it is not JSON. */
export function parseResponse(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function failedMessageOf(response: Json | undefined): string | undefined {
  const message = getOwn(response, "failedMessage");
  if (!message) return undefined;
  return (typeof message === "string" ? message : stringifyJson(message)).slice(0, MAX_MESSAGE_LENGTH);
}

/** The API server takes only labels and annotations from a converter's metadata, and so do we. */
function withSourceMetadata(source: JsonObject, output: JsonObject): JsonObject {
  let metadata = isObject(source.metadata) ? source.metadata : {};
  for (const key of ["labels", "annotations"])
    metadata = withField(metadata, key, getOwn(output.metadata, key) ?? undefined);
  return withField(output, "metadata", metadata);
}

/** The API server reads a name that is no string as none, such as the `{}` that Python's DotMap leaves where it looked. */
function identity({ metadata }: JsonObject, key: string): string {
  const value = getOwn(metadata, key);
  return typeof value === "string" ? value : "";
}

function checkObject(hop: HookHop, source: JsonObject, output: Json | undefined, apiVersion: string): JsonObject {
  const fail = (reason: string): ConversionError => hookFailure(hop, [source], reason);
  if (!isObject(output)) throw fail("put something other than an object into convertedObjects");
  if (nestsDeeper(output, MAX_DEPTH)) throw fail(`gave an object that nests more than ${MAX_DEPTH} levels deep`);
  if (output.apiVersion !== apiVersion) throw fail(`did not set apiVersion to ${apiVersion}`);
  if (output.kind !== source.kind) throw fail("changed the kind, which must stay");
  for (const key of ["name", "namespace", "uid"]) {
    if (identity(output, key) !== identity(source, key)) {
      throw fail(`changed metadata.${key}. It must keep each object's identity, and their order`);
    }
  }
  for (const key of ["labels", "annotations"]) {
    const map = getOwn(output.metadata, key) ?? {};
    if (!isObject(map)) throw fail(`made metadata.${key} something other than a map`);
  }
  return withExactIntegers(source, withSourceMetadata(source, output)) as JsonObject;
}

/** The objects of a response, once it is certain that they are the sources' counterparts. */
export function convertedObjects(
  hop: HookHop,
  sources: readonly JsonObject[],
  response: Json,
  apiVersion: string,
): JsonObject[] {
  const outputs = getOwn(response, "convertedObjects");
  if (!Array.isArray(outputs)) {
    throw hookFailure(hop, sources, "answered with neither a list of convertedObjects nor a failedMessage");
  }
  if (outputs.length !== sources.length) {
    const reason = `gave a wrong count of objects: ${outputs.length} for ${sources.length}. It must give one for each`;
    throw hookFailure(hop, sources, reason);
  }
  return sources.map((source, index) => checkObject(hop, source, outputs[index], apiVersion));
}
