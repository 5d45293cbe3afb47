import { type $ZodType, safeDecode, safeEncode } from "zod/v4/core";
import { DefinitionError, hasTag } from "../../errors.ts";
import { clone, type Json } from "../../json/value.ts";
import { quote, type ResolvedPath } from "../resolve-path.ts";
import type { EndsOf } from "../typed-arguments.ts";
import type { Any } from "../typed-paths.ts";
import type { BuiltCodec } from "./definition.ts";
import { type Codec, type CodecDefinition, defineCodec, inverse, structureOf } from "./definition.ts";

/** One of ours, or any `z.codec` of zod, whose input is the left side. */
export type AnyCodec = Codec | $ZodType;

/** For a codec that takes any type of scalar, and so cannot say by its `types` that it takes no list or object. */
export function checkSingleValues(name: string, ...places: ResolvedPath[]): void {
  const several = places.find(({ schema }) => schema.type === "array" || schema.type === "object");
  if (several === undefined) return;
  throw new DefinitionError(
    `${name}() maps one value, and ${quote(several.path)} holds several. End both paths with [] or .*.`,
  );
}

/**
 * Your own codec. Return undefined for a value that the other side cannot express: it is left out and preserved.
 *
 * @example
 * move("spec.ordinal", "spec.index", codec<number, number>({ up: (n) => n - 1, down: (n) => n + 1 }));
 */
export function codec<Left = Any, Right = Any>(functions: Codec<Left, Right>): BuiltCodec<Left, Right> {
  if (typeof functions?.up !== "function" || typeof functions.down !== "function") {
    throw new DefinitionError("A codec needs both functions: codec({ up, down }).");
  }
  // The author's code gets a copy, so that it cannot change the object being converted.
  return defineCodec("codec", [], {
    types: ["any", "any"],
    structure: { kind: "code" },
    up: (value) => functions.up(clone(value) as Left) as Json | undefined,
    down: (value) => functions.down(clone(value) as Right) as Json | undefined,
  });
}

/** What an author gave as a codec: one of ours, one of zod's, or just the two functions. */
export function toCodec(given: AnyCodec): CodecDefinition {
  if (hasTag(given, "codec")) return given as CodecDefinition;
  if (typeof given !== "object") {
    throw new DefinitionError(
      "This is not a codec. Call one, as in durationToSeconds(), or write codec({ up, down }).",
    );
  }
  if (!("_zod" in given)) return codec(given) as CodecDefinition;
  return toCodec({ up: (value) => safeDecode(given, value).data, down: (value) => safeEncode(given, value).data });
}

/**
 * The same codec with its sides exchanged.
 *
 * @example
 * move("spec.args", "spec.command", invert(split(" "))); // ["a", "b"] and "a b"
 */
export function invert<Given extends AnyCodec>(given: Given): BuiltCodec<EndsOf<Given>[1], EndsOf<Given>[0]> {
  return inverse(toCodec(given)) as Codec;
}

/**
 * The same codec, except that spellings which it treats as equal are not preserved: they come back as the codec writes
 * them, and need no annotation. What a codec of ours rounds off or cannot express is still preserved.
 *
 * @example
 * move("spec.timeout", "spec.timeoutSeconds", normalize(durationToSeconds())); // "90m" comes back as "1h30m0s"
 */
export function normalize<Given extends AnyCodec>(given: Given): BuiltCodec<EndsOf<Given>[0], EndsOf<Given>[1]> {
  const codec = toCodec(given);
  const { kind } = structureOf(codec);
  if (kind === "listToItem" || kind === "itemToList") {
    throw new DefinitionError("singleton() has no spellings to normalize. To drop the further items, use a codec.");
  }
  return { ...codec, normalizes: true } as Codec;
}
