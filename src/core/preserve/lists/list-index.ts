import { ANY, childSchema, type Schema } from "../../crd/schema.ts";
import { fingerprint } from "../../json/hash.ts";
import { ITEM } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import { isObject, type Json, type JsonObject, mapFields, mapItems } from "../../json/value.ts";
import type { DescribeListEdit, ItemRef } from "../edit.ts";
import { indexesByName, keyOf, keyText } from "./keys.ts";

/** In a list's description, an item that needs no telling apart gets only this much of its hash. */
const SHORT_HASH_LENGTH = 2;

/** More than any rules give one list. A forged annotation must not make us index it once for each of its edits. */
const MAX_KEY_SETS = 8;

export type ListDescription = Pick<DescribeListEdit, "hashes">;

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

/** Looks up the items of one list: to refer to them when edits are captured, and to find them when those are applied. */
export class ListIndex {
  readonly #items: readonly Json[];
  readonly #schema: Schema;
  /** What the list looked like when the edits were captured. */
  readonly #earlier: ListDescription | undefined;
  readonly #byKeys = new Map<string, Map<string, number[]>>();
  /** The hashes that were referred to although several items have them. */
  readonly #repeated = new Set<string>();
  #hashes: string[] | undefined;
  #byHash: Map<string, number[]> | undefined;
  #aligned: (number | undefined)[] | undefined;

  constructor(items: readonly Json[], list: Schema, earlier?: ListDescription) {
    this.#schema = childSchema(list, ITEM) ?? ANY;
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

  withKey(key: JsonObject): readonly number[] {
    const fields = Object.keys(key).sort();
    const name = JSON.stringify(fields);
    if (!this.#byKeys.has(name) && this.#byKeys.size >= MAX_KEY_SETS) return [];
    const indexes = this.#byKeys.get(name) ?? indexesByName(this.#items.map((item) => keyText(item, fields)));
    this.#byKeys.set(name, indexes);
    return indexes.get(canonicalJson(key)) ?? [];
  }

  uniqueKey(index: number, fields: readonly string[]): JsonObject | undefined {
    const key = keyOf(this.#items[index], fields);
    return key && this.withKey(key).length === 1 ? key : undefined;
  }

  referByContent(index: number): ItemRef {
    const hash = this.#allHashes()[index] as string;
    if (this.withHash(hash).length > 1) this.#repeated.add(hash);
    return { kind: "content", hash, index };
  }

  /** What must be stored to find again the items that were referred to by content, if anything. */
  describe(): ListDescription | undefined {
    if (this.#repeated.size === 0) return undefined;
    return {
      hashes: this.#allHashes().map((hash) => (this.#repeated.has(hash) ? hash : hash.slice(0, SHORT_HASH_LENGTH))),
    };
  }

  #findUnedited(hash: string, was: number): number | undefined {
    // It was unique. If a client has repeated it since, the nearest is the likeliest original.
    if (this.#earlier?.hashes[was] !== hash) return nearestIndex(this.withHash(hash), was);
    this.#aligned ??= alignHashes(this.#earlier.hashes, this.#allHashes());
    const index = this.#aligned[was];
    return index !== undefined && this.hashOf(index) === hash ? index : undefined;
  }

  /** The index of the item that was referred to, or undefined if it is gone. */
  find(ref: ItemRef): number | undefined {
    switch (ref.kind) {
      case "index":
        return ref.index < this.#items.length ? ref.index : undefined;
      case "key":
        return this.withKey(ref.key)[0];
      case "repeatableKey": {
        const candidates = this.withKey(ref.key);
        const unedited = candidates.length > 1 ? this.withHash(ref.hash) : [];
        return nearestIndex(unedited.length > 0 ? unedited : candidates, ref.index);
      }
      case "content":
        return this.#findUnedited(ref.hash, ref.index ?? 0);
    }
  }
}
