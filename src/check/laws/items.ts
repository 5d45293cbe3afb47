import { ANY, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { eachLeaf, getAt } from "../../core/json/tree.ts";
import { equal, getOwn, type Json } from "../../core/json/value.ts";
import { NAME_FIELDS, wordsOf } from "../../core/preserve/lists/sketch.ts";
import { plainValue } from "../../core/preserve/spelling.ts";

function sharedLeaves(a: Json, b: Json): number {
  let count = 0;
  eachLeaf(a, (leaf, path) => {
    if (equal(leaf, getAt(b, path))) count++;
  });
  return count;
}

/** Whether a round trip plainly left each item at its index: no other item resembles it as much. */
export function keptInPlace(source: readonly Json[], back: readonly Json[]): boolean {
  if (source.length !== back.length) return false;
  return source.every((item, index) => {
    const own = back[index] as Json;
    if (source.length === 1 || equal(item, own)) return true;
    const shared = sharedLeaves(item, own);
    return back.every((other) => equal(other, own) || sharedLeaves(item, other) < shared);
  });
}

/** What identifies each item; undefined if keys are missing or repeated, where the design leaves the choice open. */
export function identities(list: readonly Json[], keys: readonly string[] | undefined): string[] | undefined {
  if (keys === undefined) return list.map(canonicalJson);
  const values = list.map((item) => keys.map((key) => getOwn(item, key)));
  const texts = values.map(canonicalJson);
  const complete = values.every((fields) => !fields.includes(undefined));
  return complete && new Set(texts).size === texts.length ? texts : undefined;
}

/**
 * For each item after an edit, its index before, or -1: common prefix, common suffix, then order of occurrence.
 * Where a client has repeated an item that was unique, any one copy may be the original: the one that `isRestored`.
 */
export function matchItems(
  before: readonly string[],
  after: readonly string[],
  isRestored: (index: number, old: number) => boolean,
): number[] {
  const matches = after.map(() => -1);
  const shorter = Math.min(before.length, after.length);
  let prefix = 0;
  for (; prefix < shorter && before[prefix] === after[prefix]; prefix++) matches[prefix] = prefix;
  for (let back = 1; prefix + back <= shorter && before.at(-back) === after.at(-back); back++) {
    matches[after.length - back] = before.length - back;
  }
  for (const [index, identity] of after.entries()) {
    if (matches[index] === -1)
      matches[index] = before.findIndex((old, at) => old === identity && !matches.includes(at));
  }
  for (const [old, identity] of before.entries()) {
    const heir = after.findIndex((now, index) => now === identity && isRestored(index, old));
    if (heir < 0 || before.indexOf(identity) !== before.lastIndexOf(identity)) continue;
    matches[matches.indexOf(old)] = -1;
    matches[heir] = old;
  }
  return matches;
}

// The rest says which edited item without keys is which. It compares the items themselves, while the core has only hashes.

/** The core stores only a sample of larger items and longer lists, so law 2 does not demand that it matches those. */
const MOST_LEAVES = 12;
const MOST_ITEMS = 32;

/** What an item is recognised by. */
export interface ItemTraits {
  readonly name: { readonly field: string; readonly value: Json } | undefined;
  /** Each leaf that is no zero value, with its path less the indexes. */
  readonly leaves: ReadonlySet<string>;
  /** The same for each word, if it has one leaf and no name. */
  readonly words: ReadonlySet<string>;
}

export function traitsOf(schema: Schema, item: Json): ItemTraits {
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
function likeness(a: ItemTraits, b: ItemTraits): number {
  return a.leaves.size + b.leaves.size === 0 ? 1 : share(a.leaves, b.leaves);
}

export function differOnlyInZeros(a: ItemTraits, b: ItemTraits): boolean {
  return likeness(a, b) === 1;
}

function wordLikeness(a: ItemTraits, b: ItemTraits): number {
  return share(a.words, b.words);
}

function sameName({ name: a }: ItemTraits, { name: b }: ItemTraits): boolean {
  return a !== undefined && a.field === b?.field && a.value === b.value;
}

function renamed(a: ItemTraits, b: ItemTraits): boolean {
  return a.name !== undefined && a.name.field === b.name?.field && !sameName(a, b);
}

/** Whether one item can be an edit of the other at all. If not, it must get none of its hidden fields. */
export function mayBeSameItem(old: ItemTraits, now: ItemTraits): boolean {
  if (likeness(old, now) === 1 || sameName(old, now)) return true;
  return (likeness(old, now) > 0 && !renamed(old, now)) || wordLikeness(old, now) > 0.5;
}

/** Whether an item after the edit is beyond doubt this earlier one, so that it must keep its hidden fields. */
export function isSameItem(
  before: readonly ItemTraits[],
  after: readonly ItemTraits[],
  old: ItemTraits,
  now: ItemTraits,
): boolean {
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
