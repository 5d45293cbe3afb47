import type { Json } from "../../json/value.ts";

/** An item that is put back into a list. */
export interface Insertion {
  readonly item: Json;
  readonly index: number;
  /** The present index of the item before which it stood, if that is still there. */
  readonly before: number | undefined;
}

/**
 * Builds a restored list. `items` holds undefined for a deleted one; `order` lists indexes in their earlier order, and
 * items that a client has added since follow them.
 */
export function assembleList(
  items: readonly (Json | undefined)[],
  order: readonly number[],
  insertions: Insertion[],
): Json[] {
  const anchored = new Map<number, Json[]>();
  const floating: Insertion[] = [];
  for (const insertion of insertions.sort((a, b) => a.index - b.index)) {
    const { before, item } = insertion;
    if (before === undefined) floating.push(insertion);
    else if (anchored.has(before)) anchored.get(before)?.push(item);
    else anchored.set(before, [item]);
  }
  const list: Json[] = [];
  let next = 0;
  const append = (item: Json): void => {
    for (let due = floating[next]; due && due.index <= list.length; due = floating[++next]) list.push(due.item);
    list.push(item);
  };
  for (const index of new Set([...order, ...items.keys()])) {
    for (const item of anchored.get(index) ?? []) append(item);
    const item = items[index];
    if (item !== undefined) append(item);
  }
  return list.concat(floating.slice(next).map(({ item }) => item));
}
