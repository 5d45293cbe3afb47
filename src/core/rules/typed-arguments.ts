import type { BuiltCodec, Codec } from "./codecs/definition.ts";
import type { Any, FieldOf, IsLiteral, IsOpen, ItemOf, KeyOf, List, TypeAt } from "./typed-paths.ts";

// The types of the builders' arguments. A builder learns where it stands from the type that its result must have: `link`
// asks for rules of its `Scope`, and `under` for rules of a narrower one. Elsewhere the scope is `any`, and anything goes.
// Each type here is the given one if that is right, and otherwise what would be, or a sentence that says what is wrong.

/** Where a rule stands: the names of its link's versions, and the types at which its paths start. */
export interface Scope<From, To, Left, Right, Nested> {
  readonly from: From;
  readonly to: To;
  readonly left: Left;
  readonly right: Right;
  /** Whether it stands inside `under`. */
  readonly nested: Nested;
}

/** While the compiler has not yet inferred a CRD's types, it passes `never` for them. */
type OrAny<T> = [T] extends [never] ? Any : T;

export type Part<S, Name extends keyof Scope<0, 0, 0, 0, 0>> = IsOpen<S> extends true ? Any : OrAny<S[Name & keyof S]>;
export type LeftOf<S> = Part<S, "left">;
export type RightOf<S> = Part<S, "right">;

/** The type of a whole object, which is known only outside `under`. */
export type WholeObject<S, T> = Part<S, "nested"> extends true ? Any : T;

type WithoutGroup<Version> = Version extends `${string}/${infer Name}` ? Name : Version;

export type LinkScope<Versions, From extends keyof Versions & string, To extends keyof Versions & string> =
  | IsLiteral<From>
  | IsLiteral<To> extends true
  ? Scope<WithoutGroup<From>, WithoutGroup<To>, Versions[From], Versions[To], false>
  : Any;

export type VersionIn<S, Version extends string> =
  IsOpen<S> extends true
    ? Version
    : IsLiteral<Version> extends false
      ? Version
      : WithoutGroup<Version> extends Part<S, "from" | "to">
        ? Version
        : Part<S, "from" | "to"> & string;

/** The type at which the paths of a rule on this version start. */
export type SideOf<S, Version extends string> =
  IsOpen<S> extends true
    ? Any
    : [WithoutGroup<Version>] extends [Part<S, "from">]
      ? LeftOf<S>
      : [WithoutGroup<Version>] extends [Part<S, "to">]
        ? RightOf<S>
        : Any;

/** The same for the link's other version. */
export type OtherSideOf<S, Version extends string> =
  IsOpen<S> extends true
    ? Any
    : [WithoutGroup<Version>] extends [Part<S, "from">]
      ? RightOf<S>
      : [WithoutGroup<Version>] extends [Part<S, "to">]
        ? LeftOf<S>
        : Any;

/** The type at the path of a rule on one version. */
export type PlaceOf<S, Version extends string, Path extends string> = TypeAt<SideOf<S, Version>, Path>;

/** `Given` if it is valid, and otherwise what would be. */
export type Checked<Given, Valid> = [Given] extends [Valid] ? Given : Valid;

// Codecs

type AnyKind = "a string" | "a number" | "a boolean" | "a list" | "an object";

type Kinds<T> = T extends string
  ? "a string"
  : T extends number | bigint
    ? "a number"
    : T extends boolean
      ? "a boolean"
      : T extends List
        ? "a list"
        : T extends object
          ? "an object"
          : never;

type KindOf<T> = IsOpen<T> extends true ? AnyKind : [Kinds<T>] extends [never] ? AnyKind : Kinds<T>;

export type Overlap<A, B> = [KindOf<A> & KindOf<B>] extends [never] ? false : true;

/** The types of a codec's two sides, be it ours or zod's. */
export type EndsOf<Given> = Given extends {
  readonly _zod: { readonly input: infer Left; readonly output: infer Right };
}
  ? [Left, Right]
  : "values" extends keyof Given
    ? Given extends BuiltCodec<infer Left, infer Right>
      ? [Left, Right]
      : [Any, Any]
    : Given extends Codec<infer Left, infer Right>
      ? [Left, Right]
      : [Any, Any];

type Misfit<Ends extends [unknown, unknown], Left, Right> =
  | Overlap<Ends[0], Left>
  | Overlap<Ends[1], Right> extends true
  ? never
  : Overlap<Ends[1], Left> | Overlap<Ends[0], Right> extends true
    ? "This codec maps the other way: wrap it in invert(...)"
    : Overlap<Ends[0], Left> extends false
      ? `The left path holds ${KindOf<Left>}, and this codec needs ${KindOf<Ends[0]>}`
      : `The right path holds ${KindOf<Right>}, and this codec gives ${KindOf<Ends[1]>}`;

export type CodecIn<S, From extends string, To extends string, Given> =
  IsOpen<S> extends true
    ? Given
    : Misfit<EndsOf<Given>, TypeAt<LeftOf<S>, From>, TypeAt<RightOf<S>, To>> extends infer Problem
      ? [Problem] extends [never]
        ? Given
        : Problem
      : never;

// Values

/** A field that may be absent, like a key of a map, proves nothing. */
type FieldsFit<Given, Wanted> = false extends {
  [Key in keyof Given]-?: Partial<Pick<Given, Key>> extends Pick<Given, Key>
    ? true
    : Key extends KeyOf<Wanted>
      ? MayFit<Given[Key], FieldOf<Wanted, Key>>
      : false;
}[keyof Given]
  ? false
  : true;

type MemberFits<Given, Wanted> =
  Given extends List<infer Item>
    ? [ItemOf<Wanted>] extends [never]
      ? false
      : MayFit<Item, ItemOf<Wanted>>
    : Given extends object
      ? "an object" extends Kinds<Wanted>
        ? FieldsFit<Given, Wanted>
        : false
      : Given extends Wanted
        ? true
        : [Extract<Wanted, Given extends bigint ? number : Given>] extends [never]
          ? false
          : true;

/** Whether some value of the given type fits: `string` may be one of an enum, and `"Nope"` is none. */
export type MayFit<Given, Wanted> = true extends IsOpen<Given> | IsOpen<Wanted>
  ? true
  : [Exclude<Given, undefined>] extends [never]
    ? true
    : true extends MemberFits<Exclude<Given, undefined>, Wanted>
      ? true
      : false;

// What an author's functions are given

type DeepPartial<T> = T extends readonly (infer Item)[]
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
