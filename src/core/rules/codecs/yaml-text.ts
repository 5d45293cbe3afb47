import {
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  parseDocument,
  type ScalarTag,
  stringify,
  type Tags,
} from "yaml";
import { canonicalJson, parseJson } from "../../json/text.ts";
import { type Json, nestsDeeper } from "../../json/value.ts";
import { yamlNumber } from "../../json/yaml-numbers.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";

// Whoever may write an object chooses its text. These limits bound the time, the memory and the answer that the texts
// of one object can cost, and are fixed so that the result is the same on every machine.

/** The parser recurses, and how much stack it has differs by runtime. */
const MAX_NESTING = 100;
/** The YAML library takes microseconds and hundreds of bytes for each token. An ordinary line has eight. */
const MAX_TOKENS = 160_000;
const MAX_PRINTED_VALUES = MAX_TOKENS / 8;
/** What the library takes for a text of its own, counted as tokens. */
const DOCUMENT_COST = 24;
/** With aliases expanded. The library finds an alias by searching, so each also counts as `ALIAS_COST` values. */
const MAX_EXPANDED_VALUES = 100_000;
const ALIAS_COST = 50;
/** No Kubernetes client could read a longer integer, and printing one takes more than linear time. */
const MAX_DIGITS = 400;

/** Aliases or indentation may grow something to three times its size, and by this many characters more. */
const SPARE_CHARACTERS = 100_000;
/** So many texts of one object may each use all of that for aliases. */
const MAX_GROWING_TEXTS = 8;
/** Failing to read JSON takes microseconds, so among very many texts shorter ones are not tried. */
const MIN_JSON_LENGTH = 32;

/** It stops counting past the limit. */
function countTokens(text: string): { tokens: number; aliases: number } {
  let [tokens, aliases] = [0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token[0] === "*") aliases++;
    if (++tokens > MAX_TOKENS) break;
  }
  return { tokens, aliases };
}

function hasTooManyTokens(text: string): boolean {
  // The lexer adds a marker before each scalar, so a text has fewer than twice as many tokens as characters.
  return text.length * 2 >= MAX_TOKENS && countTokens(text).tokens > MAX_TOKENS;
}

/** The part of the most that is read as YAML which this text takes. Each alias can at most double it. */
function textShare(text: Json): number {
  if (typeof text !== "string") return 0;
  const { tokens, aliases } = countTokens(text);
  const growth = Math.min(1, (text.length * (2 ** aliases - 1)) / SPARE_CHARACTERS);
  return Math.max((tokens + DOCUMENT_COST) / MAX_TOKENS, growth / MAX_GROWING_TEXTS);
}

interface Size {
  readonly values: number;
  readonly characters: number;
}

const ENDLESS: Size = { values: Infinity, characters: Infinity };

/** The size of a parsed node's data, found without expanding its aliases. `anchors` has that of each earlier anchor. */
function expandedSize(node: unknown, anchors: Map<string, Size>): Size {
  if (isAlias(node)) {
    const { values, characters } = anchors.get(node.source) ?? ENDLESS;
    return { values: values + ALIAS_COST, characters };
  }
  const anchor = isScalar(node) || isCollection(node) ? node.anchor : undefined;
  // An alias inside its own anchor has no end.
  if (anchor) anchors.set(anchor, ENDLESS);
  const size = { values: isPair(node) ? 0 : 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0 };
  if (isScalar(node) && typeof node.value === "bigint" && size.characters > MAX_DIGITS) return ENDLESS;
  for (const child of isPair(node) ? [node.key, node.value] : isCollection(node) ? node.items : []) {
    const { values, characters } = expandedSize(child, anchors);
    size.values += values;
    size.characters += characters;
  }
  if (anchor) anchors.set(anchor, size);
  return size;
}

/** The numbers that Go reads otherwise than YAML 1.2 does: those with a leading zero, a base or an underscore. */
const GO_NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  test: /^[-+]?(?:0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(?=0\d|[\d.]+_)\d[\d_]*(?:\.[\d_]*)?(?:e[-+]?\d+)?)$/i,
  resolve: (text) => yamlNumber(text) ?? text,
};

const customTags = (tags: Tags): Tags => [GO_NUMBER, ...tags];

function parseYaml(text: string): Json | undefined {
  // The check for unique keys takes quadratic time. Where a key repeats, the last wins and the text is preserved.
  const document = parseDocument(text, {
    customTags,
    intAsBigInt: true,
    merge: true,
    uniqueKeys: false,
    resolveKnownTags: false,
    prettyErrors: false,
    logLevel: "error",
  });
  if (document.errors.length > 0) return undefined;
  const { values, characters } = expandedSize(document.contents, new Map());
  if (values > MAX_EXPANDED_VALUES || characters > 3 * text.length + SPARE_CHARACTERS) return undefined;
  // The library's own count of aliases takes quadratic time, and lets a long string through a hundred times.
  return document.toJS({ maxAliasCount: -1 });
}

function parseWith(read: (text: string) => Json | undefined): (text: Json) => Json | undefined {
  return (text) => {
    try {
      const value = typeof text === "string" ? read(text) : undefined;
      return nestsDeeper(value, MAX_NESTING) ? undefined : value;
    } catch {
      // Such as a merge of something that is no map, or a long text that is not JSON.
      return undefined;
    }
  };
}

function printWith(write: (data: Json) => string): (data: Json) => string | undefined {
  return (data) => (nestsDeeper(data, MAX_NESTING) ? undefined : write(data));
}

/** The part of the most that is printed as block YAML which this data takes: in values, or in indentation. */
function blockShare(data: Json): number {
  let [values, characters, indentation] = [0, 0, 0];
  function measure(value: Json, depth: number): void {
    if (++values > MAX_PRINTED_VALUES) return;
    if (typeof value === "string") characters += value.length;
    indentation += 2 * depth * (typeof value === "string" ? value.split("\n").length : 1);
    if (typeof value === "object" && value !== null)
      for (const child of Object.values(value)) measure(child, depth + 1);
  }
  measure(data, 0);
  // In JSON, a value takes at least two characters beside those of its text.
  return Math.max(values / MAX_PRINTED_VALUES, (indentation - 3 * (characters + 2 * values)) / SPARE_CHARACTERS);
}

function print(data: Json): string {
  // JSON is YAML too, and is quick to print and to read at any size.
  if (blockShare(data) > 1) return canonicalJson(data);
  return stringify(data, {
    sortMapEntries: true,
    aliasDuplicateObjects: false,
    lineWidth: 0,
    compat: "yaml-1.1",
    customTags,
  });
}

/**
 * YAML text against the data that it holds. Comments and layout are preserved until the data is edited.
 *
 * @example
 * move("spec.config", "spec.config", yamlText()); // "a: 1" and { a: 1 }
 */
export function yamlText(): BuiltCodec<string, unknown> {
  return defineCodec("yamlText", [], {
    types: ["string", "any"],
    up: parseWith((text) => (hasTooManyTokens(text) ? parseJson(text) : parseYaml(text))),
    down: printWith(print),
    rationed: {
      up: {
        share: textShare,
        quickly: parseWith((text) => (text.length < MIN_JSON_LENGTH ? undefined : parseJson(text))),
      },
      down: { share: (data) => blockShare(data) + DOCUMENT_COST / MAX_TOKENS, quickly: printWith(canonicalJson) },
    },
  });
}
