import type { Path } from "../core/json/path.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";

export interface Resource {
  readonly object: JsonObject;
  /** Where it lies in its document: nowhere deeper, unless that is a list. */
  readonly path: Path;
}

/** The items of a `List`, or of a typed list such as `CronJobList`. */
export function listItems(value: Json): Json[] | undefined {
  const [kind, items] = [getOwn(value, "kind"), getOwn(value, "items")];
  return typeof kind === "string" && kind.endsWith("List") && Array.isArray(items) ? items : undefined;
}

/** The objects of one document: itself, or the items of a list. `isKind` names kinds that only look like a list. */
export function resourcesOf(value: Json, isKind?: (object: JsonObject) => boolean, path: Path = []): Resource[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => resourcesOf(item, isKind, [...path, index]));
  if (!isObject(value)) return [];
  const items = isKind?.(value) ? undefined : listItems(value);
  return items ? resourcesOf(items, isKind, [...path, "items"]) : [{ object: value, path }];
}
