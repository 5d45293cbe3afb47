import { defineRule, describe, placeOf, type Rule } from "../rule.ts";
import type { SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";

/**
 * The field is never carried over and never preserved, as for a password.
 *
 * @example
 * discard("v1", "spec.password");
 */
export function discard<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<S> {
  return defineRule("discard", { version, path }, (site) => {
    const place = site.at(version, path);
    return {
      description: describe("discarded", place),
      effects: [{ effect: "remove", ...placeOf(place), fate: "discarded" }],
    };
  });
}
