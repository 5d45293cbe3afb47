import { FLOAT, yamlNumber } from "../core/json/yaml-numbers.ts";

// kubectl reads YAML with go-yaml 2, whose plain scalars follow neither YAML 1.1 nor 1.2 exactly.

export type ScalarValue = null | boolean | number | bigint | string;

function spellings(words: string, value: ScalarValue): [string, ScalarValue][] {
  const capitalized = (word: string): string => word.replace(/[a-z]/, (letter) => letter.toUpperCase());
  return words
    .split(" ")
    .flatMap((word) => [word, capitalized(word), word.toUpperCase()])
    .map((word) => [word, value]);
}

const WORDS: ReadonlyMap<string, ScalarValue> = new Map([
  ...spellings("y yes on true", true),
  ...spellings("n no off false", false),
  ...spellings("~ null", null),
  ...spellings(".inf +.inf", Number.POSITIVE_INFINITY),
  ...spellings("-.inf", Number.NEGATIVE_INFINITY),
  [".nan", Number.NaN],
  [".NaN", Number.NaN],
  [".NAN", Number.NaN],
  ["", null],
]);

/** What kubectl makes of a scalar without quotes: `yes` is true, `0644` is 420, and `=` and dates are text. */
export function resolvePlain(text: string): ScalarValue {
  const word = WORDS.get(text);
  return word === undefined ? (yamlNumber(text) ?? text) : word;
}

/** Characters that a YAML reader refuses, or takes for a line break, unless they are escaped. */
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
const SYNTAX = /^[\s!"#%&'*,>@[\]`{|}]|^[-?:](?:\s|$)|^(?:---|\.\.\.)|:(?:\s|$)|\s#|\s$|[\t\n]/;
/** Text for kubectl, but a date, a number or a special value for other tools that read the same file. */
const AMBIGUOUS =
  /^(?:=|<<|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.\d*)?|[-+]?0[xob][\da-f_+-]+)$/;

export function isPrintable(text: string): boolean {
  return !UNPRINTABLE.test(text);
}

export function doubleQuoted(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(new RegExp(UNPRINTABLE, "gu"), escaped);
}

/** In single quotes, unless the text needs an escape. */
export function singleQuoted(text: string): string {
  return isPrintable(text) && !/[\t\n]/.test(text) ? `'${text.replaceAll("'", "''")}'` : doubleQuoted(text);
}

/** Spells a value on one line, with quotes only where a reader would otherwise take it for something else. */
export function formatScalar(value: ScalarValue): string {
  // YAML 1.1 readers need the point in a float.
  if (typeof value !== "string") return String(value).replace(/^(-?\d+)e/, "$1.0e");
  const plain = resolvePlain(value) === value && isPrintable(value);
  if (plain && !SYNTAX.test(value) && !AMBIGUOUS.test(value) && !FLOAT.test(value)) return value;
  return value.includes('"') ? singleQuoted(value) : doubleQuoted(value);
}
