import { acceptsType } from "../../crd/schema.ts";
import { formatPath } from "../../json/path.ts";
import type { CodeEffect, Place } from "../effects.ts";
import { quote } from "../resolve-path.ts";
import { defineRule, demand, placeOf, type Rule, type Site } from "../rule.ts";
import type { Draft, LeftOf, RightOf, Source } from "../typed-arguments.ts";
import type { Any } from "../typed-paths.ts";

interface CustomFunctions<Left, Right> {
  readonly up?: (source: Source<Left>, draft: Draft<Right>) => void;
  readonly down?: (source: Source<Right>, draft: Draft<Left>) => void;
}

/** The values that the functions run on: those at the prefixes of `under`, or else the whole objects. */
function valuesAt(site: Site): [left: Place, right: Place] {
  if (site.prefixes.every((prefix) => prefix === "")) {
    return [
      { version: site.link.from, path: [] },
      { version: site.link.to, path: [] },
    ];
  }
  const [left, right] = [site.left(""), site.right("")];
  for (const { path, schema } of [left, right]) {
    demand(
      acceptsType(schema, {}) || acceptsType(schema, []),
      `custom changes an object or a list, and ${quote(path)} is ${schema.type}. Use move with a codec.`,
    );
  }
  return [placeOf(left), placeOf(right)];
}

/**
 * Functions that run after the other rules and change `draft`. They must be synchronous and deterministic. Inside
 * `under` they run on each value at the prefix, and otherwise on the whole object.
 *
 * @example
 * custom({
 *   up(source, draft) {
 *     if (source.spec?.replicas === 0) draft.spec = { ...draft.spec, paused: true };
 *   },
 * });
 */
export function custom<S = Any>(functions: CustomFunctions<LeftOf<S>, RightOf<S>>): Rule<S> {
  const { up, down } = functions ?? {};
  return defineRule("custom", { up, down }, (site) => {
    const given = [up, down].filter((run) => run !== undefined);
    demand(
      given.length > 0 && given.every((run) => typeof run === "function"),
      "custom needs functions, as in custom({ up(source, draft) {}, down(source, draft) {} }).",
    );
    const [left, right] = valuesAt(site);
    const effects: CodeEffect[] = [];
    if (up) effects.push({ effect: "code", from: left, to: right, run: up });
    if (down) effects.push({ effect: "code", from: right, to: left, run: down });
    const [path, target] = [formatPath(left.path), formatPath(right.path)];
    const detail = [up && "up", down && "down"].filter(Boolean).join(", ");
    return { description: { what: "custom", version: left.version, path, ...(target && { target }), detail }, effects };
  });
}
