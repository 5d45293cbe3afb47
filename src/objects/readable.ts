import { ANY_SHAPE, childShape, type Shape, shapeAt } from "../core/crd/openapi.ts";
import { ITEM, type Path, VALUE } from "../core/json/path.ts";
import { putAt } from "../core/json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import type { Focus } from "./generator.ts";
import { isSafe, scalarPool } from "./scalars.ts";
import { allPlaces } from "./shape.ts";

// Objects for people to read. The generator's own are made to find faults, with values such as "" and 2147483647.

const READABLE: readonly Json[] = ["example", "1m30s", 3, true];
const FIELDS_PER_PLACE = 3;
const VALUES_PER_FIELD = 4;

/** A value for a field. Its path may have `ITEM` and `VALUE` in it. */
export interface Sample {
  readonly path: Path;
  readonly value: Json;
}

function isScalar({ type }: Shape): boolean {
  return type !== "object" && type !== "array";
}

/** The most readable first. */
function valuesFor(shape: Shape, examples: readonly Json[] = []): Json[] {
  return [...new Set([...READABLE.filter((value) => isSafe(shape, value)), ...examples, ...scalarPool(shape)])];
}

/** A few values for a place or, if it is an object or a list, for its topmost scalars. */
export function samplesAt(root: Shape, { path, examples }: Focus): Sample[] {
  const shape = shapeAt(root, path);
  if (shape === undefined) return [];
  if (isScalar(shape)) {
    return valuesFor(shape, examples)
      .slice(0, VALUES_PER_FIELD)
      .map((value) => ({ path, value }));
  }
  return allPlaces(shape)
    .filter((below) => isScalar(shapeAt(shape, below) as Shape))
    .sort((a, b) => a.length - b.length)
    .slice(0, FIELDS_PER_PLACE)
    .flatMap((below) => samplesAt(root, { path: [...path, ...below] }));
}

/** The value, or a new one, with the required fields and the first item that it lacks. */
function completed(shape: Shape, value: Json | undefined): Json {
  if (isScalar(shape)) return value ?? (valuesFor(shape)[0] as Json);
  if (shape.items) {
    const items = Array.isArray(value) ? value : shape.least > 0 ? [undefined] : [];
    return items.map((item) => completed(shape.items as Shape, item));
  }
  const keys = new Set([...shape.required, ...(isObject(value) ? Object.keys(value) : [])]);
  return Object.fromEntries(
    [...keys].map((key) => [key, completed(childShape(shape, key) ?? ANY_SHAPE, getOwn(value, key))]),
  );
}

/** An object with only these samples and the required fields. It may still break a `oneOf` or a CEL rule. */
export function objectWith(root: Shape, samples: readonly Sample[]): JsonObject {
  const concrete = (path: Path): Path => path.map((step) => (step === ITEM ? 0 : step === VALUE ? "example" : step));
  const fields = samples.reduce<Json>((object, { path, value }) => putAt(object, concrete(path), value), {});
  return completed(root, fields) as JsonObject;
}
