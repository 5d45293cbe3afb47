import { formatPath } from "../core/json/path.ts";
import { equal, getOwn, isObject, type Json } from "../core/json/value.ts";

export interface Difference {
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
}

/** The items by name, if each has a name of its own, as a CRD's versions do. */
function byName(list: Json | undefined): Map<Json | undefined, Json> | undefined {
  if (!Array.isArray(list)) return undefined;
  const named = new Map(list.map((item) => [getOwn(item, "name"), item]));
  return named.size === list.length && !named.has(undefined) ? named : undefined;
}

/** The deepest places at which two values differ. */
export function differences(before: Json | undefined, after: Json | undefined, path = ""): Difference[] {
  if (equal(before, after)) return [];
  if (isObject(before) && isObject(after)) {
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
      const step = formatPath([key]);
      return differences(
        getOwn(before, key),
        getOwn(after, key),
        path && step[0] !== "[" ? `${path}.${step}` : path + step,
      );
    });
  }
  const [left, right] = [byName(before), byName(after)];
  if (!left || !right) return [{ path, before, after }];
  const names = [...new Set([...left.keys(), ...right.keys()])];
  const inner = names.flatMap((name) => differences(left.get(name), right.get(name), `${path}[${name}]`));
  return inner.length > 0
    ? inner
    : [{ path: `${path} (order)`, before: [...left.keys()] as Json, after: [...right.keys()] as Json }];
}
