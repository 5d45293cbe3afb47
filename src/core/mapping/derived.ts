import { isSelector, isWildcard, type Path } from "../json/path.ts";
import { removeAt, removeWhere, updateAt } from "../json/tree.ts";
import { isEmptyObject, type Json, type JsonObject } from "../json/value.ts";
import type { SupplyEffect } from "../rules/effects.ts";

/** A supplied field, and the number of steps of its path that must exist. The parents below those are made for it. */
export interface Supply extends SupplyEffect {
  readonly depth: number;
}

/** A derived field gets the parents that only its own version has. `isShared` says whether the other version has a place too. */
export function toSupply(effect: SupplyEffect, isShared: (parent: Path) => boolean): Supply {
  const { path, derived } = effect;
  // Labels and annotations always have a place, whether or not the object has any.
  if (path[0] === "metadata") return { ...effect, depth: 1 };
  const mustExist = (step: Path[number], index: number): boolean =>
    !derived || index === 0 || isWildcard(step) || isSelector(step) || isShared(path.slice(0, index + 1));
  return { ...effect, depth: path.slice(0, -1).findLastIndex(mustExist) + 1 };
}

/** The object without these derived fields, and without the empty parents that deriving would make. */
export function withoutDerived(derived: readonly Supply[], object: JsonObject): JsonObject {
  let result = object;
  for (const { path, depth } of derived) {
    result = updateAt(result, path.slice(0, depth), (parent) => {
      let rest = removeAt<Json>(parent, [path.slice(depth)]);
      for (let end = path.length - 1; end > depth; end--)
        rest = removeWhere(rest, path.slice(depth, end), isEmptyObject);
      return rest;
    }) as JsonObject;
  }
  return result;
}
