import { ANY, type Schema, type SchemaType } from "../../crd/schema.ts";
import type { Json } from "../../json/value.ts";
import type { ResolvedPath } from "../resolve-path.ts";
import type { Any, Phantom } from "../typed-paths.ts";

/** Translates one value. Each function gives undefined for a value that it cannot express, which is then preserved. */
export interface Codec<Left = Any, Right = Any> {
  up(value: Left): Right | undefined;
  down(value: Right): Left | undefined;
}

/** What our functions give. Its two types are only carried, so that codecs of different types fit in one list or map. */
export interface BuiltCodec<Left, Right> extends Codec {
  /** Never present. */
  readonly values?: Phantom<[Left, Right]>;
}

/** What a codec's `up` does to the shape of a value, for those who must follow a part of it. */
export type CodecStructure =
  /** One value becomes another as a whole: by a codec of ours, or by the author's code. */
  | { readonly kind: "value" | "code" }
  /** `singleton`, and its inverse. */
  | { readonly kind: "listToItem" | "itemToList" }
  /** `mapToList`, and its inverse, with the fields of an item that hold an entry's key and value. */
  | { readonly kind: "mapToList" | "listToMap"; readonly key: string; readonly value?: string }
  /** `split` with names, and its inverse. */
  | { readonly kind: "textToFields" | "fieldsToText"; readonly fields: readonly string[] };

/** One direction of a codec that is slow on much input. All its values in one object share one allowance. */
interface Rationed {
  /** The part of that allowance which a value takes. */
  share(value: Json): number;
  /** The quicker translation that every value gets once the allowance is exceeded. */
  quickly(value: Json): Json | undefined;
}

/** All that the mapper and the tools know of a codec. An author sees the same object as a `Codec`. */
export interface CodecDefinition {
  readonly crdshift: "codec";
  /** The function that made it, such as `durationToSeconds`; `codec` for an author's own. */
  readonly name: string;
  /** Its arguments, as data. */
  readonly args: readonly Json[];
  /** Whether `invert` has exchanged its sides. The other members already reflect that. */
  readonly inverted: boolean;
  /** The types that it needs on the left and on the right. */
  readonly types: readonly [SchemaType, SchemaType];
  readonly structure: CodecStructure;
  /** Set by `normalize`. */
  readonly normalizes?: boolean;
  readonly rationed?: { readonly up: Rationed; readonly down: Rationed };
  /** Whether two values of one side, which it translates alike, differ only in spelling. Without it, all such do. */
  sameValue?(a: Json, b: Json): boolean;
  /** Throws a `DefinitionError` if its arguments do not suit the two places, in the ways that it is used. */
  check?(left: ResolvedPath, right: ResolvedPath, ways: { up: boolean; down: boolean }): void;
  /** The codec that takes this one's place between two fields, if it must know more of them than their types. */
  between?(left: ResolvedPath, right: ResolvedPath): CodecDefinition;
  /** `target` is the schema of the result. An author who calls a codec gives none. */
  up(value: Json, target?: Schema): Json | undefined;
  down(value: Json, target?: Schema): Json | undefined;
}

type CodecParts = Pick<CodecDefinition, "types" | "check" | "between" | "rationed" | "sameValue"> &
  Record<"up" | "down", (value: Json, target: Schema) => Json | undefined> & { readonly structure?: CodecStructure };

const VALUE: CodecStructure = { kind: "value" };

export function defineCodec(name: string, args: readonly Json[], { up, down, ...parts }: CodecParts): Codec {
  return {
    crdshift: "codec",
    name,
    args,
    inverted: false,
    structure: VALUE,
    ...parts,
    up: (value, target = ANY) => up(value, target),
    down: (value, target = ANY) => down(value, target),
  } as CodecDefinition;
}

/** What the codec's `up` does to the shape of a value. Without a codec the value stays one value. */
export function structureOf(codec: CodecDefinition | undefined): CodecStructure {
  return codec?.structure ?? VALUE;
}

/** Whether the codec only says how the members of a collection correspond, so that deeper rules may refine it. */
export function mapsMembers(codec: CodecDefinition | undefined): boolean {
  return ["listToItem", "itemToList", "mapToList", "listToMap"].includes(structureOf(codec).kind);
}

/** The field of an item that holds the map's key, if the codec leads from a list to a map. */
export function listToMapKey(codec: CodecDefinition | undefined): string | undefined {
  const structure = structureOf(codec);
  return structure.kind === "listToMap" ? structure.key : undefined;
}

const OPPOSITES: Readonly<Record<CodecStructure["kind"], CodecStructure["kind"]>> = {
  value: "value",
  code: "code",
  listToItem: "itemToList",
  itemToList: "listToItem",
  mapToList: "listToMap",
  listToMap: "mapToList",
  textToFields: "fieldsToText",
  fieldsToText: "textToFields",
};

/** The same codec with its sides exchanged. */
export function inverse(codec: CodecDefinition): CodecDefinition {
  const { up, down, types, inverted, structure, check, between, rationed } = codec;
  return {
    ...codec,
    inverted: !inverted,
    types: [types[1], types[0]],
    structure: { ...structure, kind: OPPOSITES[structure.kind] } as CodecStructure,
    check: check && ((left, right, ways) => check(right, left, { up: ways.down, down: ways.up })),
    between: between && ((left, right) => inverse(between(right, left))),
    rationed: rationed && { up: rationed.down, down: rationed.up },
    up: down,
    down: up,
  };
}
