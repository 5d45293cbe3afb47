import { schemaAt } from "../crd/schema.ts";
import { ITEM, type Path, samePath, startsWith, VALUE } from "../json/path.ts";
import { structureOf } from "../rules/codecs/structure.ts";
import { resolvePath, type Version } from "../rules/resolve-path.ts";
import type { FlatRule } from "../rules/types.ts";
import { FIRST, moveBetween, type Pair, wildcardDepths } from "./pairs.ts";
import { checkImpliedMoves, checkOverlaps, checkWildcards } from "./validate.ts";

function readPair(rule: Extract<FlatRule, { from: string }>, left: Version, right: Version): Pair {
  return {
    kind: rule.rule,
    from: resolvePath(left, rule.from).path,
    to: resolvePath(right, rule.to).path,
    codec: rule.codec,
    ifAbsent: rule.rule === "fold" && rule.prefer === "new",
  };
}

/** The pair with that of its members, which `singleton` and `mapToList` imply unless a rule spells it out. */
function withMembers(pair: Pair, all: readonly Pair[]): Pair[] {
  if (pair.kind !== "move") return [pair];
  const below = (left: Path, right: Path): Pair => ({
    kind: "move",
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

/** The path with `FIRST` for `[]` in each of these lists. */
function withFirst(path: Path, lists: readonly Path[]): Path {
  const inSingleton = (depth: number): boolean => lists.some((list) => list.length === depth && startsWith(path, list));
  return path.map((step, depth) => (step === ITEM && inSingleton(depth) ? FIRST : step));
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

/** Reads a link's moves, copies and folds as pairs from left to right, with all that they imply, and checks them. */
export function readPairs(rules: readonly FlatRule[], left: Version, right: Version): Pair[] {
  const given = rules.flatMap((rule) => ("from" in rule ? [readPair(rule, left, right)] : []));
  const moves = given.filter(({ kind }) => kind === "move");
  const leftLists = moves.filter(({ codec }) => structureOf(codec).kind === "listToItem").map(({ from }) => from);
  const rightLists = moves.filter(({ codec }) => structureOf(codec).kind === "itemToList").map(({ to }) => to);
  const members = [...given, ...given.flatMap((pair) => siblingsOf(pair, given, left, right))]
    .flatMap((pair) => withMembers(pair, given))
    .map((pair) => ({ ...pair, from: withFirst(pair.from, leftLists), to: withFirst(pair.to, rightLists) }));
  const pairs = withCollections(members);
  for (const pair of pairs) checkWildcards(pair, pairs);
  checkOverlaps(pairs);
  checkImpliedMoves(pairs.slice(members.length), given, left, right);
  return pairs;
}
