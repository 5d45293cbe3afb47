import { childSchema, type Schema } from "../../crd/schema.ts";
import { hash } from "../../json/hash.ts";
import { ITEM } from "../../json/path.ts";
import { getOwn, isObject, type Json } from "../../json/value.ts";
import { plainValue } from "../spelling.ts";

// Stored annotations hold sketches, so any change to what is hashed here is a new format.

export const SKETCH_HASH_LENGTH = 4;
export const MAX_SKETCH_LEAVES = 12;
/** The sketches of a longer list would not fit in annotations. */
export const MAX_SKETCHED_ITEMS = 10_000;

/** Words are taken from this much of a text. */
const MAX_WORDS_TEXT = 1024;

/** The fields that commonly name an item. The first that an item has is its name. */
export const NAME_FIELDS: readonly string[] = ["name", "id", "key", "path", "type"];

/** A few short hashes by which a list item is recognised after a client has edited it. */
export interface Sketch {
  /** The hash of its name. `field` tells where that came from: 0 for a declared key, and from 1 on for `NAME_FIELDS`. */
  readonly name: { readonly field: number; readonly hash: string } | undefined;
  /** The smallest hashes of its leaves, in order. Two items share about as many of these as they share leaves. */
  readonly leaves: readonly string[];
  /** One hash of all its other leaves, if it has more. */
  readonly rest: string | undefined;
  /** For an item with no name and a single value, which leaves nothing else to know it by: the smallest hashes of its words. */
  readonly words: readonly string[];
}

/** The distinct runs of letters and digits in a value. One word alone is not counted, since it is the value itself. */
export function wordsOf(value: Json): string[] {
  const words = typeof value === "string" ? [...new Set(value.slice(0, MAX_WORDS_TEXT).match(/[\p{L}\p{N}]+/gu))] : [];
  return words.length > 1 ? words : [];
}

/** A value of an item, and the hash of its path without indexes. */
type Leaf = [path: string, value: Json];

/** Leaves out what a server or a Go client may change unasked: zero values, spellings, and fields of a newer CRD. */
function collectLeaves(schema: Schema | undefined, value: Json, path: string, leaves: Map<string, Leaf>): void {
  if (schema === undefined) return;
  if (Array.isArray(value)) {
    for (const item of value) collectLeaves(childSchema(schema, ITEM), item, path, leaves);
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) {
      collectLeaves(childSchema(schema, key), value[key] as Json, hash([path, key], SKETCH_HASH_LENGTH), leaves);
    }
  } else {
    const plain = plainValue(value, schema);
    if (plain !== undefined) leaves.set(hash([path, plain], SKETCH_HASH_LENGTH), [path, plain]);
  }
}

function hashWords([path, value]: Leaf): string[] {
  const hashes = new Set(wordsOf(value).map((word) => hash([path, word], SKETCH_HASH_LENGTH)));
  return [...hashes].sort().slice(0, MAX_SKETCH_LEAVES);
}

function nameOf(item: Json, declaredKey: Json | undefined): Sketch["name"] {
  const names = NAME_FIELDS.map((field) => getOwn(item, field)).map((name) =>
    typeof name === "object" || !name ? undefined : name,
  );
  const candidates = [declaredKey, ...names];
  const field = candidates.findIndex((name) => name !== undefined);
  return field < 0 ? undefined : { field, hash: hash(candidates[field] as Json, SKETCH_HASH_LENGTH) };
}

export function sketchOf(schema: Schema, item: Json, declaredKey: Json | undefined): Sketch {
  const found = new Map<string, Leaf>();
  collectLeaves(schema, item, "", found);
  const [name, leaves] = [nameOf(item, declaredKey), [...found.keys()].sort()];
  const rest = leaves.splice(MAX_SKETCH_LEAVES);
  return {
    name,
    leaves,
    rest: rest.length > 0 ? hash(rest, SKETCH_HASH_LENGTH) : undefined,
    words: name === undefined && found.size === 1 ? [...found.values()].flatMap(hashWords) : [],
  };
}
