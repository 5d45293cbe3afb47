import { ANY, acceptsType, childSchema, type Schema } from "../crd/schema.ts";
import { ITEM, type Path, VALUE } from "../json/path.ts";
import { LASTING_FIELDS } from "../json/tree.ts";
import { isEmptyObject, isObject, type Json, mapFields, mapItems } from "../json/value.ts";

/** Gives the counterpart of a value, or undefined if nothing of it can be held. */
export type Mapper = (value: Json) => Json | undefined;

/** Marks a subtree that the target holds as it is, and that is therefore shared without being visited. */
const SHARE: Mapper = (value) => value;
const DROP: Mapper = () => undefined;

/** For a place that stays as `{}` when pruning empties it, such as a list item. */
export function keepingEmpty(mapper: Mapper, target: Schema | undefined): Mapper {
  if (mapper === SHARE || mapper === DROP || target === undefined) return mapper;
  return (value) => {
    const mapped = mapper(value);
    return mapped === undefined && isObject(value) && acceptsType(target, value) ? {} : mapped;
  };
}

export function unlessEmptied(before: Json, after: Json): Json | undefined {
  return after !== before && (Array.isArray(after) ? after.length === 0 : isEmptyObject(after)) ? undefined : after;
}

function holdsEveryValue(source: Schema, target: Schema): boolean {
  if (target.format === "label" && source.format !== "label") return false;
  if (source.type === target.type || target.type === "any") return true;
  if (source.type === "integer") return target.type === "number" || target.type === "int-or-string";
  return source.type === "string" && target.type === "int-or-string";
}

function childCopier(source: Schema | undefined, target: Schema | undefined, skipped: readonly Path[]): Mapper {
  if (skipped.some((path) => path.length === 0)) return DROP;
  // A field that our copy of the source schema lacks is passed on: the cluster's CRD may be newer than we are.
  if (target === undefined) return source === undefined ? SHARE : DROP;
  return copier(source ?? ANY, target, skipped);
}

function fieldsCopier(source: Schema, target: Schema, skipped: readonly Path[], root: boolean): Mapper {
  const values = childSchema(target, VALUE);
  const others = keepingEmpty(childCopier(childSchema(source, VALUE), values, []), values);
  const named = new Map<string, Mapper>();
  const skippedKeys = skipped.map((path) => path[0]).filter((step) => typeof step === "string");
  for (const key of new Set([
    ...(source.properties?.keys() ?? []),
    ...(target.properties?.keys() ?? []),
    ...skippedKeys,
  ])) {
    const below = skipped.filter((path) => path[0] === key).map((path) => path.slice(1));
    const field = childSchema(target, key);
    const mapper = childCopier(childSchema(source, key), field, below);
    if (mapper !== others) named.set(key, root && LASTING_FIELDS.includes(key) ? keepingEmpty(mapper, field) : mapper);
  }
  if (named.size === 0 && others === SHARE) return SHARE;
  const copyField = (value: Json, key: string): Json | undefined => {
    const mapper = named.get(key) ?? others;
    return mapper === SHARE ? value : mapper(value);
  };
  return (object) => (isObject(object) ? unlessEmptied(object, mapFields(object, copyField)) : object);
}

function itemsCopier(source: Schema, target: Schema): Mapper {
  const items = childSchema(target, ITEM);
  const mapper = keepingEmpty(childCopier(childSchema(source, ITEM), items, []), items);
  if (mapper === SHARE) return SHARE;
  return (list) => (Array.isArray(list) ? unlessEmptied(list, mapItems(list, mapper)) : list);
}

function compile(source: Schema, target: Schema, skipped: readonly Path[], root: boolean): Mapper {
  const both = (sample: Json): boolean => acceptsType(source, sample) && acceptsType(target, sample);
  const fields = both({}) ? fieldsCopier(source, target, skipped, root) : SHARE;
  const items = both([]) ? itemsCopier(source, target) : SHARE;
  const dropsNull = source.nullable === true && !target.nullable;
  if (fields === SHARE && items === SHARE && !dropsNull && holdsEveryValue(source, target)) return SHARE;
  return (value) => {
    // Server-side apply sends null where no schema allows it. That passes, and the API server prunes it.
    if (value === null) return dropsNull ? undefined : null;
    if (!acceptsType(target, value)) return undefined;
    return Array.isArray(value) ? items(value) : fields(value);
  };
}

const compiled = new WeakMap<Schema, WeakMap<Schema, Mapper>>();

/** Copies by path all that the target can hold, except the `skipped` places, which rules read or write. */
export function copier(source: Schema, target: Schema, skipped: readonly Path[], root: boolean = false): Mapper {
  if (skipped.length > 0 || root) return compile(source, target, skipped, root);
  if (source === target) return SHARE;
  const byTarget = compiled.get(source) ?? new WeakMap<Schema, Mapper>();
  const mapper = byTarget.get(target) ?? compile(source, target, skipped, root);
  compiled.set(source, byTarget.set(target, mapper));
  return mapper;
}
