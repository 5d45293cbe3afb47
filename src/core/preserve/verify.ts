import { equal, type JsonObject } from "../json/value.ts";
import type { Applied } from "./apply-edits.ts";
import { checksumOf } from "./baseline.ts";
import { findConflicts } from "./conflicts.ts";
import { findCulprits } from "./culprits.ts";
import type { Direction, Steps } from "./direction.ts";
import type { Edit } from "./edit.ts";
import type { Restored, RestoreInput } from "./restore.ts";
import { runDirection, tryDirection } from "./run-direction.ts";

export interface Verified {
  readonly result: Applied;
  /** The object converted to the client's version again, if verifying it took that. */
  readonly reconverted?: JsonObject;
}

/**
 * Makes sure that the client's edits win: converts the restored object to the client's version again, and withholds the
 * edits that make it differ from what the client sent. The `nowVisible` edits are of places that the client's version has
 * gained since they were stored, so it is right that they show there.
 */
export function* verify(
  direction: Direction,
  { target, roundTrip, edits }: RestoreInput,
  { result, without }: Restored,
  nowVisible: ReadonlySet<Edit> = new Set(),
): Steps<Verified> {
  const suspects = result.applied.filter((edit) => !nowVisible.has(edit));
  const unedited = (edit: Edit): boolean =>
    edit.kind === "checksum" && edit.fingerprint === checksumOf(direction, target);
  if (suspects.length === 0 || edits.some(unedited)) return { result };

  // A program that fails may succeed next time, so its failure must never cost a hidden field.
  const reconvert = direction.external ? runDirection : tryDirection;
  const reconverted = yield* reconvert(direction, result.object);
  if (reconverted && equal(reconverted, target)) return { result, reconverted };

  const { withoutDefaults } = direction;
  const unrestored = suspects.length === result.applied.length ? roundTrip : without(new Set(suspects)).object;
  const sent = withoutDefaults(target);
  const expressible = withoutDefaults((yield* tryDirection(direction, unrestored)) ?? target);
  const conflictsOf = (object: JsonObject | undefined): ReadonlySet<string> =>
    object ? findConflicts(withoutDefaults(object), sent, expressible) : new Set([""]);
  const conflicts = conflictsOf(reconverted);
  if (conflicts.size === 0) return { result, reconverted };
  const culprits = yield* findCulprits(suspects, conflicts, function* trial(withheld) {
    return conflictsOf(yield* reconvert(direction, without(withheld).object));
  });
  return { result: without(culprits) };
}
