import { withoutDefaults } from "../crd/defaults.ts";
import { fingerprint } from "../json/hash.ts";
import { ITEM } from "../json/path.ts";
import { getAt } from "../json/tree.ts";
import {
  equal,
  getOwn,
  isEmptyObject,
  isObject,
  isZero,
  type Json,
  type JsonObject,
  mapFields,
} from "../json/value.ts";
import { suppliesValues } from "../mapping/mapper.ts";
import { type Direction, type Steps, tryDirection } from "./direction.ts";
import type { Patch, Precondition } from "./patch.ts";
import type { SourceNode, SourcePlace } from "./source-node.ts";

// The first question of the merge: has a client edited this value?
//
// Capturing records a fingerprint of what stood in the hidden value's place, and restoring compares it with what stands
// there now. Choosing another member of a union counts as an edit too.

type Value = Json | undefined;

/** What patches are captured against, and later merged into: the target and its round trip. */
export interface Baseline {
  /** The object in the version that hides fields. */
  readonly target: JsonObject;
  /** The target, converted back by the rules alone. */
  readonly roundTrip: JsonObject;
  /**
   * The same two objects without the values that a server defaulted or a rule filled. No client wrote those values, so all
   * fingerprints are taken from these two.
   */
  readonly explicitTarget: JsonObject;
  readonly explicitRoundTrip: JsonObject;
}

export function* baselineOf(
  direction: Direction,
  target: JsonObject,
  roundTrip: JsonObject,
  explicitTarget: JsonObject = direction.withoutDefaults(target),
): Steps<Baseline> {
  const reverse = direction.reverse as Direction;
  const differs = explicitTarget !== target || suppliesValues(reverse.table);
  const explicit = differs ? yield* tryDirection(reverse, explicitTarget, true) : undefined;
  return { target, roundTrip, explicitTarget, explicitRoundTrip: explicit ?? roundTrip };
}

/**
 * The baselines that an earlier function would have used. A value that has become a default since a patch was stored, in the
 * target version or in one beyond it, is still part of that patch's fingerprints.
 */
export function* formerBaselines(direction: Direction, current: Baseline): Steps<Baseline[]> {
  const { target, roundTrip, explicitTarget } = current;
  const baselines: Baseline[] = [];
  if (explicitTarget === target) return baselines;
  for (const explicit of [withoutDefaults(direction.table.target.schema, target), target]) {
    if (!equal(explicit, explicitTarget)) baselines.push(yield* baselineOf(direction, target, roundTrip, explicit));
  }
  return baselines;
}

/** The fingerprints of a place. `explicit` is the value that the explicit round trip has there. */
export function preconditionAt(baseline: Baseline, { node, indexed }: SourcePlace, explicit: Value): Precondition {
  const path = explicit === undefined ? node.counterpart(indexed) : undefined;
  const target = path && fingerprint(getAt(baseline.explicitTarget, path) ?? undefined);
  return { roundTrip: fingerprint(explicit), target };
}

export function wasEdited(baseline: Baseline, patch: Patch, place: SourcePlace, explicit: Value): boolean {
  if (!("precondition" in patch)) return false;
  const now = preconditionAt(baseline, place, explicit);
  // An item that is being inserted is nowhere in the target. Under a singleton, the target holds the first item instead.
  const inTarget = explicit === undefined && !place.indexed.includes(ITEM);
  return now.roundTrip !== patch.precondition.roundTrip || (inTarget && now.target !== patch.precondition.target);
}

/** The fingerprint of everything that a link can read of its target. While that is unchanged, nothing was edited. */
export function checksumOf(direction: Direction, target: JsonObject): string {
  const { metadata, ...content } = direction.withoutDefaults(target);
  const maps = ["labels", "annotations"].filter((map) => direction.root.mapsMetadata(map));
  return fingerprint([content, ...maps.map((map) => getOwn(metadata, map) ?? {})]) as string;
}

/** For each union that has `key` as a hidden member, the discriminator, unless it names that member. */
function otherDiscriminators(node: SourceNode, object: Value, key: string): JsonObject[] {
  return node.unions.flatMap(({ discriminator, members }): JsonObject[] => {
    const names = members.filter(({ field }) => field === key).map(({ value }) => value);
    const tag = getOwn(object, discriminator);
    if (names.length === 0 || !isZero(getOwn(object, key)) || (tag !== undefined && names.includes(tag))) return [];
    return [{ [discriminator]: isZero(tag) ? null : (tag as Json) }];
  });
}

/** For each `exclusive` group that has `key`, the other members that the object has. */
function otherMembers(node: SourceNode, object: Value, key: string): JsonObject[] {
  if (!isObject(object)) return [];
  return node.exclusive
    .filter((group) => group.includes(key))
    .map((group) => mapFields(object, (value, field) => (field !== key && group.includes(field) ? value : undefined)))
    .filter((siblings) => !isEmptyObject(siblings));
}

/**
 * The member of a union that stands as `{}` beside `key`, where the client's version has no other member and no discriminator
 * to choose with. `key` is a hidden member, or the discriminator.
 */
function emptyMembers(node: SourceNode, object: Value, key: string): JsonObject[] {
  return node.unions.flatMap(({ discriminator, members }) => {
    const fields = members.map(({ field }) => field);
    const shown = [discriminator, ...fields].filter((field) => node.child(field)?.hasCounterpart);
    if (shown.length > 1 || (key !== discriminator && !fields.includes(key))) return [];
    return shown.flatMap((field) => (field !== key && isEmptyObject(getOwn(object, field)) ? { [field]: {} } : []));
  });
}

function excludesNothing({ exclusive, unions }: SourceNode): boolean {
  return exclusive.length + unions.length === 0;
}

/** For capturing: fingerprints of the fields that exclude `key` and stand beside it all the same. */
export function toleratedSiblings(node: SourceNode, object: Value, key: string): string[] {
  if (excludesNothing(node)) return [];
  const siblings = [otherMembers, otherDiscriminators, emptyMembers].flatMap((find) => find(node, object, key));
  return siblings.map((fields) => fingerprint(fields) as string);
}

/**
 * For restoring: the fields that exclude `key` and that a client has chosen. Zero values are no choice, since a Go client
 * writes them unasked. `{}` is one, as in `emptyDir: {}`. So is an object of zero values if the client's version offers
 * several members, because Go then has pointers and omits the others.
 */
export function chosenSiblings(node: SourceNode, object: Value, key: string): JsonObject[] {
  if (excludesNothing(node)) return [];
  const offered = (group: readonly string[]): string[] =>
    group.filter((field) => field !== key && node.child(field)?.hasCounterpart);
  const isChoice = ([field, value]: [string, Json]): boolean =>
    !isZero(value) ||
    isEmptyObject(value) ||
    (isObject(value) && node.exclusive.some((group) => group.includes(field) && offered(group).length > 1));
  const chosen = otherMembers(node, object, key).filter((siblings) => Object.entries(siblings).some(isChoice));
  return [...chosen, ...otherDiscriminators(node, object, key), ...emptyMembers(node, object, key)];
}

/** Whether a client has chosen one of these siblings since the patch was captured. */
export function wasExcluded(patch: Patch, chosen: readonly JsonObject[]): boolean {
  return "value" in patch && chosen.some((fields) => !patch.toleratedSiblings.includes(fingerprint(fields) as string));
}
