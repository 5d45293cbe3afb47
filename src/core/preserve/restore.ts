import { fingerprint } from "../json/hash.ts";
import { ITEM, type Path } from "../json/path.ts";
import {
  copyFields,
  getOwn,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  mapFields,
  setOwn,
} from "../json/value.ts";
import type { Sides } from "./capture.ts";
import type { Edit, ItemRef } from "./edit.ts";
import type { EditNode } from "./edit-tree.ts";
import { assembleList, type Insertion } from "./lists/assembly.ts";
import { keyOf, ListIdentity } from "./lists/identity.ts";
import type { Place } from "./place.ts";

type Value = Json | undefined;

/** Whether a place of the version that the object comes from had a counterpart in one that it has passed before. */
export type StillThere = (path: Path) => boolean;

interface MissingParent {
  readonly place: Place;
  readonly concrete: Path;
}

interface Cursor {
  readonly place: Place;
  readonly concrete: Path;
  /** The parents that are not there, outermost first; undefined for one that no client has deleted. */
  readonly missing: readonly (MissingParent | undefined)[];
  readonly rivals: readonly string[];
}

export interface Restored {
  readonly object: JsonObject;
  /** The edits whose fingerprints held. */
  readonly applied: readonly Edit[];
}

/** Applies stored edits to a converted object, each only where the object still looks as it did when they were stored. */
export class Restorer {
  readonly #tree: EditNode;
  readonly #root: Place;
  readonly #sides: Sides;
  readonly #stillThere: StillThere | undefined;
  /** The missing parents that were recreated because no rule maps them, though code may; each with one of its paths. */
  readonly unmapped = new Map<Place, Path>();
  /** Those of them that the caller has found to be deleted after all. */
  readonly deleted = new Set<Place>();
  readonly #identities = new Map<EditNode, ListIdentity>();
  #withheld: ReadonlySet<Edit> = new Set();
  #applied: Edit[] = [];
  /** After a place was deleted: how many of its nearest parents go too if that empties them. */
  #emptiable = 0;

  constructor(tree: EditNode, root: Place, sides: Sides, stillThere?: StillThere) {
    this.#stillThere = stillThere;
    this.#tree = tree;
    this.#root = root;
    this.#sides = sides;
  }

  restore(withheld: ReadonlySet<Edit> = new Set()): Restored {
    this.#withheld = withheld;
    this.#applied = [];
    const cursor = { place: this.#root, concrete: [], missing: [], rivals: [] };
    return {
      object: this.#visit(this.#tree, cursor, this.#sides.back, this.#sides.view) as JsonObject,
      applied: this.#applied,
    };
  }

  /** Records the edit as applied, unless it would revive a deleted parent or stand beside a rival that a client set. */
  #admit(edit: Edit, { place, missing, rivals }: Cursor): boolean {
    if (this.#withheld.has(edit)) return false;
    if (edit.v !== undefined) {
      const keptIsGone = missing.some((parent) => parent?.place.path.length === place.keptDepth);
      for (const parent of keptIsGone ? [] : missing.slice(0, Math.max(0, missing.length - (edit.m ?? 0)))) {
        if (parent === undefined || parent.place.path.length <= place.keptDepth) continue;
        if (parent.place.deletable || this.deleted.has(parent.place)) return false;
        this.unmapped.set(parent.place, parent.concrete);
      }
      if (rivals.some((rival) => !edit.x?.includes(rival))) return false;
    }
    this.#applied.push(edit);
    return true;
  }

  /** In a chain, a version between may have lost a parent that held only what it cannot see. */
  #clientHas(place: Place, concrete: Path): boolean {
    const path = place.counterpart(concrete);
    return path !== undefined && (place.presentIn(this.#sides.target, concrete) || this.#stillThere?.(path) === true);
  }

  #holds({ w, t }: Edit, { place, concrete }: Cursor, view: Value): boolean {
    return fingerprint(view) === w && (view !== undefined || place.fingerprintIn(this.#sides.bare, concrete) === t);
  }

  #visit(node: EditNode, cursor: Cursor, value: Value, view: Value): Value {
    const { write, children } = node;
    if (write && this.#holds(write, cursor, view) && this.#admit(write, cursor)) {
      this.#emptiable = write.m ?? 0;
      return write.v;
    }
    if (children.size === 0 && !node.order) return value;
    const { place, concrete } = cursor;
    // Server-side apply leaves null where it has emptied an object, and a scalar that the view lacks is only a default.
    const absent =
      value === null ? !place.schema.nullable : view === undefined ? typeof value !== "object" : value === undefined;
    let { missing } = cursor;
    if (value === undefined) {
      const gone = !place.lasting && (place.deletable || place.opaque) && !this.#clientHas(place, concrete);
      missing = [...missing, gone ? { place, concrete } : undefined];
    }
    const inner = { place, concrete, missing, rivals: cursor.rivals };
    if (typeof children.values().next().value?.step === "string") {
      return absent || isObject(value) ? this.#visitFields(node, inner, value, view) : value;
    }
    return absent || Array.isArray(value)
      ? (this.#visitItems(node, inner, absent ? [] : (value as Json[]), view) ?? value)
      : value;
  }

  #visitFields(node: EditNode, cursor: Cursor, given: Value, view: Value): Value {
    const object = isObject(given) ? given : {};
    const changes = new Map<string, Value>();
    let emptiable = 0;
    for (const child of node.children.values()) {
      const key = child.step;
      if (typeof key !== "string") continue;
      const old = getOwn(object, key);
      const rivals = cursor.place.withRivals(cursor.rivals, view, key);
      const at = {
        place: cursor.place.child(key) as Place,
        concrete: [...cursor.concrete, key],
        missing: cursor.missing,
        rivals,
      };
      const value = this.#visit(child, at, old, getOwn(view, key));
      if (value === old) continue;
      changes.set(key, value);
      if (value === undefined) emptiable = Math.max(emptiable, this.#emptiable);
    }
    if (changes.size === 0) return given;
    const result = mapFields(object, (old, key) => (changes.has(key) ? changes.get(key) : old));
    const copy = result === object ? copyFields(object) : result;
    for (const [key, value] of changes) if (value !== undefined) setOwn(copy, key, value);
    const { place, concrete } = cursor;
    if (!isEmptyObject(copy) || typeof node.step !== "string" || concrete[0] === undefined) return copy;
    this.#emptiable = Math.max(0, emptiable - 1);
    if (emptiable > 0) return concrete.length === 1 && concrete[0] === "metadata" ? copy : undefined;
    return !place.lasting && place.presentIn(this.#sides.target, concrete) === false ? undefined : copy;
  }

  /** Gives undefined if nothing changes. */
  #visitItems(node: EditNode, cursor: Cursor, list: Json[], view: Value): Json[] | undefined {
    const seen = Array.isArray(view) && view.length === list.length ? view : list;
    const identity = this.#identities.get(node) ?? new ListIdentity(seen, cursor.place.schema);
    this.#identities.set(node, identity);
    const find = (ref: ItemRef | undefined): number | undefined =>
      ref === undefined ? undefined : identity.find(ref, node.context);
    const place = cursor.place.child(ITEM) as Place;
    const at = (index: number): Cursor => ({
      place,
      concrete: [...cursor.concrete, index],
      missing: [],
      rivals: cursor.rivals,
    });
    const before = this.#applied.length;
    const items: Value[] = [...list];
    const insertions: Insertion[] = [];
    for (const child of node.children.values()) {
      const { step, insert } = child;
      if (typeof step === "string") continue;
      const index = insert && typeof step === "number" ? undefined : find(step);
      if (index !== undefined) {
        items[index] = this.#visit(child, at(index), items[index], seen[index]);
      } else if (insert && this.#admit(insert, { ...cursor, place })) {
        const item = this.#visit(child, at(ITEM), insert.v, insert.v) ?? (insert.v as Json);
        // If its neighbour is gone, an item that a later one with its key overrode must still stand before that one.
        const key = insert.b === undefined ? undefined : keyOf(item, cursor.place.keySets[0] ?? []);
        insertions.push({ item, index: insert.i as number, before: find(insert.b) ?? find(key) });
      }
    }
    const order =
      node.order && list.length > 1 && this.#admit(node.order, cursor) ? (node.order.o ?? []).map(find) : [];
    if (this.#applied.length === before) return undefined;
    const result = assembleList(
      items,
      order.filter((index) => index !== undefined),
      insertions,
    );
    return result.length > 0 || list.length > 0 ? result : undefined;
  }
}
