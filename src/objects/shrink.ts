import { ANY_SHAPE, childShape, type Shape } from "../core/crd/openapi.ts";
import { isObject, type Json, type JsonObject, withField } from "../core/json/value.ts";
import { scalarPool } from "./scalars.ts";
import { countFaults } from "./shape.ts";

/** Each candidate has fewer places, a shorter string, or the simplest scalar, so shrinking always ends. */
function* smaller(shape: Shape, value: Json): Generator<Json> {
  if (Array.isArray(value)) {
    if (value.length > 1) yield [];
    for (let index = 0; index < value.length; index++) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries()) {
      for (const less of smaller(shape.items ?? ANY_SHAPE, item)) yield value.with(index, less);
    }
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) yield withField(value, key, undefined);
    for (const [key, field] of Object.entries(value)) {
      for (const less of smaller(childShape(shape, key) ?? ANY_SHAPE, field)) yield withField(value, key, less);
    }
  } else if (shape.type !== "object" && shape.type !== "array") {
    const simplest = scalarPool(shape)[0] as Json;
    if (value === simplest || (typeof simplest === "object" && simplest !== null)) return;
    yield simplest;
    if (typeof value === "string" && value.length > 3) {
      const characters = [...value];
      yield characters.slice(0, characters.length >> 1).join("");
    }
  }
}

/** The values one step smaller than this one, the boldest first. None is less valid than it is. */
export function* shrinkValue(shape: Shape, value: Json, partial: boolean): Generator<Json> {
  const faults = countFaults(shape, value, partial);
  for (const less of smaller(shape, value)) if (countFaults(shape, less, partial) <= faults) yield less;
}

/** Like `shrinkValue`, for a resource, which keeps its apiVersion and kind even when partial. */
export function* shrinkObject(shape: Shape, object: JsonObject, partial: boolean): Generator<JsonObject> {
  for (const less of shrinkValue(shape, object, partial) as Generator<JsonObject>) {
    if (less.apiVersion === object.apiVersion && less.kind === object.kind) yield less;
  }
}
