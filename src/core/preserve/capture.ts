import type { Path } from "../json/path.ts";
import { removeAt } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, type JsonObject } from "../json/value.ts";
import { baselineOf, checksumOf } from "./baseline.ts";
import { findConflicts } from "./conflicts.ts";
import type { Direction, Steps } from "./direction.ts";
import type { Edit, EditGroup } from "./edit.ts";
import { findEdits } from "./find-edits.ts";
import type { Ownership } from "./ownership.ts";
import { runDirection, tryDirection } from "./run-direction.ts";

export interface CaptureInput {
  readonly source: JsonObject;
  /** The object in the other version. Beside the converted source, it may hold restored fields of its own. */
  readonly target: JsonObject;
  /** The source converted by the rules alone, and the target converted back, if the caller has them already. */
  readonly converted?: JsonObject;
  readonly roundTrip?: JsonObject;
  /** The places that were removed from the source and must not be stored. */
  readonly dropped?: readonly Path[];
  readonly ownership?: Ownership;
}

/** Once our annotations are in it, an empty map of annotations looks like none. So it is stored, and never deleted. */
export function withEmptyAnnotations(groups: EditGroup[], { source, target }: CaptureInput): EditGroup[] {
  if (groups.length === 0 || !isEmptyObject(getOwn(target.metadata, "annotations"))) return groups;
  const others = groups.filter(({ owner }) => owner.join() !== "metadata,annotations");
  if (!isEmptyObject(getOwn(source.metadata, "annotations"))) return others;
  const edit: Edit = {
    kind: "set",
    path: ["metadata", "annotations"],
    value: {},
    hadCounterpart: true,
    precondition: { roundTrip: undefined, target: undefined },
    missingParents: 0,
    toleratedSiblings: [],
    owners: [],
  };
  return [...others, { owner: edit.path, edits: [edit] }];
}

/** Finds the hidden fields: the edits that must be stored with the target, so that converting it back gives the source. */
export function* capture(direction: Direction, input: CaptureInput): Steps<EditGroup[]> {
  const { source, target, dropped = [] } = input;
  const returned = input.roundTrip ?? (yield* runDirection(direction.reverse as Direction, target));
  // A rule may have filled a dropped place.
  const roundTrip = removeAt(returned, dropped);
  if (equal(source, roundTrip)) return [];
  const groups = findEdits(direction.root, source, yield* baselineOf(direction, target, roundTrip), input.ownership);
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
  return [...groups, { owner: [], edits: [{ kind: "checksum", path: [], hadCounterpart: false, fingerprint }] }];
}
