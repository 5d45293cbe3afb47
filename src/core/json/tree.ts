import { ITEM, isSelector, type Path, type Step, selectedIndex, selectorOf, selects, VALUE } from "./path.ts";
import {
  getOwn,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  mapFields,
  mapItems,
  withField,
} from "./value.ts";

// Reading and changing values by path. Nothing is changed in place, and untouched subtrees are shared.

/** The fields of a resource that stay when they are emptied. */
export const LASTING_FIELDS: readonly Step[] = ["spec", "status", "metadata"];

export function stepInto(value: Json | undefined, step: Step): Json | undefined {
  if (!Array.isArray(value)) return typeof step === "string" ? getOwn(value, step) : undefined;
  const selector = selectorOf(step);
  return selector ? value[selectedIndex(value, selector)] : typeof step === "number" ? value[step] : undefined;
}

export function getAt(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (let depth = 0; depth < path.length && value !== undefined; depth++) value = stepInto(value, path[depth] as Step);
  return value;
}

/** The path with the index of each selected item in this value; undefined if a selector finds none. */
export function withIndexes(root: Json, path: Path): Path | undefined {
  const steps = path.map((step, depth) => {
    const selector = selectorOf(step);
    if (selector === undefined) return step;
    const list = getAt(root, path.slice(0, depth));
    const index = Array.isArray(list) ? selectedIndex(list, selector) : -1;
    return index < 0 ? undefined : index;
  });
  return steps.includes(undefined) ? undefined : (steps as Path);
}

/**
 * A copy with this value at the path, or without that place if it is undefined. Missing parents are made, and a
 * selected item that is missing is appended.
 */
export function putAt(root: Json | undefined, path: Path, value: Json, depth?: number): Json;
export function putAt(root: Json | undefined, path: Path, value: Json | undefined, depth?: number): Json | undefined;
export function putAt(
  root: Json | undefined,
  path: Path,
  value: Json | undefined,
  depth: number = 0,
): Json | undefined {
  const step = path[depth];
  if (step === undefined) return value;
  const inner = putAt(stepInto(root, step), path, value, depth + 1);
  const selector = isObject(root) ? undefined : selectorOf(step);
  if (typeof step === "string" && !selector) return withField(isObject(root) ? root : {}, step, inner);
  const list = Array.isArray(root) ? root : [];
  if (!selector) return list.toSpliced(step as number, 1, ...(inner === undefined ? [] : [inner]));
  const index = selectedIndex(list, selector);
  const item = isObject(inner) ? [{ [selector.field]: selector.value, ...inner }] : [];
  return list.toSpliced(index < 0 ? list.length : index, 1, ...item);
}

function mapStep(value: Json, step: Step, change: (child: Json, at: Step) => Json | undefined): Json {
  if (Array.isArray(value)) {
    const selector = selectorOf(step);
    return mapItems(value, (item, index) =>
      step === ITEM || step === index || (selector && selects(selector, item)) ? change(item, index) : item,
    );
  }
  if (!isObject(value)) return value;
  if (step === VALUE) return mapFields(value, change);
  const old = typeof step === "string" ? getOwn(value, step) : undefined;
  const changed = old === undefined ? old : change(old, step);
  return changed === old ? value : withField(value, step as string, changed);
}

/** Changes every existing value that the pattern matches, or removes it if `change` gives undefined. */
export function updateAt<Changed extends Json | undefined>(
  root: Json,
  pattern: Path,
  change: (value: Json) => Changed,
  depth: number = 0,
): Json | Changed {
  const step = pattern[depth];
  return step === undefined
    ? change(root)
    : mapStep(root, step, (child) => updateAt(child, pattern, change, depth + 1));
}

/** Like `updateAt`, and tells `change` the path of each value, with its indexes and keys. */
export function updatePlaces(
  root: Json,
  pattern: Path,
  change: (value: Json, path: Path) => Json,
  path: Path = [],
): Json {
  const step = pattern[path.length];
  return step === undefined
    ? change(root, path)
    : mapStep(root, step, (child, at) => updatePlaces(child, pattern, change, [...path, at]));
}

type Test = (value: Json) => boolean;

function remove(
  value: Json,
  pattern: Path,
  test: Test | undefined,
  depth: number,
  staysEmpty: boolean,
): Json | undefined {
  const step = pattern[depth];
  if (step === undefined) return test && !test(value) ? value : undefined;
  const childStays = typeof step !== "string" || isSelector(step) || (depth === 0 && LASTING_FIELDS.includes(step));
  const rest = mapStep(value, step, (child) => remove(child, pattern, test, depth + 1, childStays));
  const emptied = rest !== value && (Array.isArray(rest) ? rest.length === 0 : isEmptyObject(rest));
  return emptied && !staysEmpty ? undefined : rest;
}

/** Removes what the patterns match, and the parents that this empties, except items, map values, spec and status. */
export function removeAt<T extends Json = JsonObject>(root: T, patterns: readonly Path[]): T {
  let value: Json = root;
  for (const pattern of patterns) value = remove(value, pattern, undefined, 0, true) as Json;
  return value as T;
}

/** Like `removeAt`, for only those values at one pattern that pass the test. */
export function removeWhere<T extends Json>(root: T, pattern: Path, test: Test): T {
  return remove(root, pattern, test, 0, true) as T;
}

/** Visits each scalar and each empty object or list. The path is reused: copy it to keep it. */
export function eachLeaf(value: Json | undefined, visit: (leaf: Json, path: Path) => void, path: Step[] = []): void {
  if (value === undefined) return;
  const steps: Step[] = Array.isArray(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];
  if (steps.length === 0) visit(value, path);
  for (const step of steps) {
    path.push(step);
    eachLeaf(stepInto(value, step), visit, path);
    path.pop();
  }
}

/** The keys that any of these objects has. */
export function keysOf(...values: (Json | undefined)[]): string[] {
  const keys = new Set<string>();
  for (const value of values) if (isObject(value)) for (const key of Object.keys(value)) keys.add(key);
  return [...keys];
}
