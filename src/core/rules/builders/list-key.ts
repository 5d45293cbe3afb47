import { acceptsType } from "../../crd/schema.ts";
import { ITEM, isSelector } from "../../json/path.ts";
import { keyPath, quote, resolveBelow } from "../resolve-path.ts";
import { defineRule, demand, describe, placeOf, type Rule } from "../rule.ts";
import type { Checked, PlaceOf, SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, ItemOf, KeyOf, List, PathIn } from "../typed-paths.ts";

/** A key is a field of the item, or a path in it. */
type KeysIn<Item, Given extends List<string>> = Checked<
  Given,
  { readonly [Index in keyof Given]: Given[Index] extends KeyOf<Item> ? Given[Index] : PathIn<Item, Given[Index]> }
>;

/**
 * Names what identifies an item of a list whose schema declares no keys. A field may be nested, as `"ref.name"` is.
 *
 * @example
 * listKey("v2", "spec.volumes", ["name"]);
 */
export function listKey<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Fields extends readonly string[] = readonly string[],
>(version: VersionIn<S, V>, path: PathIn<SideOf<S, V>, P>, fields: KeysIn<ItemOf<PlaceOf<S, V, P>>, Fields>): Rule<S> {
  const keys: readonly string[] = fields;
  return defineRule("listKey", { version, path, fields }, (site) => {
    const list = site.at(version, path);
    demand(Array.isArray(keys) && keys.length > 0, `listKey of ${quote(list.path)} needs a list of field names.`);
    demand(
      acceptsType(list.schema, []),
      `listKey needs a list, and ${quote(list.path)} is ${list.schema.type} in ${version}.`,
    );
    for (const key of keys) {
      const steps = keyPath(list.schema, key);
      demand(
        steps.every((step) => typeof step === "string" && !isSelector(step)),
        `${JSON.stringify(key)} is no key. Name one field of an item, such as "name" or "ref.name".`,
      );
      resolveBelow(list, ITEM, ...steps);
    }
    return {
      description: describe("keyed", list, keys.join(", ")),
      effects: [{ effect: "hint", ...placeOf(list), keys }],
    };
  });
}
