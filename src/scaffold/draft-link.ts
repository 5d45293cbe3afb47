import type { Crd } from "../core/crd/crd.ts";
import { isDefinitionError } from "../core/errors.ts";
import { startsWith } from "../core/json/path.ts";
import { asRule } from "../core/rules/rule.ts";
import { conversion, link } from "../index.ts";
import type { Pair, Unmatched } from "./alignment.ts";
import { type LinkStart, readExistingRules } from "./existing-rules.ts";
import type { Field } from "./field.ts";
import { proposeFolds } from "./folds.ts";
import { proposeListKeys } from "./list-keys.ts";
import { alignWithMoves } from "./moves.ts";
import { type Proposal, proposeMove } from "./proposal.ts";
import { guessTranslation } from "./translation.ts";

/** What is proposed for one link, beyond its existing rules. */
export interface DraftLink extends LinkStart {
  readonly proposals: readonly Proposal[];
  /** The fields that correspond if every proposal is right. */
  readonly pairs: readonly Pair[];
  /** The fields that no rule and no proposal accounts for. */
  readonly onlyInFrom: readonly string[];
  readonly onlyInTo: readonly string[];
}

function moveOf({ left, right, match, clash, certain, translation: known }: Pair): Proposal[] {
  const translation = clash ? guessTranslation(left, right) : known;
  if (!match && !translation) return [];
  const active = certain && translation?.certain === true;
  const evidence = [(!active && match?.evidence) || [], translation?.evidence ?? []].flat().join("; ");
  return [proposeMove(left, right, translation?.call, { active, evidence })];
}

/** A rule below a list that becomes something else only makes sense beside the rule that says so. */
function withPrerequisites(proposal: Proposal, uncertain: readonly Pair[]): Proposal {
  const { field, paths, evidence } = proposal;
  const isOwn = ({ left, right }: Pair): boolean =>
    left === field && paths.left !== undefined && paths.right === right.path;
  const needs = uncertain
    .filter((pair) => startsWith(field.path, pair.left.path) && !isOwn(pair))
    .map(({ left }) => `only with the rule for ${left.text}`);
  return { ...proposal, evidence: [evidence, ...needs].join("; ") };
}

/** The highest fields below the unmatched ones that hold nothing that a proposal names. */
function leftOver(unmatched: readonly Unmatched[], named: readonly Field[]): Field[] {
  const rest = (field: Field): Field[] => {
    if (named.includes(field)) return [];
    return named.some(({ path }) => startsWith(path, field.path))
      ? [...field.children.values()].flatMap(rest)
      : [field];
  };
  return unmatched.flatMap(({ field }) => rest(field));
}

/** The core has the last word: what it would refuse, alone or beside the other rules, is not proposed. */
function acceptable(crd: Crd, { from, to, existing = [] }: LinkStart, proposals: readonly Proposal[]): Proposal[] {
  const two = {
    ...crd,
    versions: Object.fromEntries(Object.entries(crd.versions).filter(([name]) => name === from || name === to)),
  };
  const grow = (kept: Proposal[], more: Proposal[]): Proposal[] => {
    if (more.length === 0) return kept;
    try {
      conversion(two, [link(from, to, [...existing.map(asRule), ...[...kept, ...more].map(({ rule }) => rule)])]);
      return [...kept, ...more];
    } catch (error) {
      if (!isDefinitionError(error)) throw error;
      const half = more.length >> 1;
      return half === 0 ? kept : grow(grow(kept, more.slice(0, half)), more.slice(half));
    }
  };
  const inOrder = proposals.toSorted(
    (a, b) => Number(a.field.text > b.field.text) - Number(a.field.text < b.field.text),
  );
  const [implied, suggested] = [inOrder.filter(({ active }) => active), inOrder.filter(({ active }) => !active)];
  return grow(grow([], implied), suggested);
}

/** Compares two versions, whose fields `roots` holds, and proposes the rules that their link lacks. */
export function draftLink(crd: Crd, roots: ReadonlyMap<string, Field>, start: LinkStart): DraftLink {
  const { from, to } = start;
  const known = readExistingRules(start, roots.get(from) as Field, roots.get(to) as Field);
  const alignment = alignWithMoves(known.left, known.right, known.matches);
  const { pairs } = alignment;
  const uncertain = pairs.filter(
    ({ left, translation, certain }) => translation?.inner && !(certain && translation.certain) && !known.moves(left),
  );
  const mappings = [...pairs.filter(({ left }) => !known.moves(left)).flatMap(moveOf), ...proposeFolds(alignment)];
  const proposals = acceptable(crd, start, [
    ...mappings.map((one) => withPrerequisites(one, uncertain)),
    ...proposeListKeys(alignment, { left: from, right: to }, known.hasKeys),
  ]);
  const moved = proposals.filter(({ rule }) => rule.rule !== "listKey").map(({ field }) => field);
  const placed = pairs.filter(({ left }) => moved.includes(left) || known.moves(left));
  const only = (side: "left" | "right", more: readonly Field[]): string[] =>
    leftOver(alignment[side], [...placed.map((pair) => pair[side]), ...more])
      .map(({ text }) => text)
      .sort();
  return { ...start, proposals, pairs, onlyInFrom: only("left", moved), onlyInTo: only("right", []) };
}
