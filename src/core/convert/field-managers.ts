import { ITEM, isWildcard, type Path } from "../json/path.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import { getAt } from "../json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject, withField } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { Witnesses } from "../preserve/deleted-parents.ts";
import type { Direction } from "../preserve/direction.ts";
import type { SourceNode, SourcePlace } from "../preserve/source-node.ts";
import { sameField } from "./cross-version.ts";
import type { Model } from "./model.ts";

// Reads `managedFields`. While server-side apply prunes, the managers still claim what it removes. Any other write that
// deletes something takes all claims on it away.

/** One entry of `managedFields`. Its field set is spelled as in its own version. */
export interface Manager {
  readonly entry: JsonObject;
  readonly version: string;
  readonly fields: JsonObject;
  /** Whether it is that of a server-side apply. */
  readonly applies: boolean;
}

type FieldSetTest = (set: JsonObject) => boolean;

/** The values of a key in no order, since the fields that hold them may have other names in another version. */
function keyValues(values: readonly (Json | undefined)[]): string {
  return values.map(canonicalJson).sort().join();
}

const itemIndexes = new WeakMap<JsonObject, Map<string, Json>>();

/** The field sets of a list's items, which are named like `k:{"name":"web"}` or `v:"web"`, by their keys. */
function itemsOf(list: JsonObject): Map<string, Json> {
  const known = itemIndexes.get(list);
  if (known) return known;
  const items = new Map<string, Json>();
  for (const [name, fields] of Object.entries(list)) {
    try {
      if (name.startsWith("k:")) items.set(keyValues(Object.values(parseJson(name.slice(2)) as JsonObject)), fields);
      if (name.startsWith("v:")) items.set(keyValues([parseJson(name.slice(2))]), fields);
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
    const { keySets, schema } = parent;
    const node = parent.child(typeof step === "string" ? step : ITEM) as SourceNode;
    parent = node;
    if (!isWildcard(node.path.at(-1) ?? "")) return [];
    const item = getAt(object, indexed.slice(0, depth + 1));
    if (typeof step === "string" || schema.set) return [{ node, keys: [[schema.set ? (item ?? null) : step]] }];
    const keys = keySets.map((fields) => fields.map((field) => getOwn(item, field) ?? null));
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

export function managedFieldsOf(object: JsonObject): JsonObject[] {
  const entries = getOwn(object.metadata, "managedFields");
  return Array.isArray(entries) ? entries.filter(isObject) : [];
}

/** The object with these `managedFields`, or with none. */
export function withManagedFields(object: JsonObject, entries: Json | undefined): JsonObject {
  const { metadata } = object;
  if (!isObject(metadata) || getOwn(metadata, "managedFields") === entries) return object;
  return withField(object, "metadata", withField(metadata, "managedFields", entries));
}

/** The managers of an object in the versions that the function has. */
export function managersOf(model: Model, object: JsonObject): Manager[] {
  return managedFieldsOf(object).flatMap((entry) => {
    const [version, fields] = [model.byApiVersion.get(entry.apiVersion), entry.fieldsV1];
    return version && isObject(fields) ? { entry, version, fields, applies: entry.operation === "Apply" } : [];
  });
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

/** What the managers of an object claim of the source version of a direction. */
export class Claims {
  readonly #model: Model;
  readonly #direction: Direction;
  readonly #managers: readonly Manager[];

  constructor(model: Model, direction: Direction, managers: readonly Manager[]) {
    this.#model = model;
    this.#direction = direction;
    this.#managers = managers;
  }

  /** The managers that have a field set at this place of the object, and whose set there passes the test. */
  at(place: SourcePlace, object: JsonObject, test: FieldSetTest = () => true): Manager[] {
    const members = lazy(() => memberKeys(this.#direction.root, object, place));
    return this.#managers.filter((manager) => {
      const path = this.spelling(place.node, manager);
      const keysAt: KeysAt = (length) =>
        members().findLast(({ node }) => this.spelling(node, manager)?.length === length)?.keys;
      return path !== undefined && someFieldSet(manager.fields, path, keysAt, test);
    });
  }

  /** Undefined if the manager's version lacks the field. */
  spelling(node: SourceNode, { version }: Manager): Path | undefined {
    return spellingOf(this.#model, this.#direction.from, node, version);
  }
}

/** The witness `claimsBelow` for an object. */
export function claimsBelowIn(model: Model, direction: Direction, object: JsonObject): Witnesses["claimsBelow"] {
  const claims = lazy(() => new Claims(model, direction, managersOf(model, object)));
  return (parent, roundTrip) =>
    claims().at(parent, roundTrip, (set) => Object.keys(set).some((name) => name !== ".")).length > 0;
}
