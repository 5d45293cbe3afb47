import { type Path, samePath } from "../json/path.ts";
import { getAt, removeAt } from "../json/tree.ts";
import { getOwn, isEmptyObject, type JsonObject } from "../json/value.ts";
import { translate } from "../mapping/translate.ts";
import { addEntry, type Entries, takeEntries } from "../preserve/annotations.ts";
import { type Allowance, BYTES_PER_VALUE } from "../preserve/compression.ts";
import type { Direction, Steps } from "../preserve/direction.ts";
import { type Edit, type OwnedEdits, restoredPlaces } from "../preserve/edit.ts";
import { checkEdit } from "../preserve/edit-check.ts";
import { directionName, readEntry } from "../preserve/entry.ts";
import { capture, type Merged, merge } from "../preserve/merge.ts";
import type { StillThere } from "../preserve/restore.ts";
import { labelOf, runDirection } from "../preserve/run-direction.ts";
import { checkUnpackedSize, packIfMany } from "../preserve/size-limit.ts";
import type { ConvertOptions } from "./types.ts";

export interface Secrets {
  /** Their places before the hop, as far as the rules say. */
  readonly paths: readonly Path[];
  /** Removes them from an object at either end of the hop. */
  scrub(object: JsonObject, version: string): Steps<JsonObject>;
}

/** What one object carries from hop to hop. */
export interface Journey {
  readonly original: JsonObject;
  readonly entries: Entries;
  /** How much its annotations may still unpack to, as read and as written. */
  readonly allowance: Allowance;
  readonly room: Allowance;
  readonly options: ConvertOptions;
  /** Looks back over the hops so far; each one renews it. */
  stillThere?: StillThere;
  /** What the way from this hop on discards; undefined if the conversion discards nothing, or the hop leads away. */
  secrets(direction: Direction): Secrets | undefined;
}

function takeEdits(
  direction: Direction,
  { entries, allowance, options, original }: Journey,
): { edits: Edit[]; adopted: Set<Edit> } {
  const edits: Edit[] = [];
  const adopted = new Set<Edit>();
  for (const [annotation, entry] of takeEntries(entries, directionName(direction.from, direction.to))) {
    const read = readEntry(entry, allowance);
    let reason = typeof read === "string" ? read : undefined;
    for (const edit of typeof read === "string" ? [] : read) {
      const place = checkEdit(direction.place, edit);
      if (typeof place === "string") reason = place;
      else edits.push(edit);
      if (typeof place !== "string" && place.shared && edit.c === undefined) adopted.add(edit);
    }
    if (reason !== undefined) options.onDropped?.({ annotation, reason }, original);
  }
  return { edits, adopted };
}

/** Once our annotations are in it, an empty map of annotations looks like none. So it is stored, and never deleted. */
function withEmptyAnnotations(groups: OwnedEdits[], source: JsonObject, target: JsonObject): OwnedEdits[] {
  if (groups.length === 0 || !isEmptyObject(getOwn(target.metadata, "annotations"))) return groups;
  const p = ["metadata", "annotations"];
  const others = groups.filter(({ owner }) => !samePath(owner as Path, p));
  const wasEmpty = isEmptyObject(getOwn(source.metadata, "annotations"));
  return wasEmpty ? [...others, { owner: p, edits: [{ p, v: {}, c: 1 }] }] : others;
}

function store(direction: Direction, groups: readonly OwnedEdits[], journey: Journey): void {
  const { entries, options, original, room } = journey;
  if (options.onHidden) {
    for (const path of restoredPlaces(groups.flatMap(({ edits }) => edits))) {
      options.onHidden({ link: labelOf(direction), version: direction.from, path }, original);
    }
  }
  if (options.preserve === false) return;
  const link = directionName(direction.from, direction.to);
  let stored = 0;
  for (const group of packIfMany(groups)) {
    const { text } = addEntry(entries, link, group);
    // Deflate packs at most about a thousand bytes into one.
    stored += text.length * (text.includes('"z":"') ? 1100 : 1);
  }
  if (stored * (BYTES_PER_VALUE + 1) > room.bytes) checkUnpackedSize(link, groups, room);
}

/** Takes an object across one link: converts it, restores what was hidden in it, and stores what is hidden now. */
export function* hop(direction: Direction, object: JsonObject, journey: Journey): Steps<JsonObject> {
  const { reverse, table } = direction;
  const { scrub, paths = [] } = journey.secrets(direction) ?? {};
  // The object itself holds these fields. Such entries came from a copied manifest, or round a cycle of external links.
  takeEntries(journey.entries, directionName(direction.from, direction.to));

  // Stored fingerprints may be of list items with the secret in them. So while entries wait to be restored it travels
  // on, to the link that discards it, and is only kept out of what is stored.
  const waiting = journey.entries.size > 0;
  const sent = scrub && !waiting ? yield* scrub(object, direction.from) : object;
  const arrived = yield* runDirection(direction, sent);
  if (reverse === undefined) {
    journey.stillThere = undefined;
    return arrived;
  }
  const { edits, adopted } = takeEdits(reverse, journey);
  const { stillThere } = journey;
  const merged: Merged =
    edits.length > 0 ? yield* merge(reverse, sent, arrived, edits, adopted, stillThere) : { object: arrived };
  journey.stillThere = (path) =>
    translate(reverse.table, path).some(
      (found) =>
        found.exact && !found.oneWay && ((getAt(sent, found.path) ?? null) !== null || stillThere?.(found.path)),
    );

  if (journey.options.preserve === false && !journey.options.onHidden) return merged.object;

  const target = scrub ? yield* scrub(merged.object, direction.to) : merged.object;
  const source = removeAt(scrub && waiting ? yield* scrub(sent, direction.from) : sent, table.source.consumed);
  const forward = source === sent ? arrived : undefined;
  const groups = yield* capture(direction, source, target, {
    forward,
    dropped: paths.length > 0 ? [...paths, ...table.source.consumed] : table.source.consumed,
    back: target === merged.object ? merged.back : undefined,
  });
  store(direction, withEmptyAnnotations(groups, source, target), journey);
  return merged.object;
}
