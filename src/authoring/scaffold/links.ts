import type { Conversion } from "../../core/convert/types.ts";
import { type Crd, compactCrd } from "../../core/crd/crd.ts";
import { isDefinitionError } from "../../core/errors.ts";
import { startsWith } from "../../core/json/path.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { conversion, link } from "../../index.ts";
import type { Loose, Pair } from "./alignment.ts";
import { exampleOf } from "./example.ts";
import { type Field, readVersions } from "./field.ts";
import { proposeFolds } from "./folds.ts";
import { proposeListKeys } from "./list-keys.ts";
import { alignWithMoves } from "./moves.ts";
import { type Proposal, proposeMove } from "./proposal.ts";
import { guessTranslation } from "./translation.ts";
import { orderVersions } from "./version-order.ts";

/** What is proposed for two versions that follow each other. */
export interface DraftLink {
  readonly from: string;
  readonly to: string;
  readonly proposals: readonly Proposal[];
  /** The fields that no proposal accounts for. */
  readonly onlyInFrom: readonly string[];
  readonly onlyInTo: readonly string[];
  /** Part of an object of `from`, for the function's test. */
  readonly example: JsonObject;
}

export interface Draft {
  readonly crd: Crd;
  readonly links: readonly DraftLink[];
}

function moveOf({ left, right, match, clash, certain, translation: known }: Pair): Proposal[] {
  const translation = clash ? guessTranslation(left, right) : known;
  if (!match && !translation) return [];
  const active = certain && translation?.certain === true;
  const evidence = [(!active && match?.evidence) || [], translation?.evidence ?? []].flat().join("; ");
  return [proposeMove(left, right, translation?.call, { active, evidence })];
}

/** A rule below a list that becomes something else only makes sense beside the rule that says so. */
function withPrerequisites(proposal: Proposal, pairs: readonly Pair[]): Proposal {
  const { field, rule, evidence } = proposal;
  const isOwn = ({ left, right }: Pair): boolean => left === field && "to" in rule && rule.to === right.text;
  const needs = pairs
    .filter(({ translation, certain }) => translation?.inner && !(certain && translation.certain))
    .filter((pair) => startsWith(field.path, pair.left.path) && !isOwn(pair))
    .map(({ left }) => `only with the rule for ${left.text}`);
  return { ...proposal, evidence: [evidence, ...needs].join("; ") };
}

/** The highest fields below the loose ones that hold nothing that a proposal names. */
function leftOver(loose: readonly Loose[], named: readonly Field[]): string[] {
  const rest = (field: Field): string[] => {
    if (named.includes(field)) return [];
    return named.some(({ path }) => startsWith(path, field.path))
      ? [...field.children.values()].flatMap(rest)
      : [field.text];
  };
  return loose.flatMap(({ field }) => rest(field)).sort();
}

/** The conversion that these rules of each link make. */
export function define(crd: Crd, links: readonly Pick<DraftLink, "from" | "to" | "proposals">[]): Conversion {
  return conversion(
    crd,
    links.map(({ from, to, proposals }) =>
      link(
        from,
        to,
        proposals.map(({ rule }) => rule),
      ),
    ),
  );
}

/** The core has the last word: what it would refuse, alone or beside the others, is not written. */
function acceptable(crd: Crd, from: string, to: string, proposals: readonly Proposal[]): Proposal[] {
  const two = {
    ...crd,
    versions: Object.fromEntries(Object.entries(crd.versions).filter(([name]) => name === from || name === to)),
  };
  const grow = (kept: Proposal[], more: Proposal[]): Proposal[] => {
    try {
      define(two, [{ from, to, proposals: [...kept, ...more] }]);
      return [...kept, ...more];
    } catch (error) {
      if (!isDefinitionError(error)) throw error;
      const half = more.length >> 1;
      return half === 0 ? kept : grow(grow(kept, more.slice(0, half)), more.slice(half));
    }
  };
  const inOrder = [...proposals].sort(
    (a, b) => Number(a.field.text > b.field.text) - Number(a.field.text < b.field.text),
  );
  return grow(
    grow(
      [],
      inOrder.filter(({ active }) => active),
    ),
    inOrder.filter(({ active }) => !active),
  );
}

/** Compares each version of a CRD with the next. */
export function draftLinks(manifest: JsonObject): Draft {
  const crd = compactCrd(manifest);
  const roots = readVersions(crd.manifest);
  const versions = orderVersions([...roots.keys()]);
  const keyed = new Set<string>();
  const links = versions.slice(1).map((to, index): DraftLink => {
    const from = versions[index] as string;
    const alignment = alignWithMoves(roots.get(from) as Field, roots.get(to) as Field);
    const keys = proposeListKeys(alignment, { left: from, right: to }).filter(({ source }) => !keyed.has(source));
    for (const { source, active } of keys) if (active) keyed.add(source);
    const mappings = [...alignment.pairs.flatMap(moveOf), ...proposeFolds(alignment)];
    const proposals = acceptable(crd, from, to, [
      ...mappings.map((one) => withPrerequisites(one, alignment.pairs)),
      ...keys,
    ]);
    const moves = proposals.filter(({ rule }) => rule.rule !== "listKey").map(({ field }) => field);
    const targets = alignment.pairs.filter(({ left }) => moves.includes(left)).map(({ right }) => right);
    const [onlyInFrom, onlyInTo] = [leftOver(alignment.left, moves), leftOver(alignment.right, targets)];
    return { from, to, proposals, onlyInFrom, onlyInTo, example: exampleOf(alignment.pairs) };
  });
  return { crd, links };
}
