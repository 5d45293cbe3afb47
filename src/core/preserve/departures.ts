import { LASTING_FIELDS } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, isObject, type Json, type JsonObject } from "../json/value.ts";

type Value = Json | undefined;

/** Whether nothing but empty objects is in it. */
function hollow(value: Value): boolean {
  return isObject(value) && Object.values(value).every(hollow);
}

function collect(result: Value, sent: Value, plain: Value, path: string, found: Set<string>): void {
  if (equal(result, plain) || equal(result, sent)) return;
  // Hidden fields alone leave no parent behind, so an empty one that the client sent may be missing.
  if (result === undefined && (hollow(sent) || sent === null || (hollow(plain) && isObject(sent)))) return;
  if (isObject(result) && !isEmptyObject(result)) {
    const keys = new Set([...Object.keys(result), ...(isObject(plain) ? Object.keys(plain) : [])]);
    for (const key of keys) {
      const lasts = (path === "" && LASTING_FIELDS.includes(key)) || path === "/metadata";
      const child = (parent: Value): Value => (lasts ? (getOwn(parent, key) ?? {}) : getOwn(parent, key));
      collect(child(result), child(sent), child(plain), `${path}/${key}`, found);
    }
  } else if (isObject(plain) && (result === undefined || isObject(result))) {
    for (const key of Object.keys(plain)) collect(undefined, getOwn(sent, key), plain[key], `${path}/${key}`, found);
  } else if (Array.isArray(result)) {
    const [alikeSent, alikePlain] = [sent, plain].map((list) =>
      Array.isArray(list) && list.length === result.length ? list : undefined,
    );
    if (!alikeSent && !alikePlain) found.add(path);
    else
      for (const [index, item] of result.entries())
        collect(item, alikeSent?.[index], alikePlain?.[index], `${path}/${index}`, found);
  } else if (!(isObject(result) && isObject(sent))) {
    found.add(path);
  }
}

/**
 * The places where restoring has moved the object away from what the client sent. All three are in the client's
 * version: `result` is the restored object converted again, and `plain` the unrestored one. They differ from `sent`
 * anyway wherever the other version cannot hold it, and that is not held against the edits.
 */
export function departures(result: JsonObject, sent: JsonObject, plain: JsonObject): Set<string> {
  const found = new Set<string>();
  collect(result, sent, plain, "", found);
  return found;
}
