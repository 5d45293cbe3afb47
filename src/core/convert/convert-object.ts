import { findUnknownFields } from "../crd/schema.ts";
import { ConversionError, type FailurePlace } from "../errors.ts";
import {
  countValues,
  getOwn,
  isObject,
  type JsonObject,
  MAX_DEPTH,
  MAX_OBJECT_VALUES,
  withField,
} from "../json/value.ts";
import type { Direction, Steps } from "../preserve/direction.ts";
import { locate } from "../preserve/direction.ts";
import { withoutPreserved } from "../preserve/stored/annotations.ts";
import { PatchStore } from "../preserve/stored/store.ts";
import { readVersion } from "../rules/links.ts";
import { detoursToDiscard } from "./discard/discarder.ts";
import { scrubManifestCopies } from "./discard/manifest-copies.ts";
import { leaveOutDefaults, supplyDefaults } from "./hidden-defaults.ts";
import { hop, type Stop, type Trip } from "./hop.ts";
import type { Model } from "./model.ts";
import { Reporter, type TripOptions } from "./reporter.ts";
import type { ConvertOptions } from "./types.ts";

export function versionOf(model: Model, given: unknown, what: string): string {
  const known = model.byApiVersion.get(given);
  if (known !== undefined) return known;
  const version = readVersion(model.crd, given);
  if ("problem" in version) throw new ConversionError(`${what}: ${version.problem}`);
  return version.name;
}

function routeOf(model: Model, from: string, to: string): readonly Direction[] {
  const route = model.route(from, to);
  if (route) return route;
  throw new ConversionError(`no link leads from ${from} to ${to}. Add a conversion for that direction.`);
}

/** A result that no function would accept could be stored, and then never be converted back. */
function withinLimits(result: JsonObject, version: string, levels: number): JsonObject {
  const values = countValues(result, levels);
  if (values <= MAX_OBJECT_VALUES) return result;
  const excess =
    values === Infinity ? `nest more than ${MAX_DEPTH} levels deep` : `hold over ${MAX_OBJECT_VALUES} JSON values`;
  throw new ConversionError(`in ${version} it would ${excess}, and could not be converted back. Make it smaller.`);
}

/** Converts between two versions by their short names, which may be those of internal versions. */
export function* convertBetween(
  model: Model,
  original: JsonObject,
  from: string,
  to: string,
  options: TripOptions,
): Steps<JsonObject> {
  let object: JsonObject = isObject(original.metadata) ? original : withField(original, "metadata", {});
  if (from === to) return object;

  const store = new PatchStore(object, model.crd);
  // What is restored is as deep as it once was, and must come back.
  const levels = store.isEmpty ? MAX_DEPTH : Infinity;
  const report = new Reporter(options, original);
  report.dropped(store.malformed);
  object = withoutPreserved(object);
  if (!model.byApiVersion.has(object.apiVersion)) object = { ...object, apiVersion: `${model.crd.group}/${from}` };
  if (model.discardsAnything) object = yield* scrubManifestCopies(model, object, to);

  const trip: Trip = { model, destination: to, store, report, preserve: options.preserve !== false };
  const defaults = options.supplyDefaults ? model.route(from, to) : undefined;
  let stop: Stop = { object: defaults ? yield* leaveOutDefaults(model, defaults, object) : object };
  let at = from;
  for (const next of [...detoursToDiscard(model, from, to, store), to]) {
    for (const direction of routeOf(model, at, next)) stop = yield* hop(direction, stop, trip);
    at = next;
  }
  const result = defaults ? yield* supplyDefaults(model, defaults, stop.object) : stop.object;
  return withinLimits(store.attachTo(result, model.directions), to, levels);
}

export function nameOf(kind: string, object: unknown): FailurePlace {
  const text = (key: string): string | undefined => {
    const value = getOwn(getOwn(object, "metadata"), key);
    return typeof value === "string" ? value.slice(0, 253) : undefined;
  };
  return { kind, namespace: text("namespace"), name: text("name") ?? text("generateName") };
}

/** The whole conversion of one object. Every failure names that object. */
export function* convertObject(
  model: Model,
  object: unknown,
  version: string,
  options: ConvertOptions,
): Steps<JsonObject> {
  try {
    if (!isObject(object)) throw new ConversionError("the input is not an object. Pass a parsed resource.");
    const from = versionOf(model, object.apiVersion, "its apiVersion");
    const to = versionOf(model, version, "the desired version");
    if (object.kind !== undefined && object.kind !== model.crd.kind) {
      throw new ConversionError(
        `the object is of another kind than ${model.crd.kind}. Use the conversion of its own kind.`,
      );
    }
    if (options.onUnknownField)
      findUnknownFields(model.schema(from), object, (path) => options.onUnknownField?.(path, object));
    return yield* convertBetween(model, object, from, to, options);
  } catch (error) {
    throw locate(error, nameOf(model.crd.kind, object));
  }
}
