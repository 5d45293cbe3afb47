import { ConversionError } from "../errors.ts";
import { canonicalJson, parseJson } from "../json/text.ts";
import { isObject, type JsonObject, MAX_DEPTH, nestsDeeper } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import { type Allowance, compress, decompress } from "./compression.ts";
import { describePlace, type Edit, type EditStep, type OwnedEdits } from "./edit.ts";
import { MAX_KEY_DEPTH } from "./lists/identity.ts";

// The text of one annotation. Users' clusters store it, so every later release must read what this file writes.

export const ENTRY_FORMAT = 1;
const COMPRESS_ABOVE = 2048;
/** Roomier than what the webhook accepts, for callers of the library. Text that is too short to compress cannot reach it. */
const MAX_VALUE_DEPTH = 4 * MAX_DEPTH;

/** One of our annotations. */
export interface Entry {
  readonly text: string;
  /** The direction whose source it describes, as `v1>v2`; undefined in a newer format. */
  readonly link: string | undefined;
  /** Its parsed text, if that is at hand. */
  readonly body?: JsonObject;
}

export function directionName(from: string, to: string): string {
  return `${from}>${to}`;
}

function member(key: string, value: unknown): string {
  return value === undefined ? "" : `"${key}":${canonicalJson(value)},`;
}

/** Canonical JSON, written out because this runs for every hidden field. `link` makes it a whole annotation. */
function editText(edit: Edit, skip: number, link?: string): string {
  const [format, path] = [link && ENTRY_FORMAT, skip === 0 ? edit.p : edit.p.slice(skip)];
  const head =
    member("b", edit.b) + member("c", edit.c) + member("f", format) + member("i", edit.i) + member("l", link);
  const middle = member("m", edit.m) + member("o", edit.o) + member("p", path) + member("s", edit.s);
  const tail =
    member("t", edit.t) + member("u", edit.u) + member("v", edit.v) + member("w", edit.w) + member("x", edit.x);
  return `{${(head + middle + tail).slice(0, -1)}}`;
}

export function writeEntry(link: string, { owner, edits }: OwnedEdits): Entry {
  // Edits that share an annotation have paths relative to its own.
  const listed = lazy(() => `[${edits.map((edit) => editText(edit, owner.length)).join(",")}]`);
  const head = { f: ENTRY_FORMAT, l: link, p: owner };
  const single = edits.length === 1 && edits[0]?.p.length === owner.length;
  const plain = single ? editText(edits[0] as Edit, 0, link) : `{"e":${listed()},${canonicalJson(head).slice(1)}`;
  if (plain.length <= COMPRESS_ABOVE) return { text: plain, link };
  if (edits.some(({ v }) => nestsDeeper(v, MAX_VALUE_DEPTH))) {
    throw new ConversionError(`it nests more than ${MAX_VALUE_DEPTH} deep, and cannot be preserved.`, {
      path: describePlace(owner),
    });
  }
  const packed = canonicalJson({ ...head, z: compress(listed()) });
  return {
    text: packed.length < plain.length || packed.length < new TextEncoder().encode(plain).length ? packed : plain,
    link,
  };
}

/** Reads as much as tells where an annotation belongs; undefined if it is garbage. */
export function openEntry(text: unknown): Entry | undefined {
  try {
    const body = parseJson(text as string);
    if (typeof text !== "string" || !isObject(body) || !Number.isInteger(body.f)) return undefined;
    if ((body.f as number) > ENTRY_FORMAT) return { text, link: undefined };
    return body.f === ENTRY_FORMAT && typeof body.l === "string" && Array.isArray(body.p)
      ? { text, link: body.l, body }
      : undefined;
  } catch {
    return undefined;
  }
}

function isIndex(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function isText(value: unknown): boolean {
  return typeof value === "string";
}

function isKey(value: unknown): boolean {
  return isObject(value) && !nestsDeeper(value, MAX_KEY_DEPTH);
}

function isItemRef(value: unknown): boolean {
  if (!Array.isArray(value)) return isKey(value) || isIndex(value);
  return isText(value[0]) && optional(value[1], isIndex) && optional(value[2], isKey) && value.length <= 3;
}

function listOf(check: (item: unknown) => boolean): (value: unknown) => boolean {
  return (value) => Array.isArray(value) && value.every(check);
}

const isPath = listOf((step) => isText(step) || isItemRef(step));
const isTextList = listOf(isText);
const isRefList = listOf(isItemRef);

function optional(value: unknown, check: (value: unknown) => boolean): boolean {
  return value === undefined || check(value);
}

/** Throws unless the stored object is an edit. */
function toEdit(stored: unknown, base: readonly EditStep[]): Edit {
  const { p: relative, v, w, t, m, c, x, i, b, o, s, u } = stored as Edit;
  const p = base.length === 0 ? relative : [...base, ...relative];
  const sound =
    Array.isArray(relative) &&
    isPath(p) &&
    p.length <= MAX_DEPTH &&
    !nestsDeeper(v, MAX_VALUE_DEPTH) &&
    [w, t, s, u].every((text) => optional(text, isText)) &&
    optional(m, isIndex) &&
    optional(x, isTextList) &&
    optional(b, isItemRef) &&
    optional(o, isRefList) &&
    (i === undefined || (isIndex(i) && v !== undefined && typeof (p.at(-1) ?? "") !== "string"));
  if (!sound) throw new TypeError("not an edit");
  return { p, v, w, t, m, c: c === undefined ? c : 1, x, i, b, o, s, u };
}

/** The edits of an annotation, with whole paths, or the reason why it is unusable. */
export function readEntry(entry: Entry, allowance: Allowance): Edit[] | string {
  const body = entry.body ?? (parseJson(entry.text) as JsonObject);
  try {
    if (body.e === undefined && body.z === undefined) return [toEdit(body, [])];
    const parts = (body.e ?? parseJson(decompress(body.z as string, allowance))) as unknown[];
    return parts.map((part) => toEdit(part, body.p as EditStep[]));
  } catch {
    return allowance.bytes < 0 ? "it unpacks past the limit" : "it is malformed";
  }
}
