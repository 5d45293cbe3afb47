import { findUnknownFields } from "../crd/schema.ts";
import { ConversionError, type FailurePlace, isConversionError } from "../errors.ts";
import { removeAt } from "../json/tree.ts";
import { getOwn, isObject, type JsonObject, withField } from "../json/value.ts";
import { attachEntries, type Entries, openEntries, withoutPreserved } from "../preserve/annotations.ts";
import { MAX_UNPACKED_BYTES } from "../preserve/compression.ts";
import type { Direction, Steps } from "../preserve/direction.ts";
import { directionName } from "../preserve/entry.ts";
import { locate } from "../preserve/run-direction.ts";
import { fitEntries } from "../preserve/size-limit.ts";
import { readVersion } from "../rules/links.ts";
import { LAST_APPLIED, readLastApplied, replaceLastApplied } from "./discard/last-applied.ts";
import { scrub } from "./discard/scrub.ts";
import { hop, type Journey } from "./hop.ts";
import type { Model } from "./model.ts";
import type { ConvertOptions } from "./types.ts";

export function versionOf(model: Model, given: unknown, what: string): string {
  const version = readVersion(model.crd, given);
  if ("problem" in version) throw new ConversionError(`${what}: ${version.problem}`);
  return version.name;
}

function routeOf(model: Model, from: string, to: string): readonly Direction[] {
  const route = model.route(from, to);
  if (route) return route;
  throw new ConversionError(`no link leads from ${from} to ${to}. Add a conversion for that direction.`);
}

function discardsOn(route: readonly Direction[]): boolean {
  return route.some(({ table }) => table.source.discarded.length > 0);
}

/**
 * The directions to take. Annotations of links that lie behind the object may hold a value that the way ahead discards,
 * or a fingerprint of it, so the object first goes back through those links, which stores them anew without it.
 */
function itinerary(model: Model, from: string, to: string, entries: Entries): readonly Direction[] {
  const direct = routeOf(model, from, to);
  if (entries.size === 0 || !discardsOn(direct)) return direct;
  const stored = new Set([...entries.values()].map(({ link }) => link));
  const behind = model.directions.filter(
    (direction) =>
      stored.has(directionName(direction.from, direction.to)) && model.route(direction.from, to)?.[0] === direction,
  );
  const origins = behind.map((direction) => direction.from).filter((origin) => model.route(from, origin));
  return [...origins, to].flatMap((stop, index) => routeOf(model, origins[index - 1] ?? from, stop));
}

function* scrubLastApplied(model: Model, object: JsonObject, to: string): Steps<JsonObject> {
  const manifest = readLastApplied(object);
  const applied = readVersion(model.crd, manifest?.apiVersion);
  if (manifest === undefined || !("name" in applied)) return object;
  if (!discardsOn(model.route(applied.name, to) ?? [])) return object;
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
      removeAt(plain, [...model.discards(applied.name, to).whole, ["spec"], ["status"]]),
    );
  }
}

function* travel(model: Model, original: JsonObject, version: string, options: ConvertOptions): Steps<JsonObject> {
  const from = versionOf(model, original.apiVersion, "its apiVersion");
  const to = versionOf(model, version, "the desired version");
  if (original.kind !== undefined && original.kind !== model.crd.kind) {
    throw new ConversionError(
      `the object is of another kind than ${model.crd.kind}. Use the conversion of its own kind.`,
    );
  }
  if (options.onUnknownField)
    findUnknownFields(model.schema(from), original, (path) => options.onUnknownField?.(path, original));
  let object: JsonObject = isObject(original.metadata) ? original : { ...original, metadata: {} };
  if (from === to) return object;

  const entries: Entries = new Map();
  for (const [annotation, entry] of openEntries(object)) {
    if (entry) entries.set(annotation, entry);
    else options.onDropped?.({ annotation, reason: "it is malformed" }, original);
  }
  object = withoutPreserved(object);
  const apiVersion = `${model.crd.group}/${from}`;
  if (object.apiVersion !== apiVersion) object = { ...object, apiVersion };
  if (model.discardsAnything) object = yield* scrubLastApplied(model, object, to);
  const [allowance, room] = [{ bytes: MAX_UNPACKED_BYTES }, { bytes: MAX_UNPACKED_BYTES }];
  // On the way out to a link behind the object nothing is discarded yet.
  const secrets: Journey["secrets"] = (direction) =>
    model.discardsAnything && model.route(direction.from, to)?.[0] === direction
      ? { paths: model.discards(direction.from, to).whole, scrub: (part, version) => scrub(model, part, version, to) }
      : undefined;
  const journey: Journey = { original, entries, allowance, room, options, secrets };
  for (const direction of itinerary(model, from, to, entries)) object = yield* hop(direction, object, journey);
  if (entries.size > 0)
    fitEntries(object, entries, (link) =>
      model.directions.some((known) => directionName(known.from, known.to) === link),
    );
  return attachEntries(object, entries);
}

function nameOf(kind: string, object: unknown): FailurePlace {
  const text = (key: string): string | undefined => {
    const value = getOwn(getOwn(object, "metadata"), key);
    return typeof value === "string" ? value.slice(0, 253) : undefined;
  };
  return { kind, namespace: text("namespace"), name: text("name") ?? text("generateName") };
}

/** The whole conversion of one object. Every failure names that object. */
export function* convertSteps(
  model: Model,
  object: unknown,
  version: string,
  options: ConvertOptions,
): Steps<JsonObject> {
  try {
    if (!isObject(object)) throw new ConversionError("the input is not an object. Pass a parsed resource.");
    return yield* travel(model, object, version, options);
  } catch (error) {
    throw locate(error, nameOf(model.crd.kind, object));
  }
}
