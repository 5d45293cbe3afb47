import { equal, type JsonObject } from "../json/value.ts";
import { findConflicts } from "./conflicts.ts";
import { findCulprits } from "./culprits.ts";
import { DeletedParents, type Witnesses } from "./deleted-parents.ts";
import { type Direction, runDirection, type Steps, tryDirection } from "./direction.ts";
import { type Baseline, baselineOf, checksumOf, formerBaselines } from "./edited-values.ts";
import { arrangePatches, type Merged, merge } from "./merge.ts";
import { changesObject, type Patch } from "./patch.ts";

export interface RestoreInput extends Witnesses {
  /** What the client sent, in the version that hides fields. */
  readonly target: JsonObject;
  /** That object, converted back by the rules alone. */
  readonly roundTrip: JsonObject;
  readonly patches: readonly Patch[];
  /** The patches of fields that the client's version has gained since they were stored. It is right that those show there. */
  readonly nowVisible?: ReadonlySet<Patch>;
}

export interface Restored extends Merged {
  /** The object converted to the client's version again, if verifying it took that. */
  readonly reconverted?: JsonObject;
}

/** Merges again, without these patches. */
type Remerge = (withheld: ReadonlySet<Patch>) => Merged;

/**
 * Makes sure that the client's edits win. Converts the merged object to the client's version again, and withholds the patches
 * that make it differ from what the client sent.
 */
function* verify(direction: Direction, input: RestoreInput, merged: Merged, without: Remerge): Steps<Restored> {
  const { target, roundTrip, patches, nowVisible } = input;
  const suspects = merged.restored.filter((patch) => !nowVisible?.has(patch));
  const unedited = (patch: Patch): boolean =>
    patch.kind === "checksum" && patch.fingerprint === checksumOf(direction, target);
  if (suspects.length === 0 || patches.some(unedited)) return merged;

  // A program that fails may succeed next time, so its failure must never cost a hidden field.
  const reconvert = direction.external ? runDirection : tryDirection;
  const reconverted = yield* reconvert(direction, merged.object);
  if (reconverted && equal(reconverted, target)) return { ...merged, reconverted };

  const { withoutDefaults } = direction;
  const unrestored = suspects.length === merged.restored.length ? roundTrip : without(new Set(suspects)).object;
  const sent = withoutDefaults(target);
  const expressible = withoutDefaults((yield* tryDirection(direction, unrestored)) ?? target);
  const conflictsOf = (object: JsonObject | undefined): ReadonlySet<string> =>
    object ? findConflicts(withoutDefaults(object), sent, expressible) : new Set([""]);
  const conflicts = conflictsOf(reconverted);
  if (conflicts.size === 0) return { ...merged, reconverted };
  const culprits = yield* findCulprits(suspects, conflicts, function* trial(withheld) {
    return conflictsOf(yield* reconvert(direction, without(withheld).object));
  });
  return without(culprits);
}

/**
 * Puts back the hidden fields that the client has not edited. `direction` is the one in which they were captured, so the
 * result is in its source version.
 */
export function* restore(direction: Direction, input: RestoreInput): Steps<Restored> {
  const tree = arrangePatches(input.patches);
  function attempt(baseline: Baseline): { merged: Merged; parents: DeletedParents; without: Remerge } {
    const parents = new DeletedParents(direction, baseline, input);
    const without: Remerge = (withheld) => merge(tree, direction.root, baseline, parents, withheld);
    return { merged: merge(tree, direction.root, baseline, parents), parents, without };
  }

  const baseline = yield* baselineOf(direction, input.target, input.roundTrip);
  let best = attempt(baseline);
  if (best.merged.restored.length < input.patches.filter(changesObject).length) {
    for (const other of (yield* formerBaselines(direction, baseline)).map(attempt)) {
      if (other.merged.restored.length > best.merged.restored.length) best = other;
    }
  }
  const merged = (yield* best.parents.probe()) ? best.without(new Set()) : best.merged;
  return yield* verify(direction, input, merged, best.without);
}
