import { fingerprint } from "../json/hash.ts";
import { ITEM, type Path } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
import { equal, getOwn, isEmptyObject, isObject, type Json, type JsonObject } from "../json/value.ts";
import type { Edit, EditStep, ItemRef, OwnedEdits } from "./edit.ts";
import { alignItems } from "./lists/alignment.ts";
import { ListIdentity } from "./lists/identity.ts";
import { nameHiddenItem, nameItem } from "./lists/item-names.ts";
import type { Place } from "./place.ts";

/** Below this depth a difference is stored whole, which bounds the length of paths. */
const MAX_SPLIT_DEPTH = 32;

type Value = Json | undefined;

interface Cursor {
  readonly place: Place;
  readonly steps: readonly EditStep[];
  /** The same path with the indexes of the way back. */
  readonly concrete: Path;
  /** Set inside something that server-side apply owns as a whole: the length of that thing's path. */
  readonly ownerDepth: number | undefined;
  /** How many of the nearest parents the way back lacks, and how many the source lacks. */
  readonly missingParents: number;
  readonly extraParents: number;
  readonly rivals: readonly string[];
}

class Capture {
  readonly groups: OwnedEdits[] = [];
  readonly #byOwner = new Map<string, OwnedEdits>();
  readonly #target: JsonObject;
  readonly #bare: JsonObject;

  constructor(target: JsonObject, bare: JsonObject) {
    this.#target = target;
    this.#bare = bare;
  }

  #emit(cursor: Cursor, { v, w, t, i, b, o, s }: Partial<Edit>): void {
    const { place, steps, ownerDepth, missingParents, extraParents, rivals } = cursor;
    const m = (v === undefined ? extraParents : missingParents) || undefined;
    const x = v !== undefined && rivals.length > 0 ? rivals : undefined;
    const edit: Edit = { p: steps, v, w, t, m, c: place.shared ? 1 : undefined, x, i, b, o, s, u: undefined };
    const owner = ownerDepth === undefined ? steps : steps.slice(0, ownerDepth);
    const name = ownerDepth === undefined ? undefined : canonicalJson(owner);
    const known = name === undefined ? undefined : this.#byOwner.get(name);
    const group = known ?? { owner, edits: [] };
    group.edits.push(edit);
    if (known) return;
    this.groups.push(group);
    if (name !== undefined) this.#byOwner.set(name, group);
  }

  /** How many of its children's nearest parents, this one included, no client of the target could have deleted. */
  #missingBelow({ place, steps, concrete, missingParents }: Cursor, back: Value): number {
    if (place.lasting || typeof steps.at(-1) !== "string") return 0;
    if (!place.deletable && !place.opaque) return missingParents > 0 ? missingParents + 1 : 0;
    return back === undefined || place.presentIn(this.#target, concrete) === false ? missingParents + 1 : 0;
  }

  #comparesFields(cursor: Cursor, mine: Value, back: Value): boolean {
    if (!isObject(back)) return back === undefined && isObject(mine) && splitsFields(cursor, mine);
    if (mine === undefined)
      return typeof cursor.steps.at(-1) === "string" && !isEmptyObject(back) && cursor.place.knowsFields(back);
    // Restoring removes a parent that deletions empty if the client's object lacks it, so this one must be set whole.
    return isObject(mine) && !(isEmptyObject(mine) && cursor.place.presentIn(this.#target, cursor.concrete) === false);
  }

  /** `view` is the way back as it looks whether or not the server has applied defaults: all fingerprints are of it. */
  compare(cursor: Cursor, mine: Value, back: Value, view: Value): void {
    if (mine === back) return;
    if (cursor.steps.length < MAX_SPLIT_DEPTH) {
      if (this.#comparesFields(cursor, mine, back)) {
        this.#compareFields(cursor, mine as JsonObject | undefined, back as JsonObject | undefined, view);
        return;
      }
      if (Array.isArray(mine) && (Array.isArray(back) || (back === undefined && splitsItems(cursor, mine)))) {
        this.#compareItems(cursor, mine, back, view);
        return;
      }
    }
    if (equal(mine, back)) return;
    const t = view === undefined ? cursor.place.fingerprintIn(this.#bare, cursor.concrete) : undefined;
    this.#emit(cursor, { v: mine, w: fingerprint(view), t });
  }

  #compareFields(cursor: Cursor, given: JsonObject | undefined, back: JsonObject | undefined, view: Value): void {
    const mine = given ?? {};
    const keys = Object.keys(mine).filter((key) => !equal(mine[key], getOwn(back, key)));
    for (const key of Object.keys(back ?? {})) if (!Object.hasOwn(mine, key)) keys.push(key);
    if (keys.length === 0) return;
    const missingParents = this.#missingBelow(cursor, back);
    const ownerDepth = cursor.ownerDepth ?? (cursor.place.schema.atomic ? cursor.steps.length : undefined);
    for (const key of keys.sort()) {
      const place = cursor.place.child(key);
      if (place === undefined) continue;
      const rivals = cursor.place.withRivals(cursor.rivals, view, key);
      const child = {
        place,
        steps: [...cursor.steps, key],
        concrete: [...cursor.concrete, key],
        ownerDepth,
        missingParents,
        extraParents: given ? 0 : cursor.extraParents + 1,
        rivals,
      };
      this.compare(child, getOwn(mine, key), getOwn(back, key), getOwn(view, key));
    }
  }

  #compareItems(cursor: Cursor, mine: Json[], given: Json[] | undefined, view: Value): void {
    const { place, steps } = cursor;
    const itemPlace = place.child(ITEM);
    if (itemPlace === undefined) return;
    const back = given ?? [];
    const seen = Array.isArray(view) && view.length === back.length ? view : back;
    const identity = new ListIdentity(seen, place.schema);
    const refer = (index: number): ItemRef => nameItem(place, identity, index).ref;
    const whole = cursor.ownerDepth ?? steps.length;
    const itemCursor = (ref: ItemRef, index: number, owned: boolean): Cursor => ({
      place: itemPlace,
      steps: [...steps, ref],
      concrete: [...cursor.concrete, index],
      ownerDepth: owned ? cursor.ownerDepth : whole,
      missingParents: 0,
      extraParents: 0,
      rivals: cursor.rivals,
    });
    const compareItem = (item: Value, index: number): void => {
      if (equal(item, back[index])) return;
      const { ref, owned } = nameItem(place, identity, index);
      this.compare(itemCursor(ref, index, owned), item, back[index], seen[index]);
    };

    const partners = alignItems(place, cursor.concrete, mine, back);
    const returned = partners.filter((partner) => partner !== undefined);
    const own = new ListIdentity(mine, place.schema);
    let missingParents: number | undefined;
    let following = 0;
    mine.forEach((item, index) => {
      const partner = partners[index];
      if (partner !== undefined) {
        following++;
        compareItem(item, partner);
        return;
      }
      const next = returned[following];
      const before = next === undefined ? undefined : refer(next);
      const { ref = index, owned = false } = nameHiddenItem(place, item, own, identity) ?? {};
      missingParents ??= this.#missingBelow(cursor, given);
      const at = itemCursor(ref, ITEM, owned);
      // An item with keys is inserted with those alone, and each other field is an edit of its own.
      this.#emit({ ...at, missingParents }, { i: index, b: before, v: isObject(ref) ? ref : item });
      if (isObject(ref)) this.compare(at, item, ref, ref);
    });
    const paired = new Set(returned);
    for (let index = 0; index < back.length; index++) if (!paired.has(index)) compareItem(undefined, index);
    const listCursor = { ...cursor, ownerDepth: whole };
    if (returned.some((partner, index) => partner < (returned[index - 1] ?? 0)))
      this.#emit(listCursor, { o: returned.map(refer) });
    const context = identity.context();
    if (context !== undefined) this.#emit(listCursor, { s: context });
  }
}

/** Whether an object that did not come back at all is stored field by field: so that each can be owned, or merged. */
function splitsFields({ place, ownerDepth }: Cursor, object: JsonObject): boolean {
  const granular = ownerDepth === undefined && !place.schema.atomic;
  return (granular || place.shared || place.opaque) && !isEmptyObject(object) && place.knowsFields(object);
}

function splitsItems({ place, ownerDepth }: Cursor, list: Json[]): boolean {
  const granular = ownerDepth === undefined && (place.schema.keys !== undefined || place.schema.set === true);
  return (granular || place.shared || place.opaque) && list.length > 0 && place.child(ITEM) !== undefined;
}

/** An object of the target version with its way back, and the same for that object without its defaults. */
export interface Sides {
  readonly target: JsonObject;
  readonly back: JsonObject;
  readonly bare: JsonObject;
  readonly view: JsonObject;
}

/** The edits that turn the way back into `source`. */
export function captureEdits(root: Place, source: JsonObject, { target, back, bare, view }: Sides): OwnedEdits[] {
  const capture = new Capture(target, bare);
  const start = {
    place: root,
    steps: [],
    concrete: [],
    ownerDepth: undefined,
    missingParents: 0,
    extraParents: 0,
    rivals: [],
  };
  capture.compare(start, source, back, view);
  return capture.groups;
}
