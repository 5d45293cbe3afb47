import type { Schema } from "../crd/schema.ts";
import { differences } from "../json/diff.ts";
import type { Path } from "../json/path.ts";
import { getAt, LASTING_FIELDS, putAt, updateAt } from "../json/tree.ts";
import { isObject, type Json, type JsonObject } from "../json/value.ts";
import { translate } from "../mapping/translate.ts";
import { findConflicts } from "./conflicts.ts";
import { type Direction, type Steps, tryDirection } from "./direction.ts";
import type { Baseline } from "./edited-values.ts";
import type { Patch } from "./patch.ts";
import type { SourceNode, SourcePlace } from "./source-node.ts";

// The second question of the merge: has a client deleted this parent?
//
// A hidden value goes with a parent that a client has deleted. A parent that the round trip lacks counts as deleted unless:
// - it was missing already when the patch was captured;
// - the client's version has no such parent, or `keep` names it;
// - a witness says that no client deleted it.

const MAX_PROBES = 16;
const SAMPLE_DEPTH = 3;

/** Evidence about missing parents that the object's own fields do not give. */
export interface Witnesses {
  /** Whether a field manager still claims a field below this parent, which server-side apply has then merely pruned. */
  readonly claimsBelow?: (parent: SourcePlace, roundTrip: JsonObject) => boolean;
  /** Whether this place of the target was there in a version that the object has passed on its way. */
  readonly existedEarlier?: (path: Path) => boolean;
}

/**
 * The witness `existedEarlier` for the hop after this one. A version in the middle of a route loses a parent that holds only
 * fields which that version hides, and no client has deleted such a parent.
 */
export function existedIn(
  sent: JsonObject,
  reverse: Direction,
  existedEarlier: Witnesses["existedEarlier"],
): Witnesses["existedEarlier"] {
  return (path) =>
    translate(reverse.table, path).some(
      (found) =>
        found.exact && !found.oneWay && ((getAt(sent, found.path) ?? null) !== null || existedEarlier?.(found.path)),
    );
}

/** Whether the target lacks this parent, which the rules have made up in the round trip. */
export function isMadeUp({ target }: Baseline, { node, indexed }: SourcePlace): boolean {
  return node.presentIn(target, indexed) === false;
}

/** For capturing: how many parents are missing already for the children of this place, given how many are for the place. */
export function countMissing(
  baseline: Baseline,
  place: SourcePlace,
  roundTrip: Json | undefined,
  above: number,
): number {
  const { node, indexed } = place;
  if (node.permanent || typeof indexed.at(-1) !== "string") return 0;
  if (!node.deletable && !node.opaque) return above > 0 ? above + 1 : 0;
  // A parent that holds only the target's own fields is missing from the round trip, and yet a client can delete it.
  return (node.presentIn(baseline.target, indexed) ?? roundTrip !== undefined) ? 0 : above + 1;
}

/** Answers the question for one object. */
export class DeletedParents {
  readonly #direction: Direction;
  readonly #baseline: Baseline;
  readonly #witnesses: Witnesses;
  readonly #suspected = new WeakMap<SourcePlace, boolean>();
  /** The missing parents that no rule maps, though code may. Each has one of its paths. */
  readonly #unmapped = new Map<SourceNode, Path>();
  /** Those of them that `probe` has found to be deleted. */
  readonly #deleted = new Set<SourceNode>();

  constructor(direction: Direction, baseline: Baseline, witnesses: Witnesses) {
    this.#direction = direction;
    this.#baseline = baseline;
    this.#witnesses = witnesses;
  }

  #isSuspect(parent: SourcePlace): boolean {
    const { node, indexed } = parent;
    if (node.permanent || !(node.deletable || node.opaque)) return false;
    if (!this.#suspected.has(parent)) {
      const [{ target, roundTrip }, { existedEarlier, claimsBelow }] = [this.#baseline, this.#witnesses];
      const path = node.counterpart(indexed);
      const seen = node.presentIn(target, indexed) || (path && existedEarlier?.(path));
      this.#suspected.set(parent, !seen && !claimsBelow?.(parent, roundTrip));
    }
    return this.#suspected.get(parent) as boolean;
  }

  /** The deleted parent that has taken this patch's value along, if any. `missing` lists its missing parents, outermost first. */
  find(patch: Patch, place: SourcePlace, missing: readonly SourcePlace[]): SourcePlace | undefined {
    if (!("value" in patch)) return undefined;
    const { keptDepth } = place.node;
    // What `keep` names takes nothing along when it goes as a whole.
    const kept = missing.some((parent) => parent.node.path.length === keptDepth && this.#isSuspect(parent));
    for (const parent of kept ? [] : missing.slice(0, Math.max(0, missing.length - patch.missingParents))) {
      if (parent.node.path.length <= keptDepth || !this.#isSuspect(parent)) continue;
      if (parent.node.deletable || this.#deleted.has(parent.node)) return parent;
      this.#unmapped.set(parent.node, parent.indexed);
    }
    return undefined;
  }

  /**
   * Settles the unmapped parents that `find` has met, and tells whether any was deleted. Code may move such a parent, and then
   * a client can delete it. Or code only lifts fields out of it, and then no client can. To find out which, the parent is put
   * back with made-up content and converted.
   */
  *probe(): Steps<boolean> {
    const [direction, { target, roundTrip }] = [this.#direction, this.#baseline];
    const without = this.#unmapped.size > 0 ? yield* tryDirection(direction, roundTrip) : undefined;
    if (without === undefined) return false;
    for (const [node, path] of [...this.#unmapped].slice(0, MAX_PROBES)) {
      const inItem = path.findLastIndex((step) => typeof step !== "string") + 1;
      const convertWith = (parent: Json): Steps<JsonObject | undefined> => {
        const probe = updateAt(roundTrip, path.slice(0, inItem), (item) => putAt(item, path.slice(inItem), parent));
        return tryDirection(direction, probe as JsonObject);
      };
      const withEmpty = yield* convertWith(sampleOf(node.schema, 0));
      if (withEmpty && findConflicts(withEmpty, target, without).size > 0) {
        this.#deleted.add(node);
        continue;
      }
      // Code often ignores an empty parent.
      const sample = sampleOf(node.schema, SAMPLE_DEPTH);
      const withSample = (yield* convertWith(sample)) ?? without;
      const appeared = differences(withPermanentFields(without), withPermanentFields(withSample), "byIndex").filter(
        ({ path, before }) => before === undefined && path[0] !== "metadata" && getAt(target, path) === undefined,
      );
      if (appeared.some(({ after }) => standsFor(after, sample))) this.#deleted.add(node);
    }
    return this.#deleted.size > 0;
  }
}

/** A value with every field set, down to a depth. */
function sampleOf(schema: Schema, depth: number): Json {
  if (schema.type === "array") return depth > 0 && schema.items ? [sampleOf(schema.items, depth - 1)] : [];
  if (schema.type !== "object") {
    return schema.enum?.[0] ?? (schema.type === "boolean" ? true : schema.type === "string" ? "1" : 1);
  }
  const fields = depth > 0 ? [...(schema.properties ?? (schema.values ? [["key", schema.values] as const] : []))] : [];
  return Object.fromEntries(fields.map(([name, field]) => [name, sampleOf(field, depth - 1)]));
}

/** Whether a value that has appeared in the target stands for the whole sample, and not for one of its fields. */
function standsFor(appeared: Json | undefined, sample: Json): boolean {
  if (!isObject(sample)) return appeared !== undefined;
  if (!isObject(appeared)) return false;
  const isLifted = (field: Json): boolean => isObject(field) && Object.keys(appeared).every((key) => key in field);
  return !Object.values(sample).some(isLifted);
}

/** Adds any missing `spec`, `status` and `metadata`, so that a comparison looks inside those. */
function withPermanentFields(object: JsonObject): JsonObject {
  return { ...object, ...Object.fromEntries(LASTING_FIELDS.map((key) => [key, object[key] ?? {}])) };
}
