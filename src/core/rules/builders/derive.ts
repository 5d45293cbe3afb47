import { defineRule, demand, describe, placeOf, type Rule } from "../rule.ts";
import type { OtherSideOf, PlaceOf, SideOf, Source, VersionIn, WholeObject } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";
import { type FillCheck, suppliedField } from "./fill.ts";

/** Inside `under` too, the function is given the whole object. Its type is known only outside. */
type Deriver<S, Version extends string> = (source: WholeObject<S, Source<OtherSideOf<S, Version>>>) => unknown;

/**
 * A field of `version` that is computed at each conversion to it, and never preserved. `undefined` leaves it out.
 *
 * @example
 * derive("v1", "status.ready", (source) => source.status?.conditions?.some(({ status }) => status === "True"));
 */
export function derive<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Compute extends Deriver<S, V> = Deriver<S, V>,
>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  value: Compute & FillCheck<PlaceOf<S, V, P>, Compute>,
): Rule<S> {
  return defineRule("derive", { version, path, value }, (site) => {
    const field = suppliedField("derive", site, version, path);
    demand(typeof value === "function", "derive needs a function of the source object. For a constant, use fill.");
    return {
      description: describe("derived", field),
      effects: [
        { effect: "remove", ...placeOf(field), fate: "consumed" },
        { effect: "supply", ...placeOf(field), value, derived: true },
      ],
    };
  });
}
