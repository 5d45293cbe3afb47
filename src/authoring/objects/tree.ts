import { ITEM, type Path, type Step, VALUE } from "../../core/json/path.ts";
import { stepInto } from "../../core/json/tree.ts";
import { isObject, type Json, mapFields, mapItems, withField } from "../../core/json/value.ts";

/** A copy with this value at the path, or without the place if it is undefined. Missing objects on the way are made. */
export function withValueAt(root: Json | undefined, path: Path, value: Json | undefined): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  const inner = withValueAt(stepInto(root, step), rest, value);
  if (typeof step === "string") return withField(isObject(root) ? root : {}, step, inner);
  if (!Array.isArray(root)) return root;
  return inner === undefined ? root.toSpliced(step, 1) : root.toSpliced(step, 1, inner);
}

/** Changes each value that the pattern names, or removes it if `change` gives undefined. */
export function changeAll(value: Json, pattern: Path, change: (old: Json) => Json | undefined): Json | undefined {
  const [step, ...rest] = pattern;
  if (step === undefined) return change(value);
  if (Array.isArray(value)) {
    return mapItems(value, (item, index) => (step === ITEM || step === index ? changeAll(item, rest, change) : item));
  }
  if (!isObject(value)) return value;
  return mapFields(value, (field, key) => (step === VALUE || step === key ? changeAll(field, rest, change) : field));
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
  const keys: string[] = [];
  for (const value of values) {
    if (isObject(value)) for (const key of Object.keys(value)) if (!keys.includes(key)) keys.push(key);
  }
  return keys;
}

/** The first place at which two values differ; undefined if they are equal. */
export function firstDifference(a: Json | undefined, b: Json | undefined): Path | undefined {
  if (a === b) return undefined;
  let steps: Step[];
  if (isObject(a) && isObject(b)) steps = keysOf(a, b);
  else if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) steps = [...a.keys()];
  else return [];
  for (const step of steps) {
    const below = firstDifference(stepInto(a, step), stepInto(b, step));
    if (below) return [step, ...below];
  }
  return undefined;
}
