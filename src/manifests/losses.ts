import { visibleChanges } from "../compare/converter.ts";
import { isMereSpelling, parseText } from "../compare/spelling.ts";
import type { Conversion } from "../core/convert/types.ts";
import { withDefaults } from "../core/crd/defaults.ts";
import { schemaAt } from "../core/crd/schema.ts";
import { type Difference, differences } from "../core/json/diff.ts";
import type { Path } from "../core/json/path.ts";
import { canonicalJson } from "../core/json/text.ts";
import { eachLeaf, getAt, putAt } from "../core/json/tree.ts";
import { equal, isObject, type JsonObject } from "../core/json/value.ts";
import { withoutPreserved } from "../core/preserve/stored/annotations.ts";

// What a manifest would lose without our annotations.

/** YAML in a text may also have lost a null, as an object would, or gained an empty object that the target requires. */
function saysTheSame(change: Difference): boolean {
  const [a, b] = [change.before, change.after].map((text) => parseText(text ?? null));
  const inside = Array.isArray(a) && isObject(a[0]) && b !== undefined ? differences(a, b, "byIndex") : [change];
  return inside.every(isMereSpelling);
}

function isReordering(whole: JsonObject, rest: JsonObject, { path }: Difference): boolean {
  return path.some((step, depth) => {
    const [a, b] = [whole, rest].map((object) => getAt(object, path.slice(0, depth)));
    if (typeof step !== "number" || !Array.isArray(a) || !Array.isArray(b)) return false;
    return equal(a.map(canonicalJson).sort(), b.map(canonicalJson).sort());
  });
}

/**
 * The places of `version` whose values only the annotations of `converted` hold. A spelling, a default and the order of
 * a list that became a map are no values, and one that feeds another field, as in a `fold`, is held by that field.
 */
export async function lostValues(conversion: Conversion, converted: JsonObject, version: string): Promise<Path[]> {
  const bare = withoutPreserved(converted);
  const target = String(converted.apiVersion);
  const convert = async (object: JsonObject, to: string): Promise<JsonObject> =>
    withoutPreserved(await conversion.convertAsync(object, to, { preserve: false }));
  if (equal(bare, converted) || !conversion.route(target, version)) return [];
  const schema = conversion.schema(version);
  const [whole, rest] = [await convert(converted, version), await convert(bare, version)];
  const lost: Path[] = [];
  for (const change of visibleChanges(whole, rest)) {
    const { path, before, after } = change;
    if (before === undefined || saysTheSame(change) || isReordering(whole, rest, change)) continue;
    if (after !== undefined) {
      lost.push(path);
      continue;
    }
    const leaves: Path[] = [];
    eachLeaf(before, (_, inner) => leaves.push([...path, ...inner]));
    const unheld: Path[] = [];
    for (const leaf of leaves) {
      const without = putAt(whole, leaf, undefined) as JsonObject;
      const isDefault =
        equal(withDefaults(schema, without), withDefaults(schema, whole)) &&
        schemaAt(schema, leaf)?.default !== undefined;
      // A codec may not find the way back, as from a group to its apiVersion.
      const isMoved = conversion
        .translate(version, target, leaf)
        .some((one) => one.exact && !one.oneWay && getAt(bare, one.path) !== undefined);
      if (!isDefault && !isMoved && equal(await convert(without, target), await convert(whole, target)))
        unheld.push(leaf);
    }
    lost.push(...(unheld.length === leaves.length ? [path] : unheld));
  }
  return lost;
}

/** The places of the result to which the old version's defaults would give another value than the new version's do. */
export async function changedDefaults(
  conversion: Conversion,
  source: JsonObject,
  result: JsonObject,
): Promise<Difference[]> {
  const [from, to] = [String(source.apiVersion), String(result.apiVersion)];
  const defaulted = withDefaults(conversion.schema(from), source);
  if (defaulted === source || from === to) return [];
  const meant = await conversion.convertAsync(defaulted, to, { preserve: false });
  const [a, b] = [meant, result].map((object) => withDefaults(conversion.schema(to), withoutPreserved(object)));
  return differences(a, b, "byIndex").filter((change) => !isMereSpelling(change));
}
