import { ConversionError } from "../errors.ts";
import { canonicalJson } from "../json/text.ts";
import { getOwn, isObject, type JsonObject } from "../json/value.ts";
import { addEntry, type Entries } from "./annotations.ts";
import { type Allowance, compress, MAX_UNPACKED_BYTES, weigh } from "./compression.ts";
import { describePlace, type Edit, type EditStep, type OwnedEdits } from "./edit.ts";
import { readEntry } from "./entry.ts";

/** What the API server allows for the names and values of all annotations of an object. */
export const MAX_ANNOTATION_BYTES = 262_144;

function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

function texts(entries: Entries): string[] {
  return [...entries].flatMap(([name, { text }]) => [name, text]);
}

/** Descends for as long as one field holds most of the bytes. */
function heaviestPlace(edits: readonly Edit[]): string {
  const sizeOf = (edit: Edit): number => {
    const text = canonicalJson(edit);
    return text.length > 2048 ? compress(text).length : text.length;
  };
  let rest = edits.map((edit) => ({ steps: edit.p, bytes: sizeOf(edit) }));
  const path: EditStep[] = [];
  for (;;) {
    const name = (step: EditStep | undefined): EditStep | undefined =>
      step === undefined || typeof step === "string" ? step : 0;
    const weights = new Map<EditStep | undefined, number>();
    for (const { steps, bytes } of rest)
      weights.set(name(steps[path.length]), (weights.get(name(steps[path.length])) ?? 0) + bytes);
    const [step, bytes = 0] = [...weights].sort((a, b) => b[1] - a[1])[0] ?? [];
    if (step === undefined || (path.length > 1 && bytes * 4 < rest.reduce((sum, edit) => sum + edit.bytes, 0)))
      return describePlace(path);
    rest = rest.filter(({ steps }) => name(steps[path.length]) === step);
    path.push(step);
  }
}

function tooLarge(problem: string, byLink: ReadonlyMap<string, Edit[]>): ConversionError {
  const [link, edits = []] =
    [...byLink].sort((a, b) => canonicalJson(b[1]).length - canonicalJson(a[1]).length)[0] ?? [];
  return new ConversionError(
    `the fields that this version cannot hold do not fit in annotations: ${problem}. This path is the largest of them. ` +
      "Make it or the object's other annotations smaller, add the field to the other version, or discard(...) it.",
    { link: link?.replace(">", " -> "), path: heaviestPlace(edits) },
  );
}

/**
 * Keeps the annotations within the API server's limit, or fails. Past half of it, all entries of a link are packed into
 * one, which is far smaller but lets server-side apply remove hidden fields only together. Nothing is ever truncated.
 */
export function fitEntries(object: JsonObject, entries: Entries, isKnown: (link: string) => boolean): void {
  const given = getOwn(object.metadata, "annotations");
  const others = isObject(given) ? [...Object.keys(given), ...Object.values(given)].map(String) : [];
  let length = others.reduce((sum, text) => sum + text.length, 0);
  for (const [name, { text }] of entries) length += name.length + text.length;
  // One UTF-16 unit is at most three bytes.
  if (length * 3 <= MAX_ANNOTATION_BYTES / 2) return;

  const [room, ours] = [MAX_ANNOTATION_BYTES - byteLength(others.join("")), byteLength(texts(entries).join(""))];
  if (ours <= room && ours <= MAX_ANNOTATION_BYTES / 2) return;
  const allowance = { bytes: MAX_UNPACKED_BYTES };
  const byLink = new Map<string, Edit[]>();
  const readable: string[] = [];
  for (const [name, entry] of entries) {
    const edits = entry.link !== undefined && isKnown(entry.link) ? readEntry(entry, allowance) : undefined;
    if (entry.link === undefined || !Array.isArray(edits)) continue;
    const known = byLink.get(entry.link) ?? [];
    for (const edit of edits) known.push(edit);
    byLink.set(entry.link, known);
    readable.push(name);
  }
  for (const name of readable) entries.delete(name);
  for (const [link, edits] of byLink) addEntry(entries, link, { owner: [], edits });
  const excess = byteLength(texts(entries).join("")) - room;
  if (excess > 0)
    throw tooLarge(`compressed, they exceed the API server's ${MAX_ANNOTATION_BYTES} bytes by ${excess}`, byLink);
}

/** So many annotations would take about half the limit, and writing each one first would be wasted. */
const MAX_SEPARATE = 1000;

export function packIfMany(groups: readonly OwnedEdits[]): readonly OwnedEdits[] {
  return groups.length > MAX_SEPARATE ? [{ owner: [], edits: groups.flatMap(({ edits }) => edits) }] : groups;
}

/** Fails rather than store what would unpack past our own limit, and so be dropped on the way back. */
export function checkUnpackedSize(link: string, groups: readonly OwnedEdits[], room: Allowance): void {
  const edits = groups.flatMap((group) => group.edits);
  room.bytes -= weigh(new TextEncoder().encode(canonicalJson(edits)));
  if (room.bytes < 0)
    throw tooLarge(`they exceed ${MAX_UNPACKED_BYTES} bytes before compression`, new Map([[link, edits]]));
}
