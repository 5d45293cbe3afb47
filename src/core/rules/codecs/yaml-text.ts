import { parseDocument, stringify } from "yaml";
import { type Json, nestsDeeper } from "../../json/value.ts";
import type { Codec } from "../types.ts";
import { defineCodec } from "./codec.ts";

/** The parser recurses, and how much stack it has differs by runtime; a fixed limit keeps the result deterministic. */
const MAX_NESTING = 100;

function parse(text: Json): Json | undefined {
  if (typeof text !== "string") return undefined;
  try {
    // The check for unique keys takes quadratic time. Where a key repeats, the last wins and the text is preserved.
    const document = parseDocument(text, {
      intAsBigInt: true,
      merge: true,
      uniqueKeys: false,
      resolveKnownTags: false,
      prettyErrors: false,
      logLevel: "error",
    });
    const value: Json = document.errors.length > 0 ? undefined : document.toJS();
    return nestsDeeper(value, MAX_NESTING) ? undefined : value;
  } catch {
    // Such as an alias that is undefined, or repeated past the parser's limit.
    return undefined;
  }
}

function print(value: Json): string | undefined {
  if (nestsDeeper(value, MAX_NESTING)) return undefined;
  return stringify(value, { sortMapEntries: true, aliasDuplicateObjects: false, lineWidth: 0, compat: "yaml-1.1" });
}

/**
 * YAML text against the data that it holds. Comments and layout are preserved until the data is edited.
 *
 * @example
 * move("spec.config", "spec.config", yamlText()); // "a: 1" and { a: 1 }
 */
export function yamlText(): Codec {
  return defineCodec("yamlText", [], { types: ["string", "any"], up: parse, down: print });
}
