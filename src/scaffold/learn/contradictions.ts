import { shapeAt } from "../../core/crd/openapi.ts";
import { violations } from "../../core/crd/validation/violations.ts";
import { ITEM, type Path, samePath } from "../../core/json/path.ts";
import { getAt } from "../../core/json/tree.ts";
import { equal, isZero, type JsonObject } from "../../core/json/value.ts";
import { countFaults } from "../../objects/shape.ts";
import type { Proposal } from "../proposal.ts";
import { type Answer, type Leaf, type Mismatch, resultOf } from "./answers.ts";
import { deepestFirst, type Fit, isPair, sideOf } from "./fit.ts";

/** A rule that explains some answers, and one that it does not. */
export interface Refutation {
  readonly rule: Proposal;
  readonly answer: Answer;
  /** Whether an answer contradicts the rule as well. */
  holds(answer: Answer): boolean;
}

/** Whether the webhook has filtered or sorted a list around a mismatch, so that the two items there do not correspond. */
function isOtherItem(result: JsonObject, { output, leaves }: Answer, { path, ours }: Mismatch): boolean {
  return path.some((step, depth) => {
    const [own, other] = [result, output].map((object) => getAt(object, path.slice(0, depth)));
    if (typeof step !== "number" || !Array.isArray(own)) return false;
    if (!Array.isArray(other) || other.length !== own.length) return true;
    const isElsewhere = (leaf: Leaf): boolean => leaf.value === ours && samePath(leaf.path.with(depth, step), path);
    return [...leaves.values()].some((leaf) => leaf.path.length === path.length && isElsewhere(leaf));
  });
}

/**
 * Whether a rule is the cause of a mismatch, and not just unable to mend it. A rule for a structure says only where that
 * goes, so a value inside it may differ, as one may that no rule moves. And a value that the target would refuse is out
 * of the range in which the two versions correspond.
 */
function causes(rule: Proposal, fit: Fit, without: Fit, answer: Answer, mismatch: Mismatch): boolean {
  const { path, ours } = mismatch;
  if (without.mismatches(answer).some((other) => samePath(other.path, path) && equal(other.ours, ours))) return false;
  const { target, to } = answer.way;
  const place = rule.paths[sideOf(fit.study, to)];
  if (place?.includes(ITEM) && isOtherItem(resultOf(without.conversion, answer), answer, mismatch)) return false;
  if (ours === undefined) return true;
  if (countFaults(shapeAt(target, path) ?? target, ours, false) > 0) return false;
  const { length } = (isPair(rule) ? place : path) as Path;
  const isStructure = path.length > length && !/split|yamlText/.test(rule.imports.join());
  return !isStructure || isZero(getAt(answer.output, path.slice(0, length)));
}

/** A webhook never sees an object that breaks a CEL rule, such as one whose `type` names another member. */
export function breaksCel({ way, input }: Answer): boolean {
  return [...violations(way.source, input)].some(({ keyword }) => keyword === "x-kubernetes-validations");
}

/** Takes out each learned rule that an answer contradicts. */
export function withoutContradicted(start: Fit): { fit: Fit; refuted: Refutation[] } {
  let fit = start;
  const refuted: Refutation[] = [];
  for (const rule of deepestFirst(start.rules)) {
    const [own, without] = [fit, fit.rules.includes(rule) ? fit.without(rule) : undefined];
    if (!without) continue;
    const holds = (answer: Answer): boolean =>
      own.mismatches(answer).some((one) => causes(rule, own, without, answer, one)) && !breaksCel(answer);
    const answer = [...own.answersBetween(without)].find(holds);
    if (!answer) continue;
    refuted.push({ rule, answer, holds });
    fit = without;
  }
  return { fit, refuted };
}
