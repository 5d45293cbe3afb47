import { effectsOf, namedByCode } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { type Path, samePath, startsWith } from "../../core/json/path.ts";
import type { Link } from "../../core/rules/links.ts";
import { acceptable, byPath, type Proposal, propose, type Side } from "../proposal.ts";
import type { Pair, Unmatched } from "./alignment.ts";
import { readExistingRules } from "./existing-rules.ts";
import type { Field } from "./field.ts";
import { proposeFolds } from "./folds.ts";
import { proposeListKeys } from "./list-keys.ts";
import { alignWithMoves } from "./moves.ts";
import { guessTranslation } from "./translation.ts";

/** What is proposed for one link, beyond the rules that it has. */
export interface DraftLink extends Link {
  readonly proposals: readonly Proposal[];
  /** The fields that correspond if every proposal is right. */
  readonly pairs: readonly Pair[];
  /** The fields that no rule and no proposal accounts for. */
  readonly onlyInFrom: readonly string[];
  readonly onlyInTo: readonly string[];
  /** What a webhook does that no rule explains, each as a few lines. */
  readonly notes?: readonly (readonly string[])[];
}

function moveOf({ left, right, match, clash, certain, translation: known }: Pair): Proposal[] {
  const translation = clash ? guessTranslation(left, right) : known;
  if (!match && !translation) return [];
  const active = certain && translation?.certain === true;
  const evidence = [(!active && match?.evidence) || [], translation?.evidence ?? []].flat().join("; ");
  return [propose("move", { left: left.path, right: right.path }, [translation?.codec], { active, evidence })];
}

/** A rule below a list that becomes something else only makes sense beside the rule that says so. */
function withPrerequisites(proposal: Proposal, uncertain: readonly Pair[]): Proposal {
  const { left: source = [], right: target = [] } = proposal.paths;
  const needs = uncertain
    .filter(
      ({ left, right }) =>
        startsWith(source, left.path) && !(samePath(source, left.path) && samePath(target, right.path)),
    )
    .map(({ left }) => `only with the rule for ${left.text}`);
  return { ...proposal, evidence: [proposal.evidence, ...needs].join("; ") };
}

/** The highest fields below the unmatched ones that hold none of the named places. */
function leftOver(unmatched: readonly Unmatched[], named: readonly Path[]): Field[] {
  const rest = (field: Field): Field[] => {
    const inside = named.filter((path) => startsWith(path, field.path));
    if (inside.length === 0) return [field];
    return inside.some((path) => samePath(path, field.path)) ? [] : [...field.children.values()].flatMap(rest);
  };
  return unmatched.flatMap(({ field }) => rest(field));
}

/** Compares the two versions of one of a conversion's links, and proposes the rules that it lacks. */
export function draftLink(
  conversion: Conversion,
  roots: ReadonlyMap<string, Field>,
  link: Link,
  mayGuess: (mapping: Proposal) => boolean = () => true,
): DraftLink {
  const { from, to } = link;
  const versions = { left: from, right: to };
  const known = readExistingRules(conversion, roots, from, to);
  const alignment = alignWithMoves(known.left, known.right, known.matches);
  const { pairs } = alignment;
  const open = pairs.filter(({ left }) => !known.moves(left));
  const uncertain = open.filter(({ translation, certain }) => translation?.inner && !(certain && translation.certain));
  // What a custom function names is no longer open.
  const inCode = { left: namedByCode(conversion, from, to), right: namedByCode(conversion, to, from) };
  const mappings = [...open.flatMap(moveOf), ...proposeFolds(alignment)]
    .filter(({ paths: { left = [], right = [] } }) => !inCode.left(left) && !inCode.right(right))
    .filter(mayGuess)
    .map((one) => withPrerequisites(one, uncertain));
  const keyed = effectsOf(conversion, "hint").filter(
    ({ version, keys }) => keys && (version === from || version === to),
  );
  const hasKeys = (side: Side, list: Field): boolean =>
    keyed.some(({ version, path }) =>
      conversion.translate(version, versions[side], path).some((one) => samePath(one.path, list.path)),
    );
  const offered = [...mappings, ...proposeListKeys(alignment, versions, hasKeys)];
  const proposals = acceptable(conversion.crd, link, byPath(offered));
  const moves = proposals.filter((one) => mappings.includes(one));
  const only = (side: Side): string[] => {
    const named = [...moves.map(({ paths }) => paths[side] ?? []), ...known.matches.map((match) => match[side].path)];
    return leftOver(alignment[side], named)
      .flatMap(({ path, text }) => (inCode[side](path) ? [] : text))
      .sort();
  };
  return { ...link, proposals, pairs, onlyInFrom: only("left"), onlyInTo: only("right") };
}
