import { hash } from "../json/hash.ts";
import {
  copyFields,
  getOwn,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  mapFields,
  withField,
} from "../json/value.ts";
import { PRESERVED_PREFIX } from "../rules/reserved.ts";
import { MAX_UNPACKED_BYTES } from "./compression.ts";
import { type OwnedEdits, restoredPlaces } from "./edit.ts";
import { type Entry, openEntry, readEntry, writeEntry } from "./entry.ts";

/** Our annotations of one object, by name, while it is being converted without them. */
export type Entries = Map<string, Entry>;

function annotationsOf(object: object): JsonObject {
  const annotations = getOwn(getOwn(object, "metadata"), "annotations");
  return isObject(annotations) ? annotations : {};
}

function withAnnotations(object: JsonObject, annotations: JsonObject | undefined): JsonObject {
  return { ...object, metadata: withField(object.metadata as JsonObject, "annotations", annotations) };
}

/** The object without our annotations. */
export function withoutPreserved<T extends object>(object: T): T {
  const annotations = annotationsOf(object);
  const others = mapFields(annotations, (text, name) => (name.startsWith(PRESERVED_PREFIX) ? undefined : text));
  return others === annotations
    ? object
    : (withAnnotations(object as JsonObject, isEmptyObject(others) ? undefined : others) as T);
}

/** Our annotations in the order of their names; undefined for one that is garbage. */
export function openEntries(object: object): [name: string, entry: Entry | undefined][] {
  const annotations = annotationsOf(object);
  const names = Object.keys(annotations).filter((name) => name.startsWith(PRESERVED_PREFIX));
  return names.sort().map((name) => [name, openEntry(annotations[name])]);
}

/** Removes and gives the entries of one direction. */
export function takeEntries(entries: Entries, link: string): [name: string, entry: Entry][] {
  const taken: [string, Entry][] = [];
  for (const item of entries) {
    if (item[1].link !== link) continue;
    taken.push(item);
    entries.delete(item[0]);
  }
  return taken;
}

/** The name depends on the place alone, so that server-side apply can add and remove each hidden field by itself. */
export function addEntry(entries: Entries, link: string, group: OwnedEdits): Entry {
  let digest = hash([link, group.owner as Json], 10);
  while (entries.has(PRESERVED_PREFIX + digest)) digest = hash(digest, 10);
  const entry = writeEntry(link, group);
  entries.set(PRESERVED_PREFIX + digest, entry);
  return entry;
}

export function attachEntries(object: JsonObject, entries: Entries): JsonObject {
  if (entries.size === 0) return object;
  const annotations = copyFields(annotationsOf(object));
  for (const name of [...entries.keys()].sort()) annotations[name] = (entries.get(name) as Entry).text;
  return withAnnotations(object, annotations);
}

/** What one of our annotations holds. */
export interface PreservedAnnotation {
  readonly annotation: string;
  /** The version whose fields these are, and the one that could not hold them; absent if we cannot read it. */
  readonly link?: readonly [from: string, to: string];
  readonly paths: readonly string[];
}

/** Lists what an object's annotations hold, without the values. */
export function readPreserved(object: object): PreservedAnnotation[] {
  const allowance = { bytes: MAX_UNPACKED_BYTES };
  return openEntries(object).map(([annotation, entry]) => {
    if (entry?.link === undefined) return { annotation, paths: [] };
    const edits = readEntry(entry, allowance);
    const [from = "", to = ""] = entry.link.split(">");
    return { annotation, link: [from, to], paths: typeof edits === "string" ? [] : restoredPlaces(edits) };
  });
}
