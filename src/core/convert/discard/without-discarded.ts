import type { Path } from "../../json/path.ts";
import { removeAt } from "../../json/tree.ts";
import type { JsonObject } from "../../json/value.ts";
import { withoutDerived } from "../../mapping/derived.ts";
import { fullBudget } from "../../preserve/stored/compression.ts";
import { derivedFields, effectsOf, hopsOf } from "../routes.ts";
import type { Conversion } from "../types.ts";
import { manifestCopies, withCopy } from "./manifest-copies.ts";

function consumedOnTheWay(conversion: Conversion, from: string, to: string): Path[] {
  const route = conversion.route(from, to) ?? [];
  return hopsOf(route)
    .flatMap((hop) => effectsOf(conversion, "remove", ...hop).filter(({ version }) => version === hop[0]))
    .filter(({ fate }) => fate === "consumed")
    .flatMap(({ version, path }) => conversion.translate(version, from, path))
    .flatMap(({ path, exact }) => (exact ? [path] : []));
}

function withoutDiscardedCopies(conversion: Conversion, object: JsonObject, to: string): JsonObject {
  return [...manifestCopies(conversion, object, fullBudget())].reduce((rest, copy) => {
    const secrets = copy.versions.flatMap((version) => conversion.discards(version, to));
    return withCopy(rest, copy, removeAt(withoutDiscardedCopies(conversion, copy.manifest, to), secrets));
  }, object);
}

/**
 * The object less all that `discard`, `consume` and `derive` drop on the way to a version, and with the spellings of
 * `normalize`: what a round trip must give, apart from what the rules make of a dropped value.
 *
 * @example
 * const back = users.convert(users.convert(user, "v3"), "v1");
 * expect(withoutPreserved(back)).toEqual(withoutDiscarded(users, user, "v3"));
 */
export function withoutDiscarded<T extends object>(conversion: Conversion, object: T, version: string): T {
  const from = String((object as JsonObject).apiVersion);
  const respelled = conversion.respell(object, version) as JsonObject;
  const underived = withoutDerived(derivedFields(conversion, from, version), respelled);
  return removeAt(withoutDiscardedCopies(conversion, underived, version), [
    ...conversion.discards(from, version),
    ...consumedOnTheWay(conversion, from, version),
  ]) as T;
}
