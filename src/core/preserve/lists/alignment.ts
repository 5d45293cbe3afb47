import type { Path } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import { equal, type Json } from "../../json/value.ts";
import type { SourceNode } from "../source-node.ts";
import { indexesByName, keyText } from "./keys.ts";

const LONG_LIST = 10_000;

type Leaves = Map<string, Json>;

function leavesOf(value: Json, path: string = "", leaves: Leaves = new Map()): Leaves {
  if (typeof value !== "object" || value === null) return leaves.set(path, value);
  for (const [key, child] of Object.entries(value)) leavesOf(child, `${path}/${key}`, leaves);
  return leaves;
}

/** The places in an item whose values all came back unchanged, and which can therefore recognise it. */
function stablePlaces(source: readonly Leaves[], roundTrip: readonly Leaves[]): Set<string> {
  const seen = new Map<string, Set<Json>>();
  for (const leaves of source)
    for (const [path, value] of leaves) seen.set(path, (seen.get(path) ?? new Set()).add(value));
  const [stable, changed] = [new Set<string>(), new Set<string>()];
  for (const leaves of roundTrip)
    for (const [path, value] of leaves) (seen.get(path)?.has(value) ? stable : changed).add(path);
  for (const path of changed) stable.delete(path);
  return stable;
}

/** For each item of the source list, the index of what the round trip made of it; undefined if it did not come back. */
export function alignItems(
  node: SourceNode,
  indexed: Path,
  source: readonly Json[],
  roundTrip: readonly Json[],
): (number | undefined)[] {
  if (node.isSingleton || roundTrip.length === 0 || (node.ordered && source.length === roundTrip.length)) {
    return source.map((_, index) => (index < roundTrip.length ? index : undefined));
  }
  // Asking about each item takes a round trip of its own. In a long list, first see whether those that came back are unchanged.
  const isNext = (item: Json, next: number): boolean => equal(item, roundTrip[next]);
  const comesBack = (item: Json): boolean => node.comesBack(indexed, item);
  for (const survives of !node.ordered ? [] : source.length > LONG_LIST ? [isNext, comesBack] : [comesBack]) {
    let count = 0;
    const survivors = source.map((item) => (survives(item, count) ? count++ : undefined));
    if (count === roundTrip.length) return survivors;
  }
  const partners: (number | undefined)[] = source.map(() => undefined);
  const taken = new Set<number>();

  // From the end, because of items with one key it is the last that a map keeps.
  function pairBy<T>(
    sourceItems: readonly T[],
    returnedItems: readonly T[],
    name: (item: T) => string | undefined,
  ): void {
    const names = returnedItems.map((item, index) => (taken.has(index) ? undefined : name(item)));
    // Where a codec has made items equal, each is still where it was.
    for (const [index, returned] of source.length === roundTrip.length ? names.entries() : []) {
      if (returned === undefined || partners[index] !== undefined || returned !== name(sourceItems[index] as T))
        continue;
      partners[index] = index;
      taken.add(index);
      names[index] = undefined;
    }
    const waiting = indexesByName(names);
    for (let index = sourceItems.length - 1; index >= 0 && taken.size < returnedItems.length; index--) {
      const own = partners[index] === undefined ? name(sourceItems[index] as T) : undefined;
      const partner = own === undefined ? undefined : waiting.get(own)?.pop();
      if (partner === undefined) continue;
      partners[index] = partner;
      taken.add(partner);
    }
  }

  for (const fields of node.keySets) pairBy(source, roundTrip, (item) => keyText(item, fields));
  if (taken.size === roundTrip.length) return partners;
  if ([source, roundTrip].every((items) => items.every((item) => typeof item !== "object"))) {
    // A scalar is its own only leaf. A map of leaves for each of a million would exhaust the heap.
    const values = new Set(source);
    if (roundTrip.every((item) => values.has(item))) pairBy(source, roundTrip, canonicalJson);
  } else {
    const [sourceItems, returnedItems] = [
      source.map((item) => leavesOf(item)),
      roundTrip.map((item) => leavesOf(item)),
    ];
    const stable = stablePlaces(sourceItems, returnedItems);
    // Items that nothing tells apart are paired only if all came back.
    if (stable.size > 0) {
      pairBy(sourceItems, returnedItems, (leaves) =>
        canonicalJson(Object.fromEntries([...leaves].filter(([path]) => stable.has(path)))),
      );
    }
  }
  if (source.length === roundTrip.length) pairBy(source, roundTrip, () => "");
  return partners;
}
