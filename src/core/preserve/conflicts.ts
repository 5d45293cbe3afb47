import { LASTING_FIELDS } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, isObject, type Json, type JsonObject } from "../json/value.ts";

type Value = Json | undefined;

/** Whether nothing but empty objects is in it. */
function holdsNoValue(value: Value): boolean {
  return isObject(value) && Object.values(value).every(holdsNoValue);
}

function collect(result: Value, sent: Value, expressible: Value, path: string, found: Set<string>): void {
  if (equal(result, expressible) || equal(result, sent)) return;
  // Hidden fields alone leave no parent behind, so an empty one that the client sent may be missing.
  if (result === undefined && (holdsNoValue(sent) || sent === null || (holdsNoValue(expressible) && isObject(sent))))
    return;
  if (isObject(result) && !isEmptyObject(result)) {
    const keys = new Set([...Object.keys(result), ...(isObject(expressible) ? Object.keys(expressible) : [])]);
    for (const key of keys) {
      const permanent = (path === "" && LASTING_FIELDS.includes(key)) || path === "/metadata";
      const child = (parent: Value): Value => (permanent ? (getOwn(parent, key) ?? {}) : getOwn(parent, key));
      collect(child(result), child(sent), child(expressible), `${path}/${key}`, found);
    }
  } else if (isObject(expressible) && (result === undefined || isObject(result))) {
    for (const key of Object.keys(expressible))
      collect(undefined, getOwn(sent, key), expressible[key], `${path}/${key}`, found);
  } else if (Array.isArray(result)) {
    const [alikeSent, alikeExpressible] = [sent, expressible].map((list) =>
      Array.isArray(list) && list.length === result.length ? list : undefined,
    );
    if (!alikeSent && !alikeExpressible) found.add(path);
    else
      for (const [index, item] of result.entries())
        collect(item, alikeSent?.[index], alikeExpressible?.[index], `${path}/${index}`, found);
  } else if (!(isObject(result) && isObject(sent))) {
    found.add(path);
  }
}

/**
 * The places where restoring has changed what the client sent. All three objects are in the client's version: `result` is
 * the restored object converted again, and `expressible` the unrestored one. Both differ from `sent` wherever the other
 * version cannot hold it, and that is no conflict.
 */
export function findConflicts(result: JsonObject, sent: JsonObject, expressible: JsonObject): Set<string> {
  const found = new Set<string>();
  collect(result, sent, expressible, "", found);
  return found;
}
