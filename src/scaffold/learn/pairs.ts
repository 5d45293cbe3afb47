import { effectsOf } from "../../core/convert/routes.ts";
import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import {
  asPattern,
  formatPath,
  ITEM,
  isSelector,
  isWildcard,
  type Path,
  samePath,
  selectorStep,
  VALUE,
  withoutSelectors,
} from "../../core/json/path.ts";
import { getAt } from "../../core/json/tree.ts";
import { isObject, type Json } from "../../core/json/value.ts";
import type { Codec } from "../../core/rules/codecs/definition.ts";
import { type Code, call, inverted } from "../code.ts";
import { type Proposal, propose, type Side } from "../proposal.ts";
import { groupBy } from "../recurring.ts";
import { type Answer, distance, probePattern, probePlace } from "./answers.ts";
import { codecsBetween } from "./codecs.ts";
import { type Fit, opposite, SIDES, type Study, sideOf } from "./fit.ts";
import type { Observation } from "./probes.ts";

// From "this marker came out there" to the moves, copies and folds that would take it there.

/** Two places that correspond. */
interface Leg extends Readonly<Record<Side, Path>> {
  readonly codec?: Code<Codec>;
}

/** A rule that can join any two places. */
type Verb = (leg: Leg, set?: Record<string, Json>) => Proposal;

export const LEARNED = { active: true, evidence: "" };

const fold =
  (prefer: "old" | "new"): Verb =>
  ({ codec, ...paths }, set) =>
    propose("fold", paths, [{ prefer, codec, set }], LEARNED);
const move: Verb = ({ codec, ...paths }) => propose("move", paths, [codec], LEARNED);
const copy: Verb = ({ codec, ...paths }) => propose("copy", paths, [codec], LEARNED);
const VERBS = [move, copy, fold("new"), fold("old")];

function wildcardsFrom(path: Path, start: number): number[] {
  return path.flatMap((step, depth) => (depth >= start && isWildcard(step) ? depth : []));
}

/**
 * The prefixes of a path that may stand for the one item of a list, which is at `depth` of another path: that of the
 * list's name, or else each up to the next list, first the one that leaves as many steps as the item does.
 */
function itemPlaces(path: Path, start: number, other: Path, depth: number): Path[] {
  const end = wildcardsFrom(path, start)[0] ?? path.length;
  const places = Array.from({ length: end - start }, (_, index) => path.slice(0, start + index + 1));
  const namesake = places.filter((place) => place.at(-1) === other[depth - 1]);
  const misfit = (place: Path): number => Math.abs(path.length - place.length - (other.length - depth - 1));
  return namesake.length > 0 ? namesake : places.sort((a, b) => misfit(a) - misfit(b));
}

/**
 * Each way to lead from the observed leaf to a target: a leg for each list or map on the way, and one for the value.
 * A leg that follows from the one before it is left out.
 */
function routesTo(study: Study, { way, path: source, answers }: Observation, target: Path): Leg[][] {
  const isUp = way.from === study.link.from;
  const ends = (from: Path, to: Path): Leg => (isUp ? { left: from, right: to } : { left: to, right: from });
  const forward = (codec: Code<Codec>): Code<Codec> => (isUp ? codec : inverted(codec));
  const backward = (codec: Code<Codec>): Code<Codec> => (isUp ? inverted(codec) : codec);
  /** The texts beside the marker in an item of the answer. */
  const textsIn = (item: Path): [string, Json][] => {
    const value = answers.map(({ output }) => getAt(output, probePlace(item))).find(isObject) ?? {};
    return Object.entries(value).filter(
      ([name, text]) => name !== target[item.length] && text && typeof text === "string",
    );
  };

  function from(i: number, j: number, goal: Path): Leg[][] {
    const [sources, targets] = [wildcardsFrom(source, i), wildcardsFrom(goal, j)];
    const [a = source.length, b = goal.length] = [sources[0], targets[0]];
    const [here, there] = [source.slice(0, a), goal.slice(0, b)];
    const leg = (own: Path, other: Path, codec?: Code<Codec>): Leg[] =>
      !codec && samePath(own.slice(i), other.slice(j)) ? [] : [{ ...ends(own, other), codec }];
    const then = (legs: Leg[], rest: Leg[][]): Leg[][] => rest.map((more) => [...legs, ...more]);
    const routes: Leg[][] = [];
    if (targets.length === 0) {
      // A text may hold the whole of a structure that the leaf is in.
      const isText = shapeAt(way.target, withoutSelectors(goal))?.type === "string";
      for (let depth = a; depth >= (isText ? Math.max(i, 1) : source.length); depth--) {
        const whole = source.slice(0, depth);
        const codecs = codecsBetween(study, ends(whole, goal), answers);
        routes.push(...codecs.flatMap((codec) => (codec || depth === source.length ? [leg(whole, goal, codec)] : [])));
      }
    }
    if (sources.length > 0 && source[a] === goal[b]) routes.push(...then(leg(here, there), from(a + 1, b + 1, goal)));
    if (source[a] === VALUE && goal[b] === ITEM) {
      const [key] = textsIn([...there, ITEM]).find(([, text]) => text === probePlace(source)[a]) ?? [];
      const values = typeof goal[b + 1] === "string" ? [undefined, goal[b + 1] as string] : [];
      for (const value of key === undefined ? [] : values) {
        const codec = forward(call("mapToList", { key, value }));
        routes.push(...then(leg(here, there, codec), from(a + 1, b + (value ? 2 : 1), goal)));
      }
    }
    if (source[a] === ITEM && sources.length > targets.length) {
      for (const item of itemPlaces(goal, j, source, a)) {
        routes.push(...then(leg(here, item, forward(call("singleton"))), from(a + 1, item.length, goal)));
      }
    }
    if (goal[b] === ITEM && targets.length > sources.length) {
      for (const [field, value] of textsIn([...there, ITEM])) {
        routes.push(...from(i, j, goal.with(b, selectorStep({ field, value: value as string }))));
      }
      for (const item of itemPlaces(source, i, goal, b)) {
        routes.push(...then(leg(item, there, backward(call("singleton"))), from(item.length, b + 1, goal)));
      }
    }
    return routes;
  }
  return from(0, 0, target);
}

/** Whether the link leads from one end of the leg to the other already. */
function isInForce({ conversion, study: { link } }: Fit, { left, right, codec }: Leg): boolean {
  if (!codec)
    return conversion.translate(link.from, link.to, left).some(({ path }) => samePath(asPattern(path), right));
  return effectsOf(conversion, "pair").some(
    (pair) => pair.codec && samePath(pair.from.path, left) && samePath(pair.to.path, right),
  );
}

/** The pairs of parents below which the two ends of a leg are spelled alike, the deepest first. */
function parentsOf({ left, right }: Leg): Leg[] {
  const name = left.at(-1);
  if (name !== right.at(-1) || typeof name !== "string" || isSelector(name)) return [];
  const parents = { left: left.slice(0, -1), right: right.slice(0, -1) };
  const isWhole = parents.left.length === 0 || parents.right.length === 0 || samePath(parents.left, parents.right);
  return isWhole ? [] : [parents, ...parentsOf(parents)];
}

/** Whether a field of one of two parents is at its old path in the other version, which a move of the whole would deny. */
function leavesFieldsBehind({ ways }: Study, parents: Leg): boolean {
  return SIDES.some((side) => {
    const { source, target } = ways[side];
    const names = (root: Shape, path: Path): readonly string[] => shapeAt(root, withoutSelectors(path))?.names ?? [];
    const [stayed, moved] = [names(target, parents[side]), names(target, parents[opposite(side)])];
    return names(source, parents[side]).some((name) => stayed.includes(name) && !moved.includes(name));
  });
}

/** Adds the rule for the pair of parents that explains the most. Parents with one name, or with the same fields, are joined even for the sake of one. */
function lifted(fit: Fit, leg: Leg, verb: Verb): Fit {
  const parents = parentsOf(leg).filter((pair) => !leavesFieldsBehind(fit.study, pair));
  const candidates = parents.map((pair) => fit.with([verb(pair)]));
  const best = fit.best(candidates, true);
  const fields = (pair: Leg, side: Side): string | undefined =>
    shapeAt(fit.study.ways[side].source, withoutSelectors(pair[side]))?.names.toSorted().join();
  const areAlike = (pair: Leg): boolean =>
    pair.left.at(-1) === pair.right.at(-1) || fields(pair, "left") === fields(pair, "right");
  const namesakes = candidates[parents.findLastIndex(areAlike)];
  return best === fit && namesakes && fit.gain(namesakes, true) >= 0 ? namesakes : best;
}

/** Joins the moves that one move of their parents can replace, now that the rules for the exceptions exist. */
export function joinMoves(start: Fit): Fit {
  const plain = start.rules.filter(({ imports }) => imports.join() === "move");
  const parents = plain.flatMap(({ paths }) => parentsOf(paths as Leg));
  const shared = [...groupBy(parents, (pair) => move(pair).source).values()].filter(({ length }) => length > 1);
  return shared.reduce((fit, [pair]) => {
    const next = leavesFieldsBehind(fit.study, pair as Leg) ? undefined : fit.with([move(pair as Leg)]);
    return next && fit.gain(next, true) >= 0 ? next : fit;
  }, start);
}

/** The values that the answers have and this fit lacks, which a fold may set. */
function constantsIn(fit: Fit, answers: readonly Answer[]): Record<string, Json> {
  const missing = answers.flatMap((answer) => fit.mismatches(answer)).filter(({ ours }) => ours === undefined);
  return Object.fromEntries(missing.map(({ path, theirs }) => [formatPath(probePattern(path)), theirs as Json]));
}

/** Adds the rules that best explain why a leaf's markers come out at a target, if the fit does not already. */
export function explainTarget(fit: Fit, observation: Observation, target: Path): Fit {
  const { study } = fit;
  const wrongIn = (one: Fit): number =>
    distance(
      observation.answers
        .flatMap((answer) => one.mismatches(answer))
        .filter(({ path }) => samePath(probePattern(path), target)),
    );
  const wrong = wrongIn(fit);
  if (wrong === 0) return fit;
  const tried = new Map<Fit, [Leg, Verb][]>();
  for (const route of routesTo(study, observation, target)) {
    const legs = route.filter((leg, index) => index === route.length - 1 || !isInForce(fit, leg));
    for (const verb of legs.length === 0 ? [] : VERBS) {
      const steps = legs.map((leg, index): [Leg, Verb] => [leg, index === 0 ? verb : move]);
      const next = fit.with(steps.map(([leg, own]) => own(leg)));
      if (next && wrongIn(next) < wrong) tried.set(next, steps);
    }
  }
  let best = fit.best([...tried.keys()], false);
  for (const [leg, verb] of tried.get(best) ?? []) {
    best = lifted(best, leg, verb);
    if (verb === move || verb === copy || sideOf(study, observation.way.from) === "right") continue;
    const folded = best.rules.at(-1)?.paths as Leg;
    const isLifted = !samePath(folded.left, leg.left);
    best = best.best([best.with([verb(isLifted ? folded : leg, constantsIn(best, observation.answers))])], true);
  }
  return best;
}
