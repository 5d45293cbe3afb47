import type { Path } from "../../core/json/path.ts";
import { stringifyJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { describeEdit, type Edit } from "../../objects/edits.ts";

export const LAWS = {
  1: "Lossless",
  2: "Edits win",
  3: "Total",
  4: "Well typed",
  5: "Deterministic and pure",
  6: "Exact",
  7: "Quiet",
  8: "Same by every hop",
  9: "Unrelated edits change nothing",
} as const;

export type Law = keyof typeof LAWS;

/** What went wrong in one trial. */
export interface Fault {
  readonly law: Law;
  readonly message: string;
  readonly path?: Path;
}

/** A broken law, with the smallest object that was found to break it. */
export interface Violation {
  readonly law: Law;
  readonly name: (typeof LAWS)[Law];
  readonly from: string;
  readonly to: string;
  readonly message: string;
  /** In version `from`. */
  readonly object: JsonObject;
  /** Made in version `to`, before the way back. */
  readonly edits: readonly Edit[];
  readonly partial: boolean;
  /** The run's seed, with which it finds this again. */
  readonly seed: number;
}

function describe(verdict: string, violation: Violation): string {
  const { from, to, message, object, edits, partial, seed } = violation;
  return [
    `${verdict} from ${from} to ${to}: ${message}`,
    `smallest object${partial ? " (partial, as server-side apply sends it)" : ""}: ${stringifyJson(object)}`,
    ...edits.map((edit) => `then, in ${to}: ${describeEdit(edit)}`),
    `seed: ${seed}`,
  ].join("\n");
}

export function describeViolation(violation: Violation): string {
  return describe(`law ${violation.law} (${violation.name}) is broken`, violation);
}

export function describeRefusal(refusal: Violation): string {
  return describe("a hook refuses some objects", refusal);
}

/** A value as a message shows it. The objects are generated, so no value is anybody's secret. */
export function show(value: unknown): string {
  const text = value === undefined ? "nothing" : stringifyJson(value);
  return text.length > 200 ? `${text.slice(0, 200)}...` : text;
}
