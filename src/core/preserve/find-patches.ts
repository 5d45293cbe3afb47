import { ITEM } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
import { equal, getOwn, isEmptyObject, isObject, isOwn, type Json, type JsonObject } from "../json/value.ts";
import { countMissing, isMadeUp } from "./deleted-parents.ts";
import { type Baseline, preconditionAt, toleratedSiblings } from "./edited-values.ts";
import { alignItems } from "./lists/alignment.ts";
import { referToHiddenItem, referToItem } from "./lists/item-refs.ts";
import { ListIndex } from "./lists/list-index.ts";
import type { ItemRef, Patch, PatchGroup, PatchPath } from "./patch.ts";
import type { SourceNode, SourcePlace } from "./source-node.ts";
import { MAX_SEPARATE_ENTRIES, outweigh } from "./stored/size-limit.ts";

/** Below this depth a difference is stored whole, which bounds the length of paths. */
const MAX_SPLIT_DEPTH = 32;
/** Up to this many patches are always stored, without comparing their size with that of the whole value. */
const FEW_PATCHES = 100;
/** Past this many missing or replaced items a list is stored whole. Their patches would be larger, and take seconds to make. */
const MAX_ITEM_PATCHES = 20_000;

type Value = Json | undefined;

/** Where the comparison of the source with its round trip stands. */
interface CaptureCursor extends SourcePlace {
  readonly path: PatchPath;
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

/** A patch, and the length of the path of what server-side apply owns around it, if that is more than its own place. */
interface FoundPatch {
  readonly patch: Patch;
  readonly ownerDepth: number | undefined;
}

/** Whether an object that did not come back at all is stored field by field, so that each can be owned or merged. */
function splitsFields({ node, ownerDepth }: CaptureCursor, object: JsonObject): boolean {
  const granular = ownerDepth === undefined && !node.schema.atomic;
  return (granular || node.writtenInside) && !isEmptyObject(object) && node.knowsFields(object);
}

function splitsItems({ node, ownerDepth }: CaptureCursor, list: Json[]): boolean {
  const granular = ownerDepth === undefined && (node.schema.keys !== undefined || node.schema.set === true);
  return (granular || node.writtenInside) && list.length > 0 && node.child(ITEM) !== undefined;
}

/** Whether a value is better stored whole than by these patches. The hidden fields of items never count against it. */
function isRegrouped({ node }: CaptureCursor, value: Json, found: readonly FoundPatch[]): boolean {
  const movesItems = ({ kind, path }: Patch): boolean => kind === "reorder" || typeof path.at(-1) !== "string";
  const patches = found.map(({ patch }) => patch).filter((patch) => node.hasValueCodec || movesItems(patch));
  const count = patches.reduce((sum, patch) => sum + (patch.kind === "reorder" ? patch.order.length : 1), 0);
  // Separate annotations let server-side apply own each part. That is worth their size until there are so many that we pack them.
  const separate = found.some(({ ownerDepth }) => ownerDepth === undefined);
  return count > (separate ? MAX_SEPARATE_ENTRIES : FEW_PATCHES) && outweigh(patches, value);
}

/** Whether most items of a very long list are missing from its round trip, or are scalars that came back changed. */
function isMostlyReplaced(source: Json[], roundTrip: Json[], partners: readonly (number | undefined)[]): boolean {
  if (source.length <= MAX_ITEM_PATCHES) return false;
  const replaced = source.filter((item, index) => {
    const partner = partners[index];
    return partner === undefined || (typeof item !== "object" && item !== roundTrip[partner]);
  });
  return replaced.length > Math.max(MAX_ITEM_PATCHES, source.length / 2);
}

/** Walks the source beside its round trip. `explicit` is always the same place of the baseline's explicit round trip. */
class PatchFinder {
  readonly found: FoundPatch[] = [];
  readonly #baseline: Baseline;

  constructor(baseline: Baseline) {
    this.#baseline = baseline;
  }

  compare(cursor: CaptureCursor, source: Value, roundTrip: Value, explicit: Value): void {
    if (source === roundTrip) return;
    if (cursor.inValue || source === undefined || !(Array.isArray(source) || cursor.node.hasValueCodec)) {
      this.#compareParts(cursor, source, roundTrip, explicit);
      return;
    }
    // A codec or code that regroups a large value makes a patch of every part. The value itself is then smaller.
    const start = this.found.length;
    this.#compareParts({ ...cursor, inValue: true }, source, roundTrip, explicit);
    if (isRegrouped(cursor, source, this.found.slice(start))) {
      this.found.length = start;
      this.#storeWhole(cursor, source, explicit);
    }
  }

  #compareParts(cursor: CaptureCursor, source: Value, returned: Value, explicit: Value): void {
    // Server-side apply leaves null where it has emptied an object. The fields there must keep their annotations.
    const roundTrip = returned === null && isObject(source) && !cursor.node.schema.nullable ? undefined : returned;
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

  #storeWhole(cursor: CaptureCursor, value: Value, explicit: Value): void {
    const { node, path, ownerDepth, missingParents, madeUpParents, exclusiveSiblings } = cursor;
    const hadCounterpart = node.hasCounterpart;
    const precondition = preconditionAt(this.#baseline, cursor, explicit);
    const patch: Patch =
      value === undefined
        ? { kind: "delete", path, hadCounterpart, precondition, madeUpParents }
        : {
            kind: "set",
            path,
            hadCounterpart,
            value,
            precondition,
            missingParents,
            toleratedSiblings: exclusiveSiblings,
          };
    this.found.push({ patch, ownerDepth });
  }

  #comparesFields(cursor: CaptureCursor, source: Value, roundTrip: Value): boolean {
    const { node, path } = cursor;
    if (!isObject(roundTrip)) return roundTrip === undefined && isObject(source) && splitsFields(cursor, source);
    if (source === undefined) {
      return typeof path.at(-1) === "string" && !isEmptyObject(roundTrip) && node.knowsFields(roundTrip);
    }
    // Restoring removes a made-up parent once its last field is deleted. An empty one in the source must therefore be set whole.
    return isObject(source) && !(isEmptyObject(source) && isMadeUp(this.#baseline, cursor));
  }

  #compareFields(
    cursor: CaptureCursor,
    given: JsonObject | undefined,
    roundTrip: JsonObject | undefined,
    explicit: Value,
  ): void {
    const source = given ?? {};
    const keys: string[] = [];
    for (const key in source) if (isOwn(source, key) && !equal(source[key], getOwn(roundTrip, key))) keys.push(key);
    for (const key in roundTrip) if (isOwn(roundTrip, key) && !isOwn(source, key)) keys.push(key);
    if (keys.length === 0) return;
    const missingParents = countMissing(this.#baseline, cursor, roundTrip, cursor.missingParents);
    const ownerDepth = cursor.ownerDepth ?? (cursor.node.schema.atomic ? cursor.path.length : undefined);
    for (const key of keys.sort()) {
      const node = cursor.node.child(key);
      if (node === undefined) continue;
      const siblings = toleratedSiblings(cursor.node, explicit, key);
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

  #compareItems(cursor: CaptureCursor, source: Json[], given: Json[] | undefined, explicit: Value): void {
    const { node, path, exclusiveSiblings } = cursor;
    const itemNode = node.child(ITEM);
    if (itemNode === undefined) return;
    const roundTrip = given ?? [];
    const lacksTooMany = source.length - roundTrip.length > MAX_ITEM_PATCHES;
    const partners = lacksTooMany ? undefined : alignItems(node, cursor.indexed, source, roundTrip);
    if (partners === undefined || isMostlyReplaced(source, roundTrip, partners)) {
      this.#storeWhole(cursor, source, explicit);
      return;
    }
    const explicitItems = Array.isArray(explicit) && explicit.length === roundTrip.length ? explicit : roundTrip;
    const returned = new ListIndex(explicitItems, node);
    const refer = (index: number): ItemRef => referToItem(node, returned, index).ref;
    const listDepth = cursor.ownerDepth ?? path.length;
    const itemCursor = (ref: ItemRef, index: number, ownedApart: boolean): CaptureCursor => ({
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
      const patch: Patch = {
        kind: "insertItem",
        path: at.path,
        hadCounterpart: itemNode.hasCounterpart,
        // An item with keys is inserted with those alone, and each other field is a patch of its own.
        value: ref.kind === "key" ? ref.key : item,
        missingParents: countMissing(this.#baseline, cursor, given, cursor.missingParents),
        toleratedSiblings: exclusiveSiblings,
        index,
        before,
      };
      this.found.push({ patch, ownerDepth: at.ownerDepth });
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
      this.found.push({ patch: { kind: "reorder", ...list, order: order.map(refer) }, ownerDepth: listDepth });
    }
    const description = returned.describe();
    if (description)
      this.found.push({ patch: { kind: "describeList", ...list, ...description }, ownerDepth: listDepth });
  }
}

function groupByOwner(found: readonly FoundPatch[]): PatchGroup[] {
  const groups = new Map<string | Patch, PatchGroup>();
  for (const { patch, ownerDepth } of found) {
    const owner = patch.path.slice(0, ownerDepth);
    const name = ownerDepth === undefined ? patch : canonicalJson(owner);
    const group = groups.get(name) ?? { owner, patches: [] };
    group.patches.push(patch);
    groups.set(name, group);
  }
  return [...groups.values()];
}

/** The patches that turn the baseline's round trip into the source. */
export function findPatches(root: SourceNode, source: JsonObject, baseline: Baseline): PatchGroup[] {
  const finder = new PatchFinder(baseline);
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
