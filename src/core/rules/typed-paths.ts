import type { Untyped } from "../crd/crd.ts";

// The compiler's reading of a path: what `parsePath` and `resolvePath` do when a conversion is defined, done on types.
// Where it cannot tell, as for a path of type `string` or an untyped CRD, it accepts, and leaves the check to them.

export type Any = Untyped[string];

/** Carries a type for the compiler to infer, and never makes two values incompatible. */
// biome-ignore lint/suspicious/noEmptyInterface: a member would make them so, and an alias would lose the type.
export interface Phantom<_Carried> {}

/** True for `any` and `unknown`. */
export type IsOpen<T> = unknown extends T ? true : false;

export type IsUnion<T, All = T> = T extends unknown ? ([All] extends [T] ? false : true) : never;

/** Whether the type is one known text, and not `string`, a template or a choice. */
export type IsLiteral<Text extends string> =
  Record<never, never> extends Record<Text, true> ? false : true extends IsUnion<Text> ? false : true;

export type List<Item = unknown> = readonly Item[];

export type ItemOf<T> = IsOpen<T> extends true ? Any : T extends List<infer Item> ? Item : never;

/** The keys of an object. Those of a map are `string`. */
export type KeyOf<T> = T extends List ? never : T extends object ? `${keyof T & (string | number)}` : never;

export type FieldOf<T, Name> = T extends List ? never : T extends object ? T[Name & keyof T] : never;

/** The keys that an object declares, without the `string` of a map or of unknown fields. */
type DeclaredKey<T> = T extends List
  ? never
  : T extends object
    ? keyof { [Key in keyof T as string extends Key ? never : Key]: 0 } & string
    : never;

/** A walk ends with the type that it found, or with the valid paths that are nearest to the wrong one. */
type Found<T> = { found: T };
type Wrong<Valid extends string> = { valid: Valid };

type WithField<
  Done extends string,
  Name extends string,
> = Name extends `${string}${"." | "[" | "]" | "*" | " "}${string}`
  ? `${Done}["${Name}"]`
  : Done extends ""
    ? Name
    : `${Done}.${Name}`;

/** The paths that are one step longer than `Done`, or `Done` itself if it names a scalar. */
type Stop<T, Done extends string> =
  | WithField<Done, DeclaredKey<T>>
  | (T extends List ? `${Done}[]` : never)
  | (string extends KeyOf<T> ? (Done extends "" ? "*" : `${Done}.*`) : never) extends infer Next extends string
  ? Wrong<[Next] extends [never] ? Done : Next>
  : never;

type Enter<Parent, Child, Done extends string, Step extends string, Rest extends string> = [Child] extends [never]
  ? Stop<Parent, Done>
  : Walk<Child, Rest, `${Done}${Step}`>;

/** Splits `b.c` and `b[].c` into `b` and what follows. */
type FirstName<Text extends string> = (Text extends `${infer Head}.${string}` ? Head : Text) extends infer Part
  ? Part extends `${infer Name}[${string}`
    ? Name
    : Part & string
  : never;

type WalkField<
  T,
  Text extends string,
  Done extends string,
  Dot extends string,
  Name extends string = FirstName<Text>,
> = Text extends `${Name}${infer Rest}`
  ? Name extends ""
    ? Stop<T, Done>
    : Enter<
        T,
        FieldOf<T, Name extends "*" ? (string extends KeyOf<T> ? string : never) : Name>,
        Done,
        `${Dot}${Name}`,
        Rest
      >
  : never;

type WalkSelector<T, Key extends string, Value extends string, Rest extends string, Done extends string> = [
  ItemOf<T>,
] extends [never]
  ? Stop<T, Done>
  : IsOpen<ItemOf<T>> extends true
    ? Found<Any>
    : Key extends KeyOf<ItemOf<T>>
      ? Walk<ItemOf<T>, Rest, `${Done}[${Key}=${Value}]`>
      : Wrong<`${Done}[${DeclaredKey<ItemOf<T>>}=${Value}]${Rest}`>;

/** Follows `Text` from a value of type `T`, which the path `Done` has led to. */
type Walk<T, Text extends string, Done extends string> =
  IsOpen<T> extends true
    ? Found<Any>
    : Text extends ""
      ? Found<T>
      : Text extends `[]${infer Rest}`
        ? Enter<T, ItemOf<T>, Done, "[]", Rest>
        : Text extends `["${infer Name}"]${infer Rest}`
          ? Enter<T, FieldOf<T, Name>, Done, `["${Name}"]`, Rest>
          : Text extends `[${infer Key}=${infer Tail}`
            ? Tail extends `"${infer Value}"]${infer Rest}`
              ? WalkSelector<T, Key, `"${Value}"`, Rest, Done>
              : Tail extends `${infer Value}]${infer Rest}`
                ? WalkSelector<T, Key, Value, Rest, Done>
                : Stop<T, Done>
            : Done extends ""
              ? WalkField<T, Text, Done, "">
              : Text extends `.${infer Rest}`
                ? WalkField<T, Rest, Done, ".">
                : Stop<T, Done>;

/** One walk for each type of `T`, since a path inside `under` must hold at each prefix. Escapes are left unread. */
type Walks<T, Path extends string> =
  IsLiteral<Path> extends false
    ? Found<Any>
    : Path extends `${string}\\${string}`
      ? Found<Any>
      : T extends unknown
        ? Walk<T, Path, "">
        : never;

type ValidPaths<Walked> = Walked extends Wrong<infer Valid> ? Valid : never;

export type HasPath<T, Path extends string> = [ValidPaths<Walks<T, Path>>] extends [never] ? true : false;

/** `Path` if `T` has it. Otherwise the valid paths at its first wrong step, which the error lists and the editor offers. */
export type PathIn<T, Path extends string> =
  IsOpen<T> extends true ? Path : CheckedPath<T, Path> | GenericPath<T, Path>;

/**
 * Accepts a path whose type is a type parameter, as in an author's helper. The compiler puts off a conditional type on one, and
 * then refuses every argument; but it does look up an index by the parameter's constraint.
 */
type GenericPath<T, Path extends string> = { right: Path; wrong: never }[Path extends unknown
  ? HasPath<T, Path> extends true
    ? "right"
    : "wrong"
  : never];

type CheckedPath<T, Path extends string> = [Path] extends [""]
  ? Path | ValidPaths<Stop<T, "">>
  : HasPath<T, Path> extends true
    ? Path
    : Exclude<ValidPaths<Walks<T, Path>>, Path>;

type FoundTypes<Walked> = Walked extends Found<infer T> ? T : Any;

/** The type at a path. It is `any` for a wrong one, so that one mistake gives one error. */
export type TypeAt<T, Path extends string> = IsOpen<T> extends true ? Any : FoundTypes<Walks<T, Path>>;

/** `Name` if objects of this type have such a field, and otherwise those that they have. */
export type FieldIn<T, Name extends string> =
  IsOpen<T> extends true ? Name : IsLiteral<Name> extends false ? Name : Name extends KeyOf<T> ? Name : DeclaredKey<T>;
