import { type Json, sortedKeys } from "./value.ts";

// Stored annotations and generated modules hold these hashes: any change here is a new format.
// Two 32-bit lanes absorb the value. It is quick and well spread, and makes no claim against an adversary.
let high = 0;
let low = 0;

function absorb(word: number): void {
  high = Math.imul(high ^ word, 0x9e3779b1);
  high ^= high >>> 15;
  low = Math.imul((low + word) | 0, 0x7feb352d);
  low = ((low << 13) | (low >>> 19)) ^ high;
}

function absorbText(tag: number, text: string): void {
  absorb(tag);
  absorb(text.length);
  for (let index = 0; index < text.length; index += 2) {
    absorb(text.charCodeAt(index) | (index + 1 < text.length ? text.charCodeAt(index + 1) << 16 : 0));
  }
}

function absorbValue(value: Json | undefined): void {
  if (typeof value === "string") {
    absorbText(1, value);
  } else if (typeof value !== "object" || value === null) {
    absorbText(2, String(value));
  } else if (Array.isArray(value)) {
    absorb(3);
    absorb(value.length);
    for (const item of value) absorbValue(item);
  } else {
    absorb(4);
    for (const key of sortedKeys(value)) {
      absorbText(5, key);
      absorbValue(value[key]);
    }
    absorb(6);
  }
}

const ALPHABET = "abcdefghijklmnopqrstuvwxyz234567";

/** A hash of `length` letters and digits, five bits each. The order of an object's keys does not count. */
export function hash(value: Json, length: number): string {
  high = 0x63726473;
  low = 0x68696674;
  absorbValue(value);
  let text = "";
  while (text.length < length) {
    absorb(low);
    absorb(text.length);
    for (let shift = 0; shift < 20 && text.length < length; shift += 5) text += ALPHABET[(low >>> shift) & 31];
  }
  return text;
}

/** The short hash by which a value is recognised later; undefined for an absent one. */
export function fingerprint(value: Json | undefined): string | undefined {
  return value === undefined ? undefined : hash(value, 8);
}
