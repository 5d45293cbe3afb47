// The browser build, because the other one imports Node's worker threads.
import { deflateSync, Gunzip, gzipSync, Inflate } from "fflate/browser";

/** The most that the annotations of one object may unpack to. */
export const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;

/** What a bracket or comma counts toward that limit besides its byte, since a parsed value outweighs its text by far. */
export const BYTES_PER_VALUE = 16;

/** The size of unpacked JSON, as the limit counts it. */
export function weigh(bytes: Uint8Array): number {
  let marks = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0x2c || bytes[at] === 0x5b || bytes[at] === 0x7b) marks++;
  return bytes.length + marks * BYTES_PER_VALUE;
}

/** Deflate expands at most about a thousandfold, so pieces of this size overshoot a limit by at most 4 MB. */
const PIECE = 4096;

/** What is left of that limit for one object. */
export interface UnpackBudget {
  bytes: number;
}

export function fullBudget(): UnpackBudget {
  return { bytes: MAX_UNPACKED_BYTES };
}

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += PIECE) binary += String.fromCharCode(...bytes.subarray(at, at + PIECE));
  return btoa(binary);
}

/** Raw deflate, in base64. */
export function compress(text: string): string {
  return toBase64(deflateSync(new TextEncoder().encode(text)));
}

/** Gzip without a time, in base64. */
export function gzip(text: string): string {
  return toBase64(gzipSync(new TextEncoder().encode(text), { mtime: 0 }));
}

export function gunzip(packed: string, budget: UnpackBudget): string {
  return decompress(packed, budget, Gunzip);
}

/** Throws if the data is damaged or unpacks past the budget. */
export function decompress(
  packed: string,
  budget: UnpackBudget,
  Format: typeof Inflate | typeof Gunzip = Inflate,
): string {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  const inflate = new Format((chunk, last) => {
    budget.bytes -= weigh(chunk);
    if (budget.bytes >= 0) text += decoder.decode(chunk, { stream: !last });
  });
  for (let at = 0; at < bytes.length && budget.bytes >= 0; at += PIECE) {
    inflate.push(bytes.subarray(at, at + PIECE), at + PIECE >= bytes.length);
  }
  if (budget.bytes < 0) throw new RangeError("unpacks past the limit");
  return text;
}
