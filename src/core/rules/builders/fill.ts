import { isSelector } from "../../json/path.ts";
import { stringifyJson } from "../../json/text.ts";
import type { Json } from "../../json/value.ts";
import { checkConstant, quote, type ResolvedPath } from "../resolve-path.ts";
import { defineRule, demand, describe, placeOf, type Rule, type Site } from "../rule.ts";
import type {
  LeftOf,
  MayFit,
  Overlap,
  PlaceOf,
  RightOf,
  SideOf,
  Source,
  VersionIn,
  WholeObject,
} from "../typed-arguments.ts";
import type { Any, IsOpen, PathIn } from "../typed-paths.ts";

/** Inside `under` too, a function is given the whole object. Its type is known only outside. */
type Filler<S> = Json | ((source: WholeObject<S, Source<LeftOf<S>> & Source<RightOf<S>>>) => unknown);

/** What does not fit inside a function's object or list is left out, so only its kind counts. */
type ResultFits<Result, Wanted> = [Extract<Result, object>] extends [never]
  ? MayFit<Result, Wanted>
  : Overlap<Result, Wanted>;

interface FieldNeeds<T> {
  readonly "the field needs a value of this type": T;
}

export type FillCheck<Wanted, Given> =
  IsOpen<Wanted> extends true
    ? unknown
    : (Given extends (source: never) => infer Result ? ResultFits<Result, Wanted> : MayFit<Given, Wanted>) extends false
      ? FieldNeeds<Exclude<Wanted, undefined>>
      : unknown;

export function suppliedField(rule: string, site: Site, version: string, path: string): ResolvedPath {
  const field = site.at(version, path);
  const last = field.path.at(-1);
  demand(typeof last === "string" && !isSelector(last), `${rule} needs a field, and ${quote(field.path)} is none.`);
  return field;
}

/**
 * Supplies a field that `version` needs, where it is absent and its parent exists.
 *
 * @example
 * fill("v2", "spec.target.namespace", (source) => source.metadata?.namespace);
 */
export function fill<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Value extends Filler<S> = Filler<S>,
>(version: VersionIn<S, V>, path: PathIn<SideOf<S, V>, P>, value: Value & FillCheck<PlaceOf<S, V, P>, Value>): Rule<S> {
  return defineRule("fill", { version, path, value }, (site) => {
    const field = suppliedField("fill", site, version, path);
    if (typeof value !== "function") checkConstant(field, value);
    return {
      description: describe("filled", field, typeof value === "function" ? "by a function" : stringifyJson(value)),
      effects: [{ effect: "supply", ...placeOf(field), value }],
    };
  });
}
