import { ConversionError } from "../../errors.ts";
import { canonicalJson } from "../../json/text.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { Direction } from "../direction.ts";
import { labelOf } from "../direction.ts";
import { describePath, type Patch, type PatchStep } from "../patch.ts";
import { BYTES_PER_VALUE, compress, MAX_UNPACKED_BYTES, type UnpackBudget, weigh } from "./compression.ts";
import { type Entry, patchesText } from "./format.ts";

/** What the API server allows for the names and values of all annotations of an object. */
export const MAX_ANNOTATION_BYTES = 262_144;

/** So many annotations would take about half the limit, and writing each one before packing them would be wasted. */
export const MAX_SEPARATE_ENTRIES = 1000;

type Entries = ReadonlyMap<string, Entry>;

function byteLength(texts: readonly string[]): number {
  return new TextEncoder().encode(texts.join("")).length;
}

function textsOfOthers(annotations: JsonObject): string[] {
  return Object.entries(annotations).flat().map(String);
}

function textsOfOurs(entries: Entries): string[] {
  return [...entries].flatMap(([name, { text }]) => [name, text]);
}

/** By how much our entries and the object's other annotations exceed the limit. */
export function excessBytes(others: JsonObject, entries: Entries): number {
  return byteLength([...textsOfOthers(others), ...textsOfOurs(entries)]) - MAX_ANNOTATION_BYTES;
}

/** Whether our entries take more than half the limit, or more than the other annotations leave. */
export function needsPacking(others: JsonObject, entries: Entries): boolean {
  let length = 0;
  for (const [name, { text }] of entries) length += name.length + text.length;
  for (const name in others) length += name.length + String(others[name]).length;
  // One UTF-16 unit is at most three bytes.
  if (length * 3 <= MAX_ANNOTATION_BYTES / 2) return false;
  return byteLength(textsOfOurs(entries)) > MAX_ANNOTATION_BYTES / 2 || excessBytes(others, entries) > 0;
}

/** Whether these patches would take far more room than the whole value that they repair, or more than is to spare. */
export function outweigh(patches: readonly Patch[], value: Json): boolean {
  const [parts, whole] = [compress(patchesText(patches)).length, compress(canonicalJson(value)).length];
  return parts > 2 * whole + 4096 || (parts > whole && parts > MAX_ANNOTATION_BYTES / 2);
}

/** Descends for as long as one field holds a good part of the bytes. */
function heaviestPath(patches: readonly Patch[]): string {
  const anyItem: PatchStep = { kind: "index", index: 0 };
  let rest = patches.map((patch) => {
    const text = patchesText([patch]);
    const steps = patch.path.map((step) => (typeof step === "string" ? step : anyItem));
    return { steps, bytes: text.length > 2048 ? compress(text).length : text.length };
  });
  for (const path: PatchStep[] = []; ; ) {
    const weights = new Map<PatchStep | undefined, number>();
    for (const { steps, bytes } of rest)
      weights.set(steps[path.length], (weights.get(steps[path.length]) ?? 0) + bytes);
    const [step, bytes = 0] = [...weights].sort((a, b) => b[1] - a[1])[0] ?? [];
    const total = rest.reduce((sum, patch) => sum + patch.bytes, 0);
    if (step === undefined || (path.length > 1 && bytes * 4 < total)) return describePath(path);
    rest = rest.filter(({ steps }) => steps[path.length] === step);
    path.push(step);
  }
}

function doesNotFit(problem: string, direction: Direction | undefined, patches: readonly Patch[]): ConversionError {
  return new ConversionError(
    `the fields that this version cannot hold do not fit in annotations: ${problem}. This path is the largest of them. ` +
      "Make it or the object's other annotations smaller, add the field to the other version, or discard(...) it.",
    { link: direction && labelOf(direction), path: heaviestPath(patches) },
  );
}

export function tooLarge(excess: number, unpacked: ReadonlyMap<Direction, readonly Patch[]>): ConversionError {
  const [direction, patches = []] =
    [...unpacked].sort((a, b) => patchesText(b[1]).length - patchesText(a[1]).length)[0] ?? [];
  const problem = `compressed, they exceed the API server's ${MAX_ANNOTATION_BYTES} bytes by ${excess}`;
  return doesNotFit(problem, direction, patches);
}

/** Fails rather than store what would unpack past our own limit, and so be dropped on the way back. */
export function checkUnpackedSize(
  direction: Direction,
  patches: () => readonly Patch[],
  length: number,
  budget: UnpackBudget,
): void {
  // Text of this length cannot weigh more, so small entries need no counting.
  const atMost = length * (BYTES_PER_VALUE + 1);
  budget.bytes -= atMost < MAX_UNPACKED_BYTES / 100 ? atMost : weigh(new TextEncoder().encode(patchesText(patches())));
  if (budget.bytes < 0)
    throw doesNotFit(`they exceed ${MAX_UNPACKED_BYTES} bytes before compression`, direction, patches());
}
