import { formatPath, ITEM } from "../json/path.ts";
import type { Json, JsonObject } from "../json/value.ts";

/**
 * A list item: by its position, by the values of its keys (null for an absent one), by the hash of its content, or by
 * keys that may repeat, with hash and index to choose among the items that have them.
 */
export type ItemRef = number | JsonObject | readonly [hash: string, index?: number, key?: JsonObject];
export type EditStep = string | ItemRef;

/**
 * One thing that the way back gets wrong, and its repair. The names are short because this is the stored format.
 * With `i` it inserts an item; with `o`, `s` or `u` it describes its list or object; else it sets or deletes a value.
 */
export interface Edit {
  /** The place. */
  readonly p: readonly EditStep[];
  /** The value; without one, the place is deleted. */
  readonly v?: Json;
  /** The fingerprint of what the way back gave there; none if it gave nothing. */
  readonly w?: string;
  /** If it gave nothing: the fingerprint of what the other version held there, which the way back could not express. */
  readonly t?: string;
  /** How many of the nearest parents were missing already; in a deletion, how many go with their last field. */
  readonly m?: number;
  /** 1 if the place had a counterpart in the other version. */
  readonly c?: 1;
  /** Fingerprints of the fields that exclude this one, where they stood beside it from the start. */
  readonly x?: readonly string[];
  /** The index at which the item stood. */
  readonly i?: number;
  /** The item before which it stood. */
  readonly b?: ItemRef;
  /** The order of the list's items. */
  readonly o?: readonly ItemRef[];
  /** The hashes of all the list's items, which tell equal items apart. */
  readonly s?: string;
  /** The fingerprint of the whole converted object; while it holds, nothing was edited. */
  readonly u?: string;
}

/** The edits that share one annotation, because server-side apply owns the place `owner` as a whole. */
export interface OwnedEdits {
  readonly owner: readonly EditStep[];
  readonly edits: Edit[];
}

/** The place, without the values that identify list items. */
export function describePlace(steps: readonly EditStep[]): string {
  return formatPath(steps.map((step) => (typeof step === "string" ? step : ITEM)));
}

/** The distinct places that these edits restore. A list's context and an object's fingerprint restore none. */
export function restoredPlaces(edits: readonly Edit[]): string[] {
  return [...new Set(edits.filter(({ s, u }) => (s ?? u) === undefined).map(({ p }) => describePlace(p)))];
}
