import { childSchema, schemaAt } from "../crd/schema.ts";
import { ITEM, isWildcard, type Path, samePath, startsWith, VALUE } from "../json/path.ts";
import { mapsMembers, structureOf } from "../rules/codecs/structure.ts";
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

/**
 * The object of each version in which a move takes or puts only some fields: the parent that a value is lifted out
 * into or nested from, or the object that `split` spreads its parts over if the other version has it too.
 */
function sharedObject({ from, to, codec }: Pair): { left: Path; right: Path; nested: "left" | "right" } | undefined {
  // Up to their last wildcards the two paths correspond, whatever their names.
  const base = (path: Path): Path => path.slice(0, path.findLastIndex(isWildcard) + 1);
  const [leftBase, rightBase] = [base(from), base(to)];
  const [leftRest, rightRest] = [from.slice(leftBase.length), to.slice(rightBase.length)];
  if (samePath(leftRest, rightRest) || mapsMembers(codec)) return undefined;
  const { kind } = structureOf(codec);
  if (kind === "textToFields" || (kind !== "fieldsToText" && startsWith(leftRest, rightRest))) {
    return { left: [...leftBase, ...rightRest], right: to, nested: "left" };
  }
  if (kind === "fieldsToText" || startsWith(rightRest, leftRest)) {
    return { left: from, right: [...rightBase, ...leftRest], nested: "right" };
  }
  return undefined;
}

/** Whether a rule's path is this field, or leads through its members, which implies the move of the field. */
function names(path: Path, field: Path): boolean {
  return startsWith(path, field) && isWildcard(path[field.length] ?? ITEM);
}

/** The move, and one for each other field of an object that it shares, which stays where it is. */
function withSiblings(pair: Pair, all: readonly Pair[], left: Version, right: Version): Pair[] {
  const shared = pair.kind === "move" ? sharedObject(pair) : undefined;
  if (shared === undefined) return [pair];
  const [leftObject, rightObject] = [schemaAt(left.schema, shared.left), schemaAt(right.schema, shared.right)];
  const movedAway = ({ kind, from, to }: Pair): boolean =>
    kind === "move" && (shared.nested === "left" ? samePath(from, shared.left) : samePath(to, shared.right));
  if (leftObject?.type !== "object" || rightObject?.type !== "object" || all.some(movedAway)) return [pair];
  const structure = structureOf(pair.codec);
  const nested = shared.nested === "left" ? schemaAt(left.schema, pair.from) : schemaAt(right.schema, pair.to);
  const moved = "fields" in structure ? structure.fields : [...(nested?.properties?.keys() ?? [])];
  const siblings = [...(leftObject.properties?.keys() ?? [])].flatMap((key): Pair[] => {
    const [from, to] = [
      [...shared.left, key],
      [...shared.right, key],
    ];
    const named = all.some(
      (other) => (other.kind !== "copy" && names(other.from, from)) || (other.kind !== "fold" && names(other.to, to)),
    );
    return named || moved.includes(key) || !childSchema(rightObject, key)
      ? []
      : [{ kind: "move", from, to, sibling: true }];
  });
  return [{ ...pair, sharesObject: true }, ...siblings];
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
      if (!moveBetween(all, from, to)) all.push({ kind: "move", from, to });
    }
  }
  return all.slice(pairs.length);
}

export interface LinkPairs {
  /** The moves, copies and folds, with all that they imply. */
  readonly pairs: readonly Pair[];
  /** The two ends of each `custom` that stands inside `under`. */
  readonly prefixes: ReadonlyMap<FlatRule, Pair>;
}

/** Reads a link's rules as pairs from left to right, and checks that they agree with each other. */
export function readPairs(rules: readonly FlatRule[], left: Version, right: Version): LinkPairs {
  const given = rules.flatMap((rule) => ("from" in rule ? [readPair(rule, left, right)] : []));
  const moves = given.filter(({ kind }) => kind === "move");
  const leftLists = moves.filter(({ codec }) => structureOf(codec).kind === "listToItem").map(({ from }) => from);
  const rightLists = moves.filter(({ codec }) => structureOf(codec).kind === "itemToList").map(({ to }) => to);
  const intoSingletons = (pair: Pair): Pair => ({
    ...pair,
    from: withFirst(pair.from, leftLists),
    to: withFirst(pair.to, rightLists),
  });
  const spelled = given
    .flatMap((pair) => withSiblings(pair, given, left, right))
    .filter((pair, _, all) => !pair.sibling || moveBetween(all, pair.from, pair.to) === pair)
    .flatMap((pair) => withMembers(pair, given))
    .map(intoSingletons);
  const prefixes = new Map<FlatRule, Pair>();
  for (const rule of rules) {
    if (rule.rule !== "custom" || rule.prefix === undefined) continue;
    const [from, to] = [resolvePath(left, rule.prefix[0]).path, resolvePath(right, rule.prefix[1]).path];
    prefixes.set(rule, intoSingletons({ kind: "copy", from, to }));
  }
  const implied = impliedMoves([...spelled, ...prefixes.values()]);
  const pairs = [...spelled, ...implied];
  for (const pair of [...pairs, ...prefixes.values()]) checkWildcards(pair, pairs);
  checkOverlaps(pairs);
  checkImpliedMoves(implied, given, left, right);
  return { pairs, prefixes };
}
