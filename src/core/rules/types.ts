import type { Untyped } from "../crd/crd.ts";
import type { Schema, SchemaType } from "../crd/schema.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { ResolvedPath } from "./resolve-path.ts";
import type { Any, Phantom } from "./typed-paths.ts";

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

/** Translates one value. Each side gives undefined for a value that it cannot express, which is then preserved. */
export interface Codec<Left = Any, Right = Any> {
  readonly crdshift: "codec";
  /** The function that made it, such as `durationToSeconds`; `codec` for an author's own. */
  readonly name: string;
  /** Its arguments, as data. */
  readonly args: readonly Json[];
  /** Whether `invert` has exchanged its sides. The other members already reflect that. */
  readonly inverted: boolean;
  /** The types that it needs on the left and on the right. */
  readonly types: readonly [SchemaType, SchemaType];
  /** @default { kind: "code" } */
  readonly structure?: CodecStructure;
  /** Set by `normalize`. */
  readonly normalizes?: boolean;
  readonly rationed?: { readonly up: Rationed; readonly down: Rationed };
  /** Whether two values of one side, which it translates alike, differ only in spelling. Without it, all such do. */
  sameValue?(a: Json, b: Json): boolean;
  /** Throws a `DefinitionError` if its arguments do not suit the two places, in the ways that it is used. */
  check?(left: ResolvedPath, right: ResolvedPath, ways: { up: boolean; down: boolean }): void;
  /** Never present: it only carries the types. */
  readonly values?: Phantom<[Left, Right]>;
  up(value: Json, target: Schema): Json | undefined;
  down(value: Json, target: Schema): Json | undefined;
}

export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { -readonly [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;

type ReadOnly = "The source is read-only: change the draft";

/** A list of the source. It cannot be changed, and unlike `readonly Item[]` it can be assigned to a list of the draft. */
interface SourceList<Item> extends Array<Item> {
  readonly [index: number]: Item;
  readonly length: number;
  push(this: ReadOnly, ...items: Item[]): number;
  pop(this: ReadOnly): Item | undefined;
  shift(this: ReadOnly): Item | undefined;
  unshift(this: ReadOnly, ...items: Item[]): number;
  splice(this: ReadOnly, start: number, count?: number, ...items: Item[]): Item[];
  reverse(this: ReadOnly): Item[];
  sort(this: ReadOnly, compare?: (a: Item, b: Item) => number): this;
}

/** What an author's function may read: any part may be missing, as in a server-side apply. */
export type Source<T> = 0 extends 1 & T
  ? T
  : T extends readonly (infer Item)[]
    ? SourceList<Source<Item>>
    : T extends object
      ? { readonly [Key in keyof T]?: Source<T[Key]> }
      : T;

export type Draft<T> = 0 extends 1 & T ? T : DeepPartial<T>;

export interface CustomFunctions<Left, Right> {
  readonly up?: (source: Source<Left>, draft: Draft<Right>) => void;
  readonly down?: (source: Source<Right>, draft: Draft<Left>) => void;
}

/** A prefix of `under`: one path for both versions, or the left and the right one. */
export type Prefix = string | readonly [left: string, right: string];

/**
 * Rules are plain data, which converting, checking and explaining each read in their own way. `Left` and
 * `Right` are the types of custom code, and `Scope` tells the compiler where the rule stands.
 */
export type Rule<Left = Any, Right = Any, Scope = Any> = {
  readonly crdshift: "rule";
  readonly scope?: Phantom<Scope>;
} & (
  | { readonly rule: "move"; readonly from: string; readonly to: string; readonly codec?: Codec }
  | { readonly rule: "copy"; readonly from: string; readonly to: string; readonly codec?: Codec }
  | {
      readonly rule: "fold";
      readonly from: string;
      readonly to: string;
      readonly codec?: Codec;
      readonly prefer: "old" | "new";
    }
  | {
      readonly rule: "fill";
      readonly version: string;
      readonly path: string;
      readonly value: Json | ((source: Any) => unknown);
    }
  | { readonly rule: "discard" | "consume" | "keep"; readonly version: string; readonly path: string }
  | {
      readonly rule: "listKey" | "exclusive";
      readonly version: string;
      readonly path: string;
      readonly fields: readonly string[];
    }
  | { readonly rule: "hide"; readonly version: string; readonly path: string; readonly when?: (value: Any) => unknown }
  | {
      readonly rule: "union";
      readonly version: string;
      readonly path: string;
      readonly discriminator: string;
      /** The field that each value of the discriminator names. */
      readonly members: Readonly<Record<string, string>>;
    }
  | { readonly rule: "under"; readonly prefixes: readonly Prefix[]; readonly rules: readonly Rule[] }
  | ({
      readonly rule: "custom";
      /** The prefix of the `under` that it stood in, once that is spelled out. */
      readonly prefix?: readonly [left: string, right: string];
    } & CustomFunctions<Left, Right>)
);

/** A rule with whole paths: `under` has been spelled out. */
export type FlatRule = Exclude<Rule, { rule: "under" }>;

/** The correspondence between two versions, used in both directions. */
export interface Link<Versions = Untyped> {
  readonly crdshift: "link";
  readonly from: string;
  readonly to: string;
  readonly rules: readonly Rule[];
  /** Never present: it only carries the types. They are partial, so that an untyped link suits every CRD. */
  readonly types?: Partial<Versions>;
}

export interface ExternalCall {
  /** The final target of the conversion; on the way back, which preservation runs too, this link's own target. */
  readonly desiredAPIVersion: string;
  /** The `request` option of the conversion: one object for all the runs that serve one review. */
  readonly request: ConvertRequest;
}

/** One direction that another program converts. Where the opposite direction exists too, the pair is lossless. */
export interface ExternalLink {
  readonly crdshift: "external-link";
  readonly from: string;
  readonly to: string;
  /** Names the converter in messages and in the digest. */
  readonly name: string;
  /** Gives one object for each, in order, and changes none of its input. It fails with a `ConversionError`. */
  run(objects: readonly JsonObject[], call: ExternalCall): Promise<JsonObject[]>;
}

/** What the caller knows of the review that it serves. The core only hands it to external links. */
export interface ConvertRequest {
  readonly uid?: string;
  /** How long the caller will wait for the whole review. */
  readonly timeoutMs?: number;
}

export type VersionName<Versions> = keyof Versions & string;
