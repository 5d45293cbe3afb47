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
import type { Baseline } from "./baseline.ts";
import type { DeleteEdit, Edit, InsertItemEdit, ItemRef, SetEdit } from "./edit.ts";
import type { EditNode } from "./edit-tree.ts";
import { assembleList, type Insertion } from "./lists/assembly.ts";
import { keyOf } from "./lists/keys.ts";
import { ListIndex } from "./lists/list-index.ts";
import type { Location, Ownership } from "./ownership.ts";
import type { SourceNode } from "./source-node.ts";

type Value = Json | undefined;

/** Why an edit was not applied. */
export type SkipReason =
  /** A client has changed that value. */
  | "edited"
  /** A client has deleted a parent. */
  | "parentDeleted"
  /** A client has set a field that excludes it. */
  | "excluded"
  /** Its list item was deleted, renamed or changed beyond recognition. */
  | "itemGone"
  /** It would have changed what the client sent. */
  | "conflict";

export interface ApplyOptions {
  readonly ownership?: Ownership;
  /**
   * Whether a place of the target had a counterpart in a version that the object has passed. If so, no client has deleted it:
   * a version in between has merely lost a parent that held only what it cannot see.
   */
  readonly existedEarlier?: (path: Path) => boolean;
  /** Parents that no rule maps, and that are known to be deleted. */
  readonly deleted?: ReadonlySet<SourceNode>;
  readonly withheld?: ReadonlySet<Edit>;
}

export interface Applied {
  readonly object: JsonObject;
  readonly applied: readonly Edit[];
  /** An edit that is neither here nor applied was never reached: its item is gone. */
  readonly skipped: ReadonlyMap<Edit, SkipReason>;
  /** The missing parents that were recreated because no rule maps them, though code may; each with one of its paths. */
  readonly recreated: ReadonlyMap<SourceNode, Path>;
}

interface Cursor extends Location {
  /** The parents that are not there, outermost first; undefined for one that no client has deleted. */
  readonly missing: readonly (Location | undefined)[];
  /** For each `exclusive` group of this field or of a parent, the other members that are set. */
  readonly exclusiveSiblings: readonly JsonObject[];
}

/** What visiting a place gives if its value is to go. */
class Removal {
  /** How many of the nearest parents go too, if this empties them. */
  readonly parents: number;

  constructor(parents: number) {
    this.parents = parents;
  }
}

function indexOfList(edits: EditNode, node: SourceNode, items: readonly Json[]): ListIndex {
  if (edits.lastList?.items === items) return edits.lastList.index;
  const referred = [...edits.children.values()].flatMap(({ step, insert }) => (insert ? (insert.before ?? []) : step));
  const refs = [...referred.filter((step) => typeof step !== "string"), ...(edits.reorder?.order ?? [])];
  const index = new ListIndex(items, node, edits.description && { ...edits.description, refs });
  edits.lastList = { items, index };
  return index;
}

/** Walks the edits beside the round trip. `explicit` is always the same place of the baseline's explicit round trip. */
class EditApplier {
  readonly applied: Edit[] = [];
  readonly skipped = new Map<Edit, SkipReason>();
  readonly recreated = new Map<SourceNode, Path>();
  readonly #baseline: Baseline;
  readonly #options: ApplyOptions;

  constructor(baseline: Baseline, options: ApplyOptions) {
    this.#baseline = baseline;
    this.#options = options;
  }

  #revivesParent(edit: SetEdit | InsertItemEdit, { node, missing }: Cursor): boolean {
    // What `keep` names takes nothing along when it goes as a whole.
    if (missing.some((parent) => parent?.node.path.length === node.keptDepth)) return false;
    for (const parent of missing.slice(0, Math.max(0, missing.length - edit.missingParents))) {
      if (parent === undefined || parent.node.path.length <= node.keptDepth) continue;
      if (parent.node.deletable || this.#options.deleted?.has(parent.node)) return true;
      this.recreated.set(parent.node, parent.indexed);
    }
    return false;
  }

  #wasEdited({ precondition }: SetEdit | DeleteEdit, { node, indexed }: Cursor, explicit: Value): boolean {
    const now = node.preconditionAt(this.#baseline.explicitTarget, indexed, explicit);
    // An item that is being inserted is nowhere in the target: under a singleton, what stands there is the first item.
    const inTarget = explicit === undefined && !indexed.includes(ITEM);
    return now.roundTrip !== precondition.roundTrip || (inTarget && now.target !== precondition.target);
  }

  #objection(edit: Edit, cursor: Cursor, explicit: Value): SkipReason | undefined {
    if ("precondition" in edit && this.#wasEdited(edit, cursor, explicit)) return "edited";
    if (this.#options.withheld?.has(edit)) return "conflict";
    if (!("value" in edit)) return undefined;
    if (this.#revivesParent(edit, cursor) || this.#wasAbandoned(edit, cursor)) return "parentDeleted";
    const tolerated = (fields: JsonObject): boolean => edit.toleratedSiblings.includes(fingerprint(fields) as string);
    return cursor.exclusiveSiblings.every(tolerated) ? undefined : "excluded";
  }

  /** Decides whether the edit applies, and records that. */
  #admit(edit: Edit, cursor: Cursor, explicit?: Value): boolean {
    const reason = this.#objection(edit, cursor, explicit);
    if (reason === undefined) this.applied.push(edit);
    else this.skipped.set(edit, reason);
    return reason === undefined;
  }

  #looksDeleted(parent: Location): boolean {
    const { node, indexed } = parent;
    if (node.permanent || !(node.deletable || node.opaque)) return false;
    const [{ target, roundTrip }, { existedEarlier, ownership }] = [this.#baseline, this.#options];
    const path = node.counterpart(indexed);
    if (node.presentIn(target, indexed) || (path && existedEarlier?.(path))) return false;
    return !ownership?.claimsBelow(parent, roundTrip);
  }

  /** Whether the field went with a parent that a client of the storage version has deleted and then added again. */
  #wasAbandoned(edit: Edit, cursor: Cursor): boolean {
    if (edit.kind !== "set" || edit.owners.length === 0) return false;
    return this.#options.ownership?.isAbandoned(cursor, this.#baseline.roundTrip, edit.owners) === true;
  }

  visit(edits: EditNode, cursor: Cursor, value: Value, explicit: Value): Value | Removal {
    const { write, children } = edits;
    if (write && this.#admit(write, cursor, explicit)) {
      return write.kind === "set" ? write.value : new Removal(write.madeUpParents);
    }
    if (children.size === 0 && !edits.reorder) return value;
    // Server-side apply leaves null where it has emptied an object, and a scalar that is not explicit is only a default.
    const absent =
      value === null
        ? !cursor.node.schema.nullable
        : value === undefined || (explicit === undefined && typeof value !== "object");
    const inner =
      value === undefined
        ? { ...cursor, missing: [...cursor.missing, this.#looksDeleted(cursor) ? cursor : undefined] }
        : cursor;
    if (typeof children.values().next().value?.step === "string") {
      return absent || isObject(value) ? this.#visitFields(edits, inner, value, explicit) : value;
    }
    if (!absent && !Array.isArray(value)) return value;
    return this.#visitItems(edits, inner, absent ? [] : (value as Json[]), explicit) ?? value;
  }

  #visitFields(edits: EditNode, cursor: Cursor, given: Value, explicit: Value): Value | Removal {
    const { node, indexed, missing } = cursor;
    const object = isObject(given) ? given : {};
    const changes = new Map<string, Value>();
    let removableParents = 0;
    for (const child of edits.children.values()) {
      const key = child.step;
      if (typeof key !== "string") continue;
      const old = getOwn(object, key);
      const exclusiveSiblings = cursor.exclusiveSiblings.concat(node.chosenSiblings(explicit, key));
      const at = { node: node.child(key) as SourceNode, indexed: [...indexed, key], missing, exclusiveSiblings };
      const result = this.visit(child, at, old, getOwn(explicit, key));
      const value = result instanceof Removal ? undefined : result;
      if (value === old) continue;
      changes.set(key, value);
      if (result instanceof Removal) removableParents = Math.max(removableParents, result.parents);
    }
    if (changes.size === 0) return given;
    const changed = mapFields(object, (old, key) => (changes.has(key) ? changes.get(key) : old));
    const copy = changed === object ? copyFields(object) : changed;
    for (const [key, value] of changes) if (value !== undefined) setOwn(copy, key, value);
    if (!isEmptyObject(copy) || typeof edits.step !== "string" || indexed.length === 0) return copy;
    if (removableParents > 0) {
      return indexed.length === 1 && indexed[0] === "metadata" ? copy : new Removal(removableParents - 1);
    }
    return !node.permanent && node.presentIn(this.#baseline.target, indexed) === false ? new Removal(0) : copy;
  }

  /** Gives undefined if nothing changes. */
  #visitItems(edits: EditNode, cursor: Cursor, list: Json[], explicit: Value): Json[] | undefined {
    const explicitItems = Array.isArray(explicit) && explicit.length === list.length ? explicit : list;
    const listIndex = indexOfList(edits, cursor.node, explicitItems);
    const find = (ref: ItemRef | undefined): number | undefined => ref && listIndex.find(ref);
    const node = cursor.node.child(ITEM) as SourceNode;
    const visitItem = (child: EditNode, index: number, item: Value, explicitItem: Value): Value => {
      const at = {
        node,
        indexed: [...cursor.indexed, index],
        missing: [],
        exclusiveSiblings: cursor.exclusiveSiblings,
      };
      const result = this.visit(child, at, item, explicitItem);
      return result instanceof Removal ? undefined : result;
    };
    const appliedBefore = this.applied.length;
    const items: Value[] = [...list];
    const insertions: Insertion[] = [];
    for (const child of edits.children.values()) {
      const { step, insert } = child;
      if (typeof step === "string") continue;
      const index = insert && step.kind === "index" ? undefined : find(step);
      if (index !== undefined) {
        items[index] = visitItem(child, index, items[index], explicitItems[index]);
        if (insert) this.skipped.set(insert, "edited");
      } else if (insert && this.#admit(insert, { ...cursor, node })) {
        const item = visitItem(child, ITEM, insert.value, insert.value) ?? insert.value;
        // If its neighbour is gone, an item that a later one with its key overrode must still stand before that one.
        const key = insert.before && keyOf(item, cursor.node.keySets[0] ?? []);
        const before = find(insert.before) ?? find(key && { kind: "key", key });
        insertions.push({ item, index: insert.index, before });
      }
    }
    const { reorder } = edits;
    const order = reorder && list.length > 1 && this.#admit(reorder, cursor) ? reorder.order : [];
    if (this.applied.length === appliedBefore) return undefined;
    const indexes = order.map(find).filter((index) => index !== undefined);
    const result = assembleList(items, indexes, insertions);
    return result.length > 0 || list.length > 0 ? result : undefined;
  }
}

/** Applies edits to the baseline's round trip, each only where the object still looks as it did when they were captured. */
export function applyEdits(edits: EditNode, root: SourceNode, baseline: Baseline, options: ApplyOptions): Applied {
  const applier = new EditApplier(baseline, options);
  const start = { node: root, indexed: [], missing: [], exclusiveSiblings: [] };
  const object = applier.visit(edits, start, baseline.roundTrip, baseline.explicitRoundTrip) as JsonObject;
  return { object, applied: applier.applied, skipped: applier.skipped, recreated: applier.recreated };
}
