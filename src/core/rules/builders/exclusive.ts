import { quote, resolveBelow } from "../resolve-path.ts";
import { defineRule, demand, describe, placeOf, type Rule } from "../rule.ts";
import type { Checked, PlaceOf, SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, FieldIn, List, PathIn } from "../typed-paths.ts";

type FieldsIn<T, Given extends List<string>> = Checked<
  Given,
  { readonly [Index in keyof Given]: FieldIn<T, Given[Index]> }
>;

/**
 * These fields of one object exclude each other: none is restored beside another that a client set.
 *
 * @example
 * exclusive("v2", "spec", ["password", "passwordSecret"]);
 */
export function exclusive<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Fields extends readonly string[] = readonly string[],
>(version: VersionIn<S, V>, path: PathIn<SideOf<S, V>, P>, fields: FieldsIn<PlaceOf<S, V, P>, Fields>): Rule<S> {
  const names: readonly string[] = fields;
  return defineRule("exclusive", { version, path, fields }, (site) => {
    const object = site.at(version, path);
    demand(
      Array.isArray(names) && names.length > 1,
      `exclusive of ${quote(object.path)} needs a list of 2 or more field names.`,
    );
    for (const name of names) resolveBelow(object, name);
    return {
      description: describe("exclusive", object, names.join(", ")),
      effects: [{ effect: "hint", ...placeOf(object), exclusive: names }],
    };
  });
}
