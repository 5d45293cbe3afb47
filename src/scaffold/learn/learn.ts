import { generatedInputs, type Input } from "../../compare/inputs.ts";
import { versionOf } from "../../compare/kube-object.ts";
import { routedPairs } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import { samePath, startsWith, VALUE } from "../../core/json/path.ts";
import type { Link } from "../../core/rules/links.ts";
import { conversion, link } from "../../index.ts";
import { versionShape } from "../../objects/shape.ts";
import { type Proposal, subjectOf, tryRules } from "../proposal.ts";
import { explainLoss, explainSupplied, fillRequired } from "./absences.ts";
import { type Agreement, measureAgreement } from "./agreement.ts";
import {
  type Answer,
  answered,
  Evidence,
  type Mismatch,
  mismatchesOf,
  resultOf,
  type Way,
  wayBetween,
} from "./answers.ts";
import { type Refutation, withoutContradicted } from "./contradictions.ts";
import { Fit, SIDES, type Study } from "./fit.ts";
import { tamed } from "./markers.ts";
import { explainTarget, joinMoves } from "./pairs.ts";
import { echoOf, type Observation, Prober } from "./probes.ts";
import { describeDifferences, describeRefusals, describeRefutation, type Note } from "./unexplained.ts";
import type { Webhook } from "./webhook.ts";

/** What the webhook taught about one link. */
export interface LearnedLink {
  readonly from: string;
  readonly to: string;
  /** Those that an answer contradicts are not in force. */
  readonly proposals: readonly Proposal[];
  readonly notes: readonly Note[];
  /** Whether the webhook refused every probe of the field that a proposal is about. */
  refused(proposal: Proposal): boolean;
}

export interface Learned {
  readonly links: readonly LearnedLink[];
  readonly agreement: Agreement;
  /** The differences that belong to no single link. */
  readonly notes: readonly Note[];
}

interface Lesson {
  fit: Fit;
  readonly observations: readonly Observation[];
  readonly refuted: Refutation[];
}

/** As many objects of each version as `diff --against` generates. */
const RUNS = 200;
/** A rule may only become possible, or right, once another has been found. */
const PASSES = 3;

function isChanged({ path, targets }: Observation): boolean {
  return targets.some((target) => !samePath(target, path));
}

function generate(conversion: Conversion, manifest: CrdManifest, seed: number): Input[] {
  return generatedInputs(conversion, manifest, { runs: RUNS, seed }).map(({ name, object }) => {
    const shape = versionShape(manifest, versionOf(object));
    return { name, object: withDefaults(shape, tamed(shape, object)) };
  });
}

async function askAbout(way: Way, inputs: readonly Input[]): Promise<Answer[]> {
  return answered(await way.ask(inputs.map(({ object }) => object).filter((object) => versionOf(object) === way.from)));
}

/** Finds the moves, copies and folds. A map shows its keys better than a list does, so those leaves come first. */
function explainTargets(start: Fit, observations: readonly Observation[]): Fit {
  const rank = ({ path }: Observation): number => path.length - (path.includes(VALUE) ? 1000 : 0);
  const ordered = observations.toSorted((a, b) => rank(a) - rank(b));
  let fit = start;
  for (let pass = 0, before: Fit | undefined; pass < PASSES && fit !== before; pass++) {
    before = fit;
    for (const one of ordered) for (const target of one.targets) fit = explainTarget(fit, one, target);
  }
  return fit;
}

async function learnLink(start: Fit, manifest: CrdManifest, onStep: (doing: string) => void): Promise<Lesson> {
  const { ways, evidence } = start.study;
  const probers = new Map(SIDES.map((side) => [ways[side], new Prober(ways[side])]));
  const observations: Observation[] = [];
  for (const [way, prober] of probers) {
    onStep(`probing ${way.from} to ${way.to}`);
    observations.push(...(await prober.observeAll()));
  }
  const changedIn = (way: Way): Observation[] => observations.filter((one) => one.way === way && isChanged(one));
  evidence.add(observations.flatMap(({ answers }) => answers));
  for (const [way, back] of [
    [ways.left, ways.right],
    [ways.right, ways.left],
  ] as const) {
    evidence.add(answered(await back.ask(changedIn(way).flatMap(({ answers }) => answers.slice(0, 2).map(echoOf)))));
  }
  onStep(`finding the rules from ${ways.left.from} to ${ways.left.to}`);
  let fit = joinMoves(explainTargets(start, observations).pruned()).pruned();

  // What comes from nowhere or goes nowhere is judged on richer objects, where a condition would show.
  evidence.add(observations.flatMap(({ doubts = [] }) => doubts));
  const inputs = generate(fit.conversion, manifest, 2);
  for (const [way, prober] of probers) {
    const isRuled = ({ path }: Observation): boolean =>
      fit.rules.some(({ paths }) =>
        Object.values(paths).some((own) => startsWith(path, own) && path.length <= own.length + 2),
      );
    const ruled = observations.filter((one) => one.way === way && isRuled(one));
    evidence.add((await prober.inContexts(ruled)).flat().flatMap(({ answers }) => answers));
    evidence.add(await askAbout(way, inputs));
  }
  fit = fillRequired(explainSupplied(observations.reduce(explainLoss, fit)).pruned());
  return { observations, ...withoutContradicted(fit) };
}

async function conclude({ fit, refuted, observations }: Lesson): Promise<LearnedLink> {
  const {
    link: { from, to },
    evidence,
  } = fit.study;
  const proposals = [...fit.rules];
  for (const one of refuted)
    proposals.push({ ...one.rule, active: false, evidence: await describeRefutation(one, from) });
  const differences = await describeDifferences(evidence.all, (answer) => fit.mismatches(answer));
  const refused = (proposal: Proposal): boolean => {
    const below = observations.filter(({ way, path }) => way.from === from && startsWith(path, subjectOf(proposal)));
    return below.length > 0 && below.every(({ refusal }) => refusal !== undefined);
  };
  return { from, to, proposals, notes: [...differences, ...describeRefusals(observations)], refused };
}

/**
 * Learns the rules that each link of a conversion lacks from the webhook's answers, and then compares the two.
 * Links that run a hook or touch an internal version are compared, and left as they are. If the webhook refuses
 * every object, the result is its reason.
 */
export async function learn(
  start: Conversion,
  manifest: CrdManifest,
  webhook: Webhook,
  onStep: (doing: string) => void = () => {},
): Promise<Learned | { readonly refusal: string }> {
  const ways = routedPairs(start).map(([from, to]) => wayBetween(manifest, webhook, from, to));
  const wayOf = (from: string, to: string): Way | undefined => ways.find((way) => way.from === from && way.to === to);
  const lessons = new Map<unknown, Lesson>();
  for (const own of start.links) {
    const [left, right] = [wayOf(own.from, own.to), wayOf(own.to, own.from)];
    if (own.crdshift !== "link" || !left || !right) continue;
    const study: Study = { link: own, ways: { left, right }, evidence: new Evidence() };
    lessons.set(own, await learnLink(new Fit(study, [], tryRules(start.crd, own, []) as Conversion), manifest, onStep));
  }
  const observations = [...lessons.values()].flatMap((lesson) => lesson.observations);
  if (observations.length > 0 && observations.every(({ answers }) => answers.length === 0)) {
    return { refusal: observations[0]?.refusal ?? "" };
  }
  const whole = (): Conversion => {
    const links = start.links.map((own) => {
      const rules = lessons.get(own)?.fit.rules.map(({ rule }) => rule);
      return rules ? link(own.from, own.to, [...(own as Link).rules, ...rules]) : own;
    });
    return conversion(start.crd, links, { internal: start.internal });
  };

  onStep("comparing");
  // These objects teach no rule, so the share that agrees is not flattered. They may still refute one.
  const inputs = generate(whole(), manifest, 1);
  const answers: Answer[] = [];
  for (const way of ways) answers.push(...(await askAbout(way, inputs)));
  for (const lesson of lessons.values()) {
    const { evidence, ways: own } = lesson.fit.study;
    evidence.add(answers.filter(({ way }) => way === own.left || way === own.right));
    const { fit, refuted } = withoutContradicted(lesson.fit);
    lesson.fit = fit;
    lesson.refuted.push(...refuted);
  }
  const learned = whole();
  const agreement = await measureAgreement(learned, inputs, answers);

  onStep("shrinking the differences");
  const links: LearnedLink[] = [];
  for (const lesson of lessons.values()) links.push(await conclude(lesson));
  if (start.external || links.some(({ notes }) => notes.length > 0)) return { links, agreement, notes: [] };
  // A webhook with a hub may carry a field past a version that lacks it, which shows in no single link.
  const compare = (answer: Answer): Mismatch[] => mismatchesOf(answer, resultOf(learned, answer, true));
  return { links, agreement, notes: await describeDifferences(answers, compare) };
}
