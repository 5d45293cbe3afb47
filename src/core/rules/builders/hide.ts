import { ITEM, isWildcard, type Step } from "../../json/path.ts";
import { resolveBelow } from "../resolve-path.ts";
import { defineRule, demand, describe, placeOf, type Rule } from "../rule.ts";
import type { PlaceOf, SideOf, Source, VersionIn } from "../typed-arguments.ts";
import type { Any, IsOpen, List, PathIn } from "../typed-paths.ts";

/** What the test is given: each item where the path names a list, and otherwise the value. */
type Tested<T, Path extends string> =
  IsOpen<T> extends true
    ? Any
    : Source<NonNullable<Path extends `${string}${"[]" | "*"}` ? T : T extends List<infer Item> ? Item : T>>;

/**
 * The value is not shown in the other version, even if that could hold it, and is preserved. With `when`, that goes
 * only for a value, or for each item of a list, for which `when` holds.
 *
 * @example
 * hide("v2", "spec.triggers", (trigger) => trigger.type === "Image");
 */
export function hide<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  when?: (value: Tested<PlaceOf<S, V, P>, P>) => unknown,
): Rule<S> {
  return defineRule("hide", { version, path, when }, (site) => {
    const place = site.at(version, path);
    demand(
      when === undefined || typeof when === "function",
      `The test of hide must be a function, as in hide("v2", "spec.steps", (step) => step.type === "Wait").`,
    );
    const eachItem = when !== undefined && place.schema.type === "array" && !isWildcard(place.path.at(-1) as Step);
    const tested = eachItem ? resolveBelow(place, ITEM) : place;
    return {
      description: describe("hidden", place, when ? "by a test" : "by a rule"),
      effects: [{ effect: "remove", ...placeOf(tested), fate: "hidden", when }],
    };
  });
}
