import { ConversionError } from "../../errors.ts";
import { hash } from "../../json/hash.ts";
import { canonicalJson, parseJson } from "../../json/text.ts";
import { isObject, type Json, type JsonObject, MAX_DEPTH, nestsDeeper } from "../../json/value.ts";
import { MAX_KEY_DEPTH } from "../lists/keys.ts";
import { MAX_SKETCH_LEAVES, MAX_SKETCHED_ITEMS, SKETCH_HASH_LENGTH, type Sketch } from "../lists/sketch.ts";
import { describePath, type ItemRef, type Patch, type PatchGroup, type PatchPath, type PatchStep } from "../patch.ts";
import { compress, decompress, type UnpackBudget } from "./compression.ts";

// Annotation format 1, and the only file that knows its letters. Users' clusters store it and fleets roll back, so every
// release must read what any other writes: members may be added, and none may change its meaning.

const FORMAT = 1;
const COMPRESS_ABOVE = 2048;
const MANY_PATCHES = 1000;
/** More than the webhook accepts, for callers of the library. Text that is too short to compress cannot reach it. */
const MAX_VALUE_DEPTH = 4 * MAX_DEPTH;

const HASH = `\\w{${SKETCH_HASH_LENGTH}}`;
const HASHES = new RegExp(HASH, "g");
const SOME_HASHES = `((?:${HASH}){0,${MAX_SKETCH_LEAVES}})`;
const SKETCH = new RegExp(`^(?:(\\d)(${HASH}))?\\.${SOME_HASHES}(?:\\.(${HASH}))?(?:/${SOME_HASHES})?$`);

type StoredRef = number | JsonObject | readonly [hash: string, index?: number, key?: JsonObject];
type StoredPath = readonly (string | StoredRef)[];

/** The kind is told by the first of `i`, `o`, `s`, `u` and `v` that is there. With none of them it is a deletion. */
interface StoredPatch {
  readonly p: StoredPath;
  readonly c?: 1;
  readonly v?: Json;
  readonly w?: string;
  readonly t?: string;
  readonly m?: number;
  readonly x?: readonly string[];
  readonly i?: number;
  readonly b?: StoredRef;
  readonly o?: readonly StoredRef[];
  readonly s?: string;
  readonly k?: string;
  readonly u?: string;
}

/** What an annotation holds beside its origin, link and path: one patch of that path, or several, plainly or compressed. */
type Content = Partial<StoredPatch> & { readonly e?: readonly StoredPatch[]; readonly z?: string };

/** Whose an annotation is, since controllers and backup tools copy annotations. Earlier releases stored neither part. */
export interface Origin {
  /** The hash of the API group and the kind. */
  readonly kind: string;
  /** The hash of the uid, in an entry for status of an object that had one. */
  readonly object: string | undefined;
}

export function originOf(group: string, kind: string, uid: Json | undefined): Origin {
  return { kind: hash([group, kind], 6), object: typeof uid === "string" && uid !== "" ? hash(uid, 8) : undefined };
}

/** One of our annotations. */
export interface Entry extends Partial<Origin> {
  readonly text: string;
  /** The direction whose source it describes, as `v1>v2`; undefined in a newer format. */
  readonly link: string | undefined;
  /** Its parsed text, if that is at hand. */
  readonly body?: JsonObject;
}

export function directionName({ from, to }: { readonly from: string; readonly to: string }): string {
  return `${from}>${to}`;
}

export function directionEnds(name: string): [from: string, to: string] {
  const [from = "", to = ""] = name.split(">");
  return [from, to];
}

function writeRef(ref: ItemRef): StoredRef {
  switch (ref.kind) {
    case "index":
      return ref.index;
    case "key":
      return ref.key;
    case "repeatableKey":
      return [ref.hash, ref.index, ref.key];
    case "content":
      return ref.index === undefined ? [ref.hash] : [ref.hash, ref.index];
  }
}

function writePath(path: PatchPath): StoredPath {
  return path.map((step) => (typeof step === "string" ? step : writeRef(step)));
}

/** Three parts with dots between them: the name's field and hash, the leaves, and the rest. Any words follow a slash. */
function writeSketch({ name, leaves, rest, words }: Sketch): string {
  const text = `${name ? name.field + name.hash : ""}.${leaves.join("")}${rest ? `.${rest}` : ""}`;
  return words.length > 0 ? `${text}/${words.join("")}` : text;
}

/** The first `depth` steps of the path are those of the annotation, and are left out. */
function writePatch(patch: Patch, depth: number): StoredPatch {
  const p = writePath(patch.path.slice(depth));
  const c = patch.hadCounterpart ? 1 : undefined;
  const x = "value" in patch && patch.toleratedSiblings.length > 0 ? patch.toleratedSiblings : undefined;
  switch (patch.kind) {
    case "set": {
      const { roundTrip: w, target: t } = patch.precondition;
      return { c, m: patch.missingParents || undefined, p, t, v: patch.value, w, x };
    }
    case "delete":
      return {
        c,
        m: patch.madeUpParents || undefined,
        p,
        t: patch.precondition.target,
        w: patch.precondition.roundTrip,
      };
    case "insertItem": {
      const b = patch.before && writeRef(patch.before);
      return { b, c, i: patch.index, m: patch.missingParents || undefined, p, v: patch.value, x };
    }
    case "reorder":
      return { c, o: patch.order.map(writeRef), p };
    case "describeList":
      return { c, k: patch.sketches.map(writeSketch).join(",") || undefined, p, s: patch.hashes.join(",") };
    case "checksum":
      return { p, u: patch.fingerprint };
  }
}

/** The patches as they are stored, before any compression. */
export function patchesText(patches: readonly Patch[], depth: number = 0): string {
  return canonicalJson(patches.map((patch) => writePatch(patch, depth)));
}

/**
 * It does not depend on the value, so that server-side apply can add and remove each hidden field by itself. It does on the
 * origin, so that a copied annotation overwrites none of the object's own.
 */
export function entryName({ kind, object }: Origin, link: string, owner: PatchPath): string {
  return hash([kind, object ?? "", link, writePath(owner) as Json], 10);
}

export function writeEntry(
  { kind, object }: Origin,
  link: string,
  { owner, patches }: PatchGroup,
): Entry & { readonly unpackedLength: number } {
  const p = writePath(owner);
  const textOf = ({ b, c, e, i, k, m, o, s, t, u, v, w, x, z }: Content): string =>
    canonicalJson({ b, c, d: object, e, f: FORMAT, g: kind, i, k, l: link, m, o, p, s, t, u, v, w, x, z });
  const stored = patches.map((patch) => writePatch(patch, owner.length));
  const single = stored.length === 1 && stored[0]?.p.length === 0 ? stored[0] : undefined;
  // Many patches repeat their keys, and so are sure to be smaller when compressed.
  const plain = stored.length > MANY_PATCHES ? undefined : textOf(single ?? { e: stored });
  if (plain && plain.length <= COMPRESS_ABOVE) return { text: plain, link, kind, object, unpackedLength: plain.length };
  if (stored.some(({ v }) => nestsDeeper(v, MAX_VALUE_DEPTH))) {
    throw new ConversionError(`it nests more than ${MAX_VALUE_DEPTH} deep, and cannot be preserved.`, {
      path: describePath(owner),
    });
  }
  const unpacked = canonicalJson(stored);
  const packed = textOf({ z: compress(unpacked) });
  const smaller = !plain || packed.length < plain.length || packed.length < new TextEncoder().encode(plain).length;
  return { text: smaller ? packed : plain, link, kind, object, unpackedLength: unpacked.length };
}

/** Reads as much as tells where an annotation belongs; undefined if it is malformed. */
export function openEntry(text: unknown): Entry | undefined {
  try {
    const body = parseJson(text as string);
    if (typeof text !== "string" || !isObject(body) || !Number.isInteger(body.f)) return undefined;
    if ((body.f as number) > FORMAT) return { text, link: undefined };
    return body.f === FORMAT && typeof body.l === "string" && Array.isArray(body.p)
      ? { text, link: body.l, kind: optional(body.g, readText), object: optional(body.d, readText), body }
      : undefined;
  } catch {
    return undefined;
  }
}

// Anyone who may update an object may write its annotations, so each reader below throws on what we would not write.

function malformed(): never {
  throw new TypeError("not a patch");
}

function readIndex(value: unknown): number {
  return Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : malformed();
}

function readText(value: unknown): string {
  return typeof value === "string" ? value : malformed();
}

function readKey(value: unknown): JsonObject {
  return isObject(value) && !nestsDeeper(value, MAX_KEY_DEPTH) ? value : malformed();
}

function readList<T>(value: unknown, read: (item: unknown) => T): T[] {
  return Array.isArray(value) ? value.map(read) : malformed();
}

function optional<T>(value: unknown, read: (value: unknown) => T): T | undefined {
  return value === undefined ? undefined : read(value);
}

function readRef(value: unknown): ItemRef {
  if (isObject(value)) return { kind: "key", key: readKey(value) };
  if (!Array.isArray(value)) return { kind: "index", index: readIndex(value) };
  if (value.length > 3) malformed();
  const [hash, index, key] = [readText(value[0]), optional(value[1], readIndex), optional(value[2], readKey)];
  return key ? { kind: "repeatableKey", key, hash, index: index ?? 0 } : { kind: "content", hash, index };
}

function readPath(value: unknown): PatchStep[] {
  return readList(value, (step) => (typeof step === "string" ? step : readRef(step)));
}

function readSketch(text: string): Sketch {
  const [, field, name, leaves = "", rest, words = ""] = SKETCH.exec(text) ?? malformed();
  return {
    name: name ? { field: Number(field), hash: name } : undefined,
    leaves: leaves.match(HASHES) ?? [],
    rest,
    words: words.match(HASHES) ?? [],
  };
}

function readPatch(stored: StoredPatch, owner: PatchPath): Patch {
  const { v: value, i, o, s, u } = stored;
  const path = owner.concat(readPath(stored.p));
  if (path.length > MAX_DEPTH || nestsDeeper(value, MAX_VALUE_DEPTH)) malformed();
  const hadCounterpart = stored.c !== undefined;
  const parents = optional(stored.m, readIndex) ?? 0;
  const precondition = { roundTrip: optional(stored.w, readText), target: optional(stored.t, readText) };
  const toleratedSiblings = stored.x === undefined ? [] : readList(stored.x, readText);
  if (i !== undefined) {
    if (value === undefined || typeof (path.at(-1) ?? "") === "string") malformed();
    const where = { index: readIndex(i), before: optional(stored.b, readRef) };
    return { kind: "insertItem", path, hadCounterpart, value, missingParents: parents, toleratedSiblings, ...where };
  }
  if (o !== undefined) return { kind: "reorder", path, hadCounterpart, order: readList(o, readRef) };
  if (s !== undefined) {
    const sketches = optional(stored.k, readText)?.split(",", MAX_SKETCHED_ITEMS).map(readSketch) ?? [];
    return { kind: "describeList", path, hadCounterpart, hashes: s === "" ? [] : readText(s).split(","), sketches };
  }
  if (u !== undefined) return { kind: "checksum", path, hadCounterpart, fingerprint: readText(u) };
  return value === undefined
    ? { kind: "delete", path, hadCounterpart, precondition, madeUpParents: parents }
    : { kind: "set", path, hadCounterpart, value, precondition, missingParents: parents, toleratedSiblings };
}

/** The patches of an annotation, with whole paths, or the reason why it is unusable. */
export function readEntry(entry: Entry, budget: UnpackBudget): Patch[] | string {
  const body = entry.body ?? (parseJson(entry.text) as JsonObject);
  try {
    if (body.e === undefined && body.z === undefined) return [readPatch(body as unknown as StoredPatch, [])];
    const owner = readPath(body.p);
    const stored = body.e ?? parseJson(decompress(body.z as string, budget));
    return readList(stored, (patch) => readPatch(patch as StoredPatch, owner));
  } catch {
    return budget.bytes < 0 ? "it unpacks past the limit" : "it is malformed";
  }
}
