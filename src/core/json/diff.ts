import { formatPath, type Path, type Step } from "./path.ts";
import { keysOf } from "./tree.ts";
import { equal, getOwn, isObject, type Json } from "./value.ts";

export interface Difference {
  /** An index is that in `after`, or in `before` for an item that went. */
  readonly path: Path;
  /** The path for people, in which an item that was matched by name reads `versions[v1]`. */
  readonly place: string;
  readonly before?: Json;
  readonly after?: Json;
}

/**
 * How the items of two lists are matched: `byIndex` if the lists are equally long, and `byName` if each item has a
 * `name` of its own, as a CRD's versions do. Lists that cannot be matched differ as a whole.
 */
export type ListMatching = "byIndex" | "byName";

function indexesByName(list: readonly Json[]): Map<Json | undefined, number> | undefined {
  const indexes = new Map(list.map((item, index) => [getOwn(item, "name"), index]));
  return indexes.size === list.length && !indexes.has(undefined) ? indexes : undefined;
}

function* compare(at: Difference, lists: ListMatching): Generator<Difference> {
  const { path, place, before, after } = at;
  if (equal(before, after)) return;
  const below = (step: Step, text: string, a: Json | undefined, b: Json | undefined): Generator<Difference> => {
    const separator = place && !text.startsWith("[") ? "." : "";
    return compare({ path: [...path, step], place: place + separator + text, before: a, after: b }, lists);
  };
  if (isObject(before) && isObject(after)) {
    for (const key of keysOf(before, after))
      yield* below(key, formatPath([key]), getOwn(before, key), getOwn(after, key));
    return;
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return yield at;
  if (lists === "byIndex") {
    if (before.length !== after.length) return yield at;
    for (const [index, item] of before.entries()) yield* below(index, `[${index}]`, item, after[index]);
    return;
  }
  const [old, current] = [indexesByName(before), indexesByName(after)];
  if (!old || !current) return yield at;
  const inItems = [...new Map([...old, ...current])].flatMap(([name, index]) => [
    ...below(index, `[${name}]`, before[old.get(name) ?? -1], after[current.get(name) ?? -1]),
  ]);
  if (inItems.length > 0) yield* inItems;
  else yield { path, place: `${place} (order)`, before: [...old.keys()] as Json, after: [...current.keys()] as Json };
}

/** The deepest places at which two values differ. */
export function differences(before: Json | undefined, after: Json | undefined, lists: ListMatching): Difference[] {
  return [...compare({ path: [], place: "", before, after }, lists)];
}

/** The first place at which two values differ; undefined if they are equal. */
export function firstDifference(before: Json | undefined, after: Json | undefined): Path | undefined {
  const [first] = compare({ path: [], place: "", before, after }, "byIndex");
  return first?.path;
}
