import { fingerprint } from "../../json/hash.ts";
import { ITEM } from "../../json/path.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { ItemRef } from "../patch.ts";
import type { SourceNode } from "../source-node.ts";
import { keyOf } from "./keys.ts";
import type { ListIndex } from "./list-index.ts";

export interface ItemReference {
  readonly ref: ItemRef;
  /** Whether server-side apply owns the item apart from its list. */
  readonly ownedApart: boolean;
}

/** Refers to an item of the round trip: by position, by the first keys that are unique, or by its content. */
export function referToItem(list: SourceNode, returned: ListIndex, index: number): ItemReference {
  if (list.isSingleton) return { ref: { kind: "index", index }, ownedApart: false };
  for (const fields of list.keySets) {
    const key = returned.uniqueKey(index, fields);
    if (key === undefined) continue;
    // Nothing stops a client from repeating a key that only `listKey` declares.
    return fields === list.schema.keys || fields[0] === list.mapKey
      ? { ref: { kind: "key", key }, ownedApart: list.schema.keys !== undefined }
      : { ref: { kind: "repeatableKey", key, hash: returned.hashOf(index), index }, ownedApart: false };
  }
  return { ref: list.refersByIndex ? { kind: "index", index } : returned.referByContent(index), ownedApart: false };
}

/** Refers to an item that the round trip lacks: by its identity if a client could add it too, and else by position. */
export function referToHiddenItem(
  list: SourceNode,
  item: Json,
  index: number,
  source: ListIndex,
  returned: ListIndex,
): ItemReference {
  const byPosition: ItemReference = { ref: { kind: "index", index }, ownedApart: false };
  if (list.schema.set) {
    const hash = fingerprint(item) as string;
    const unique = source.withHash(hash).length === 1 && returned.withHash(hash).length === 0;
    return unique ? { ref: { kind: "content", hash }, ownedApart: true } : byPosition;
  }
  for (const fields of list.schema.keys ? [list.schema.keys, ...list.keySets] : list.keySets) {
    const key = keyOf(item, fields);
    if (!key || Object.values(key).includes(null) || !list.child(ITEM)?.knowsFields(item as JsonObject)) continue;
    if (source.withKey(key).length === 1 && returned.withKey(key).length === 0) {
      return { ref: { kind: "key", key }, ownedApart: list.schema.keys !== undefined };
    }
  }
  return byPosition;
}
