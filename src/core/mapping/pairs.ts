import {
  asPattern,
  beforeWildcard,
  isSelector,
  isWildcard,
  matchesPrefix,
  type Path,
  samePath,
  selectorOf,
  startsWith,
  withoutSelectors,
} from "../json/path.ts";
import { getAt, removeAt } from "../json/tree.ts";
import type { Json } from "../json/value.ts";
import type { CodecDefinition } from "../rules/codecs/definition.ts";
import { mapsMembers, structureOf } from "../rules/codecs/definition.ts";
import { isTwoWay, type Pairing } from "../rules/effects.ts";

/** The step into a list that `singleton` maps. It is no wildcard, so rules may move fields in and out of that item. */
export const FIRST = 0;

/** A path of the source and its path in the target. Both have the same number of wildcards, which correspond in order. */
export interface Pair extends Pairing {
  readonly from: Path;
  readonly to: Path;
  /** Whether the object at one end also holds fields that this pair does not move, as `spec` does. */
  readonly sharesObject?: boolean;
  /** Whether it is implied, to keep such a field where it is. */
  readonly sibling?: boolean;
}

export function wildcardDepths(path: Path): number[] {
  return path.flatMap((step, depth) => (isWildcard(step) ? [depth] : []));
}

/** The pairs that also go the way back. We call each of them a move. */
export function movesAmong(pairs: readonly Pair[]): Pair[] {
  return pairs.filter(isTwoWay);
}

export function moveBetween(pairs: readonly Pair[], from: Path, to: Path): Pair | undefined {
  return pairs.find((pair) => isTwoWay(pair) && samePath(pair.from, from) && samePath(pair.to, to));
}

/** The list, if the path is that of a singleton's item, whose pair stands for the whole list; else the path itself. */
export function withoutFirst(path: Path): Path {
  return path.at(-1) === FIRST ? path.slice(0, -1) : path;
}

/** The codec that maps the pair's value as a whole, as opposed to one that only says how members correspond. */
export function wholeCodec(pair: Pair): CodecDefinition | undefined {
  return isTwoWay(pair) && mapsMembers(pair.codec) ? undefined : pair.codec;
}

/** Whether the pair leads from a map to a list of its entries, or back. */
export function changesCollection({ codec }: Pair): boolean {
  return "key" in structureOf(codec);
}

/**
 * The value at `at` less the items that a move or fold takes out of a list in it. An item goes as a whole, and only if
 * the rule finds something in it.
 */
export function withoutTakenItems(value: Json, at: Path, pairs: readonly Pair[]): Json {
  const taken = pairs.flatMap(({ keepsSource, from }) => {
    const path = from.slice(at.length);
    const depth = path.findIndex(isSelector);
    const takes = depth >= 0 && !keepsSource && startsWith(from, at);
    return takes && getAt(value, beforeWildcard(path)) !== undefined ? [path.slice(0, depth + 1)] : [];
  });
  return removeAt<Json>(value, taken);
}

/** Each list in which the path selects an item, with the field that selects it. */
export function selectedLists(path: Path): { path: Path; fields: string[] }[] {
  return path.flatMap((step, depth) => {
    const field = selectorOf(step)?.field;
    return field === undefined ? [] : { path: withoutSelectors(asPattern(path.slice(0, depth))), fields: [field] };
  });
}

/** Whether any of the pairs reads a selected item of this list. */
export function selectsFrom(pairs: readonly Pair[], list: Path): boolean {
  return pairs.some(({ from }) =>
    selectedLists(from).some(({ path }) => path.length === list.length && matchesPrefix(list, path)),
  );
}
