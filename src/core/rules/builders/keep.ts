import { defineRule, describe, placeOf, type Rule } from "../rule.ts";
import type { SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";

/**
 * This object's hidden fields are restored even when its last visible field is gone.
 *
 * @example
 * keep("v2", "spec.policy");
 */
export function keep<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<S> {
  return defineRule("keep", { version, path }, (site) => {
    const place = site.at(version, path);
    return { description: describe("kept", place), effects: [{ effect: "hint", ...placeOf(place), lasting: true }] };
  });
}
