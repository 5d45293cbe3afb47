import { canonicalJson } from "../../core/json/text.ts";
import { eachLeaf, getAt } from "../../core/json/tree.ts";
import { equal, getOwn, type Json } from "../../core/json/value.ts";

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
