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
