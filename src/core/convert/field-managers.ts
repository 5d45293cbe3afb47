import { hash } from "../json/hash.ts";
import { ITEM, isWildcard, type Path } from "../json/path.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import { getAt } from "../json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { Witnesses } from "../preserve/deleted-parents.ts";
import type { Direction } from "../preserve/direction.ts";
import type { OwnersOf } from "../preserve/find-patches.ts";
import type { SourceNode, SourcePlace } from "../preserve/source-node.ts";
import { readVersion } from "../rules/links.ts";
import { PRESERVED_PREFIX } from "../rules/metadata.ts";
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

type FieldSetTest = (set: JsonObject) => boolean;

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
  { indexed }: SourcePlace,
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

/** The keys of the member of a list or map whose path has this length. None are known of a singleton's item. */
type KeysAt = (length: number) => Json[][] | undefined;

/** Whether a field set at this path passes the test. The path's fields are named as in a field set. */
function someFieldSet(
  set: Json | undefined,
  path: Path,
  keysAt: KeysAt,
  test: FieldSetTest,
  depth: number = 0,
): boolean {
  const step = path[depth];
  if (!isObject(set)) return false;
  if (step === undefined) return test(set);
  if (typeof step === "string") return someFieldSet(getOwn(set, step), path, keysAt, test, depth + 1);
  const members = keysAt(depth + 1)?.map((key) =>
    step === ITEM ? itemsOf(set).get(keyValues(key)) : getOwn(set, `f:${key[0]}`),
  );
  return (members ?? [...itemsOf(set).values()]).some((member) => someFieldSet(member, path, keysAt, test, depth + 1));
}

function managersOf(model: Model, entries: readonly Json[]): Manager[] {
  const managers: Manager[] = [];
  for (const entry of entries) {
    const [version, fields] = [readVersion(model.crd, getOwn(entry, "apiVersion")), getOwn(entry, "fieldsV1")];
    if (!("name" in version) || !isObject(fields)) continue;
    managers.push({ name: hash([getOwn(entry, "manager") ?? "", version.name], 4), version: version.name, fields });
  }
  return managers;
}

function claimsOurAnnotations({ fields }: Manager): boolean {
  const annotations = getAt(fields, ["f:metadata", "f:annotations"]);
  return isObject(annotations) && Object.keys(annotations).some((name) => name.startsWith(`f:${PRESERVED_PREFIX}`));
}

const spellings = new WeakMap<SourceNode, Map<string, Path | undefined>>();

/** A node's path in the field sets of a version, if that has the same field. */
function spellingOf(model: Model, from: string, node: SourceNode, version: string): Path | undefined {
  const known = spellings.get(node) ?? new Map<string, Path | undefined>();
  if (!known.has(version)) {
    const route = model.route(from, version);
    const path =
      route && sameField(route, node.path)?.path.map((step) => (typeof step === "string" ? `f:${step}` : step));
    spellings.set(node, known.set(version, path));
  }
  return known.get(version);
}

/** What the `managedFields` of an object say of the source version of a direction; undefined if it has none. */
export function ownershipOf(
  model: Model,
  direction: Direction,
  object: JsonObject,
): (Witnesses & { ownersOf: OwnersOf }) | undefined {
  const entries = getOwn(object.metadata, "managedFields");
  if (!Array.isArray(entries) || entries.length === 0) return undefined;
  const managers = lazy(() => managersOf(model, entries));
  // A manager that applies our annotations owns the hidden fields through them, and must read back the text that it wrote.
  const ownedAsAnnotations = lazy(() => managers().some(claimsOurAnnotations));

  function managersClaiming(place: SourcePlace, roundTrip: JsonObject, test: FieldSetTest): Manager[] {
    const members = lazy(() => memberKeys(direction.root, roundTrip, place));
    return managers().filter(({ version, fields }) => {
      const spell = (node: SourceNode): Path | undefined => spellingOf(model, direction.from, node, version);
      const path = spell(place.node);
      const keysAt: KeysAt = (length) => members().findLast(({ node }) => spell(node)?.length === length)?.keys;
      return path !== undefined && someFieldSet(fields, path, keysAt, test);
    });
  }

  const ownersOf: OwnersOf = (place, roundTrip) =>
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
      managersClaiming(place, roundTrip, () => true).length === 0,
  };
}
