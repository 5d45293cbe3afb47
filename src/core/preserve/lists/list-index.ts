import { ANY, childSchema, type Schema } from "../../crd/schema.ts";
import { fingerprint } from "../../json/hash.ts";
import { ITEM, type Path } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import { getAt } from "../../json/tree.ts";
import {
  getOwn,
  isObject,
  isZero,
  type Json,
  type JsonObject,
  mapFields,
  mapItems,
  sortedKeys,
} from "../../json/value.ts";
import type { DescribeListPatch, ItemRef } from "../patch.ts";
import type { SourceNode } from "../source-node.ts";
import { indexesByName, keyOf, keyText } from "./keys.ts";
import { type Matches, matchEditedItems } from "./matching.ts";
import { MAX_SKETCHED_ITEMS, type Sketch, sketchOf } from "./sketch.ts";

// The third question of the merge: which item is this now?
//
// An item is found by its keys, or else by the hash of its content. If a client has edited it, `matching.ts` compares sketches.

/** In a list's description, an item that needs no telling apart gets only this much of its hash. */
const SHORT_HASH_LENGTH = 2;

/** More than any rules give one list. A forged annotation must not make us index it once for each of its patches. */
const MAX_KEY_SETS = 16;

export type ListDescription = Pick<DescribeListPatch, "hashes" | "sketches">;

/** What a list looked like when its patches were captured, and all the items that those refer to. */
export interface EarlierList extends ListDescription {
  readonly refs: readonly ItemRef[];
}

/** An item less the fields of a newer CRD, which the API server may prune or default without a client's doing. */
function knownPart(schema: Schema, value: Json): Json {
  if (Array.isArray(value)) return mapItems(value, (item) => knownPart(childSchema(schema, ITEM) ?? ANY, item));
  if (!isObject(value) || schema === ANY) return value;
  return mapFields(value, (child, key) => {
    const field = childSchema(schema, key);
    return field && knownPart(field, child);
  });
}

/** Of ascending indexes the nearest to `wanted`, and of two the later, since insertions push items back. */
function nearestIndex(indexes: readonly number[], wanted: number): number | undefined {
  let [low, high] = [0, indexes.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (wanted - (indexes[middle] as number) < (indexes[middle + 1] as number) - wanted) high = middle;
    else low = middle + 1;
  }
  return indexes[low];
}

/** Where each of the earlier hashes, or prefixes of hashes, is now: by common prefix, common suffix, then order. */
function alignHashes(earlier: readonly string[], now: readonly string[]): (number | undefined)[] {
  const shortest = Math.min(earlier.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && now[head]?.startsWith(earlier[head] as string)) head++;
  while (head + tail < shortest && now.at(-1 - tail)?.startsWith(earlier.at(-1 - tail) as string)) tail++;
  const middle = indexesByName(
    now.map((hash, index) => (index >= head && index < now.length - tail ? hash : undefined)),
  );
  for (const indexes of middle.values()) indexes.reverse();
  return earlier.map((hash, index) => {
    if (index < head) return index;
    return index >= earlier.length - tail ? index + now.length - earlier.length : middle.get(hash)?.pop();
  });
}

/** Looks up the items of one list: to refer to them when patches are captured, and to find them when those are applied. */
export class ListIndex {
  readonly #items: readonly Json[];
  readonly #schema: Schema;
  readonly #nestedKey: readonly Path[];
  readonly #earlier: EarlierList | undefined;
  readonly #byKeys = new Map<string, Map<string, number[]>>();
  /** The hashes that were referred to although several items have them. */
  readonly #repeated = new Set<string>();
  #referredByContent = false;
  #matches: Matches | undefined;
  #hashes: string[] | undefined;
  #byHash: Map<string, number[]> | undefined;
  #aligned: (number | undefined)[] | undefined;

  constructor(items: readonly Json[], list: SourceNode, earlier?: EarlierList) {
    this.#schema = childSchema(list.schema, ITEM) ?? ANY;
    this.#nestedKey = list.nestedKey;
    this.#items = items;
    this.#earlier = earlier;
  }

  #allHashes(): string[] {
    this.#hashes ??= this.#items.map((_, index) => this.hashOf(index));
    return this.#hashes;
  }

  hashOf(index: number): string {
    return this.#hashes?.[index] ?? (fingerprint(knownPart(this.#schema, this.#items[index] as Json)) as string);
  }

  withHash(hash: string): readonly number[] {
    this.#byHash ??= indexesByName(this.#allHashes());
    return this.#byHash.get(hash) ?? [];
  }

  #indexBy(name: string, textOf: (item: Json) => string | undefined): ReadonlyMap<string, number[]> {
    if (!this.#byKeys.has(name) && this.#byKeys.size < MAX_KEY_SETS) {
      this.#byKeys.set(name, indexesByName(this.#items.map(textOf)));
    }
    return this.#byKeys.get(name) ?? new Map();
  }

  withKey(key: JsonObject): readonly number[] {
    const fields = sortedKeys(key);
    return this.#indexBy(JSON.stringify(fields), (item) => keyText(item, fields)).get(keyText(key, fields) ?? "") ?? [];
  }

  uniqueKey(index: number, fields: readonly string[]): JsonObject | undefined {
    const key = keyOf(this.#items[index], fields);
    return key && this.withKey(key).length === 1 ? key : undefined;
  }

  referByContent(index: number): ItemRef {
    const hash = this.#allHashes()[index] as string;
    if (this.withHash(hash).length > 1) this.#repeated.add(hash);
    this.#referredByContent = true;
    return { kind: "content", hash, index };
  }

  #sketches(): Sketch[] {
    return this.#items.map((item) => {
      const key = this.#nestedKey.map((path) => getAt(item, path) || null);
      return sketchOf(this.#schema, item, key.every(isZero) ? undefined : key);
    });
  }

  /** What must be stored to find again the items that were referred to by content, if anything. */
  describe(): ListDescription | undefined {
    const shorten = (hash: string): string => (this.#repeated.has(hash) ? hash : hash.slice(0, SHORT_HASH_LENGTH));
    const hashes = this.#repeated.size > 0 ? this.#allHashes().map(shorten) : [];
    // A scalar that is edited is another value.
    const editable = this.#items.length <= MAX_SKETCHED_ITEMS && this.#items.some((item) => typeof item === "object");
    const sketches = this.#referredByContent && editable ? this.#sketches() : [];
    return hashes.length + sketches.length > 0 ? { hashes, sketches } : undefined;
  }

  #findUnedited(hash: string, was: number): number | undefined {
    // The item was unique. If a client has copied it since, the nearest copy is most likely the original.
    if (this.#earlier?.hashes[was] !== hash) return nearestIndex(this.withHash(hash), was);
    this.#aligned ??= alignHashes(this.#earlier.hashes, this.#allHashes());
    const index = this.#aligned[was];
    return index !== undefined && this.hashOf(index) === hash ? index : undefined;
  }

  #findEdited(was: number): number | undefined {
    if (!this.#earlier?.sketches.length) return undefined;
    if (this.#matches === undefined) {
      const { hashes, sketches, refs } = this.#earlier;
      const known = [
        ...hashes.entries(),
        ...refs.flatMap((ref) => (ref.kind === "content" ? [[ref.index ?? 0, ref.hash] as const] : [])),
      ];
      const unedited: Matches = new Map();
      for (const [old, hash] of known) {
        const index = this.#findUnedited(hash, old);
        if (index !== undefined) unedited.set(old, index);
      }
      this.#matches = matchEditedItems(sketches, this.#sketches(), unedited);
    }
    return this.#matches.get(was);
  }

  /** A key that a Go client has left out, or written as a zero value, is the same key. */
  #withLikeKey(key: JsonObject): readonly number[] {
    const fields = sortedKeys(key);
    const plain = (item: Json): string => canonicalJson(fields.map((field) => getOwn(item, field) || null));
    return this.#indexBy(`like ${JSON.stringify(fields)}`, plain).get(plain(key)) ?? [];
  }

  /** The index of the item that was referred to, or undefined if it is gone or in doubt. */
  find(ref: ItemRef): number | undefined {
    switch (ref.kind) {
      case "index":
        return ref.index < this.#items.length ? ref.index : undefined;
      case "key":
        return this.withKey(ref.key)[0];
      case "repeatableKey": {
        const exact = this.withKey(ref.key);
        const candidates = exact.length > 0 ? exact : this.#withLikeKey(ref.key);
        // Where a client has repeated the key, only an unedited item is surely the original.
        return candidates.length > 1 ? nearestIndex(this.withHash(ref.hash), ref.index) : candidates[0];
      }
      case "content":
        return (
          this.#findUnedited(ref.hash, ref.index ?? 0) ??
          (ref.index === undefined ? undefined : this.#findEdited(ref.index))
        );
    }
  }
}
