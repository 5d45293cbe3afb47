import type { Path } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import type { Json } from "../../json/value.ts";
import type { Place } from "../place.ts";
import { indexesByName, keyText } from "./identity.ts";

type Leaves = Map<string, Json>;

function leavesOf(value: Json, path: string = "", leaves: Leaves = new Map()): Leaves {
  if (typeof value !== "object" || value === null) return leaves.set(path, value);
  for (const [key, child] of Object.entries(value)) leavesOf(child, `${path}/${key}`, leaves);
  return leaves;
}

/** The places in an item whose values all came back unchanged, and which can therefore recognise it. */
function stablePlaces(mine: readonly Leaves[], back: readonly Leaves[]): Set<string> {
  const seen = new Map<string, Set<Json>>();
  for (const leaves of mine)
    for (const [path, value] of leaves) seen.set(path, (seen.get(path) ?? new Set()).add(value));
  const [stable, changed] = [new Set<string>(), new Set<string>()];
  for (const leaves of back)
    for (const [path, value] of leaves) (seen.get(path)?.has(value) ? stable : changed).add(path);
  for (const path of changed) stable.delete(path);
  return stable;
}

/** For each item of the source list, the index of what the way back made of it; undefined if it did not come back. */
export function alignItems(
  place: Place,
  concrete: Path,
  mine: readonly Json[],
  back: readonly Json[],
): (number | undefined)[] {
  if (place.positional || back.length === 0 || (place.ordered && mine.length === back.length)) {
    return mine.map((_, index) => (index < back.length ? index : undefined));
  }
  if (place.ordered) {
    let count = 0;
    const survivors = mine.map((item) => (place.comesBack(concrete, item) ? count++ : undefined));
    if (count === back.length) return survivors;
  }
  const partners: (number | undefined)[] = mine.map(() => undefined);
  const taken = new Set<number>();

  // From the end, because of items with one key it is the last that a map keeps.
  function pairBy<T>(ours: readonly T[], theirs: readonly T[], name: (item: T) => string | undefined): void {
    const waiting = indexesByName(theirs.map((item, index) => (taken.has(index) ? undefined : name(item))));
    for (let index = ours.length - 1; index >= 0 && taken.size < theirs.length; index--) {
      const own = partners[index] === undefined ? name(ours[index] as T) : undefined;
      const partner = own === undefined ? undefined : waiting.get(own)?.pop();
      if (partner === undefined) continue;
      partners[index] = partner;
      taken.add(partner);
    }
  }

  for (const fields of place.keySets) pairBy(mine, back, (item) => keyText(item, fields));
  if (taken.size === back.length) return partners;
  const [ours, theirs] = [mine.map((item) => leavesOf(item)), back.map((item) => leavesOf(item))];
  const stable = stablePlaces(ours, theirs);
  // Items that nothing tells apart are paired only if all came back.
  if (stable.size > 0) {
    pairBy(ours, theirs, (leaves) =>
      canonicalJson(Object.fromEntries([...leaves].filter(([path]) => stable.has(path)))),
    );
  }
  if (mine.length === back.length) pairBy(mine, back, () => "");
  return partners;
}
