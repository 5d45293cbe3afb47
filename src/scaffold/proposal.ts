import type { Conversion } from "../core/convert/types.ts";
import type { Crd } from "../core/crd/crd.ts";
import { isDefinitionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";
import type { Link } from "../core/rules/links.ts";
import type { Rule } from "../core/rules/rule.ts";
import { conversion, link } from "../index.ts";
import { type Argument, type Builder, call, literal } from "./code.ts";

/** The older version of a link is on its left. */
export type Side = "left" | "right";

/** The paths that a rule names. One that concerns a single version has only that side's. */
export type RulePaths = Readonly<Partial<Record<Side, Path>>>;

/** One rule, as a value and as a line of source. */
export interface Proposal {
  readonly name: Builder;
  readonly rule: Rule;
  readonly source: string;
  readonly imports: readonly string[];
  readonly paths: RulePaths;
  /** The source of each argument, with these paths. Inside `under` they are shorter. */
  argumentsWith(paths: RulePaths): string[];
  /** Whether the rule is in force. Any other is written as a comment, for the author to judge. */
  readonly active: boolean;
  readonly evidence: string;
}

/** A call of a rule, whose arguments are the version if it names one, then its paths, then the rest. */
export function propose(
  name: Builder,
  { version, ...paths }: RulePaths & { readonly version?: string },
  rest: readonly (Argument | undefined)[],
  verdict: Pick<Proposal, "active" | "evidence">,
): Proposal {
  const valuesWith = ({ left, right }: RulePaths): Argument[] =>
    [version, left && formatPath(left), right && formatPath(right), ...rest].filter((one) => one !== undefined);
  const { value: rule, source, imports } = call<Rule>(name, ...valuesWith(paths));
  const argumentsWith = (others: RulePaths): string[] => valuesWith(others).map(literal);
  return { name, rule, source, imports, paths, argumentsWith, active: verdict.active, evidence: verdict.evidence };
}

/** The path of the field that a proposal is about. */
export function subjectOf({ paths }: Proposal): Path {
  return paths.left ?? paths.right ?? [];
}

export function byPath(proposals: readonly Proposal[]): Proposal[] {
  const text = (one: Proposal): string => formatPath(subjectOf(one));
  return proposals.toSorted((a, b) => Number(text(a) > text(b)) - Number(text(a) < text(b)));
}

/** One link alone with these rules added; undefined if the core refuses them. */
export function tryRules(crd: Crd, { from, to, rules }: Link, proposals: readonly Proposal[]): Conversion | undefined {
  const versions = Object.fromEntries(Object.entries(crd.versions).filter(([name]) => name === from || name === to));
  try {
    return conversion({ ...crd, versions }, [link(from, to, [...rules, ...proposals.map(({ rule }) => rule)])]);
  } catch (error) {
    if (isDefinitionError(error)) return undefined;
    throw error;
  }
}

/** The core has the last word: what it would refuse, alone or beside the earlier rules, is not proposed. */
export function acceptable(crd: Crd, start: Link, proposals: readonly Proposal[]): Proposal[] {
  const grow = (kept: Proposal[], more: readonly Proposal[]): Proposal[] => {
    if (more.length === 0 || tryRules(crd, start, [...kept, ...more])) return [...kept, ...more];
    const half = more.length >> 1;
    return half === 0 ? kept : grow(grow(kept, more.slice(0, half)), more.slice(half));
  };
  const [active, suggested] = [proposals.filter((one) => one.active), proposals.filter((one) => !one.active)];
  return grow(grow([], active), suggested);
}
