import { partlyDiscarded } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { isConversionError } from "../../core/errors.ts";
import { differences, firstDifference } from "../../core/json/diff.ts";
import { asPattern, formatPath, type Path, startsWith } from "../../core/json/path.ts";
import { parseJson, stringifyJson } from "../../core/json/text.ts";
import { eachLeaf, getAt, putAt } from "../../core/json/tree.ts";
import {
  clone,
  equal,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  setOwn,
  sortedKeys,
  withField,
} from "../../core/json/value.ts";
import { PRESERVED_PREFIX } from "../../core/rules/metadata.ts";
import { withoutDiscarded, withoutPreserved } from "../../index.ts";
import { applyEdit, type Edit } from "../../objects/edits.ts";
import { byRules, type Work } from "../running/driver.ts";
import { editFault } from "./edits-win.ts";
import { type Fault, type Law, show } from "./violation.ts";
import { roundingFault, typeFault } from "./well-typed.ts";

/** One direction between two versions. */
export interface VersionPair {
  readonly conversion: Conversion;
  readonly from: string;
  readonly to: string;
  readonly route: readonly string[];
  /** Whether laws 1, 2, 7 and 9 apply: one-way hooks preserve nothing. */
  readonly reversible: boolean;
  /** Whether an author's code runs on the way. */
  readonly code: boolean;
  /** Whether any rule of the conversion is a `discard` or a `consume`. */
  readonly drops: boolean;
}

export interface LawTrial {
  readonly object: JsonObject;
  /** Whether to try the costlier things too: the same bytes twice, JSON text, the edited object's round trip. */
  readonly thorough: boolean;
  /** Chooses the edits, given the object as the client reads it. */
  edits(read: JsonObject): readonly Edit[];
}

export interface Failure extends Fault {
  /** Whether a hook refused the object on purpose, which law 3 allows. */
  readonly refused?: boolean;
  readonly edits: readonly Edit[];
}

/** Thrown to end a trial at its first fault. */
class BrokenLaw extends Error {}

function failOn(fault: Fault | undefined): void {
  if (fault) throw new BrokenLaw(fault.message, { cause: fault });
}

function expectSame(law: Law, expected: JsonObject, actual: JsonObject, what: string, at?: Path): void {
  if (equal(expected, actual)) return;
  const path = at ?? firstDifference(expected, actual) ?? [];
  const [wanted, found] = [getAt(expected, path), getAt(actual, path)];
  const inexact = law === 1 && found !== undefined && typeof wanted === "bigint";
  const message = `${what} at ${formatPath(path)}: ${show(wanted)} became ${show(found)}`;
  failOn({ law: inexact || (law === 1 && path.at(-1) === "__proto__") ? 6 : law, path, message });
}

/** A deep copy with each object's keys in ascending or descending order. */
function ordered<T extends Json>(value: T, ascending: boolean): T {
  if (Array.isArray(value)) return value.map((item) => ordered(item, ascending)) as T;
  if (!isObject(value)) return value;
  const keys = sortedKeys(value);
  const copy: JsonObject = {};
  for (const key of ascending ? keys : keys.reverse()) setOwn(copy, key, ordered(value[key] as Json, ascending));
  return copy as T;
}

function* convert({ conversion }: VersionPair, object: JsonObject, to: string): Work<JsonObject> {
  const result = yield { object, to, preserve: true };
  failOn(typeFault(conversion, object, result, to));
  return result;
}

/** What a round trip from this object by way of `via` must give, annotations aside. */
function expected({ conversion, drops }: VersionPair, object: JsonObject, via: string): JsonObject {
  const kept = withoutPreserved(drops ? withoutDiscarded(conversion, object, via) : object);
  return kept.metadata === undefined ? withField(kept, "metadata", {}) : kept;
}

/**
 * The places of the object's own version that show what a link made of its dropped values, as `custom` does of a consumed one.
 * Undefined if no link made anything of them.
 */
function* outcomesOfDropped(pair: VersionPair, object: JsonObject, route: readonly string[]): Work<Path[] | undefined> {
  const [from, to] = [route[0] as string, route.at(-1) as string];
  let outcomes: Path[] | undefined;
  let [full, bare] = [object, expected(pair, object, to)];
  if (!pair.drops || equal(bare, { metadata: {}, ...object })) return undefined;
  for (const version of route.slice(1)) {
    [full, bare] = [yield* convert(pair, full, version), yield* convert(pair, bare, version)];
    const [made, unmade] = [expected(pair, full, to), expected(pair, bare, to)];
    if (equal(made, unmade)) continue;
    const shown = [yield byRules(made, from), yield byRules(unmade, from)];
    outcomes = [...(outcomes ?? []), ...differences(shown[0], shown[1], "byIndex").map(({ path }) => asPattern(path))];
  }
  return outcomes;
}

/** Law 1 for an object that went along this route and back. */
function* expectReturn(
  pair: VersionPair,
  route: readonly string[],
  [object, back]: readonly [JsonObject, JsonObject],
  what: string,
): Work<void> {
  const via = route.at(-1) as string;
  // A `fill` may supply a discarded field anew.
  const [wanted, found] = [expected(pair, object, via), expected(pair, back, via)];
  if (equal(wanted, found)) return;
  const outcomes = (yield* outcomesOfDropped(pair, object, route)) ?? [];
  const isOutcome = (path: Path): boolean => outcomes.some((one) => startsWith(path, one) || startsWith(one, path));
  const lost = differences(wanted, found, "byIndex").find(({ path }) => !isOutcome(asPattern(path)));
  if (lost) expectSame(1, wanted, found, what, lost.path);
}

function* roundTrip(pair: VersionPair, object: JsonObject, there: JsonObject, thorough: boolean): Work<JsonObject> {
  const { from, to, route } = pair;
  const kept = expected(pair, object, to);
  const back = yield* convert(pair, thorough ? (parseJson(stringifyJson(there)) as JsonObject) : there, from);
  yield* expectReturn(pair, route, [object, back], "the round trip differs");
  const whole = equal(kept, { metadata: {}, ...object });
  const traceless = whole || (!pair.code && (yield* outcomesOfDropped(pair, object, route)) === undefined);
  if (traceless && !whole) {
    expectSame(1, there, yield { object: kept, to, preserve: true }, "a discarded value leaves a trace");
  }
  // If nothing changed, a second trip would only test determinism, which the thorough trials do.
  if (!thorough && equal(back, object)) return back;
  // The second trip rightly differs if the way back drops text, or derives or fills a dropped value that a link then reads.
  if (pair.drops && partlyDiscarded(pair.conversion, to, from).length > 0) return back;
  if (yield* outcomesOfDropped(pair, back, route)) return back;
  // The API server sends keys in order, so an author's code may rely on that. The rules may not.
  const again = yield { object: pair.code || thorough ? ordered(back, pair.code) : back, to, preserve: true };
  // What was made of a dropped value must last, although it is then stored in another way.
  const [first, second] = [there, again].map((one) => (traceless ? one : expected(pair, one, from)));
  expectSame(1, first as JsonObject, second as JsonObject, "the second round trip differs");
  return back;
}

/** Law 8: an object may be stored in each version on its way, and must end as it does in one call. */
function* hopByHop(pair: VersionPair, object: JsonObject, there: JsonObject): Work<void> {
  let stored = object;
  for (const version of pair.route.slice(1)) stored = yield* convert(pair, stored, version);
  expectSame(8, stored, there, "one call differs from the hops one by one");
}

/**
 * Law 8 for an edit. One call sees a parent that holds only fields which a version in the middle lacks, and single links would
 * take it for deleted. Admission records the parent in the annotations, so the law is about the object that it lets through.
 */
function* admittedHopByHop(pair: VersionPair, oldObject: JsonObject, object: JsonObject): Work<void> {
  const answer = pair.conversion.admit({ object, oldObject });
  if (!answer.allowed) return;
  const back = { ...pair, route: pair.route.toReversed() };
  yield* hopByHop(back, answer.object, yield* convert(pair, answer.object, pair.from));
}

const UNRELATED: Path = ["metadata", "labels", "check.crdshift.dev/unrelated"];

/** Law 9: a label that a client adds to what it read is all that changes in the other version. */
function* unrelatedEdit(pair: VersionPair, read: JsonObject, to: string): Work<void> {
  if (countPreserved(read) === 0) return;
  const labelled = (object: JsonObject): JsonObject => withoutPreserved(putAt(object, UNRELATED, "x") as JsonObject);
  const [wanted, edited] = [labelled(yield* convert(pair, read, to)), putAt(read, UNRELATED, "x") as JsonObject];
  const found = withoutPreserved(yield* convert(pair, edited, to));
  if (equal(wanted, found)) return;
  // To code that reads every label, no label is unrelated.
  if (!equal(labelled(yield byRules(withoutPreserved(read), to)), yield byRules(labelled(read), to))) return;
  expectSame(9, wanted, found, `a label that is added in ${String(read.apiVersion).split("/").at(-1)} changes ${to}`);
}

function countPreserved({ metadata }: JsonObject): number {
  return Object.keys(getOwn(metadata, "annotations") ?? {}).filter((name) => name.startsWith(PRESERVED_PREFIX)).length;
}

/** Edits the object in `to` and converts it back. A longer route is judged link by link, since each may hide fields. */
function* editTrip(pair: VersionPair, trial: LawTrial, there: JsonObject, made: Edit[]): Work<void> {
  const { conversion, from, to, route } = pair;
  // What a link makes of a dropped value has no source to come back to, so the object goes without such values.
  const reads = route.length === 2 && !pair.drops ? [trial.object, there] : [expected(pair, trial.object, to)];
  for (const version of route.slice(reads.length))
    reads.push(yield* convert(pair, reads.at(-1) as JsonObject, version));
  const read = reads.at(-1) as JsonObject;
  made.push(...trial.edits(read));
  const sent = made.reduce((object, edit) => applyEdit(object, edit, conversion.schema(to)), read);
  const result = yield* convert(pair, sent, from);
  const start = route.length > 2 ? withoutDiscarded(conversion, sent, from) : sent;
  let edited = start;
  for (let index = route.length - 2; index >= 0; index--) {
    const [left, right] = route.slice(index) as [string, string];
    const restored = route.length === 2 ? result : yield* convert(pair, edited, left);
    const link = { conversion, from: left, to: right, read: reads[index + 1] as JsonObject, edited, drops: pair.drops };
    const original = reads[index] as JsonObject;
    const annotated = countPreserved(link.read) > countPreserved(original);
    failOn(yield* editFault(link, expected(pair, original, right), restored, annotated));
    edited = restored;
  }
  const mustAgree = route.length > 2 && !pair.code && equal(start, sent);
  if (mustAgree && !equal(withoutPreserved(edited), withoutPreserved(result)))
    yield* admittedHopByHop(pair, read, sent);
  if (trial.thorough && !(pair.drops && partlyDiscarded(conversion, to, from).length > 0)) {
    const returned = yield* convert(pair, result, to);
    yield* expectReturn(pair, route.toReversed(), [sent, returned], "the edited object's round trip differs");
  }
}

/** A `failedMessage` or an exit status, unlike a breach of the protocol or a timeout. */
const HOOK_REFUSAL = /^hook .* failed(?: with exit status \d+)?$/;

function failureOf(error: unknown, object: JsonObject, edits: readonly Edit[]): Omit<Failure, "edits"> {
  if (error instanceof BrokenLaw) return error.cause as Fault;
  const message = error instanceof Error ? error.message : String(error);
  let leak: Fault | undefined;
  const values = [object.spec ?? null, ...edits.map((edit) => ("value" in edit ? edit.value : null))];
  // A short value could be a word of the message by chance.
  eachLeaf(isConversionError(error) ? values : undefined, (leaf) => {
    if (typeof leaf !== "string" || leaf.length < 16 || !(error as { reason: string }).reason.includes(leaf)) return;
    leak = { law: 7, message: `the part of an error that is logged holds the value ${show(leaf)}: ${message}` };
  });
  const refused = isConversionError(error) && HOOK_REFUSAL.test(error.reason);
  return leak ?? { law: 3, message, refused };
}

/** Tries every law on one object. Gives null if they hold. */
export function* runTrial(pair: VersionPair, trial: LawTrial): Work<Failure | null> {
  const edits: Edit[] = [];
  try {
    const object = pair.code ? ordered(trial.object, true) : clone(trial.object);
    const there = yield* convert(pair, object, pair.to);
    expectSame(5, trial.object, object, "the input is changed");
    failOn(roundingFault(object, there));
    if (trial.thorough) {
      const again = yield { object: clone(object), to: pair.to, preserve: true };
      expectSame(5, withoutPreserved(there), withoutPreserved(again), "a second conversion differs");
      if (stringifyJson(there) !== stringifyJson(again)) failOn({ law: 5, message: "equal input gives other bytes" });
    }
    // A hook is told the final version, and may rightly act on it.
    if (pair.route.length > 2 && !pair.conversion.external) yield* hopByHop(pair, object, there);
    if (pair.reversible) {
      const pristine = trial.thorough ? clone(there) : there;
      const back = yield* roundTrip(pair, object, there, trial.thorough);
      // Hooks are slow to run, so edits are tried on their single links only.
      if (!pair.conversion.external || pair.route.length === 2) yield* editTrip(pair, trial, there, edits);
      if (trial.thorough || pair.code) {
        yield* unrelatedEdit(pair, there, pair.from);
        yield* unrelatedEdit(pair, back, pair.to);
      }
      expectSame(5, pristine, there, "the way back changes its input");
    }
    return null;
  } catch (error) {
    return { ...failureOf(error, trial.object, edits), edits };
  }
}
