import { fingerprint } from "../../json/hash.ts";
import { ITEM } from "../../json/path.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { ItemRef } from "../edit.ts";
import type { Place } from "../place.ts";
import { keyOf, type ListIdentity } from "./identity.ts";

export interface ItemName {
  readonly ref: ItemRef;
  /** Whether server-side apply owns the item apart from its list. */
  readonly owned: boolean;
}

/** Names an item that came back: by position, by the first keys that are unique, or by its content. */
export function nameItem(list: Place, identity: ListIdentity, index: number): ItemName {
  if (list.positional) return { ref: index, owned: false };
  for (const fields of list.keySets) {
    const key = identity.uniqueKey(index, fields);
    if (key === undefined) continue;
    const enforced = fields === list.schema.keys || fields[0] === list.mapKey;
    // Nothing stops a client from repeating a key that only `listKey` declares. Content then tells the two apart.
    return { ref: enforced ? key : [identity.hashOf(index), index, key], owned: enforced && !!list.schema.keys };
  }
  return { ref: list.namesByPosition ? index : identity.byContent(index), owned: false };
}

/** Names an item that did not come back, if a client could add it too, or a field manager own it. */
export function nameHiddenItem(
  list: Place,
  item: Json,
  own: ListIdentity,
  returned: ListIdentity,
): ItemName | undefined {
  if (list.schema.set) {
    const hash = fingerprint(item) as string;
    return own.countOf(hash) === 1 && returned.countOf(hash) === 0 ? { ref: [hash], owned: true } : undefined;
  }
  for (const fields of list.schema.keys ? [list.schema.keys, ...list.keySets] : list.keySets) {
    const key = keyOf(item, fields);
    if (!key || Object.values(key).includes(null) || !list.child(ITEM)?.knowsFields(item as JsonObject)) continue;
    if (own.withKey(key).length === 1 && returned.withKey(key).length === 0)
      return { ref: key, owned: !!list.schema.keys };
  }
  return undefined;
}
