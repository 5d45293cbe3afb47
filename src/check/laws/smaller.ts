import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import { isObject, type JsonObject } from "../../core/json/value.ts";
import type { Edit } from "../../objects/edits.ts";
import { countFaults } from "../../objects/shape.ts";
import { shrinkObject, shrinkValue } from "../../objects/shrink.ts";

/** An object, and what a client does to it in the other version. */
export interface Counterexample {
  readonly object: JsonObject;
  readonly edits: readonly Edit[];
}

/** Shrinking may remove a list item before an edited one, so each index in the edits is also tried one lower. */
function* withLowerIndexes(edits: readonly Edit[]): Generator<readonly Edit[]> {
  yield edits;
  for (const [index, edit] of edits.entries()) {
    if (edit.op === "defaults") continue;
    for (const [depth, step] of edit.path.entries()) {
      if (typeof step === "number" && step > 0)
        yield edits.with(index, { ...edit, path: edit.path.with(depth, step - 1) });
    }
  }
}

/** The counterexamples that are one step smaller than this one. */
export function* smallerCounterexamples(
  { object, edits }: Counterexample,
  from: Shape,
  to: Shape,
  partial: boolean,
): Generator<Counterexample> {
  for (const index of edits.keys()) yield { object, edits: edits.toSpliced(index, 1) };
  // An edit is needless if the fault also shows when the object has the edited value from the start.
  const [first, ...later] = edits;
  if (first && "value" in first && isObject(getAt(object, first.path.slice(0, -1)))) {
    const holding = putAt(object, first.path, first.value) as JsonObject;
    if (countFaults(from, holding, partial) === 0) yield { object: holding, edits: later };
  }
  for (const less of shrinkObject(from, object, partial)) {
    for (const shifted of withLowerIndexes(edits)) yield { object: less, edits: shifted };
  }
  for (const [index, edit] of edits.entries()) {
    const shape = "value" in edit && shapeAt(to, edit.path);
    if (!shape || !("value" in edit)) continue;
    for (const value of shrinkValue(shape, edit.value, partial)) {
      yield { object, edits: edits.with(index, { ...edit, value }) };
    }
  }
}
