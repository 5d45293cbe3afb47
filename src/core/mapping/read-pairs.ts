import { ITEM, type Path, samePath, startsWith, VALUE } from "../json/path.ts";
import { structureOf } from "../rules/codecs/definition.ts";
import { type CodeEffect, effectsIn, isTwoWay } from "../rules/effects.ts";
import type { Version } from "../rules/resolve-path.ts";
import type { CompiledRule } from "../rules/rule.ts";
import { FIRST, moveBetween, movesAmong, type Pair, wildcardDepths } from "./pairs.ts";
import { withSiblings } from "./siblings.ts";
import { checkImpliedMoves, checkOverlaps, checkWildcards } from "./validate.ts";

/** The pair with that of its members, which `singleton` and `mapToList` imply unless a rule spells it out. */
function withMembers(pair: Pair, all: readonly Pair[]): Pair[] {
  if (!isTwoWay(pair)) return [pair];
  const below = (left: Path, right: Path): Pair => ({
    from: [...pair.from, ...left],
    to: [...pair.to, ...right],
  });
  const others = all.filter((other) => other !== pair);
  const onlyItem = (item: Pair): Pair[] =>
    others.some(({ from, to }) => samePath(from, item.from) && samePath(to, item.to))
      ? []
      : [{ ...item, codec: pair.codec }];
  const entries = (entry: Pair): Pair[] =>
    others.some(({ from }) => samePath(from, entry.from)) ? [pair] : [pair, entry];
  const inItem = (field: string | undefined): Path => (field === undefined ? [ITEM] : [ITEM, field]);

  const structure = structureOf(pair.codec);
  switch (structure.kind) {
    case "listToItem":
      return onlyItem(below([ITEM], []));
    case "itemToList":
      return onlyItem(below([], [ITEM]));
    case "mapToList":
      return entries(below([VALUE], inItem(structure.value)));
    case "listToMap":
      return entries(below(inItem(structure.value), [VALUE]));
    case "value":
    case "code":
    case "textToFields":
    case "fieldsToText":
      return [pair];
  }
}

/** The path with `FIRST` for `[]` in each of these lists. */
function withFirst(path: Path, lists: readonly Path[]): Path {
  const inSingleton = (depth: number): boolean => lists.some((list) => list.length === depth && startsWith(path, list));
  return path.map((step, depth) => (step === ITEM && inSingleton(depth) ? FIRST : step));
}

/** The move of each list or map that a rule reaches into, unless a rule spells it out. */
function impliedMoves(pairs: readonly Pair[]): Pair[] {
  const all = [...pairs];
  for (const pair of pairs) {
    const [left, right] = [wildcardDepths(pair.from), wildcardDepths(pair.to)];
    for (const [index, depth] of left.slice(0, right.length).entries()) {
      const [from, to] = [pair.from.slice(0, depth), pair.to.slice(0, right[index])];
      if (!moveBetween(all, from, to)) all.push({ from, to });
    }
  }
  return all.slice(pairs.length);
}

export interface LinkPairs {
  /** Those that the rules give, with all that they imply. */
  readonly pairs: readonly Pair[];
  /** The values that each function of the author's runs on, from left to right, unless it takes whole objects. */
  readonly prefixes: ReadonlyMap<CodeEffect, Pair>;
}

/** Reads a link's rules as pairs from left to right, and checks that they agree with each other. */
export function readPairs(rules: readonly CompiledRule[], left: Version, right: Version): LinkPairs {
  const given = effectsIn(rules, "pair").map((pair): Pair => ({ ...pair, from: pair.from.path, to: pair.to.path }));
  const moves = movesAmong(given);
  const leftLists = moves.filter(({ codec }) => structureOf(codec).kind === "listToItem").map(({ from }) => from);
  const rightLists = moves.filter(({ codec }) => structureOf(codec).kind === "itemToList").map(({ to }) => to);
  const intoSingletons = (pair: Pair): Pair => ({
    ...pair,
    from: withFirst(pair.from, leftLists),
    to: withFirst(pair.to, rightLists),
  });
  const spelled = given.flatMap((pair) => withMembers(pair, given)).map(intoSingletons);
  const prefixes = new Map<CodeEffect, Pair>();
  for (const code of effectsIn(rules, "code").filter(({ from }) => from.path.length > 0)) {
    const [from, to] = code.from.version === left.name ? [code.from, code.to] : [code.to, code.from];
    prefixes.set(code, intoSingletons({ keepsSource: true, from: from.path, to: to.path }));
  }
  const implied = impliedMoves([...spelled, ...prefixes.values()]);
  const pairs = [...spelled, ...implied]
    .flatMap((pair, _, all) => withSiblings(pair, all, left, right))
    .filter((pair, _, all) => !pair.sibling || moveBetween(all, pair.from, pair.to) === pair);
  for (const pair of [...pairs, ...prefixes.values()]) checkWildcards(pair, pairs);
  checkOverlaps(pairs);
  checkImpliedMoves(implied, given, left, right);
  return { pairs, prefixes };
}
