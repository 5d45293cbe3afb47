import type { Path } from "../json/path.ts";
import { removeAt } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, type JsonObject } from "../json/value.ts";
import { withoutDerived } from "../mapping/derived.ts";
import { findConflicts } from "./conflicts.ts";
import type { Direction, Steps } from "./direction.ts";
import { runDirection, tryDirection } from "./direction.ts";
import { baselineOf, checksumOf } from "./edited-values.ts";
import { findPatches } from "./find-patches.ts";
import type { Patch, PatchGroup } from "./patch.ts";

export interface CaptureInput {
  readonly source: JsonObject;
  /** The object in the other version. Beside the converted source, it may hold restored fields of its own. */
  readonly target: JsonObject;
  /** The source converted by the rules alone, and the target converted back, if the caller has them already. */
  readonly converted?: JsonObject;
  readonly roundTrip?: JsonObject;
  /** The places that were removed from the source and must not be stored. */
  readonly dropped?: readonly Path[];
}

/** Removing our annotations also removes the map that they leave empty. If the source had an empty map, this stores that. */
export function withEmptyAnnotations(groups: PatchGroup[], { source, target }: CaptureInput): PatchGroup[] {
  if (groups.length === 0 || !isEmptyObject(getOwn(target.metadata, "annotations"))) return groups;
  const others = groups.filter(({ owner }) => owner.join() !== "metadata,annotations");
  if (!isEmptyObject(getOwn(source.metadata, "annotations"))) return others;
  const patch: Patch = {
    kind: "set",
    path: ["metadata", "annotations"],
    value: {},
    hadCounterpart: true,
    precondition: { roundTrip: undefined, target: undefined },
    missingParents: 0,
    toleratedSiblings: [],
  };
  return [...others, { owner: patch.path, patches: [patch] }];
}

/** Finds the hidden fields: the patches that must be stored with the target, so that converting it back gives the source. */
export function* capture(direction: Direction, input: CaptureInput): Steps<PatchGroup[]> {
  const { target, dropped = [] } = input;
  const { derived } = direction.table.source;
  const source = withoutDerived(derived, input.source);
  const returned = input.roundTrip ?? (yield* runDirection(direction.reverse as Direction, target));
  // A rule may have filled a dropped place.
  const roundTrip = removeAt(withoutDerived(derived, returned), dropped);
  if (equal(source, roundTrip)) return [];
  const groups = findPatches(direction.root, source, yield* baselineOf(direction, target, roundTrip));
  if (groups.length === 0) return groups;

  // Where the target holds restored fields of its own, verification could later take them for a client's edits.
  const converted = input.converted ?? (yield* runDirection(direction, source));
  if (equal(converted, target)) return groups;
  const unrestored = (yield* tryDirection(direction, roundTrip)) ?? target;
  const { withoutDefaults } = direction;
  if (findConflicts(withoutDefaults(converted), withoutDefaults(target), withoutDefaults(unrestored)).size === 0) {
    return groups;
  }
  const fingerprint = checksumOf(direction, target);
  return [...groups, { owner: [], patches: [{ kind: "checksum", path: [], hadCounterpart: false, fingerprint }] }];
}
