import { ITEM } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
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
import { type DeletedParents, isMadeUp } from "./deleted-parents.ts";
import { type Baseline, chosenSiblings, wasEdited, wasExcluded } from "./edited-values.ts";
import { assembleList, type Insertion } from "./lists/assembly.ts";
import { keyOf } from "./lists/keys.ts";
import { ListIndex } from "./lists/list-index.ts";
import type {
  DeletePatch,
  DescribeListPatch,
  InsertItemPatch,
  ItemRef,
  Patch,
  PatchStep,
  ReorderPatch,
  SetPatch,
} from "./patch.ts";
import type { SourceNode, SourcePlace } from "./source-node.ts";

// Restoring is a three-way merge of the patches and the client's object. Its base, the object as the client read it, is missing.
// So the merge asks three questions, and decides nothing else by itself:
//
//   Has a client edited this value?    edited-values.ts
//   Has a client deleted this parent?  deleted-parents.ts
//   Which item is this now?            lists/list-index.ts

type Value = Json | undefined;

/** What became of a patch. */
export type PatchOutcome =
  | "restored"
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

/** An outcome, and where it was decided: at the deleted parent, at the list that lacks the item, or at the patch's own place. */
export interface Decision {
  readonly outcome: PatchOutcome;
  readonly place: SourcePlace;
}

export interface Merged {
  readonly baseline: Baseline;
  readonly object: JsonObject;
  readonly restored: readonly Patch[];
  /** One for each patch that changes the object, except for the order of a list with fewer than two items. */
  readonly decisions: ReadonlyMap<Patch, Decision>;
}

/** Patches arranged by place, so that the merge visits only what they touch. */
export interface PatchTree {
  readonly step: PatchStep;
  readonly children: Map<string, PatchTree>;
  write?: SetPatch | DeletePatch;
  insert?: InsertItemPatch;
  reorder?: ReorderPatch;
  description?: DescribeListPatch;
  /** Caches the index of the list, since verification merges the same patches into the same list many times. */
  lastList?: { readonly items: readonly Json[]; readonly index: ListIndex };
}

/** Keeps apart field names, references to items, and the indexes at which new items are inserted. */
function childName(step: PatchStep, inserts: boolean): string {
  if (typeof step === "string") return `.${step}`;
  return step.kind === "index" && inserts ? `+${step.index}` : canonicalJson(step);
}

export function arrangePatches(patches: readonly Patch[]): PatchTree {
  const root: PatchTree = { step: "", children: new Map() };
  for (const patch of patches) {
    let node = root;
    patch.path.forEach((step, depth) => {
      const name = childName(step, patch.kind === "insertItem" && depth === patch.path.length - 1);
      const child = node.children.get(name) ?? { step, children: new Map() };
      node.children.set(name, child);
      node = child;
    });
    if (patch.kind === "set" || patch.kind === "delete") node.write = patch;
    else if (patch.kind === "insertItem") node.insert = patch;
    else if (patch.kind === "reorder") node.reorder = patch;
    else if (patch.kind === "describeList") node.description = patch;
  }
  return root;
}

function indexOfList(patches: PatchTree, node: SourceNode, items: readonly Json[]): ListIndex {
  if (patches.lastList?.items === items) return patches.lastList.index;
  const referred = [...patches.children.values()].flatMap(({ step, insert }) =>
    insert ? (insert.before ?? []) : step,
  );
  const refs = [...referred.filter((step) => typeof step !== "string"), ...(patches.reorder?.order ?? [])];
  const index = new ListIndex(items, node, patches.description && { ...patches.description, refs });
  patches.lastList = { items, index };
  return index;
}

interface MergeCursor extends SourcePlace {
  /** The parents that the round trip lacks, outermost first. */
  readonly missing: readonly SourcePlace[];
  /** The fields that a client has chosen and that exclude this field or one of its parents. */
  readonly chosen: readonly JsonObject[];
}

/** The result of visiting a place whose value must go. */
class Removal {
  /** How many of the nearest parents go too, if this empties them. */
  readonly parents: number;

  constructor(parents: number) {
    this.parents = parents;
  }
}

/** Walks the patches beside the round trip. `explicit` is always the same place of the baseline's explicit round trip. */
class Merge {
  readonly restored: Patch[] = [];
  readonly decisions = new Map<Patch, Decision>();
  readonly #baseline: Baseline;
  readonly #parents: DeletedParents;
  readonly #withheld: ReadonlySet<Patch> | undefined;

  constructor(baseline: Baseline, parents: DeletedParents, withheld: ReadonlySet<Patch> | undefined) {
    this.#baseline = baseline;
    this.#parents = parents;
    this.#withheld = withheld;
  }

  #decide(patch: Patch, place: MergeCursor, explicit: Value): Decision {
    if (wasEdited(this.#baseline, patch, place, explicit)) return { outcome: "edited", place };
    if (this.#withheld?.has(patch)) return { outcome: "conflict", place };
    const parent = this.#parents.find(patch, place, place.missing);
    if (parent) return { outcome: "parentDeleted", place: parent };
    return { outcome: wasExcluded(patch, place.chosen) ? "excluded" : "restored", place };
  }

  #restores(patch: Patch, place: MergeCursor, explicit?: Value): boolean {
    const decision = this.#decide(patch, place, explicit);
    this.decisions.set(patch, decision);
    if (decision.outcome === "restored") this.restored.push(patch);
    return decision.outcome === "restored";
  }

  /** Records one decision for all the patches at and below a place that the merge does not enter. */
  #skip({ write, insert, reorder, children }: PatchTree, decision: Decision): void {
    for (const patch of [write, insert, reorder])
      if (patch && !this.decisions.has(patch)) this.decisions.set(patch, decision);
    for (const child of children.values()) this.#skip(child, decision);
  }

  visit(patches: PatchTree, cursor: MergeCursor, value: Value, explicit: Value): Value | Removal {
    const { write, children } = patches;
    if (write && this.#restores(write, cursor, explicit)) {
      return write.kind === "set" ? write.value : new Removal(write.madeUpParents);
    }
    if (children.size === 0 && !patches.reorder) return value;
    // Server-side apply leaves null where it has emptied an object, and a scalar that is not explicit is only a default.
    const absent =
      value === null
        ? !cursor.node.schema.nullable
        : value === undefined || (explicit === undefined && typeof value !== "object");
    const hasFields = typeof children.values().next().value?.step === "string";
    if (!absent && !(hasFields ? isObject(value) : Array.isArray(value))) {
      this.#skip(patches, { outcome: "edited", place: cursor });
      return value;
    }
    const inner = value === undefined ? { ...cursor, missing: [...cursor.missing, cursor] } : cursor;
    if (hasFields) return this.#visitFields(patches, inner, value, explicit);
    return this.#visitItems(patches, inner, absent ? [] : (value as Json[]), explicit) ?? value;
  }

  #visitFields(patches: PatchTree, cursor: MergeCursor, given: Value, explicit: Value): Value | Removal {
    const { node, indexed, missing } = cursor;
    const object = isObject(given) ? given : {};
    const changes = new Map<string, Value>();
    let removableParents = 0;
    for (const child of patches.children.values()) {
      const key = child.step;
      if (typeof key !== "string") continue;
      const old = getOwn(object, key);
      const chosen = cursor.chosen.concat(chosenSiblings(node, explicit, key));
      const at = { node: node.child(key) as SourceNode, indexed: [...indexed, key], missing, chosen };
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
    if (!isEmptyObject(copy) || typeof patches.step !== "string" || indexed.length === 0) return copy;
    if (removableParents > 0) {
      return indexed.length === 1 && indexed[0] === "metadata" ? copy : new Removal(removableParents - 1);
    }
    return !node.permanent && isMadeUp(this.#baseline, cursor) ? new Removal(0) : copy;
  }

  /** Gives undefined if nothing changes. */
  #visitItems(patches: PatchTree, cursor: MergeCursor, list: Json[], explicit: Value): Json[] | undefined {
    const explicitItems = Array.isArray(explicit) && explicit.length === list.length ? explicit : list;
    const listIndex = indexOfList(patches, cursor.node, explicitItems);
    const find = (ref: ItemRef | undefined): number | undefined => ref && listIndex.find(ref);
    const node = cursor.node.child(ITEM) as SourceNode;
    const visitItem = (child: PatchTree, index: number, item: Value, explicitItem: Value): Value => {
      const at = { node, indexed: [...cursor.indexed, index], missing: [], chosen: cursor.chosen };
      const result = this.visit(child, at, item, explicitItem);
      return result instanceof Removal ? undefined : result;
    };
    const restoredBefore = this.restored.length;
    const items: Value[] = [...list];
    const insertions: Insertion[] = [];
    for (const child of patches.children.values()) {
      const { step, insert } = child;
      if (typeof step === "string") continue;
      const index = insert && step.kind === "index" ? undefined : find(step);
      if (index !== undefined) {
        items[index] = visitItem(child, index, items[index], explicitItems[index]);
        if (insert)
          this.decisions.set(insert, { outcome: "edited", place: { node, indexed: [...cursor.indexed, index] } });
      } else if (insert && this.#restores(insert, { ...cursor, node, indexed: [...cursor.indexed, ITEM] })) {
        const item = visitItem(child, ITEM, insert.value, insert.value) ?? insert.value;
        // Of two items with one key, the later overrides the earlier. If its neighbour is gone, this one must stay the earlier.
        const key = insert.before && keyOf(item, cursor.node.keySets[0] ?? []);
        const before = find(insert.before) ?? find(key && { kind: "key", key });
        insertions.push({ item, index: insert.index, before });
      } else this.#skip(child, (insert && this.decisions.get(insert)) ?? { outcome: "itemGone", place: cursor });
    }
    const { reorder } = patches;
    const order = reorder && list.length > 1 && this.#restores(reorder, cursor) ? reorder.order : [];
    if (this.restored.length === restoredBefore) return undefined;
    const indexes = order.map(find).filter((index) => index !== undefined);
    const result = assembleList(items, indexes, insertions);
    return result.length > 0 || list.length > 0 ? result : undefined;
  }
}

/** Merges the patches into the baseline's round trip, less those that a client's edit has overtaken and those withheld. */
export function merge(
  patches: PatchTree,
  root: SourceNode,
  baseline: Baseline,
  parents: DeletedParents,
  withheld?: ReadonlySet<Patch>,
): Merged {
  const walk = new Merge(baseline, parents, withheld);
  const start = { node: root, indexed: [], missing: [], chosen: [] };
  const object = walk.visit(patches, start, baseline.roundTrip, baseline.explicitRoundTrip) as JsonObject;
  return { baseline, object, restored: walk.restored, decisions: walk.decisions };
}
