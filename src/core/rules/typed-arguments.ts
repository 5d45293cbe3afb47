import type { Json } from "../json/value.ts";
import type {
  Any,
  FieldIn,
  FieldOf,
  HasPath,
  IsLiteral,
  IsOpen,
  IsUnion,
  ItemOf,
  KeyOf,
  List,
  PathIn,
  TypeAt,
} from "./typed-paths.ts";
import type { Codec, Source } from "./types.ts";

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

type Part<S, Name extends keyof Scope<0, 0, 0, 0, 0>> = IsOpen<S> extends true ? Any : OrAny<S[Name & keyof S]>;
export type LeftOf<S> = Part<S, "left">;
export type RightOf<S> = Part<S, "right">;

/** `Inside` for a rule that stands inside `under`, and else `Outside`. */
export type IfNested<S, Inside, Outside> =
  IsOpen<S> extends true ? Outside : Part<S, "nested"> extends true ? Inside : Outside;

type WithoutGroup<Version> = Version extends `${string}/${infer Name}` ? Name : Version;

/** The type of a version's objects, if it is known which version is meant. */
export type ObjectOf<Versions, Name extends keyof Versions> = true extends IsUnion<Name> ? Any : Versions[Name];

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

/** The type at the path of a rule on one version. */
export type PlaceOf<S, Version extends string, Path extends string> = TypeAt<SideOf<S, Version>, Path>;

type Checked<Given, Valid> = [Given] extends [Valid] ? Given : Valid;

// under

/** One prefix for both versions may be missing in one of them, if all its rules are on the other. */
type CheckedPrefix<S, Given> = [Given] extends [string]
  ? PathIn<LeftOf<S>, Given> | PathIn<RightOf<S>, Given>
  : [Given] extends [readonly [infer Left extends string, infer Right extends string]]
    ? readonly [PathIn<LeftOf<S>, Left>, PathIn<RightOf<S>, Right>]
    : Given;

export type PrefixesIn<S, Given> =
  IsOpen<S> extends true
    ? Given
    : Checked<
        Given,
        Given extends List
          ? { readonly [Index in keyof Given]: CheckedPrefix<S, Given[Index]> }
          : CheckedPrefix<S, Given>
      >;

/** A union of objects, as zod has them, is one object in the CRD. */
type Merged<T> = true extends IsUnion<T> ? { [Key in KeyOf<T>]?: FieldOf<T, Key> } : T;

type AtPrefix<T, Path> =
  TypeAt<T, Path & string> extends infer Value
    ? IsOpen<Value> extends true
      ? Any
      : [NonNullable<Value>] extends [object]
        ? [ItemOf<Value>] extends [never]
          ? Merged<NonNullable<Value>>
          : NonNullable<Value>
        : Value
    : never;

/** Where only the other version has the prefix, every path is wrong, and this is what its error offers instead. */
type Missing<Path> = { [Message in `this version has no ${Path & string}`]: unknown };

type AtOwnPrefix<T, Other, Given, End extends 0 | 1> = [Given] extends [string]
  ? [HasPath<T, Given>, HasPath<Other, Given>] extends [false, true]
    ? Missing<Given>
    : AtPrefix<T, Given>
  : AtPrefix<T, [Given] extends [List] ? Given[End] : string>;

type AtPrefixes<T, Other, Given, End extends 0 | 1> = T extends unknown
  ? [Given] extends [List]
    ? { [Index in keyof Given]: AtOwnPrefix<T, Other, Given[Index], End> }[number & keyof Given]
    : AtOwnPrefix<T, Other, Given, End>
  : never;

export type ScopeUnder<S, Given> =
  IsOpen<S> extends true
    ? Any
    : Scope<
        Part<S, "from">,
        Part<S, "to">,
        AtPrefixes<LeftOf<S>, RightOf<S>, Given, 0>,
        AtPrefixes<RightOf<S>, LeftOf<S>, Given, 1>,
        true
      >;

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

type Overlap<A, B> = [KindOf<A> & KindOf<B>] extends [never] ? false : true;

/** The types of a codec's two sides, be it ours or zod's. */
export type EndsOf<Given> = Given extends {
  readonly _zod: { readonly input: infer Left; readonly output: infer Right };
}
  ? [Left, Right]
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

// fill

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
type MayFit<Given, Wanted> = true extends IsOpen<Given> | IsOpen<Wanted>
  ? true
  : [Exclude<Given, undefined>] extends [never]
    ? true
    : true extends MemberFits<Exclude<Given, undefined>, Wanted>
      ? true
      : false;

/** Inside `under` too, a function is given the whole object. Its type is known only outside. */
export type Filler<Left, Right> = Json | ((source: Source<Left> & Source<Right>) => unknown);

/** What does not fit inside a function's object or list is left out, so only its kind counts. */
type ResultFits<Result, Wanted> = [Extract<Result, object>] extends [never]
  ? MayFit<Result, Wanted>
  : Overlap<Result, Wanted>;

interface FieldNeeds<T> {
  readonly "fill needs a value of this type": T;
}

export type FillCheck<Wanted, Given> =
  IsOpen<Wanted> extends true
    ? unknown
    : (Given extends (source: never) => infer Result ? ResultFits<Result, Wanted> : MayFit<Given, Wanted>) extends false
      ? FieldNeeds<Exclude<Wanted, undefined>>
      : unknown;

// listKey, exclusive, union and hide

/** A key is a field of the item, or a path in it. */
export type KeysIn<Item, Given extends List<string>> = Checked<
  Given,
  { readonly [Index in keyof Given]: Given[Index] extends KeyOf<Item> ? Given[Index] : PathIn<Item, Given[Index]> }
>;

export type FieldsIn<T, Given extends List<string>> = Checked<
  Given,
  { readonly [Index in keyof Given]: FieldIn<T, Given[Index]> }
>;

/** The members of a union: values of its discriminator, each with a field of the object. */
export type MembersIn<T, Tag, Given extends Readonly<Record<string, string>>> = Checked<
  Given,
  {
    readonly [Value in keyof Given]: MayFit<Value, Tag> extends true
      ? FieldIn<T, Given[Value]>
      : [Extract<Tag, string>] extends [never]
        ? FieldIn<T, Given[Value]>
        : `The discriminator has no value ${Value & string}`;
  }
>;

/** What the test of `hide` is given: each item where the path names a list, and otherwise the value. */
export type Tested<T, Path extends string> =
  IsOpen<T> extends true
    ? Any
    : Source<NonNullable<Path extends `${string}${"[]" | "*"}` ? T : T extends List<infer Item> ? Item : T>>;
