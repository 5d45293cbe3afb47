import type { Conversion } from "../core/convert/types.ts";
import { matchesPrefix, type Path, selectorStep, selects } from "../core/json/path.ts";
import { getAt, withIndexes } from "../core/json/tree.ts";
import type { Json, JsonObject } from "../core/json/value.ts";
import type { Follow } from "./rewrite/pairing.ts";

/** The path with `[key=value]` for each index whose item a key or its `name` tells from the rest of its list. */
function withSelectors(conversion: Conversion, version: string, source: JsonObject, path: Path): Path {
  return path.map((step, depth) => {
    const list = typeof step === "number" ? (getAt(source, path.slice(0, depth)) as Json[]) : [];
    const keys = conversion
      .hints(version)
      .listKeys.filter((key) => key.path.length === depth && matchesPrefix(path, key.path))
      .flatMap(({ fields }) => fields);
    for (const field of list.length > 0 ? [...keys, "name"] : []) {
      const value = getAt(list, [step, field]);
      if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") continue;
      if (list.filter((item) => selects({ field, value }, item)).length === 1) return selectorStep({ field, value });
    }
    return step;
  });
}

/** Follows the places of one object into what it was converted to. Where items change their index, it follows their keys. */
export function followRules(
  conversion: Conversion,
  from: string,
  to: string,
  source: JsonObject,
  result: JsonObject,
): Follow {
  return (path) => {
    const byIndex = conversion.translate(from, to, path);
    const found = byIndex.some(({ exact }) => exact)
      ? byIndex
      : conversion.translate(from, to, withSelectors(conversion, from, source, path));
    return found
      .filter(({ exact }) => exact)
      .sort((a, b) => Number(a.oneWay) - Number(b.oneWay))
      .flatMap((counterpart) => [withIndexes(result, counterpart.path)].filter((indexed) => indexed !== undefined));
  };
}
