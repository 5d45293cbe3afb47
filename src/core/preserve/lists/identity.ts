import { ANY, childSchema, type Schema } from "../../crd/schema.ts";
import { fingerprint } from "../../json/hash.ts";
import { ITEM } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import { getOwn, isObject, type Json, type JsonObject, mapFields, mapItems, nestsDeeper } from "../../json/value.ts";
import type { ItemRef } from "../edit.ts";

/** In a list's context, an item that needs no telling apart gets only this much of its hash. */
const BYSTANDER_LENGTH = 2;

/** More than any rules give one list. A forged annotation must not make us index it once for each of its edits. */
const MAX_KEY_SETS = 8;

export const MAX_KEY_DEPTH = 8;

/** An item's key, or undefined if it has none of the fields. */
export function keyOf(item: Json | undefined, fields: readonly string[]): JsonObject | undefined {
  const key = Object.fromEntries(fields.map((field) => [field, getOwn(item, field) ?? null]));
  return Object.values(key).some((value) => value !== null) && !nestsDeeper(key, MAX_KEY_DEPTH) ? key : undefined;
}

export function keyText(item: Json | undefined, fields: readonly string[]): string | undefined {
  const key = keyOf(item, fields);
  return key && canonicalJson(key);
}

/** The indexes at which each name occurs, in order. */
export function indexesByName(names: readonly (string | undefined)[]): Map<string, number[]> {
  const indexes = new Map<string, number[]>();
  names.forEach((name, index) => {
    if (name === undefined) return;
    const known = indexes.get(name);
    if (known) known.push(index);
    else indexes.set(name, [index]);
  });
  return indexes;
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
function nearest(indexes: readonly number[], wanted: number): number | undefined {
  let [low, high] = [0, indexes.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (wanted - (indexes[middle] as number) < (indexes[middle + 1] as number) - wanted) high = middle;
    else low = middle + 1;
  }
  return indexes[low];
}

/** The items of one list, as they are named when hidden fields are stored and found again when those are restored. */
export class ListIdentity {
  readonly #items: readonly Json[];
  readonly #schema: Schema;
  readonly #byKeys = new Map<string, Map<string, number[]>>();
  readonly #repeated = new Set<string>();
  #hashes: string[] | undefined;
  #byHash: Map<string, number[]> | undefined;
  #aligned: { context: string; old: string[]; indexes: (number | undefined)[] } | undefined;

  constructor(items: readonly Json[], list: Schema) {
    this.#schema = childSchema(list, ITEM) ?? ANY;
    this.#items = items;
  }

  #allHashes(): string[] {
    this.#hashes ??= this.#items.map((_, index) => this.hashOf(index));
    return this.#hashes;
  }

  #withHash(hash: string): readonly number[] {
    this.#byHash ??= indexesByName(this.#allHashes());
    return this.#byHash.get(hash) ?? [];
  }

  countOf(hash: string): number {
    return this.#withHash(hash).length;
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

  hashOf(index: number): string {
    return this.#hashes?.[index] ?? (fingerprint(knownPart(this.#schema, this.#items[index] as Json)) as string);
  }

  byContent(index: number): ItemRef {
    const hash = this.#allHashes()[index] as string;
    if (this.#withHash(hash).length > 1) this.#repeated.add(hash);
    return [hash, index];
  }

  /** What must be stored so that the equal items among those referred to can be told apart; mostly nothing. */
  context(): string | undefined {
    if (this.#repeated.size === 0) return undefined;
    return this.#allHashes()
      .map((hash) => (this.#repeated.has(hash) ? hash : hash.slice(0, BYSTANDER_LENGTH)))
      .join(",");
  }

  /** Where each item of the earlier list is now: by common prefix, common suffix, then order of occurrence. */
  #align(old: readonly string[]): (number | undefined)[] {
    const now = this.#allHashes();
    const shortest = Math.min(old.length, now.length);
    let [head, tail] = [0, 0];
    while (head < shortest && now[head]?.startsWith(old[head] as string)) head++;
    while (head + tail < shortest && now.at(-1 - tail)?.startsWith(old.at(-1 - tail) as string)) tail++;
    const middle = indexesByName(
      now.map((hash, index) => (index >= head && index < now.length - tail ? hash : undefined)),
    );
    for (const indexes of middle.values()) indexes.reverse();
    return old.map((hash, index) => {
      if (index < head) return index;
      return index >= old.length - tail ? index + now.length - old.length : middle.get(hash)?.pop();
    });
  }

  /** The index of the item that was named so, or undefined if it is gone or was edited. */
  find(ref: ItemRef, context: string | undefined): number | undefined {
    if (typeof ref === "number") return ref < this.#items.length ? ref : undefined;
    if (isObject(ref)) return this.withKey(ref)[0];
    const [hash, was = 0, key] = ref as readonly [string, number?, JsonObject?];
    if (key) {
      const candidates = this.withKey(key);
      const unedited = candidates.length > 1 ? this.#withHash(hash) : [];
      return nearest(unedited.length > 0 ? unedited : candidates, was);
    }
    if (context !== undefined && this.#aligned?.context !== context) {
      const old = context.split(",");
      this.#aligned = { context, old, indexes: this.#align(old) };
    }
    if (this.#aligned?.old[was] === hash) {
      const index = this.#aligned.indexes[was];
      return index !== undefined && this.#allHashes()[index] === hash ? index : undefined;
    }
    // It was unique. If a client has repeated it since, the nearest is the likeliest original.
    return nearest(this.#withHash(hash), was);
  }
}
