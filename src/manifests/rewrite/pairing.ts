import { formatPath, ITEM, type Path, type Step } from "../../core/json/path.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { equal, getOwn, isObject, type Json } from "../../core/json/value.ts";
import { descendants, type Entry, noComments, type Place, spellingOf } from "./entry.ts";

/** Where the rules take a place of the source document, the likeliest first. */
export type Follow = (path: Path) => readonly Path[];

/** Finds a path in a value. A wildcard stands for the only item of a list. */
function locate(root: Json, path: Path): { key: string; name?: Step; value: Json } | undefined {
  let value: Json | undefined = root;
  for (const step of path) {
    if (typeof step === "string") value = getOwn(value, step);
    else value = Array.isArray(value) ? value[step === ITEM && value.length === 1 ? 0 : step] : undefined;
  }
  return value === undefined
    ? undefined
    : { key: formatPath(path.map((step) => (step === ITEM ? 0 : step))), name: path.at(-1), value };
}

/** The source entry of each place that the rules lead to. Where two fields fold into one, it is the field whose value won. */
function claimsOf(root: Entry, target: Json, follow: Follow): Map<string, Entry> {
  const claims = new Map<string, Entry>();
  const visit = (entry: Entry, path: Path): void => {
    // Where a field becomes a list of one, or the reverse, the two fields pair up and the item has no partner.
    const found = follow(path)
      .map((to) => (typeof entry.name === "string" && typeof to.at(-1) === "number" ? to.slice(0, -1) : to))
      .filter((to) => typeof entry.name === typeof to.at(-1))
      .map((to) => locate(target, to))
      .find(Boolean);
    const rival = found && claims.get(found.key);
    const likeness = ({ name, value }: Entry): number =>
      2 * Number(equal(value, found?.value)) + Number(name === found?.name);
    if (found && (!rival || likeness(entry) > likeness(rival))) claims.set(found.key, entry);
    for (const child of entry.children) visit(child, [...path, child.name]);
  };
  for (const child of root.children) visit(child, [child.name]);
  return claims;
}

function fieldsOf(value: Json): [Step, Json][] {
  return Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
}

function indexBy<Item, Key>(items: Iterable<Item>, keysOf: (item: Item) => Key[]): Map<Key, Item[]> {
  const index = new Map<Key, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!index.get(key)?.push(item)) index.set(key, [item]);
    }
  }
  return index;
}

class Pairing {
  readonly placed: Map<Entry, Place> = new Map();
  readonly #claims: ReadonlyMap<string, Entry>;
  readonly #claimed: ReadonlySet<Entry>;

  constructor(claims: ReadonlyMap<string, Entry>) {
    this.#claims = claims;
    this.#claimed = new Set(claims.values());
  }

  adopt(place: Place, source: Entry): void {
    const { above, beside, below } = source;
    Object.assign(place, { source, above: [...above], beside, below: [...below] });
    this.placed.set(source, place);
  }

  isFree(entry: Entry): boolean {
    return !this.placed.has(entry) && !this.#claimed.has(entry);
  }

  /** `scope` is the entry whose children most likely are this place's. Without a `path`, the rules are not asked. */
  place(name: Step, value: Json, path: Path | undefined, source: Entry | undefined, scope = source): Place {
    const place: Place = { name, value, source: undefined, children: [], ...noComments() };
    const only = Array.isArray(source?.value) && !Array.isArray(value) ? source.children[0] : undefined;
    const own = only && typeof value !== "object" && equal(only.value, value) ? only : source;
    if (own && !this.placed.has(own)) this.adopt(place, own);
    if (Array.isArray(value)) place.children = this.#items(value, path, scope);
    else if (isObject(value)) place.children = this.#fields(fieldsOf(value), path, scope);
    return place;
  }

  #child(name: Step, value: Json, parent: Path | undefined, guess: Entry | undefined, scope?: Entry): Place {
    const path = parent && [...parent, name];
    const claim = path && this.#claims.get(formatPath(path));
    const source = claim ?? (guess && (!path || this.isFree(guess)) ? guess : undefined);
    return this.place(name, value, path, source, scope ?? source ?? guess);
  }

  #fields(fields: [Step, Json][], path: Path | undefined, scope: Entry | undefined): Place[] {
    const items = Array.isArray(scope?.value) ? scope.children : undefined;
    const named = new Map((items ? items[0] : scope)?.children.map((child) => [child.name, child]));
    // A list that became a map: the item that holds the key, and in it the field that holds the value.
    const byKey = indexBy(items ?? [], (item): Json[] => item.children.map((field) => field.value));
    return fields.map(([name, value]) => {
      const item = byKey.get(name)?.[0];
      const guess = item ? (item.children.findLast((field) => equal(field.value, value)) ?? item) : named.get(name);
      return this.#child(name, value, path, guess);
    });
  }

  #items(items: Json[], path: Path | undefined, scope: Entry | undefined): Place[] {
    if (!scope) return items.map((item, index) => this.#child(index, item, path, undefined));
    if (!Array.isArray(scope.value)) return this.#itemsFromOther(items, path, scope);
    let twins: Map<string, Entry[]> | undefined;
    return items.map((item, index) => {
      if (equal(scope.children[index]?.value, item)) return this.#child(index, item, path, scope.children[index]);
      // An author's function may have reordered the list.
      twins ??= indexBy(scope.children.toReversed(), ({ value }) => [canonicalJson(value)]);
      const twin = twins.get(canonicalJson(item))?.pop();
      return twin ? this.place(index, item, undefined, twin) : this.#child(index, item, path, scope.children[index]);
    });
  }

  /** A map that became a list of pairs, or a value that became a list of one. */
  #itemsFromOther(items: Json[], path: Path | undefined, scope: Entry): Place[] {
    const named = new Map<Json, Entry>(scope.children.map((child) => [child.name, child]));
    return items.map((item, index) => {
      const whole = items.length === 1 && equal(item, scope.value);
      if (whole && !isObject(item)) return this.place(index, item, undefined, spellingOf(scope));
      const keys = whole ? [] : fieldsOf(item).map(([, field]) => named.get(field));
      const pair = keys.find((entry) => entry && !this.placed.has(entry));
      const place = this.#child(index, item, path, undefined, pair ?? scope);
      if (!pair || this.placed.has(pair)) return place;
      const holder = place.children.findLast((field) => !field.source && equal(field.value, pair.value)) ?? place;
      this.adopt(holder, pair);
      [holder.above, place.above] = [[], holder.above];
      // The fields of the pair keep the order that the codec gave them.
      for (const field of place.children) field.offset = pair.offset;
      return place;
    });
  }
}

/** Pairs what hooks and custom functions moved: a value that is left over once on each side. */
function pairLeftovers(pairing: Pairing, source: Entry, target: Place): void {
  const marks = ({ name, value }: Entry | Place): string[] => {
    if (typeof value === "object") return [];
    const telling = typeof value !== "boolean" && value !== "" && value !== 0 && value !== 1;
    return [canonicalJson([name, value]), ...(telling ? [canonicalJson(value)] : [])];
  };
  const entries = indexBy(descendants(source), (entry) => (pairing.placed.has(entry) ? [] : marks(entry)));
  const places = indexBy(descendants(target), (place) => (place.source ? [] : marks(place)));
  for (const [mark, [place, ...otherPlaces]] of places) {
    const [entry, ...others] = entries.get(mark) ?? [];
    if (!place || !entry || others.length + otherPlaces.length > 0) continue;
    if (!place.source && !pairing.placed.has(entry)) pairing.adopt(place, entry);
  }
}

/**
 * Sorts fields as they stood in the source.
 * A new parent stands where its first field stood, new metadata after the kind, and other new fields last.
 */
function sortFields(place: Place): number {
  const [kind, metadata] = ["kind", "metadata"].map((key) => place.children.find(({ name }) => name === key));
  if (metadata && kind?.source) metadata.offset = kind.source.offset + 1;
  const offsets = new Map(place.children.map((child) => [child, sortFields(child)]));
  const offsetOf = (child: Place): number => offsets.get(child) as number;
  // A new item starts with its key, as the rules wrote it.
  const key =
    typeof place.name === "number" && !place.source && !place.children[0]?.source ? place.children[0] : undefined;
  if (isObject(place.value))
    place.children.sort((a, b) => Number(b === key) - Number(a === key) || offsetOf(a) - offsetOf(b));
  return (
    place.source?.offset ??
    place.offset ??
    [...offsets.values()].reduce((a, b) => Math.min(a, b), Number.MAX_SAFE_INTEGER)
  );
}

export interface Pairs {
  readonly root: Place;
  /** Where each entry of the source went, if anywhere. */
  readonly placed: ReadonlyMap<Entry, Place>;
}

/** Lays out the converted value, and tells for each of its places which entry of the source it came from. */
export function pairUp(source: Entry, target: Json, follow: Follow): Pairs {
  const pairing = new Pairing(claimsOf(source, target, follow));
  const root = pairing.place("", target, [], source);
  pairLeftovers(pairing, source, root);
  sortFields(root);
  return { root, placed: pairing.placed };
}
