import type { Path } from "../../json/path.ts";
import { removeAt } from "../../json/tree.ts";
import type { JsonObject } from "../../json/value.ts";
import { readVersion } from "../../rules/links.ts";
import { effectsOf, hopsOf } from "../routes.ts";
import type { Conversion } from "../types.ts";
import { readLastApplied, replaceLastApplied } from "./last-applied.ts";

function consumedOnTheWay(conversion: Conversion, from: string, to: string): Path[] {
  const route = conversion.route(from, to) ?? [];
  return hopsOf(route)
    .flatMap((hop) => effectsOf(conversion, "remove", ...hop).filter(({ version }) => version === hop[0]))
    .filter(({ fate }) => fate === "consumed")
    .flatMap(({ version, path }) => conversion.translate(version, from, path))
    .flatMap(({ path, exact }) => (exact ? [path] : []));
}

/**
 * The object less all that `discard` and `consume` drop on the way to a version, and with the spellings of `normalize`:
 * what a round trip must give.
 *
 * @example
 * const back = users.convert(users.convert(user, "v3"), "v1");
 * expect(withoutPreserved(back)).toEqual(withoutDiscarded(users, user, "v3"));
 */
export function withoutDiscarded<T extends object>(conversion: Conversion, object: T, version: string): T {
  const from = String((object as JsonObject).apiVersion);
  let scrubbed = conversion.respell(object, version) as JsonObject;
  const manifest = readLastApplied(scrubbed);
  const applied = readVersion(conversion.crd, manifest?.apiVersion);
  if (manifest && "name" in applied) {
    scrubbed = replaceLastApplied(scrubbed, manifest, removeAt(manifest, conversion.discards(applied.name, version)));
  }
  return removeAt(scrubbed, [
    ...conversion.discards(from, version),
    ...consumedOnTheWay(conversion, from, version),
  ]) as T;
}
