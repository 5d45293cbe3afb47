import { shapeAt } from "../../core/crd/openapi.ts";
import { formatPath, type Path } from "../../core/json/path.ts";
import { getAt } from "../../core/json/tree.ts";
import { isObject, isZero, type Json } from "../../core/json/value.ts";
import { countFaults } from "../../objects/shape.ts";
import { type Argument, Code, literal } from "../code.ts";
import { type Proposal, propose } from "../proposal.ts";
import { groupBy } from "../recurring.ts";
import { type Answer, probePattern, resultOf, type Way } from "./answers.ts";
import { type Fit, sideOf } from "./fit.ts";
import { LEARNED } from "./pairs.ts";
import type { Observation } from "./probes.ts";

// The rules for values that go nowhere, and for values that come from nowhere.

/** A value of an answer that our result lacks. */
interface Missing {
  readonly answer: Answer;
  readonly path: Path;
  readonly value: Json;
}

/** A field with more values than this is no discriminator. */
const MOST_MEMBERS = 30;

function ruleAt(fit: Fit, name: "hide" | "fill" | "union", version: string, path: Path, ...rest: Argument[]): Proposal {
  return propose(name, { version, [sideOf(fit.study, version)]: path }, rest, LEARNED);
}

/** Hides a field that the webhook leaves out although the other version could hold it. */
export function explainLoss(fit: Fit, { way, path, answers, targets }: Observation): Fit {
  const isShown = (answer: Answer): boolean => fit.mismatches(answer).some(({ theirs }) => theirs === undefined);
  if (targets.length > 0 || !answers.some(isShown)) return fit;
  const fields = path.map((_, depth) => path.slice(0, depth + 1)).filter((field) => typeof field.at(-1) === "string");
  return fit.best(
    fields
      .slice(1)
      .toReversed()
      .map((field) => fit.with([ruleAt(fit, "hide", way.from, field)])),
    true,
  );
}

/** A discriminator: each of its values goes with one other field of its object. */
function asUnion(fit: Fit, { to }: Way, pattern: Path, all: readonly Missing[]): Fit | undefined {
  const siblingsOf = ({ answer, path }: Missing): string[] => {
    const parent = getAt(answer.output, path.slice(0, -1));
    return isObject(parent) ? Object.keys(parent).filter((name) => !isZero(parent[name])) : [];
  };
  const share = (name: string, some: readonly Missing[]): number =>
    some.filter((one) => siblingsOf(one).includes(name)).length / Math.max(1, some.length);
  const byValue = groupBy(all, ({ value }) => String(value));
  if (byValue.size > MOST_MEMBERS) return undefined;
  const members = [...byValue].flatMap(([value, some]) => {
    const others = all.filter((one) => String(one.value) !== value);
    const lead = (name: string): number => share(name, some) - share(name, others);
    const names = [...new Set(some.flatMap(siblingsOf))].filter((name) => name !== pattern.at(-1));
    const [member] = names.sort((a, b) => lead(b) - lead(a));
    return member === undefined ? [] : [[value, member] as const];
  });
  // Where several members are set, the first of the table is named. So the winners of such answers come first.
  const wins = ([value]: readonly [string, string]): number => {
    const own = (byValue.get(value) ?? []).map(siblingsOf);
    return members.filter(([, member]) => own.some((names) => names.includes(member))).length;
  };
  const table = Object.fromEntries(members.toSorted((a, b) => wins(b) - wins(a)));
  return fit.with([ruleAt(fit, "union", to, pattern.slice(0, -1), pattern.at(-1) as string, table)]);
}

/** A value that is the object's name or namespace, or else a constant. */
function filler({ answer, value }: Missing): Argument {
  const field = ["namespace", "name"].find((name) => getAt(answer.input, ["metadata", name]) === value);
  if (field === undefined) return value;
  return new Code((source: Json) => getAt(source, ["metadata", field]), `(source) => source.metadata?.${field}`);
}

/** The fields on the way to a missing value that our result lacks, outermost first. */
function absentFields(fit: Fit, { answer, path }: Missing): Path[] {
  const result = resultOf(fit.conversion, answer);
  return path.map((_, depth) => path.slice(0, depth + 1)).filter((place) => getAt(result, place) === undefined);
}

function asFill(fit: Fit, { to }: Way, missing: Missing): Fit | undefined {
  // Labels and annotations need no parent.
  const fields = missing.path[0] === "metadata" ? [missing.path] : absentFields(fit, missing);
  const valueAt = (field: Path): Argument => (field.length === missing.path.length ? filler(missing) : {});
  return fields.length === 0
    ? undefined
    : fit.with(fields.map((field) => ruleAt(fit, "fill", to, probePattern(field), valueAt(field))));
}

function byPlace(all: readonly Missing[]): Missing[][] {
  const groups = groupBy(all, ({ answer, path }) => `${answer.way.to} ${formatPath(probePattern(path))}`);
  return [...groups.values()].filter(([first]) => typeof first?.path.at(-1) === "string");
}

/** Adds a `fill` or a `union` for each value that the webhook supplies, if no answer speaks against it. */
export function explainSupplied(start: Fit): Fit {
  const missing = [...start.study.evidence.all].flatMap((answer) =>
    start
      .mismatches(answer)
      .flatMap(({ path, ours, theirs }) => (ours === undefined ? { answer, path, value: theirs as Json } : [])),
  );
  return byPlace(missing).reduce((fit, all) => {
    const { answer, path } = all[0] as Missing;
    // A time that is the same in all answers is the time of asking.
    if (shapeAt(answer.way.target, path)?.node.format === "date-time") return fit;
    const fills = [...groupBy(all, (one) => literal(filler(one))).values()].sort((a, b) => b.length - a.length);
    const commonest = fills[0]?.[0] as Missing;
    return fit.best([asFill(fit, answer.way, commonest), asUnion(fit, answer.way, probePattern(path), all)], true);
  }, start);
}

/** Go's empty values mean nothing, except where the other version requires the field: there a `fill` makes it valid. */
export function fillRequired(start: Fit): Fit {
  const isRequired = ({ target }: Way, path: Path): boolean =>
    shapeAt(target, path.slice(0, -1))?.required.includes(path.at(-1) as string) === true;
  const empty = [...start.study.evidence.all].flatMap((answer) =>
    [...answer.leaves.values()]
      .filter(({ path, value }) => isZero(value) && isRequired(answer.way, path))
      .map(({ path, value }) => ({ answer, path, value })),
  );
  return byPlace(empty).reduce((fit, all) => {
    const {
      answer: { way },
      path,
      value,
    } = all[0] as Missing;
    if (countFaults(shapeAt(way.target, path) ?? way.target, value, false) > 0) return fit;
    const isNeeded = (one: Missing): boolean => {
      const fields = absentFields(fit, one);
      return (
        fields.length > 0 &&
        fields.every((field) => isRequired(way, field)) &&
        countFaults(way.source, one.answer.input, false) === 0
      );
    };
    const needed = all.find(isNeeded);
    const next = needed && asFill(fit, way, needed);
    return next && fit.gain(next, true) >= 0 ? next : fit;
  }, start);
}
