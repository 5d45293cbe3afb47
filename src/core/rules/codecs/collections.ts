import { acceptsType } from "../../crd/schema.ts";
import { DefinitionError } from "../../errors.ts";
import { ITEM, VALUE } from "../../json/path.ts";
import { getOwn, isObject, type Json, type JsonObject, setOwn, sortedKeys, withField } from "../../json/value.ts";
import { quote, type ResolvedPath, resolveBelow } from "../resolve-path.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";

// Deeper rules may refine these two codecs, so the mapping reads their `structure` and maps the members itself.

/**
 * A list against its first item. Further items are preserved.
 *
 * @example
 * move("spec.destinations", "spec.destination", singleton()); // [{ bucket: "a" }] and { bucket: "a" }
 */
export function singleton(): BuiltCodec<unknown[], unknown> {
  return defineCodec("singleton", [], {
    types: ["array", "any"],
    structure: { kind: "listToItem" },
    up: (list) => (Array.isArray(list) ? list[0] : undefined),
    down: (item) => [item],
  });
}

export interface MapToListFields {
  readonly key: string;
  /** Without it the map's values are objects, whose fields stand beside the key. */
  readonly value?: string;
}

type MemberMapper = (member: Json) => Json | undefined;

/** Items sorted by key, so that the order in which a map arrives does not count. */
export function listOfMap(map: Json, key: string, toItem: MemberMapper): Json[] | undefined {
  if (!isObject(map)) return undefined;
  const names = sortedKeys(map);
  const list: Json[] = [];
  for (const name of names) {
    const item = toItem(map[name] as Json);
    if (!isObject(item)) continue;
    const keyed: JsonObject = {};
    setOwn(keyed, key, name);
    for (const field of Object.keys(item)) if (field !== key) setOwn(keyed, field, item[field] as Json);
    list.push(keyed);
  }
  return list.length > 0 || names.length === 0 ? list : undefined;
}

/** Of items with the same key the last wins, as with repeated command-line flags. */
export function mapOfList(list: Json, key: string, toValue: MemberMapper): JsonObject | undefined {
  if (!Array.isArray(list)) return undefined;
  let map: JsonObject | undefined = list.length === 0 ? {} : undefined;
  for (const item of list) {
    const name = getOwn(item, key);
    if (typeof name !== "string") continue;
    const value = toValue(withField(item as JsonObject, key, undefined));
    if (value === undefined) continue;
    // V8 keeps an object that began without a prototype as a hash table. `{}` is copied again and again as it grows.
    map ??= list.length > 64 ? (Object.setPrototypeOf(Object.create(null), Object.prototype) as JsonObject) : {};
    setOwn(map, name, value);
  }
  return map;
}

function checkEntryFields(map: ResolvedPath, list: ResolvedPath, { key, value }: MapToListFields): void {
  if (!acceptsType(resolveBelow(list, ITEM, key).schema, "")) {
    throw new DefinitionError(
      `The key of mapToList() must be a string field, and ${JSON.stringify(key)} is none. Use a codec.`,
    );
  }
  const values = resolveBelow(map, VALUE);
  if (value !== undefined) resolveBelow(list, ITEM, value);
  else if (!acceptsType(values.schema, {})) {
    throw new DefinitionError(
      `${quote(values.path)} is no object, so mapToList() needs a field for it: { key, value }.`,
    );
  }
}

/**
 * A map against a list of items that hold its keys and values.
 *
 * @example
 * // { v: "2" } and [{ name: "v", value: "2" }]
 * move("spec.args", "spec.args", mapToList({ key: "name", value: "value" }));
 */
export function mapToList(fields: MapToListFields): BuiltCodec<object, unknown[]> {
  const { key, value } = fields ?? {};
  if (typeof key !== "string" || key === value) {
    throw new DefinitionError(
      'mapToList needs the two fields of an item, as in mapToList({ key: "name", value: "value" }).',
    );
  }
  return defineCodec("mapToList", [value === undefined ? { key } : { key, value }], {
    types: ["object", "array"],
    structure: { kind: "mapToList", key, value },
    check: (map, list) => checkEntryFields(map, list, fields),
    up: (map) => listOfMap(map, key, (member) => (value === undefined ? member : { [value]: member })),
    down: (list) => mapOfList(list, key, (item) => (value === undefined ? item : getOwn(item, value))),
  });
}
