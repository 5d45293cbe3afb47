import { fingerprint } from "../json/hash.ts";
import { ITEM, type Path } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
import { equal, getOwn, isEmptyObject, isObject, isOwn, type Json, type JsonObject } from "../json/value.ts";
import type { Baseline } from "./baseline.ts";
import type { Edit, EditGroup, EditPath, ItemRef } from "./edit.ts";
import { alignItems } from "./lists/alignment.ts";
import { referToHiddenItem, referToItem } from "./lists/item-refs.ts";
import { ListIndex } from "./lists/list-index.ts";
import type { Ownership } from "./ownership.ts";
import type { SourceNode } from "./source-node.ts";
import { MAX_SEPARATE_ENTRIES, outweigh } from "./stored/size-limit.ts";

/** Below this depth a difference is stored whole, which bounds the length of paths. */
const MAX_SPLIT_DEPTH = 32;
/** No more edits than these are worth weighing against their value. */
const FEW_EDITS = 100;
/** Edits of more whole items than these would outweigh their list, and making them takes seconds. */
const MAX_ITEM_EDITS = 20_000;

type Value = Json | undefined;

/** Where the comparison of the source with its round trip stands. */
interface Cursor {
  readonly node: SourceNode;
  readonly path: EditPath;
  /** The same path with the round trip's indexes. */
  readonly indexed: Path;
  /** Set inside something that server-side apply owns as a whole: the length of that thing's path. */
  readonly ownerDepth: number | undefined;
  /** How many of the nearest parents the round trip lacks, and how many the source lacks. */
  readonly missingParents: number;
  readonly madeUpParents: number;
  /** Fingerprints of the fields that exclude this one or one of its parents. */
  readonly exclusiveSiblings: readonly string[];
  /** Whether it is inside a list, or inside a value that a codec maps. */
  readonly inValue: boolean;
}

/** An edit, and the length of the path of what server-side apply owns around it, if that is more than its own place. */
interface Found {
  readonly edit: Edit;
  readonly ownerDepth: number | undefined;
}

/** Whether an object that did not come back at all is stored field by field, so that each can be owned or merged. */
function splitsFields({ node, ownerDepth }: Cursor, object: JsonObject): boolean {
  const granular = ownerDepth === undefined && !node.schema.atomic;
  return (granular || node.writtenInside) && !isEmptyObject(object) && node.knowsFields(object);
}

function splitsItems({ node, ownerDepth }: Cursor, list: Json[]): boolean {
  const granular = ownerDepth === undefined && (node.schema.keys !== undefined || node.schema.set === true);
  return (granular || node.writtenInside) && list.length > 0 && node.child(ITEM) !== undefined;
}

/** Whether a value is better stored whole than by these edits. The hidden fields of items never count against it. */
function isRegrouped({ node }: Cursor, value: Json, found: readonly Found[]): boolean {
  const movesItems = ({ kind, path }: Edit): boolean => kind === "reorder" || typeof path.at(-1) !== "string";
  const edits = found.map(({ edit }) => edit).filter((edit) => node.hasValueCodec || movesItems(edit));
  const count = edits.reduce((sum, edit) => sum + (edit.kind === "reorder" ? edit.order.length : 1), 0);
  // Edits with annotations of their own let apply own each part, which is worth their room until they are packed anyway.
  const separate = found.some(({ ownerDepth }) => ownerDepth === undefined);
  return count > (separate ? MAX_SEPARATE_ENTRIES : FEW_EDITS) && outweigh(edits, value);
}

/** Whether most items of a very long list are missing from its round trip, or are scalars that came back changed. */
function isMostlyReplaced(source: Json[], roundTrip: Json[], partners: readonly (number | undefined)[]): boolean {
  if (source.length <= MAX_ITEM_EDITS) return false;
  const replaced = source.filter((item, index) => {
    const partner = partners[index];
    return partner === undefined || (typeof item !== "object" && item !== roundTrip[partner]);
  });
  return replaced.length > Math.max(MAX_ITEM_EDITS, source.length / 2);
}

/** Walks the source beside its round trip. `explicit` is always the same place of the baseline's explicit round trip. */
class EditFinder {
  readonly found: Found[] = [];
  readonly #baseline: Baseline;
  readonly #ownership: Ownership | undefined;

  constructor(baseline: Baseline, ownership: Ownership | undefined) {
    this.#ownership = ownership;
    this.#baseline = baseline;
  }

  compare(cursor: Cursor, source: Value, roundTrip: Value, explicit: Value): void {
    if (source === roundTrip) return;
    if (cursor.inValue || source === undefined || !(Array.isArray(source) || cursor.node.hasValueCodec)) {
      this.#compareParts(cursor, source, roundTrip, explicit);
      return;
    }
    // A codec or code that regroups a large value makes an edit of every part. The value itself is then smaller.
    const start = this.found.length;
    this.#compareParts({ ...cursor, inValue: true }, source, roundTrip, explicit);
    if (isRegrouped(cursor, source, this.found.slice(start))) {
      this.found.length = start;
      this.#storeWhole(cursor, source, explicit);
    }
  }

  #compareParts(cursor: Cursor, source: Value, roundTrip: Value, explicit: Value): void {
    if (cursor.path.length < MAX_SPLIT_DEPTH) {
      if (this.#comparesFields(cursor, source, roundTrip)) {
        this.#compareFields(cursor, source as JsonObject | undefined, roundTrip as JsonObject | undefined, explicit);
        return;
      }
      if (Array.isArray(source) && (roundTrip === undefined ? splitsItems(cursor, source) : Array.isArray(roundTrip))) {
        this.#compareItems(cursor, source, roundTrip as Json[] | undefined, explicit);
        return;
      }
    }
    if (!equal(source, roundTrip)) this.#storeWhole(cursor, source, explicit);
  }

  /** Status is left out, since a write to it may lack the uid, and then costs its hidden fields their owners. */
  #ownersOf(cursor: Cursor): string[] {
    const { node, indexed, ownerDepth } = cursor;
    const watched =
      node.inDeletableParent && ownerDepth === undefined && indexed[0] !== "status" && !indexed.includes(ITEM);
    return (watched && this.#ownership?.ownersOf(cursor, this.#baseline.roundTrip)) || [];
  }

  #storeWhole(cursor: Cursor, value: Value, explicit: Value): void {
    const { node, path, ownerDepth, missingParents, madeUpParents, exclusiveSiblings: toleratedSiblings } = cursor;
    const hadCounterpart = node.hasCounterpart;
    const precondition = node.preconditionAt(this.#baseline.explicitTarget, cursor.indexed, explicit);
    const edit: Edit =
      value === undefined
        ? { kind: "delete", path, hadCounterpart, precondition, madeUpParents }
        : {
            kind: "set",
            path,
            hadCounterpart,
            value,
            precondition,
            missingParents,
            toleratedSiblings,
            owners: this.#ownersOf(cursor),
          };
    this.found.push({ edit, ownerDepth });
  }

  /** How many of its children's nearest parents, this one included, no client of the target could have deleted. */
  #missingBelow({ node, path, indexed, missingParents }: Cursor, roundTrip: Value): number {
    if (node.permanent || typeof path.at(-1) !== "string") return 0;
    if (!node.deletable && !node.opaque) return missingParents > 0 ? missingParents + 1 : 0;
    return roundTrip === undefined || node.presentIn(this.#baseline.target, indexed) === false ? missingParents + 1 : 0;
  }

  #comparesFields(cursor: Cursor, source: Value, roundTrip: Value): boolean {
    const { node, path, indexed } = cursor;
    if (!isObject(roundTrip)) return roundTrip === undefined && isObject(source) && splitsFields(cursor, source);
    if (source === undefined) {
      return typeof path.at(-1) === "string" && !isEmptyObject(roundTrip) && node.knowsFields(roundTrip);
    }
    // Restoring removes a parent that deletions empty if the client's object lacks it, so this one must be set whole.
    return isObject(source) && !(isEmptyObject(source) && node.presentIn(this.#baseline.target, indexed) === false);
  }

  #compareFields(
    cursor: Cursor,
    given: JsonObject | undefined,
    roundTrip: JsonObject | undefined,
    explicit: Value,
  ): void {
    const source = given ?? {};
    const keys: string[] = [];
    for (const key in source) if (isOwn(source, key) && !equal(source[key], getOwn(roundTrip, key))) keys.push(key);
    for (const key in roundTrip) if (isOwn(roundTrip, key) && !isOwn(source, key)) keys.push(key);
    if (keys.length === 0) return;
    const missingParents = this.#missingBelow(cursor, roundTrip);
    const ownerDepth = cursor.ownerDepth ?? (cursor.node.schema.atomic ? cursor.path.length : undefined);
    for (const key of keys.sort()) {
      const node = cursor.node.child(key);
      if (node === undefined) continue;
      const siblings = cursor.node.exclusiveSiblings(explicit, key).map((fields) => fingerprint(fields) as string);
      const child = {
        node,
        path: [...cursor.path, key],
        indexed: [...cursor.indexed, key],
        ownerDepth,
        inValue: cursor.inValue,
        missingParents,
        madeUpParents: given ? 0 : cursor.madeUpParents + 1,
        exclusiveSiblings: cursor.exclusiveSiblings.concat(siblings),
      };
      this.compare(child, getOwn(source, key), getOwn(roundTrip, key), getOwn(explicit, key));
    }
  }

  #compareItems(cursor: Cursor, source: Json[], given: Json[] | undefined, explicit: Value): void {
    const { node, path, exclusiveSiblings } = cursor;
    const itemNode = node.child(ITEM);
    if (itemNode === undefined) return;
    const roundTrip = given ?? [];
    const partners = alignItems(node, cursor.indexed, source, roundTrip);
    if (isMostlyReplaced(source, roundTrip, partners)) {
      this.#storeWhole(cursor, source, explicit);
      return;
    }
    const explicitItems = Array.isArray(explicit) && explicit.length === roundTrip.length ? explicit : roundTrip;
    const returned = new ListIndex(explicitItems, node);
    const refer = (index: number): ItemRef => referToItem(node, returned, index).ref;
    const listDepth = cursor.ownerDepth ?? path.length;
    const itemCursor = (ref: ItemRef, index: number, ownedApart: boolean): Cursor => ({
      node: itemNode,
      path: [...path, ref],
      indexed: [...cursor.indexed, index],
      ownerDepth: ownedApart ? cursor.ownerDepth : listDepth,
      missingParents: 0,
      madeUpParents: 0,
      exclusiveSiblings,
      inValue: true,
    });
    const compareItem = (item: Value, index: number): void => {
      if (equal(item, roundTrip[index])) return;
      const { ref, ownedApart } = referToItem(node, returned, index);
      this.compare(itemCursor(ref, index, ownedApart), item, roundTrip[index], explicitItems[index]);
    };
    const sourceIndex = new ListIndex(source, node);
    const insertItem = (item: Json, index: number, next: number | undefined): void => {
      const before = next === undefined ? undefined : refer(next);
      const { ref, ownedApart } = referToHiddenItem(node, item, index, sourceIndex, returned);
      const at = itemCursor(ref, ITEM, ownedApart);
      const edit: Edit = {
        kind: "insertItem",
        path: at.path,
        hadCounterpart: itemNode.hasCounterpart,
        // An item with keys is inserted with those alone, and each other field is an edit of its own.
        value: ref.kind === "key" ? ref.key : item,
        missingParents: this.#missingBelow(cursor, given),
        toleratedSiblings: exclusiveSiblings,
        index,
        before,
      };
      this.found.push({ edit, ownerDepth: at.ownerDepth });
      if (ref.kind === "key") this.compare(at, item, ref.key, ref.key);
    };

    const order = partners.filter((partner) => partner !== undefined);
    let passed = 0;
    source.forEach((item, index) => {
      if (partners[index] === undefined) insertItem(item, index, order[passed]);
      else compareItem(item, order[passed++] as number);
    });
    const paired = new Set(order);
    for (let index = 0; index < roundTrip.length; index++) if (!paired.has(index)) compareItem(undefined, index);
    const list = { path, hadCounterpart: node.hasCounterpart };
    if (order.some((partner, index) => partner < (order[index - 1] ?? 0))) {
      this.found.push({ edit: { kind: "reorder", ...list, order: order.map(refer) }, ownerDepth: listDepth });
    }
    const description = returned.describe();
    if (description)
      this.found.push({ edit: { kind: "describeList", ...list, ...description }, ownerDepth: listDepth });
  }
}

function groupByOwner(found: readonly Found[]): EditGroup[] {
  const groups = new Map<string | Edit, EditGroup>();
  for (const { edit, ownerDepth } of found) {
    const owner = edit.path.slice(0, ownerDepth);
    const name = ownerDepth === undefined ? edit : canonicalJson(owner);
    const group = groups.get(name) ?? { owner, edits: [] };
    group.edits.push(edit);
    groups.set(name, group);
  }
  return [...groups.values()];
}

/** The edits that turn the baseline's round trip into the source. */
export function findEdits(
  root: SourceNode,
  source: JsonObject,
  baseline: Baseline,
  ownership?: Ownership,
): EditGroup[] {
  const finder = new EditFinder(baseline, ownership);
  const start = {
    node: root,
    path: [],
    indexed: [],
    ownerDepth: undefined,
    missingParents: 0,
    madeUpParents: 0,
    exclusiveSiblings: [],
    inValue: false,
  };
  finder.compare(start, source, baseline.roundTrip, baseline.explicitRoundTrip);
  return groupByOwner(finder.found);
}
