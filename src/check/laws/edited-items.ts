import { ANY, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { eachLeaf } from "../../core/json/tree.ts";
import { getOwn, type Json } from "../../core/json/value.ts";
import { NAME_FIELDS, wordsOf } from "../../core/preserve/lists/sketch.ts";
import { plainValue } from "../../core/preserve/zero-values.ts";

// What law 2 promises of items without keys, stated on the items themselves: the core decides the same from hashes.

/** Of larger items and longer lists the core sees only a sample, so their likeness is no promise. */
const MOST_LEAVES = 12;
const MOST_ITEMS = 32;

/** An item as the promise reads it. */
export interface Traits {
  readonly name: { readonly field: string; readonly value: Json } | undefined;
  /** Each leaf that is no zero value, with its path less the indexes. */
  readonly leaves: ReadonlySet<string>;
  /** The same for each word, if it has one leaf and no name. */
  readonly words: ReadonlySet<string>;
}

export function traitsOf(schema: Schema, item: Json): Traits {
  const [leaves, words] = [new Set<string>(), new Set<string>()];
  eachLeaf(item, (leaf, path) => {
    const plain = typeof leaf === "object" ? undefined : plainValue(leaf, schemaAt(schema, path) ?? ANY);
    if (plain === undefined) return;
    const fields = path.filter((step) => typeof step === "string");
    leaves.add(canonicalJson([fields, plain]));
    if (leaves.size === 1) for (const word of wordsOf(plain)) words.add(canonicalJson([fields, word]));
  });
  const names = NAME_FIELDS.map((field) => ({ field, value: getOwn(item, field) ?? null }));
  const name = names.find(({ value }) => value && typeof value !== "object");
  return { name, leaves, words: leaves.size === 1 && !name ? words : new Set() };
}

function share(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return (2 * [...a].filter((member) => b.has(member)).length) / (a.size + b.size || 1);
}

/** The share of their leaves that two items have in common. */
function likeness(a: Traits, b: Traits): number {
  return a.leaves.size + b.leaves.size === 0 ? 1 : share(a.leaves, b.leaves);
}

function wordLikeness(a: Traits, b: Traits): number {
  return share(a.words, b.words);
}

function sameName({ name: a }: Traits, { name: b }: Traits): boolean {
  return a !== undefined && a.field === b?.field && a.value === b.value;
}

function renamed(a: Traits, b: Traits): boolean {
  return a.name !== undefined && a.name.field === b.name?.field && !sameName(a, b);
}

/** Whether one item can be an edit of the other at all. If not, it must get none of its hidden fields. */
export function mayBeSameItem(old: Traits, now: Traits): boolean {
  if (likeness(old, now) === 1 || sameName(old, now)) return true;
  return (likeness(old, now) > 0 && !renamed(old, now)) || wordLikeness(old, now) > 0.5;
}

/** Whether an item after the edit is beyond doubt this earlier one, so that it must keep its hidden fields. */
export function isSameItem(before: readonly Traits[], after: readonly Traits[], old: Traits, now: Traits): boolean {
  const score = likeness(old, now);
  const others = [
    ...before.filter((item) => item !== old).map((item) => [item, now] as const),
    ...after.filter((item) => item !== now).map((item) => [old, item] as const),
  ];
  if (others.some((pair) => likeness(...pair) === 1)) return false;
  if (score === 1) return old.leaves.size > 0;
  if (others.some((pair) => sameName(...pair))) return false;
  if (sameName(old, now)) return true;
  const all = [...before, ...after];
  if (before.length > MOST_ITEMS || all.some(({ leaves, words }) => Math.max(leaves.size, words.size) > MOST_LEAVES))
    return false;
  const inWords = wordLikeness(old, now);
  if (inWords >= 0.75) return others.every((pair) => likeness(...pair) === 0 && wordLikeness(...pair) < inWords);
  return score >= 0.5 && !renamed(old, now) && others.every((pair) => likeness(...pair) < score);
}
