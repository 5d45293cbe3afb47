import { withDefaults, withoutDefaults } from "../../crd/defaults.ts";
import { ANY, childSchema, type Schema } from "../../crd/schema.ts";
import { formatPath, ITEM, isWildcard, type Path, VALUE } from "../../json/path.ts";
import { canonicalJson } from "../../json/text.ts";
import { getAt, keysOf } from "../../json/tree.ts";
import { equal, isEmptyObject, isZero, type Json, type JsonObject } from "../../json/value.ts";
import type { Direction } from "../../preserve/direction.ts";
import { indexesByName, keyOf } from "../../preserve/lists/keys.ts";
import { contentOf, matchEditedItems } from "../../preserve/lists/matching.ts";
import { type Sketch, sketchOf } from "../../preserve/lists/sketch.ts";
import type { Decision } from "../../preserve/merge.ts";
import type { InsertItemPatch, ItemRef, SetPatch } from "../../preserve/patch.ts";
import type { SourcePlace } from "../../preserve/source-node.ts";
import { sameField, throughCodecs, translateAlong } from "../cross-version.ts";
import type { Model } from "../model.ts";
import type { MergeRecord } from "../reporter.ts";
import { versionIn } from "./views.ts";

// A conversion has to guess what an edit meant, since it sees only the result. Admission restores the old object too, and so
// knows which hidden values this very write costs. It then asks whether the client can have meant that.

type Value = Json | undefined;
type ValuePatch = SetPatch | InsertItemPatch;

/** Each cause goes on from the hidden value's path. */
export const CAUSES = {
  itemReplaced: "is in an item that was either edited or replaced",
  equalItems: "is in one of several items that differ in nothing that both versions have",
  parentOmitted: "is in an object that held only zero values, and was either omitted or deleted",
  collectionOmitted: "is in a list or map that was either emptied of what this version shows, or deleted",
  parentUnseen: "is in an object that this version lacks, and whose other fields were deleted",
  rewritten: "would give way to a zero value or another spelling, which clients write unasked",
  partlyEdited: "holds more than this version shows, and would be replaced as a whole",
  keyChanged: "is in an item whose key was changed, or that was replaced",
  overtaken: "contradicts what was written",
} as const;

/** A hidden value that a write costs or misplaces, although the client may not have meant that. */
export interface Doubt {
  readonly version: string;
  readonly path: string;
  readonly cause: keyof typeof CAUSES;
}

/** An object in the client's version, and how one link's hidden values were restored into it. */
export interface State {
  readonly object: JsonObject;
  readonly merge: MergeRecord;
}

/** Whether the old object must be restored too, to judge this restoring. */
export function raisesDoubts({ patches, decisions }: MergeRecord): boolean {
  return patches.some((patch) =>
    patch.kind === "describeList"
      ? patch.hashes.length > 0
      : "value" in patch && decisions.get(patch)?.outcome !== "restored",
  );
}

/** Whether two values differ only as a Go client rewrites them: in zero values, spellings and order. */
function areAlike(schema: Schema, a: Value, b: Value): boolean {
  const [first, second] = [a, b].map((value) => contentOf(sketchOf(schema, value ?? null, undefined)));
  return first === second;
}

/** Whether a restored value is a default, or a part of one. */
function isDefault({ direction, object }: MergeRecord, indexed: Path): boolean {
  return direction.root
    .placesTo(indexed)
    .some(
      ({ node: { schema }, indexed: path }) =>
        schema.default !== undefined &&
        equal(withDefaults(schema, getAt(object, path) ?? null), withDefaults(schema, schema.default)),
    );
}

/** Whether a patch holds more than a default, or another spelling of the value that the client was shown. */
function isInformation(merge: MergeRecord, patch: ValuePatch, { node, indexed }: SourcePlace): boolean {
  const [{ value }, { schema }, shown] = [patch, node, getAt(merge.baseline.roundTrip, indexed)];
  if (isDefault(merge, indexed)) return false;
  if (patch.kind === "insertItem") return true;
  // An empty object may be a choice, as in `emptyDir: {}`.
  if (isEmptyObject(value)) return !node.hasCounterpart;
  // Any other empty value says nothing, unless it keeps a default away.
  if (shown === undefined) return schema.default !== undefined || ![null, "", []].some((empty) => equal(value, empty));
  const codecs = sameField([merge.direction], node.path)?.codecs ?? [];
  const [data, shownData] = [value, shown].map((text) => throughCodecs(codecs, text, ANY));
  const isParsed = typeof value === "string" && typeof data === "object";
  return !(isParsed ? equal(data, shownData) : areAlike(schema, value, shown));
}

const itemIndexes = new WeakMap<readonly Json[], Map<string, number[]>>();

/** How often an item occurs in a list. */
function occurrences(list: Value, item: Value): number {
  if (!Array.isArray(list) || item === undefined) return 0;
  if (!itemIndexes.has(list)) itemIndexes.set(list, indexesByName(list.map(canonicalJson)));
  return itemIndexes.get(list)?.get(canonicalJson(item))?.length ?? 0;
}

/** Judges what one write does to the hidden values of one link. Paths are those of the version that has these values. */
class Edit {
  readonly #before: State;
  readonly #after: State;
  /** From the version that has the values to the client's. */
  readonly #route: readonly Direction[];
  readonly #survivors = new Map<SourcePlace, (index: number) => boolean>();

  constructor(model: Model, before: State, after: State) {
    [this.#before, this.#after] = [before, after].map(({ object, merge }) => ({
      object: withoutDefaults(model.schema(versionIn(object)), object),
      merge,
    })) as [State, State];
    this.#route = model.route(after.merge.direction.from, versionIn(after.object)) ?? [];
  }

  #pathForClient(indexed: Path): Path | undefined {
    const found = translateAlong(this.#route, indexed).find(({ oneWay }) => !oneWay);
    return found?.exact && !found.path.some(isWildcard) ? found.path : undefined;
  }

  /** What the rules alone make of the client's object at a place. */
  #mapped({ merge }: State, indexed: Path): Value {
    return getAt(merge.baseline.explicitRoundTrip, indexed);
  }

  /** What the client has in a place: in its own version, if the rules tell where that is. */
  #seen(state: State, indexed: Path): Value {
    const path = this.#pathForClient(indexed);
    return path ? getAt(state.object, path) : this.#mapped(state, indexed);
  }

  #items(state: State, list: Path): Json[] {
    // A whole list may be a default.
    const items = this.#mapped(state, list) ?? getAt(state.merge.baseline.roundTrip, list);
    return Array.isArray(items) ? items : [];
  }

  /** Tells, by an item's old index, whether it may live on in the list: as an item like it, or as one that is new. */
  #survivorsIn(list: SourcePlace, was: Path): (index: number) => boolean {
    const known = this.#survivors.get(list);
    if (known) return known;
    const { schema, keySets } = list.node;
    const sketch = (item: Json): Sketch =>
      sketchOf(childSchema(schema, ITEM) ?? ANY, item, keyOf(item, keySets[0] ?? []));
    const [old, now] = [this.#items(this.#before, was), this.#items(this.#after, list.indexed)];
    const matches = matchEditedItems(old.map(sketch), now.map(sketch), new Map());
    const matched = new Set(matches.values());
    const hasNewItem = now.some(
      (item, index) => !matched.has(index) && occurrences(now, item) > occurrences(old, item),
    );
    const survives = (index: number): boolean => hasNewItem || matches.has(index);
    this.#survivors.set(list, survives);
    return survives;
  }

  #ofGoneItem(list: SourcePlace, ref: ItemRef, was: Path): Doubt["cause"] | undefined {
    const [oldList, index] = [was.slice(0, -1), was.at(-1) as number];
    const item = this.#items(this.#before, oldList)[index];
    // A scalar that is edited is another value.
    if (typeof item !== "object") return undefined;
    if (occurrences(this.#items(this.#after, list.indexed), item) > 0) return "equalItems";
    if (!this.#survivorsIn(list, oldList)(index)) return undefined;
    return ref.kind === "content" && list.node.nestedKey.length === 0 ? "itemReplaced" : "keyChanged";
  }

  #ofDeletedParent({ node, indexed }: SourcePlace, was: Path): Doubt["cause"] | undefined {
    if (node.path.at(-1) === VALUE) {
      const old = keysOf(this.#mapped(this.#before, was.slice(0, -1)));
      const now = keysOf(this.#mapped(this.#after, indexed.slice(0, -1)));
      return now.some((key) => !old.includes(key)) ? "keyChanged" : undefined;
    }
    const isUnseen = translateAlong(this.#route, node.path).length === 0;
    if (isUnseen && !this.#route.some(({ table }) => table.opaque)) return "parentUnseen";
    // A default is a value that the client has read.
    return isZero(getAt(this.#before.merge.baseline.roundTrip, was)) ? "parentOmitted" : undefined;
  }

  #ofEditedValue({ indexed }: SourcePlace, was: Path): Doubt["cause"] | undefined {
    const [old, now] = [this.#seen(this.#before, was), this.#seen(this.#after, indexed)];
    if (areAlike(ANY, old, now)) return "rewritten";
    return [old, now].every((value) => typeof value === "object" && !isZero(value)) ? "partlyEdited" : undefined;
  }

  /** Items that are equal in the shared fields keep their hidden values by order, whichever the client has moved or deleted. */
  #mayBeMisplaced(patch: ValuePatch, was: Path, now: Path): boolean {
    return patch.path.some((step, depth) => {
      if (typeof step === "string" || step.kind !== "content") return false;
      const mapped = this.#mapped(this.#before, was.slice(0, depth + 1));
      const before = occurrences(this.#items(this.#before, was.slice(0, depth)), mapped);
      const after = occurrences(this.#items(this.#after, now.slice(0, depth)), mapped);
      if (before < 2) return false;
      if (after < before) return true;
      const item = this.#seen(this.#before, was.slice(0, depth + 1));
      const isElsewhere = occurrences(this.#seen(this.#after, now.slice(0, depth)), item) > 0;
      return isElsewhere && !equal(item, this.#seen(this.#after, now.slice(0, depth + 1)));
    });
  }

  /** `was` is where the patch was restored into the old object. */
  causeOf(patch: ValuePatch, was: Path, { outcome, place }: Decision): Doubt["cause"] | undefined {
    const depth = place.indexed.length;
    switch (outcome) {
      case "restored":
        return this.#mayBeMisplaced(patch, was, place.indexed) ? "equalItems" : undefined;
      case "itemGone":
        return this.#ofGoneItem(place, patch.path[depth] as ItemRef, was.slice(0, depth + 1));
      case "parentDeleted": {
        const isCollection = place.node.schema.type === "array" || place.node.schema.values !== undefined;
        const isMember = depth === was.length - 1 && isCollection && !place.node.schema.properties?.size;
        const wasHidden = getAt(this.#before.merge.baseline.roundTrip, was) === undefined;
        return isMember && wasHidden ? "collectionOmitted" : this.#ofDeletedParent(place, was.slice(0, depth));
      }
      case "edited":
        return patch.kind === "set" ? this.#ofEditedValue(place, was.slice(0, depth)) : undefined;
      case "conflict":
      case "excluded":
        return "overtaken";
    }
  }
}

/** The doubts about an update whose two states have the same annotations, and so the same patches in the same order. */
export function findDoubts(model: Model, before: State, after: State): Doubt[] {
  const edit = new Edit(model, before, after);
  const { direction, patches, decisions } = after.merge;
  return patches.flatMap((patch, index) => {
    const earlier = before.merge.patches[index];
    const [was, now] = [earlier && before.merge.decisions.get(earlier), decisions.get(patch)];
    if (!("value" in patch) || was?.outcome !== "restored" || now === undefined) return [];
    const { indexed } = was.place;
    const cause = edit.causeOf(patch, indexed, now);
    const counts = cause && isInformation(before.merge, patch, was.place);
    return counts ? { version: direction.from, path: formatPath(indexed), cause } : [];
  });
}
