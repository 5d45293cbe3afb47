import type { Conversion } from "../../core/convert/types.ts";
import { type Path, samePath, startsWith } from "../../core/json/path.ts";
import type { Link } from "../../core/rules/links.ts";
import { type Proposal, type Side, tryRules } from "../proposal.ts";
import { type Answer, distance, type Evidence, type Mismatch, mismatchesOf, resultOf, type Way } from "./answers.ts";

/** One link that is being learned. */
export interface Study {
  /** With the author's rules, if it has any. */
  readonly link: Link;
  /** The direction that starts at each side. */
  readonly ways: Readonly<Record<Side, Way>>;
  readonly evidence: Evidence;
}

export const SIDES = ["left", "right"] as const;

export function opposite(side: Side): Side {
  return side === "left" ? "right" : "left";
}

export function sideOf({ link }: Study, version: string): Side {
  return version === link.from ? "left" : "right";
}

export function isPair({ paths }: Proposal): boolean {
  return paths.left !== undefined && paths.right !== undefined;
}

function sharePaths(a: Proposal, b: Proposal): boolean {
  return isPair(a) && isPair(b) && SIDES.every((side) => samePath(a.paths[side] as Path, b.paths[side] as Path));
}

/** A link with some learned rules, and how its results compare with the webhook's answers. The core does the converting. */
export class Fit {
  readonly study: Study;
  readonly rules: readonly Proposal[];
  readonly conversion: Conversion;
  readonly #mismatches = new Map<Answer, Mismatch[]>();

  constructor(study: Study, rules: readonly Proposal[], conversion: Conversion) {
    this.study = study;
    this.rules = rules;
    this.conversion = conversion;
  }

  #of(rules: readonly Proposal[]): Fit | undefined {
    const conversion = tryRules(this.conversion.crd, this.study.link, rules);
    return conversion && new Fit(this.study, rules, conversion);
  }

  /** With these rules too, each in place of one between the same paths. Undefined if the core refuses them. */
  with(more: readonly Proposal[]): Fit | undefined {
    return this.#of([...this.rules.filter((old) => !more.some((one) => sharePaths(old, one))), ...more]);
  }

  /** Without this rule and, if they cannot stand alone, without those below it. */
  without(rule: Proposal): Fit | undefined {
    const isBelow = ({ paths }: Proposal): boolean =>
      SIDES.some((side) => paths[side] && rule.paths[side] && startsWith(paths[side], rule.paths[side]));
    return this.#of(this.rules.filter((one) => one !== rule)) ?? this.#of(this.rules.filter((one) => !isBelow(one)));
  }

  mismatches(answer: Answer): Mismatch[] {
    if (!this.#mismatches.has(answer))
      this.#mismatches.set(answer, mismatchesOf(answer, resultOf(this.conversion, answer)));
    return this.#mismatches.get(answer) as Mismatch[];
  }

  /** The answers on which the rules that only one of two fits has may bear. */
  answersBetween(other: Fit): Set<Answer> {
    const { evidence, ways } = this.study;
    const changed = [...this.rules, ...other.rules].filter(
      (one) => this.rules.includes(one) !== other.rules.includes(one),
    );
    const about = (rule: Proposal): Answer[] =>
      Object.values(rule.paths).flatMap((path) =>
        // A rule also displaces what has the same path in the other version. A fill bears on all that have its parent.
        SIDES.flatMap((side) => evidence.about(ways[side].source, rule.name === "fill" ? path.slice(0, -1) : path)),
      );
    return new Set(changed.flatMap(about));
  }

  /** How much nearer to the answers another fit comes. With `strictly`, nothing makes up for one that it moves away from. */
  gain(next: Fit, strictly: boolean): number {
    let sum = 0;
    for (const answer of this.answersBetween(next)) {
      const gained = distance(this.mismatches(answer)) - distance(next.mismatches(answer));
      if (gained < 0 && strictly) return -Infinity;
      sum += gained;
    }
    return sum;
  }

  /** The candidate that gains the most, the earliest of equals; this fit if none gains anything. */
  best(candidates: readonly (Fit | undefined)[], strictly: boolean): Fit {
    let [best, most]: [Fit, number] = [this, 0];
    for (const candidate of candidates) {
      const gain = candidate ? this.gain(candidate, strictly) : 0;
      if (gain > most) [best, most] = [candidate as Fit, gain];
    }
    return best;
  }

  /** Without the rules that others have made needless. */
  pruned(): Fit {
    return deepestFirst(this.rules).reduce((fit: Fit, rule) => {
      const smaller = fit.rules.includes(rule) ? fit.without(rule) : undefined;
      return smaller && fit.gain(smaller, true) >= 0 ? smaller : fit;
    }, this);
  }
}

export function deepestFirst(rules: readonly Proposal[]): Proposal[] {
  const depth = ({ paths }: Proposal): number => (paths.left ?? paths.right ?? []).length;
  return rules.toSorted((a, b) => depth(b) - depth(a));
}
