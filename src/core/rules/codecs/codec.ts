import { type $ZodType, safeDecode, safeEncode } from "zod/v4/core";
import { DefinitionError, hasTag } from "../../errors.ts";
import { clone, type Json } from "../../json/value.ts";
import { quote, type ResolvedPath } from "../resolve-path.ts";
import type { EndsOf } from "../typed-arguments.ts";
import type { Any } from "../typed-paths.ts";
import type { Codec, CodecStructure } from "../types.ts";

const VALUE: CodecStructure = { kind: "value" };
const CODE: CodecStructure = { kind: "code" };

/** What the codec's `up` does to the shape of a value. Without a codec the value stays one value. */
export function structureOf(codec: Codec | undefined): CodecStructure {
  return codec === undefined ? VALUE : (codec.structure ?? CODE);
}

export function invertStructure(structure: CodecStructure): CodecStructure {
  switch (structure.kind) {
    case "value":
    case "code":
      return structure;
    case "listToItem":
      return { kind: "itemToList" };
    case "itemToList":
      return { kind: "listToItem" };
    case "mapToList":
      return { ...structure, kind: "listToMap" };
    case "listToMap":
      return { ...structure, kind: "mapToList" };
    case "textToFields":
      return { ...structure, kind: "fieldsToText" };
    case "fieldsToText":
      return { ...structure, kind: "textToFields" };
  }
}

/** Whether the codec only says how the members of a collection correspond, so that deeper rules may refine it. */
export function mapsMembers(codec: Codec | undefined): boolean {
  switch (structureOf(codec).kind) {
    case "listToItem":
    case "itemToList":
    case "mapToList":
    case "listToMap":
      return true;
    case "value":
    case "code":
    case "textToFields":
    case "fieldsToText":
      return false;
  }
}

/** The field of an item that holds the map's key, if the codec leads from a list to a map. */
export function listToMapKey(codec: Codec | undefined): string | undefined {
  const structure = structureOf(codec);
  return structure.kind === "listToMap" ? structure.key : undefined;
}

/** One of ours, or any `z.codec` of zod, whose input is the left side. */
export type AnyCodec = Codec | $ZodType;

type CodecParts = Pick<Codec, "types" | "structure" | "check" | "rationed" | "sameValue" | "up" | "down">;

export function defineCodec(name: string, args: Codec["args"], parts: CodecParts): Codec {
  return { crdshift: "codec", name, args, inverted: false, structure: { kind: "value" }, ...parts };
}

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
 * const not = (value: boolean) => !value;
 * move("spec.enabled", "spec.suspend", codec({ up: not, down: not }));
 */
export function codec<Left = Any, Right = Any>(functions: {
  up: (value: Left) => Right | undefined;
  down: (value: Right) => Left | undefined;
}): Codec<Left, Right> {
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

export function toCodec(given: AnyCodec): Codec {
  if (hasTag(given, "codec")) return given as Codec;
  if (typeof given !== "object" || !("_zod" in given)) {
    throw new DefinitionError(
      "This is not a codec. Call one, as in durationToSeconds(), or write codec({ up, down }).",
    );
  }
  return codec({ up: (value) => safeDecode(given, value).data, down: (value) => safeEncode(given, value).data });
}

/**
 * The same codec with its sides exchanged.
 *
 * @example
 * move("spec.args", "spec.command", invert(split(" "))); // ["a", "b"] and "a b"
 */
export function invert<Given extends AnyCodec>(given: Given): Codec<EndsOf<Given>[1], EndsOf<Given>[0]> {
  const original = toCodec(given);
  const { up, down, types, inverted, check, rationed } = original;
  return {
    ...original,
    inverted: !inverted,
    types: [types[1], types[0]],
    structure: invertStructure(structureOf(original)),
    check: check && ((left, right, ways) => check(right, left, { up: ways.down, down: ways.up })),
    rationed: rationed && { up: rationed.down, down: rationed.up },
    up: down,
    down: up,
  };
}

/**
 * The same codec, except that spellings which it treats as equal are not preserved: they come back as the codec writes
 * them, and need no annotation. What a codec of ours rounds off or cannot express is still preserved.
 *
 * @example
 * move("spec.timeout", "spec.timeoutSeconds", normalize(durationToSeconds())); // "90m" comes back as "1h30m0s"
 */
export function normalize<Given extends AnyCodec>(given: Given): Codec<EndsOf<Given>[0], EndsOf<Given>[1]> {
  const codec = toCodec(given);
  const { kind } = structureOf(codec);
  if (kind === "listToItem" || kind === "itemToList") {
    throw new DefinitionError("singleton() has no spellings to normalize. To drop the further items, use a codec.");
  }
  return { ...codec, normalizes: true };
}
