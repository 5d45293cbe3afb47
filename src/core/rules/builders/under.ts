import type { Crd } from "../../crd/crd.ts";
import type { Rule } from "../rule.ts";
import type { Checked, LeftOf, Part, RightOf, Scope } from "../typed-arguments.ts";
import type { Any, FieldOf, HasPath, IsOpen, IsUnion, ItemOf, KeyOf, List, PathIn, TypeAt } from "../typed-paths.ts";

/** One path for both versions, or the left and the right one. */
type Prefix = string | readonly [left: string, right: string];

/** One prefix for both versions may be missing in one of them, if all its rules are on the other. */
type CheckedPrefix<S, Given> = [Given] extends [string]
  ? PathIn<LeftOf<S>, Given> | PathIn<RightOf<S>, Given>
  : [Given] extends [readonly [infer Left extends string, infer Right extends string]]
    ? readonly [PathIn<LeftOf<S>, Left>, PathIn<RightOf<S>, Right>]
    : Given;

type PrefixesIn<S, Given> =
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

type ScopeUnder<S, Given> =
  IsOpen<S> extends true
    ? Any
    : Scope<
        Part<S, "from">,
        Part<S, "to">,
        AtPrefixes<LeftOf<S>, RightOf<S>, Given, 0>,
        AtPrefixes<RightOf<S>, LeftOf<S>, Given, 1>,
        true
      >;

/**
 * The same rules below several prefixes.
 *
 * @example
 * under(["spec.steps[]", "spec.sidecars[]"], [move("resources", "computeResources")]);
 */
export function under<S = Any, const Prefixes extends string | readonly Prefix[] = string | readonly Prefix[]>(
  prefixes: PrefixesIn<S, Prefixes>,
  rules: readonly Rule<ScopeUnder<S, Prefixes>>[],
): Rule<S> {
  const rule: Rule & { prefixes: readonly Prefix[]; rules: readonly Rule[] } = {
    crdshift: "rule",
    rule: "under",
    prefixes: (typeof prefixes === "string" ? [prefixes] : prefixes) as readonly Prefix[],
    rules,
    // It reads `this`, so that a tool may copy the rule with other `rules`, as it may a link.
    compile(site) {
      return this.prefixes.flatMap((prefix) => {
        const [left, right] = typeof prefix === "string" ? [prefix, prefix] : prefix;
        return site.below(left, right).compile(this.rules);
      });
    },
  };
  return rule;
}

/** The types of one version of each of these CRDs. */
type VersionOf<Kinds, Version> = Kinds extends Crd<infer Versions> ? Versions[Version & keyof Versions] : never;

/** The versions that all of these CRDs have. */
type CommonVersion<Kinds> = keyof (Kinds extends Crd<infer Versions> ? Versions : never) & string;

type SharedScope<Kinds, From, To> = Scope<From, To, VersionOf<Kinds, From>, VersionOf<Kinds, To>, false>;

/**
 * The type of rules that are written outside their link, so that the compiler checks them against each kind in `Kinds`.
 * With `At` they are for `under`, and are checked against what lies at that path.
 *
 * @example
 * const shared: Rules<typeof backup, "v1beta1", "v1", "spec"> = [move("schedule", "policy.schedule")];
 * link("v1beta1", "v1", [under("spec", shared)]);
 */
export type Rules<
  Kinds,
  From extends CommonVersion<Kinds>,
  To extends CommonVersion<Kinds>,
  At extends string = never,
> = readonly Rule<[At] extends [never] ? SharedScope<Kinds, From, To> : ScopeUnder<SharedScope<Kinds, From, To>, At>>[];
