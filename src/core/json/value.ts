/** JSON data. An integer outside the safe range is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** The deepest nesting that is accepted from outside, which keeps every recursive walk within the stack. */
export const MAX_DEPTH = 500;

/** The most values that one object may hold. etcd stores 1.5 MiB at most, and each value takes two bytes or more. */
export const MAX_OBJECT_VALUES = 800_000;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isEmptyObject(value: unknown): boolean {
  if (!isObject(value)) return false;
  for (const _ in value) return false;
  return true;
}

/**
 * Guards a `for...in`, which is how the walks that every object takes read its fields: V8 then knows where each value lies,
 * and reads four times as fast as after `Object.keys`. It sees through this spelling of the guard, and not `Object.hasOwn`.
 */
export function isOwn(object: object, key: string): boolean {
  // biome-ignore lint/suspicious/noPrototypeBuiltins: see above.
  return Object.prototype.hasOwnProperty.call(object, key);
}

/** Reads a field of what may be an object, never an inherited one such as `constructor`. */
export function getOwn(value: unknown, key: string): Json | undefined {
  return isObject(value) && isOwn(value, key) ? value[key] : undefined;
}

/** The keys in order. The API server sends them so, and seeing that is far quicker than `sort`. */
export function sortedKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  for (let index = 1; index < keys.length; index++) {
    if ((keys[index] as string) < (keys[index - 1] as string)) return keys.sort();
  }
  return keys;
}

/** Writes a field, also one named `__proto__`. */
export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/**
 * A shallow copy that may be given more fields. After `{ ...object }`, V8 would make a new shape for each added field of
 * each copy, which is slow at once and again in all code that later reads such objects.
 */
export function copyFields(object: JsonObject, except?: string): JsonObject {
  const copy: JsonObject = {};
  for (const key in object) {
    const value = object[key];
    if (isOwn(object, key) && key !== except && value !== undefined) setOwn(copy, key, value);
  }
  return copy;
}

/** A copy of the object with the field set, or without it if `value` is undefined. */
export function withField(object: JsonObject, key: string, value: Json | undefined): JsonObject {
  if (value === undefined) return Object.hasOwn(object, key) ? copyFields(object, key) : object;
  const copy = copyFields(object);
  setOwn(copy, key, value);
  return copy;
}

function fieldsBefore(object: JsonObject, end: string): JsonObject {
  const copy: JsonObject = {};
  for (const key in object) {
    if (key === end) break;
    setOwn(copy, key, object[key] as Json);
  }
  return copy;
}

/** Maps each field, leaving out those that become undefined. Gives the same object if nothing changes. */
export function mapFields(object: JsonObject, change: (value: Json, key: string) => Json | undefined): JsonObject {
  let copy: JsonObject | undefined;
  for (const key in object) {
    if (!isOwn(object, key)) continue;
    const old = object[key];
    const value = old === undefined ? undefined : change(old, key);
    if (value !== old || value === undefined) copy ??= fieldsBefore(object, key);
    if (copy !== undefined && value !== undefined) setOwn(copy, key, value);
  }
  return copy ?? object;
}

/** Maps each item, leaving out those that become undefined. Gives the same list if nothing changes. */
export function mapItems(list: Json[], change: (item: Json, index: number) => Json | undefined): Json[] {
  let copy: Json[] | undefined;
  for (let index = 0; index < list.length; index++) {
    const old = list[index];
    const item = old === undefined ? undefined : change(old, index);
    if (copy === undefined) {
      if (item === old && item !== undefined) continue;
      copy = list.slice(0, index);
    }
    if (item !== undefined) copy.push(item);
  }
  return copy ?? list;
}

/** Deep equality, in which the order of an object's keys does not count. */
export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!equal(a[index], b[index])) return false;
    return true;
  }
  if (Array.isArray(b)) return false;
  let unmatched = 0;
  for (const key in a) {
    if (!isOwn(a, key)) continue;
    if (!isOwn(b, key) || !equal(a[key], b[key])) return false;
    unmatched--;
  }
  for (const key in b) if (isOwn(b, key)) unmatched++;
  return unmatched === 0;
}

export function clone<T extends Json | undefined>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  const copy: JsonObject = {};
  for (const key in value) if (isOwn(value, key)) setOwn(copy, key, clone(value[key] as Json));
  return copy as T;
}

/** Counts a value and all those inside it. Gives Infinity if objects and lists nest more than `levels` deep. */
export function countValues(value: Json | undefined, levels: number = MAX_DEPTH): number {
  if (typeof value !== "object" || value === null) return 1;
  if (levels === 0) return Infinity;
  let count = 1;
  if (Array.isArray(value)) for (const item of value) count += countValues(item, levels - 1);
  else for (const key in value) count += countValues(value[key], levels - 1);
  return count;
}

/** Whether objects and lists nest more than `levels` deep. */
export function nestsDeeper(value: Json | undefined, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels <= 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((child) => nestsDeeper(child, levels - 1));
}

/** Whether it is null, `""`, `0`, `false` or `[]`, or an object of nothing else. */
export function isZero(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isZero) : !value;
}
