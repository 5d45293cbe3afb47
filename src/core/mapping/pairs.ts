import { schemaAt } from "../crd/schema.ts";
import { ITEM, isWildcard, type Path, samePath, startsWith, VALUE } from "../json/path.ts";
import { mapToListFields } from "../rules/codecs/collections.ts";
import { resolvePath, type Version } from "../rules/resolve-path.ts";
import type { Codec, FlatRule } from "../rules/types.ts";
import { checkImpliedMoves, checkOverlaps, checkPair, checkWildcards } from "./pair-checks.ts";

/** The step into a list that `singleton` maps. It is no wildcard, so rules may move fields in and out of that item. */
export const FIRST = 0;

/** One correspondence of a link. Both paths have the same number of wildcards, which correspond in order. */
export interface Pair {
  readonly kind: "move" | "copy" | "fold";
  readonly from: Path;
  readonly to: Path;
  readonly codec?: Codec;
  /** Whether a value that is already at `to` stays. */
  readonly yields?: boolean;
}

export type PairRule = Extract<FlatRule, { from: string }>;

function readPair(rule: PairRule, left: Version, right: Version): Pair {
  const { path: from } = resolvePath(left, rule.from);
  const { path: to } = resolvePath(right, rule.to);
  const pair = { kind: rule.rule, from, to, codec: rule.codec, yields: rule.rule === "fold" && rule.prefer === "new" };
  if (typeof CRDSHIFT_PRECHECKED === "undefined") checkPair(rule, pair, left, right);
  return pair;
}

function isSingleton(pair: Pair): boolean {
  return pair.kind === "move" && pair.codec?.name === "singleton";
}

/** Adds the pair of members that a `singleton` or `mapToList` implies, unless a rule spells it out. */
function withMembers(pairs: readonly Pair[]): Pair[] {
  return pairs.flatMap((pair): Pair[] => {
    const fields = pair.kind === "move" ? mapToListFields(pair.codec) : undefined;
    if (!fields && !isSingleton(pair)) return [pair];
    const steps = fields ? [[VALUE], fields.value === undefined ? [ITEM] : [ITEM, fields.value]] : [[ITEM], []];
    const [left = [], right = []] = pair.codec?.inverted ? steps.reverse() : steps;
    const [from, to] = [
      [...pair.from, ...left],
      [...pair.to, ...right],
    ];
    const spelled = pairs.some(
      (other) => other !== pair && samePath(other.from, from) && (fields || samePath(other.to, to)),
    );
    const members: Pair[] = spelled ? [] : [{ kind: "move", from, to, codec: fields ? undefined : pair.codec }];
    return fields ? [pair, ...members] : members;
  });
}

/** Where an object is nested into its own parent or lifted out into it, that parent's other fields stay where they are. */
function siblingsOf(pair: Pair, all: readonly Pair[], left: Version, right: Version): Pair[] {
  const lifts = pair.to.length < pair.from.length;
  const [outer, inner] = lifts ? [pair.to, pair.from] : [pair.from, pair.to];
  if (pair.kind !== "move" || pair.codec || outer.length === inner.length || !startsWith(inner, outer)) return [];
  const nested = schemaAt((lifts ? left : right).schema, inner);
  return [...(schemaAt(left.schema, outer)?.properties?.keys() ?? [])].flatMap((key): Pair[] => {
    const path = [...outer, key];
    const named = all.some(({ from, to }) => startsWith(from, path) || startsWith(to, path));
    return named || nested?.properties?.has(key) || !schemaAt(right.schema, path)
      ? []
      : [{ kind: "move", from: path, to: path }];
  });
}

function withFirst(path: Path, lists: readonly Path[]): Path {
  const inSingleton = (depth: number): boolean => lists.some((list) => list.length === depth && startsWith(path, list));
  return path.map((step, depth) => (step === ITEM && inSingleton(depth) ? FIRST : step));
}

export function wildcardDepths(path: Path): number[] {
  return path.flatMap((step, depth) => (isWildcard(step) ? [depth] : []));
}

export function moveBetween(pairs: readonly Pair[], from: Path, to: Path): Pair | undefined {
  return pairs.find((pair) => pair.kind === "move" && samePath(pair.from, from) && samePath(pair.to, to));
}

/** Adds the move of each list or map that a rule reaches into. */
function withCollections(pairs: readonly Pair[]): Pair[] {
  const all = [...pairs];
  for (const pair of pairs) {
    const [left, right] = [wildcardDepths(pair.from), wildcardDepths(pair.to)];
    for (const [index, depth] of left.slice(0, right.length).entries()) {
      const [from, to] = [pair.from.slice(0, depth), pair.to.slice(0, right[index])];
      if (!moveBetween(all, from, to)) all.push({ kind: "move", from, to });
    }
  }
  return all;
}

/** A singleton's pair stands for its whole list. */
export function claimOf(path: Path): Path {
  return path.at(-1) === FIRST ? path.slice(0, -1) : path;
}

/** Reads a link's moves, copies and folds as pairs from left to right, with all that they imply. */
export function readPairs(rules: readonly FlatRule[], left: Version, right: Version): Pair[] {
  const given = rules.flatMap((rule) => ("from" in rule ? [readPair(rule, left, right)] : []));
  const singletons = given.filter(isSingleton);
  const leftLists = singletons.filter((pair) => !pair.codec?.inverted).map((pair) => pair.from);
  const rightLists = singletons.filter((pair) => pair.codec?.inverted).map((pair) => pair.to);
  const members = withMembers([...given, ...given.flatMap((pair) => siblingsOf(pair, given, left, right))]);
  const pairs = withCollections(
    members.map((pair) => ({
      ...pair,
      from: withFirst(pair.from, leftLists),
      to: withFirst(pair.to, rightLists),
    })),
  );
  if (typeof CRDSHIFT_PRECHECKED === "undefined") {
    for (const pair of pairs) checkWildcards(pair, pairs);
    checkOverlaps(pairs);
    checkImpliedMoves(pairs.slice(members.length), given, left, right);
  }
  return pairs;
}

/** The codec that maps the pair's value as a whole, as opposed to one that only says how members correspond. */
export function wholeCodec(pair: Pair): Codec | undefined {
  return pair.kind === "move" && (isSingleton(pair) || mapToListFields(pair.codec)) ? undefined : pair.codec;
}
