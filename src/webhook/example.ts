import type { Conversion } from "../core/convert/types.ts";
import { constrainedSchema } from "../core/crd/constraints.ts";
import type { Shape } from "../core/crd/openapi.ts";
import { versionViolations } from "../core/crd/validation/version.ts";
import { type Path, samePath } from "../core/json/path.ts";
import { stringifyJson } from "../core/json/text.ts";
import { eachLeaf, getAt } from "../core/json/tree.ts";
import type { JsonObject } from "../core/json/value.ts";
import { withoutPreserved } from "../core/preserve/stored/annotations.ts";
import { ruleFocus } from "../objects/focus.ts";
import { type Focus, ObjectGenerator } from "../objects/generator.ts";
import { Random } from "../objects/random.ts";
import { objectWith, type Sample, samplesAt } from "../objects/readable.ts";
import { differingPlaces, versionShape } from "../objects/shape.ts";
import { defineProbe } from "./probe.ts";

const SHOWN_FIELDS = 3;
const PLACES_TRIED = 20;
const RANDOM_OBJECTS = 40;
/** The server waits for the search, and each try may start a hook. */
const SEARCH_MS = 5000;

/** A valid object that converts to a valid object. */
interface Example {
  readonly object: JsonObject;
  readonly desiredAPIVersion: string;
  /** How many values of the result are new, or in a new place. Our annotations do not count. */
  readonly changes: number;
}

/** Converts an object. Undefined if it is no example. */
type Trial = (object: JsonObject) => Promise<Example | undefined>;

function countChanges(object: JsonObject, result: JsonObject): number {
  let changes = 0;
  eachLeaf(withoutPreserved(result), (leaf, path) => {
    if (path[0] !== "apiVersion" && typeof leaf !== "object" && leaf !== getAt(object, path)) changes++;
  });
  return changes;
}

function trialOf(conversion: Conversion, from: string, to: string, deadline: number): Trial {
  const isValid = (object: JsonObject, version: string): boolean =>
    versionViolations(conversion.crd, version, object).length === 0;
  return async (object) => {
    const timeoutMs = deadline - Date.now();
    if (timeoutMs <= 0 || !isValid(object, from)) return undefined;
    // An author's code may refuse a made-up value.
    const result = await conversion
      .convertAsync(object, to, { request: { uid: "example", timeoutMs } })
      .catch(() => {});
    if (!result || !isValid(result, to)) return undefined;
    return { object, desiredAPIVersion: `${conversion.group}/${to}`, changes: countChanges(object, result) };
  };
}

/** The CRD as far as a generated module knows it, since `serve` runs without the full one. Rules name internal versions too. */
function knownManifest({ crd, group, kind, versions, internal }: Conversion): object {
  const schemas = [...versions.map((name) => [name, constrainedSchema(crd, name)]), ...Object.entries(internal)];
  const described = schemas.map(([name, openAPIV3Schema]) => ({ name, schema: { openAPIV3Schema } }));
  return { spec: { group, names: { kind }, scope: "Cluster", versions: described } };
}

/** Where a conversion may show: what the rules name and, for custom code and hooks, where the schemas differ. */
function placesToTry(conversion: Conversion, manifest: object, from: string, to: string): Focus[] {
  const differing = differingPlaces(versionShape(manifest, from), versionShape(manifest, to)).map((path) => ({ path }));
  const rank = (path: Path): number => (path[0] === "spec" ? 0 : 1);
  return [...ruleFocus(conversion, manifest, from), ...differing]
    .sort((a, b) => rank(a.path) - rank(b.path))
    .slice(0, PLACES_TRIED);
}

/** Starts from the required fields, and keeps each sample that makes the conversion show more. */
async function readableExample(shape: Shape, places: readonly Focus[], trial: Trial): Promise<Example | undefined> {
  const kept: Sample[] = [];
  let best = await trial(objectWith(shape, kept));
  for (const sample of places.flatMap((place) => samplesAt(shape, place))) {
    if (kept.some(({ path }) => samePath(path, sample.path))) continue;
    const example = await trial(objectWith(shape, [...kept, sample]));
    if (!example || example.changes <= (best?.changes ?? 0)) continue;
    best = example;
    if (kept.push(sample) === SHOWN_FIELDS) break;
  }
  return best;
}

/** For each pair of versions: a readable object, then random ones, which may satisfy a `oneOf` or a CEL rule that it broke. */
async function* examplesOf(conversion: Conversion, deadline: number): AsyncGenerator<Example | undefined> {
  const { links, versions } = conversion;
  const manifest = knownManifest(conversion);
  // The way that the author wrote a link comes first.
  const isLink = ([from, to]: readonly string[]): boolean => links.some((link) => link.from === from && link.to === to);
  const directions = versions
    .flatMap((from) => versions.map((to) => [from, to] as const))
    .filter(([from, to]) => from !== to && conversion.route(from, to))
    .sort((a, b) => Number(isLink(b)) - Number(isLink(a)));
  for (const [from, to] of directions) {
    if (Date.now() >= deadline) return;
    const trial = trialOf(conversion, from, to, deadline);
    const places = placesToTry(conversion, manifest, from, to);
    const generator = new ObjectGenerator(manifest, from, places);
    yield await readableExample(generator.shape, places, trial);
    const random = new Random(1);
    const drawn = Array.from({ length: RANDOM_OBJECTS }, () => generator.object(random, false));
    for (const object of drawn.sort((a, b) => stringifyJson(a).length - stringifyJson(b).length)) {
      yield await trial(object);
    }
  }
}

/** The first example whose result shows a change, or else the first of all. */
async function findExample(conversions: readonly Conversion[]): Promise<Example | undefined> {
  const deadline = Date.now() + SEARCH_MS;
  let unchanged: Example | undefined;
  for (const conversion of conversions) {
    if (Date.now() >= deadline) break;
    for await (const example of examplesOf(conversion, deadline)) {
      if (example?.changes) return example;
      unchanged ??= example;
    }
  }
  return unchanged;
}

/**
 * A ConversionReview of a valid object, which this function has been seen to convert, if possible with a visible change.
 * If the function refuses every made-up object, it is a review of the probe kind.
 */
export async function exampleReview(conversions: readonly Conversion[]): Promise<JsonObject> {
  const example = (await findExample(conversions)) ?? ((await findExample([defineProbe()])) as Example);
  const request = { uid: "example", desiredAPIVersion: example.desiredAPIVersion, objects: [example.object] };
  return { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request };
}
