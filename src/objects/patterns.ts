import RandExp from "randexp";
import { Random } from "./random.ts";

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
export function patternCandidates(pattern: string, count: number, stretch: number): string[] {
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
