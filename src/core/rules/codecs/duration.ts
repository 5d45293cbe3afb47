import type { Schema } from "../../crd/schema.ts";
import type { Json } from "../../json/value.ts";
import type { BuiltCodec, Codec, CodecDefinition } from "./definition.ts";
import { defineCodec } from "./definition.ts";
import { isInt32 } from "./fraction.ts";

const NANOSECONDS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 6e10,
  h: 36e11,
};
const SECOND = 1_000_000_000n;
/** Go counts nanoseconds in an int64. */
const MAX_SECONDS = 9_223_372_036;
const MAX_INT32 = 2 ** 31 - 1;
const PART = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|us|µs|μs|ms|s|m|h)/y;

/**
 * The nanoseconds of a duration in Go's syntax; undefined for anything else.
 *
 * @example
 * parseDuration("90m") === parseDuration("1h30m0s"); // true
 */
export function parseDuration(text: Json): bigint | undefined {
  if (typeof text !== "string" || text.length > 256) return undefined;
  const body = text.replace(/^[+-]/, "");
  if (body === "") return undefined;
  let total = 0n;
  for (let at = 0; body !== "0" && at < body.length; at = PART.lastIndex) {
    PART.lastIndex = at;
    const [, whole, fraction = "", unit] = PART.exec(body) ?? [];
    if (unit === undefined) return undefined;
    total += (BigInt(whole + fraction) * BigInt(NANOSECONDS[unit] as number)) / 10n ** BigInt(fraction.length);
  }
  if (total / SECOND > MAX_SECONDS) return undefined;
  return text[0] === "-" ? -total : total;
}

/** The units that `format: duration` adds to Go's. The API server takes any word that starts with a long one. */
const WORDS: readonly (readonly [RegExp, number])[] = [
  [/^(?:ns$|nano)/, 1],
  [/^(?:us$|µs$|micro)/, 1e3],
  [/^(?:ms$|milli)/, 1e6],
  [/^(?:s$|sec)/, 1e9],
  [/^(?:m$|min)/, 6e10],
  [/^(?:hr?$|hour)/, 36e11],
  [/^(?:d$|day)/, 864e11],
  [/^(?:wk?$|week)/, 6048e11],
];

/** The nanoseconds of a duration such as `1d` or `2 weeks 3 days`; undefined for anything else. */
function parseWords(text: Json): bigint | undefined {
  if (typeof text !== "string" || text.length > 256) return undefined;
  const words = text.toLowerCase();
  if (!/^\s*(?:\d+\s*[a-zµ]+\s*)+$/.test(words)) return undefined;
  let total = 0n;
  for (const [, count = "", unit = ""] of words.matchAll(/(\d+)\s*([a-zµ]+)/g)) {
    const size = WORDS.find(([spelling]) => spelling.test(unit))?.[1];
    if (size === undefined) return undefined;
    total += BigInt(count) * BigInt(size);
  }
  return total / SECOND > MAX_SECONDS ? undefined : total;
}

function toSeconds(nanoseconds: bigint | undefined, target: Schema): number | undefined {
  if (nanoseconds === undefined) return undefined;
  const seconds = Number(nanoseconds / SECOND);
  return isInt32(target) ? Math.max(-MAX_INT32, Math.min(seconds, MAX_INT32)) : seconds;
}

function formatSeconds(value: Json): string | undefined {
  if (typeof value !== "number" || !Number.isInteger(value) || Math.abs(value) > MAX_SECONDS) return undefined;
  const size = Math.abs(value);
  const hours = size >= 3600 ? `${Math.floor(size / 3600)}h` : "";
  const minutes = size >= 60 ? `${Math.floor(size / 60) % 60}m` : "";
  return `${value < 0 ? "-" : ""}${hours}${minutes}${size % 60}s`;
}

function durationCodec(takesWords: () => boolean): Codec {
  function parse(text: Json): bigint | undefined {
    const inGo = parseDuration(text);
    const inWords = inGo === undefined ? parseWords(text) : undefined;
    return inWords !== undefined && takesWords() ? inWords : inGo;
  }
  return defineCodec("durationToSeconds", [], {
    types: ["string", "integer"],
    between: ({ version, path }) => durationCodec(() => version.formatAt?.(path) === "duration") as CodecDefinition,
    sameValue: (a, b) => parse(a) === parse(b),
    up: (text, target) => toSeconds(parse(text), target),
    down: formatSeconds,
  });
}

/**
 * A Go duration against whole seconds, truncated, and capped where the field is an int32. In a field of
 * `format: duration` it also reads days and weeks, as the API server does.
 *
 * @example
 * move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()); // "90m" and 5400
 */
export function durationToSeconds(): BuiltCodec<string, number> {
  return durationCodec(() => false);
}
