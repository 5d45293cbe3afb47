import { defineRule, describe, placeOf, type Rule } from "../rule.ts";
import type { SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";

/**
 * `custom` may read the field, and it is then dropped, as for another framework's annotation.
 *
 * @example
 * consume("v1", 'metadata.annotations["example.com/conversion-data"]');
 */
export function consume<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<S> {
  return defineRule("consume", { version, path }, (site) => {
    const place = site.at(version, path);
    return {
      description: describe("consumed", place),
      effects: [{ effect: "remove", ...placeOf(place), fate: "consumed" }],
    };
  });
}
