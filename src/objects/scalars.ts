import RandExp from "randexp";
import type { Shape } from "../core/crd/openapi.ts";
import { canonicalJson } from "../core/json/text.ts";
import type { Json } from "../core/json/value.ts";
import { Random } from "./random.ts";
import { AWKWARD_TEXT, DURATIONS, FRACTIONS, formatSamples, INTEGERS, WIDE_INTEGERS, WORDS } from "./samples.ts";
import { countFaults } from "./shape.ts";

/** A part of each named class. A part is enough, since RE2 itself judges every string that comes of it. */
const CLASSES: Readonly<Record<string, string>> = {
  ...{ alnum: "a-zA-Z0-9", alpha: "a-zA-Z", ascii: " -~", blank: " ", digit: "0-9", graph: "!-~", lower: "a-z" },
  ...{ print: " -~", punct: "!-/", space: " ", upper: "A-Z", word: "\\w", xdigit: "0-9a-fA-F" },
  ...{ L: "a-zA-Zé", Ll: "a-z", Lu: "A-Z", N: "0-9", Nd: "0-9", P: "!,.", S: "+=", Z: " ", Zs: " ", M: "\u0301" },
  ...{ Latin: "a-z", Greek: "α-ω", Cyrillic: "а-я", Han: "日本語", Hiragana: "あ-ん", Katakana: "ア-ン" },
};
const RE2_TOKEN =
  /\\Q(.*?)(?:\\E|$)|\[:(\w+):\]|\\p(?:\{(\w+)\}|(\w))|\\x\{(\w+)\}|\(\?[imsU-]+[:)]|\(\?P?<\w+>|[*+?}]\?|\\.|./gsu;

/** Respells what RE2 has and randexp lacks. */
function forRandExp(pattern: string): string {
  let inClass = false;
  return pattern.replace(RE2_TOKEN, (token, quoted, posix, long, short, hex) => {
    if (quoted !== undefined) return quoted.replace(/[^\w\s]/g, "\\$&");
    const name = posix ?? long ?? short;
    if (name !== undefined) return inClass ? (CLASSES[name] ?? "a") : `[${CLASSES[name] ?? "a"}]`;
    if (hex !== undefined) return `\\u${hex.padStart(4, "0")}`;
    if (token === "[" || token === "]") inClass = token === "[";
    if (inClass) return token;
    if (token.startsWith("(?")) return token.endsWith(")") ? "" : "(?:";
    if (token === "\\A" || token === "\\z") return "";
    return /^[*+?}]\?$/.test(token) ? token.charAt(0) : token;
  });
}

/** Strings that probably match, the same ones on every call. `stretch` is how far an open repetition may run. */
function patternCandidates(pattern: string, count: number, stretch: number): string[] {
  try {
    const source = forRandExp(pattern);
    const generator = new RandExp(source, /\(\?[msU]*i/.test(pattern) ? "i" : "");
    const random = new Random(stretch);
    for (const character of source.match(/[^ -~]/gu) ?? []) generator.defaultRange.add(character.codePointAt(0) ?? 32);
    generator.max = stretch;
    generator.randInt = (low, high) => low + random.below(high - low + 1);
    return Array.from({ length: count }, () => generator.gen());
  } catch {
    return [];
  }
}

const KEYWORDS = [
  ...["format", "pattern", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["multipleOf", "default", "allOf", "anyOf", "oneOf", "not"],
];

/** Whether a scalar is valid on every server. To be sure of that, it must be one of our samples of its format, or an exact multiple. */
export function isSafe(shape: Shape, value: Json): boolean {
  const { format, pattern, multipleOf } = shape.node;
  if (countFaults(shape, value, false) > 0) return false;
  if (typeof value === "string") return pattern !== undefined || (formatSamples(format)?.includes(value) ?? true);
  if (multipleOf === undefined) return true;
  return Math.abs(Number(value)) < 2 ** 31 && Number.isInteger(Number(value) / Number(multipleOf));
}

function textCandidates(shape: Shape): string[] {
  const { pattern, format } = shape.node;
  const known = formatSamples(format);
  if (typeof pattern === "string") {
    const valid = (texts: readonly string[]): string[] => [...new Set(texts)].filter((text) => isSafe(shape, text));
    const formatted = valid(known ?? []);
    if (formatted.length > 0) return formatted;
    const found = valid([...WORDS, ...DURATIONS, ...AWKWARD_TEXT, ...patternCandidates(pattern, 24, 2)]);
    for (let stretch = 4; found.length < 4 && stretch <= 4 * Math.max(shape.least, 2); stretch *= 2) {
      const texts = patternCandidates(pattern, 60, stretch);
      found.push(...valid([...texts, ...texts.map((text) => text.slice(0, shape.most).padEnd(shape.least, "a"))]));
    }
    return found.sort((a, b) => a.length - b.length);
  }
  if (known) return [...known];
  const plain = [...Array.from({ length: 10 }, () => WORDS).flat(), ...AWKWARD_TEXT];
  const longest = shape.most <= 64 ? ["m".repeat(shape.most)] : [];
  return [...plain.map((text) => text.padEnd(shape.least, "x")), ...longest];
}

function numberCandidates({ node, type }: Shape): (number | bigint)[] {
  const step = Number(node.multipleOf ?? 1);
  const bounds = [node.minimum, node.maximum].filter((bound) => bound !== undefined) as (number | bigint)[];
  const near = [0, ...bounds.map(Number)].flatMap((bound) =>
    (bound === 0 && step === 1 ? [] : [0, 1, -1, 2, -2, 5]).map((count) => (Math.round(bound / step) + count) * step),
  );
  const middle = bounds.length === 2 ? [(Number(bounds[0]) + Number(bounds[1])) / 2] : [];
  const safe = (value: number | bigint): boolean => typeof value === "bigint" || Math.abs(value) < 2 ** 53;
  const wide = node.format === "int64" || type === "int-or-string" || type === "any";
  const all = [
    ...INTEGERS,
    ...(wide ? WIDE_INTEGERS : []),
    ...bounds,
    ...near,
    ...middle,
    ...(type === "number" ? FRACTIONS : []),
  ];
  // Adding 0 turns -0, which JSON cannot carry, into 0.
  return all.filter(safe).map((value) => (typeof value === "number" ? value + 0 : value));
}

function candidates(shape: Shape): Json[] {
  if (shape.type === "boolean") return [false, true];
  if (shape.type === "string") return textCandidates(shape);
  if (shape.type === "integer" || shape.type === "number") return numberCandidates(shape);
  const numbers = numberCandidates(shape);
  const mixed = [...numbers, ...numbers, ...textCandidates(shape)];
  return shape.type === "any" ? [...mixed, false, true, false, true, ...FRACTIONS] : mixed;
}

const byKeywords = new Map<string, readonly Json[]>();
const byShape = new WeakMap<Shape, readonly Json[]>();

/**
 * The scalars to draw from for a shape, the simplest first. They are valid, unless nothing valid was found.
 * Matching patterns is slow, so this is worked out once for all shapes with the same keywords.
 */
export function scalarPool(shape: Shape): readonly Json[] {
  let pool = shape.enum ?? byShape.get(shape);
  if (pool !== undefined) return pool;
  const key = canonicalJson([shape.type, KEYWORDS.map((keyword) => shape.node[keyword])]);
  pool = byKeywords.get(key);
  if (pool === undefined) {
    const all = candidates(shape);
    const valid = all.filter((value) => isSafe(shape, value));
    const preset = shape.node.default;
    // A value equal to the default is where preservation has most to get wrong.
    if (preset !== undefined && typeof preset !== "object") valid.push(...Array(1 + (valid.length >> 3)).fill(preset));
    pool = valid.length > 0 ? valid : [all[0] ?? "a"];
    byKeywords.set(key, pool);
  }
  byShape.set(shape, pool);
  return pool;
}
