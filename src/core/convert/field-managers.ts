import { ITEM, isWildcard, type Path } from "../json/path.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import { getAt } from "../json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";
import type { Location } from "../preserve/apply-edits.ts";
import type { Direction } from "../preserve/direction.ts";
import type { SourceNode } from "../preserve/source-node.ts";
import { readVersion } from "../rules/links.ts";
import { sameField } from "./cross-version.ts";
import type { Model } from "./model.ts";

// When server-side apply prunes the last field that a version sees of a parent, it removes the parent too, which looks just
// like a client's deletion. The field managers tell the two apart: while apply converts, they still claim the pruned field,
// and after a real deletion nobody claims anything below the parent.

/** One entry of `managedFields`. Its field set is spelled as in its own version. */
interface Manager {
  readonly version: string;
  readonly fields: JsonObject;
}

/** The values of a key in no order, since the fields that hold them may have other names in another version. */
function keyValues(values: readonly (Json | undefined)[]): string {
  return values.map(canonicalJson).sort().join();
}

const itemIndexes = new WeakMap<JsonObject, Map<string, Json>>();

/** The field sets of a list's items, which are named like `k:{"name":"web"}`, by their keys. */
function itemsOf(list: JsonObject): Map<string, Json> {
  const known = itemIndexes.get(list);
  if (known) return known;
  const items = new Map<string, Json>();
  for (const [name, fields] of Object.entries(list)) {
    try {
      if (name.startsWith("k:")) items.set(keyValues(Object.values(parseJson(name.slice(2)) as JsonObject)), fields);
    } catch {
      // The API server would not have stored it, so it claims nothing.
    }
  }
  itemIndexes.set(list, items);
  return items;
}

/** What may identify each item and map value on the way to a place, by the length of its path. */
function memberKeys(
  root: SourceNode,
  object: JsonObject,
  { node: { path }, indexed }: Location,
): Map<number, Json[][]> {
  const keys = new Map<number, Json[][]>();
  let node = root;
  for (const [depth, step] of indexed.entries()) {
    const item = getAt(object, indexed.slice(0, depth + 1));
    const keyOf = (fields: readonly string[]): Json[] => fields.map((field) => getOwn(item, field) ?? null);
    if (isWildcard(path[depth] ?? ""))
      keys.set(depth + 1, typeof step === "string" ? [[step]] : node.keySets.map(keyOf));
    node = node.child(typeof step === "string" ? step : ITEM) as SourceNode;
  }
  return keys;
}

/** The field sets at a path. A member without keys is the item of a singleton, which may be any. */
function fieldSetsAt(fields: JsonObject, path: Path, keys: ReadonlyMap<number | undefined, Json[][]>): JsonObject[] {
  return path.reduce<JsonObject[]>(
    (sets, step, depth) =>
      sets.flatMap((set) => {
        if (typeof step === "string") return [getOwn(set, `f:${step}`)].filter(isObject);
        const found = keys
          .get(depth + 1)
          ?.map((key) => (step === ITEM ? itemsOf(set).get(keyValues(key)) : getOwn(set, `f:${key[0]}`)));
        return (found ?? [...itemsOf(set).values()]).filter(isObject);
      }),
    [fields],
  );
}

function managersOf(model: Model, object: JsonObject): Manager[] {
  const entries = getOwn(object.metadata, "managedFields");
  return (Array.isArray(entries) ? entries : []).flatMap((entry) => {
    const [version, fields] = [readVersion(model.crd, getOwn(entry, "apiVersion")), getOwn(entry, "fieldsV1")];
    return "name" in version && isObject(fields) ? [{ version: version.name, fields }] : [];
  });
}

/** Whether a field manager of `object`, which is in the direction's source version, claims a field below a place of it. */
export function isClaimedBelow(model: Model, direction: Direction, object: JsonObject, place: Location): boolean {
  const managers = managersOf(model, object);
  if (managers.length === 0) return false;
  const keys = [...memberKeys(direction.root, object, place)];
  return managers.some(({ version, fields }) => {
    const route = model.route(direction.from, version);
    const spell = (length?: number): Path | undefined =>
      route && sameField(route, place.node.path.slice(0, length))?.path;
    const path = spell();
    const sets = path
      ? fieldSetsAt(fields, path, new Map(keys.map(([length, key]) => [spell(length)?.length, key])))
      : [];
    return sets.some((set) => Object.keys(set).some((name) => name !== "."));
  });
}
