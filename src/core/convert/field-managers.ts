import { hash } from "../json/hash.ts";
import { ITEM, isWildcard, type Path } from "../json/path.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import { getAt, keysOf } from "../json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { Direction } from "../preserve/direction.ts";
import type { Location, Ownership } from "../preserve/ownership.ts";
import type { SourceNode } from "../preserve/source-node.ts";
import { readVersion } from "../rules/links.ts";
import { PRESERVED_PREFIX } from "../rules/reserved.ts";
import { sameField } from "./cross-version.ts";
import type { Model } from "./model.ts";

// Reads `managedFields` for preservation. While server-side apply prunes, the managers still claim what it removes. A write
// that deletes something takes all claims on it away, also in the storage version, where the webhook does not see the result.

/** One entry of `managedFields`. Its field set is spelled as in its own version. */
interface Manager {
  /** A short hash of its name and version. */
  readonly name: string;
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

/** Each item and map value on the way to a place, with the keys that may identify it. */
function memberKeys(
  root: SourceNode,
  object: JsonObject,
  { indexed }: Location,
): { node: SourceNode; keys: Json[][] }[] {
  let parent = root;
  return indexed.flatMap((step, depth) => {
    const { keySets } = parent;
    const node = parent.child(typeof step === "string" ? step : ITEM) as SourceNode;
    parent = node;
    if (!isWildcard(node.path.at(-1) ?? "")) return [];
    const item = getAt(object, indexed.slice(0, depth + 1));
    const keys =
      typeof step === "string" ? [[step]] : keySets.map((fields) => fields.map((field) => getOwn(item, field) ?? null));
    return [{ node, keys }];
  });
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

function managersOf(model: Model, entries: readonly Json[]): Manager[] {
  return entries.flatMap((entry) => {
    const [version, fields] = [readVersion(model.crd, getOwn(entry, "apiVersion")), getOwn(entry, "fieldsV1")];
    if (!("name" in version) || !isObject(fields)) return [];
    return [{ name: hash([getOwn(entry, "manager") ?? "", version.name], 4), version: version.name, fields }];
  });
}

function claimsOurAnnotations({ fields }: Manager): boolean {
  return keysOf(getAt(fields, ["f:metadata", "f:annotations"])).some((name) =>
    name.startsWith(`f:${PRESERVED_PREFIX}`),
  );
}

const spellings = new WeakMap<SourceNode, Map<string, Path | undefined>>();

/** A node's path in another version, if that has the same field. */
function spellingOf(model: Model, from: string, node: SourceNode, version: string): Path | undefined {
  const known = spellings.get(node) ?? new Map<string, Path | undefined>();
  if (!known.has(version)) {
    const route = model.route(from, version);
    spellings.set(node, known.set(version, route && sameField(route, node.path)?.path));
  }
  return known.get(version);
}

/** What the `managedFields` of an object say of the source version of a direction; undefined if it has none. */
export function ownershipOf(model: Model, direction: Direction, object: JsonObject): Ownership | undefined {
  const entries = getOwn(object.metadata, "managedFields");
  if (!Array.isArray(entries) || entries.length === 0) return undefined;
  const managers = lazy(() => managersOf(model, entries));
  // A manager that applies our annotations owns the hidden fields through them, and must read back the text that it wrote.
  const ownedAsAnnotations = lazy(() => managers().some(claimsOurAnnotations));

  function managersClaiming(place: Location, roundTrip: JsonObject, counts: (set: JsonObject) => boolean): Manager[] {
    const members = memberKeys(direction.root, roundTrip, place);
    return managers().filter(({ version, fields }) => {
      const spell = (node: SourceNode): Path | undefined => spellingOf(model, direction.from, node, version);
      const path = spell(place.node);
      if (path === undefined) return false;
      const keys = new Map(members.map(({ node, keys }) => [spell(node)?.length, keys]));
      return fieldSetsAt(fields, path, keys).some(counts);
    });
  }

  const ownersOf: Ownership["ownersOf"] = (place, roundTrip) =>
    ownedAsAnnotations()
      ? []
      : [...new Set(managersClaiming(place, roundTrip, () => true).map(({ name }) => name))].sort();
  return {
    claimsBelow: (parent, roundTrip) =>
      managersClaiming(parent, roundTrip, (set) => Object.keys(set).some((name) => name !== ".")).length > 0,
    ownersOf,
    isAbandoned: (place, roundTrip, owners) =>
      !ownedAsAnnotations() &&
      managers().some(({ name }) => owners.includes(name)) &&
      ownersOf(place, roundTrip).length === 0,
  };
}
