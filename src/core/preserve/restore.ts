import { withoutDefaults } from "../crd/defaults.ts";
import { equal, type JsonObject } from "../json/value.ts";
import { type Applied, type ApplyOptions, applyEdits } from "./apply-edits.ts";
import { type Baseline, baselineOf } from "./baseline.ts";
import { findDeletedParents } from "./deleted-parents.ts";
import type { Direction, Steps } from "./direction.ts";
import { changesObject, type Edit } from "./edit.ts";
import { arrangeEdits } from "./edit-tree.ts";

export interface RestoreInput extends Pick<ApplyOptions, "ownership" | "existedEarlier"> {
  /** What the client sent, in the version that hides fields. */
  readonly target: JsonObject;
  /** That object, converted back by the rules alone. */
  readonly roundTrip: JsonObject;
  readonly edits: readonly Edit[];
}

export interface Restored {
  readonly result: Applied;
  /** The same restoration without some of the edits. */
  without(withheld: ReadonlySet<Edit>): Applied;
}

/**
 * Puts back the hidden fields that the client has not edited. `direction` is the one in which they were captured, so the
 * result is in its source version.
 */
export function* restore(direction: Direction, input: RestoreInput): Steps<Restored> {
  const { target, roundTrip, edits, ownership, existedEarlier } = input;
  const tree = arrangeEdits(edits);
  const apply = (to: Baseline, deleted?: ApplyOptions["deleted"], withheld?: ApplyOptions["withheld"]): Applied =>
    applyEdits(tree, direction.root, to, { ownership, existedEarlier, deleted, withheld });
  const current = yield* baselineOf(direction, target, roundTrip);
  let [baseline, result] = [current, apply(current)];

  // Edits that were stored before this or a further version gained a default have that value in their fingerprints.
  if (current.explicitTarget !== target && result.applied.length < edits.filter(changesObject).length) {
    for (const explicit of [withoutDefaults(direction.table.target.schema, target), target]) {
      if (equal(explicit, current.explicitTarget)) continue;
      const earlier = yield* baselineOf(direction, target, roundTrip, explicit);
      const other = apply(earlier);
      if (other.applied.length > result.applied.length) [baseline, result] = [earlier, other];
    }
  }

  const deleted = yield* findDeletedParents(direction, current, result.recreated);
  if (deleted.size > 0) result = apply(baseline, deleted);
  return { result, without: (withheld) => apply(baseline, deleted, withheld) };
}
