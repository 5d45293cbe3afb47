import { groupPath } from "../../compare/group-path.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { formatPath, ITEM, isSelector, type Path, VALUE } from "../../core/json/path.ts";
import { eachLeaf } from "../../core/json/tree.ts";
import { equal, isZero, type Json, type JsonObject } from "../../core/json/value.ts";
import { parseDuration } from "../../core/rules/codecs/duration.ts";
import { parseQuantity } from "../../core/rules/codecs/quantity.ts";
import { yamlText } from "../../core/rules/codecs/yaml-text.ts";
import { PRESERVED_PREFIX } from "../../core/rules/metadata.ts";
import { allPlaces, versionShape, versionShapes } from "../../objects/shape.ts";
import type { Webhook } from "./webhook.ts";

/** One direction between two versions, in which the webhook can be asked. */
export interface Way {
  readonly from: string;
  readonly to: string;
  readonly source: Shape;
  readonly target: Shape;
  /** The enums of the versions that are neither. */
  readonly otherEnums: readonly (readonly Json[])[];
  ask(objects: readonly JsonObject[]): Promise<(Answer | Error)[]>;
}

export interface Leaf {
  readonly path: Path;
  readonly value: Json;
}

/** What the webhook made of one object. */
export interface Answer {
  readonly way: Way;
  readonly input: JsonObject;
  readonly output: JsonObject;
  /** Those of the output, by their paths. */
  readonly leaves: ReadonlyMap<string, Leaf>;
}

/** A place at which our result and the webhook's answer mean different things. */
export interface Mismatch {
  readonly path: Path;
  readonly ours?: Json;
  readonly theirs?: Json;
}

/** Whether this is an annotation in which a webhook keeps hidden fields. */
export function isStash(name: string, text: Json): boolean {
  return name.startsWith(PRESERVED_PREFIX) || /^[[{]/.test(String(text));
}

/** The values that a conversion may change, as far as the API server keeps them. */
function leavesOf(shape: Shape, object: JsonObject): Map<string, Leaf> {
  const leaves = new Map<string, Leaf>();
  eachLeaf(object, (value, path) => {
    const [top, map, name] = path;
    if (value === null || top === "apiVersion" || top === "kind") return;
    if (top === "metadata" && map !== "labels" && (map !== "annotations" || isStash(String(name), value))) return;
    if (shapeAt(shape, path)) leaves.set(path.join("\0"), { path: [...path], value });
  });
  return leaves;
}

export function wayBetween(manifest: CrdManifest, webhook: Webhook, from: string, to: string): Way {
  const others = [...versionShapes(manifest)].filter(([version]) => version !== from && version !== to);
  const enums = others.flatMap(([, root]) => allPlaces(root).map((path) => shapeAt(root, path)?.enum));
  const way: Way = {
    otherEnums: enums.filter((values) => values !== undefined),
    from,
    to,
    source: versionShape(manifest, from),
    target: versionShape(manifest, to),
    async ask(objects) {
      // The API server applies an object's defaults before any webhook sees it.
      const inputs = objects.map((object) => withDefaults(way.source, object));
      return (await webhook.ask(inputs, `${manifest.spec.group}/${to}`)).map((output, index) =>
        output instanceof Error
          ? output
          : { way, input: inputs[index] as JsonObject, output, leaves: leavesOf(way.target, output) },
      );
    },
  };
  return way;
}

export function answered(results: readonly (Answer | Error)[]): Answer[] {
  return results.filter((result): result is Answer => !(result instanceof Error));
}

function parseTime(text: Json): number | undefined {
  return /^\d{4}-\d\d-\d\dT/.test(String(text)) ? Math.floor(Date.parse(String(text)) / 1000) : undefined;
}

function parseStructure(text: Json): Json | undefined {
  const value = /[:-]\s|^[[{]/.test(String(text)) ? yamlText().up(text as string) : undefined;
  return typeof value === "object" ? (value as Json) : undefined;
}

/** Go respells the times, durations, quantities and YAML that it parses, and writes a quantity's number as text. */
export function sameMeaning(shape: Shape | undefined, a: Json | undefined, b: Json | undefined): boolean {
  if (equal(a, b)) return true;
  if (a === undefined || b === undefined) return false;
  const isQuantity = shape?.type === "int-or-string" && shape.node.pattern !== undefined;
  if (!isQuantity && (typeof a !== "string" || typeof b !== "string")) return false;
  return [parseTime, parseDuration, parseQuantity, parseStructure].some((parse) => {
    const meaning = parse(a);
    return meaning !== undefined && equal(meaning, parse(b));
  });
}

/** An object that can hold no field, and so says something by being there. */
export function isFlag(shape: Shape | undefined): boolean {
  return shape?.type === "object" && shape.names.length === 0 && shape.values === undefined;
}

/** Go's structs do not tell an absent field from an empty one, nor the API server from one that has its default. */
function saysNothing(shape: Shape | undefined, value: Json): boolean {
  if (typeof value === "object") return !isFlag(shape);
  return shape?.default === undefined ? isZero(value) : equal(value, shape.default);
}

/** What our rules make of the same object. Only an author's own code throws, and then everything is missing. */
export function resultOf(conversion: Conversion, { input, way }: Answer, preserve: boolean = false): JsonObject {
  try {
    return conversion.convert(input, way.to, { preserve });
  } catch {
    return {};
  }
}

export function mismatchesOf({ way, leaves }: Answer, result: JsonObject): Mismatch[] {
  const own = leavesOf(way.target, result);
  return [...new Map([...leaves, ...own])].flatMap(([key, { path, value }]) => {
    const [ours, theirs] = [own.get(key)?.value, leaves.get(key)?.value];
    if (ours === theirs) return [];
    const shape = shapeAt(way.target, path);
    const agree =
      ours === undefined || theirs === undefined ? saysNothing(shape, value) : sameMeaning(shape, ours, theirs);
    return agree ? [] : { path, ours, theirs };
  });
}

/** A wrong value counts twice, as one that is missing and one that should not be there. */
export function distance(mismatches: readonly Mismatch[]): number {
  return mismatches.reduce((sum, { ours, theirs }) => sum + (ours === undefined || theirs === undefined ? 1 : 2), 0);
}

const PROBE_KEY = /^probekey\d+$/;

/** The place that a probe uses for a pattern: the first item of each list, and a key of its own in each map. */
export function probePlace(pattern: Path): Path {
  let maps = 0;
  return pattern.map((step) => (step === ITEM ? 0 : step === VALUE ? `probekey${++maps}` : step));
}

export function probePattern(place: Path): Path {
  return place.map((step) => (typeof step === "number" ? ITEM : PROBE_KEY.test(step) ? VALUE : step));
}

/** The answers about one link, which can be looked up by the places that they have. */
export class Evidence {
  readonly all = new Set<Answer>();
  readonly #byPlace = new Map<Shape, Map<string, Answer[]>>();

  add(answers: readonly Answer[]): void {
    for (const answer of answers) {
      if (this.all.has(answer)) continue;
      this.all.add(answer);
      const { way, input, leaves } = answer;
      this.#index(answer, way.source, leavesOf(way.source, input));
      this.#index(answer, way.target, leaves);
    }
  }

  #index(answer: Answer, root: Shape, leaves: Answer["leaves"]): void {
    const places = this.#byPlace.get(root) ?? new Map<string, Answer[]>();
    this.#byPlace.set(root, places);
    for (const { path } of leaves.values()) {
      const place = groupPath(root, path);
      (places.get(place) ?? places.set(place, []).get(place))?.push(answer);
    }
  }

  /** Those whose object in the version with this root has something at or below the pattern. */
  about(root: Shape, pattern: Path): Answer[] {
    const place = probePlace(pattern.map((step) => (isSelector(step) ? ITEM : step)));
    const prefix = place.length === 0 ? formatPath(place) : groupPath(root, place);
    const found = [...(this.#byPlace.get(root) ?? [])].filter(([text]) => text.startsWith(prefix));
    return [...new Set(found.flatMap(([, answers]) => answers))];
  }
}
