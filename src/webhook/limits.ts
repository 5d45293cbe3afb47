import { MAX_DEPTH } from "../core/json/value.ts";
import { type Reply, textReply } from "./reply.ts";

const MIB = 1024 * 1024;

export const MAX_BODY_BYTES = 32 * MIB;
export const TOO_LARGE: Reply = textReply(413, "The request body is over 32 MiB. Send fewer objects in one review.");

// A parsed `{}` takes twenty times its text, and converting may copy it several times, so the size of a body does not
// bound its memory. The number of its values does.
const VALUES_ALWAYS_ALLOWED = 100_000;
const VALUES_NEVER_EXCEEDED = 4_000_000;
const HEAP_BYTES_PER_VALUE = 800;

/** A limit that grows with the heap. It is asked only once `least` is passed, since the module is slow to load. */
function byHeap(heapBytesEach: number, least: number, most: number): number {
  const heap = globalThis.process?.getBuiltinModule?.("node:v8")?.getHeapStatistics().heap_size_limit ?? Infinity;
  return Math.max(least, Math.min(most, Math.floor(heap / heapBytesEach)));
}

/** Compressed annotations let a small review unfold into a vast answer. */
export function answerTooLong(length: number): boolean {
  return length > 40 * MIB && length > byHeap(8, 40 * MIB, 256 * MIB);
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
/** With this bit set, `[` and `]` read as `{` and `}`. */
const CURLY = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;

function countUpTo(text: string, character: string, most: number): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count <= most; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** Refuses JSON text that nests too deeply or holds too many values, before any of it is built. */
export function checkShape(text: string): Reply | undefined {
  // Nearly every review has too few brackets to reach the limit, which a native search shows at little cost.
  const brackets = countUpTo(text, "{", MAX_DEPTH) + countUpTo(text, "[", MAX_DEPTH);
  if (brackets <= MAX_DEPTH && text.length <= 2 * VALUES_ALWAYS_ALLOWED) return undefined;

  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length && values <= VALUES_NEVER_EXCEEDED; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if ((code | CURLY) === OPEN) {
      if (++depth > MAX_DEPTH) return textReply(400, `The request body is nested more than ${MAX_DEPTH} levels deep.`);
      // Each value but the first of its parent follows a comma.
      if ((text.charCodeAt(at + 1) | CURLY) !== CLOSE) values++;
    } else if ((code | CURLY) === CLOSE) {
      depth--;
    } else if (code === COMMA) {
      values++;
    }
  }
  if (values <= VALUES_ALWAYS_ALLOWED) return undefined;
  const most = byHeap(HEAP_BYTES_PER_VALUE, VALUES_ALWAYS_ALLOWED, VALUES_NEVER_EXCEEDED);
  if (values <= most) return undefined;
  const remedy = most < VALUES_NEVER_EXCEEDED ? ", or give the function more memory" : "";
  return textReply(413, `The request body holds over ${most} JSON values. Send fewer objects at once${remedy}.`);
}
