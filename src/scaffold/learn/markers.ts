import { ANY_SHAPE, childShape, type Shape } from "../../core/crd/openapi.ts";
import type { Step } from "../../core/json/path.ts";
import { isObject, isZero, type Json, mapFields } from "../../core/json/value.ts";
import { isSafe, scalarPool } from "../../objects/scalars.ts";
import { isFlag } from "./answers.ts";

// The values that are sent to a webhook.

/** The first two that are valid show a plain move. The others reveal codecs, and pass where Go parses the text. */
const TEXTS = [
  ...["marker", "example.org/v7", "7m13s", "2h0m0s", "4711", "53", "3Gi", "true", "false"],
  ...["1 2 3 4 5", "6 7 8 9 0", "probe: one", "probe: two"],
];
/** Other text is no `apiVersion`, and what a webhook makes of it says nothing. */
const API_VERSIONS = ["example.org/v7", "apps.example.com/v1beta3"];
const NUMBERS = [7, 53, 3, 2000];
/** A webhook may allocate by a count in the object. Kueue's runs out of memory on the largest int32. */
const LARGEST_NUMBER = 10_000;

const known = new WeakMap<Shape, readonly Json[]>();

function isFreeText(shape: Shape): boolean {
  return shape.type === "string" && !shape.enum && API_VERSIONS.every((text) => isSafe(shape, text));
}

function isHuge(value: Json): boolean {
  return (typeof value === "number" || typeof value === "bigint") && Math.abs(Number(value)) > LARGEST_NUMBER;
}

/**
 * A generated object with markers in place of its huge numbers, of an `apiVersion` that is none, and of the empty texts
 * that Go would take for a missing value where there must be one.
 */
export function tamed<T extends Json>(shape: Shape, value: T, isRequired: boolean = false): T {
  if (Array.isArray(value)) return value.map((item) => tamed(shape.items ?? ANY_SHAPE, item)) as T;
  if (isObject(value)) {
    return mapFields(value, (field, key) => {
      const child = childShape(shape, key) ?? ANY_SHAPE;
      const isJunk = key === "apiVersion" && isFreeText(child) && !/^(?:[\w.-]+\/)?v\d\w*$/.test(String(field));
      return isJunk ? API_VERSIONS[0] : tamed(child, field, shape.required.includes(key));
    }) as T;
  }
  const isMissing = value === "" && (isRequired || shape.default !== undefined);
  return (isHuge(value) || isMissing) && !shape.enum ? ((markersOf(shape)[0] ?? value) as T) : value;
}

export function markersOf(shape: Shape, name?: Step): readonly Json[] {
  if (name === "apiVersion" && isFreeText(shape)) return API_VERSIONS;
  if (shape.type === "boolean") return [false, true];
  if (isFlag(shape)) return [{}];
  if (shape.enum) return shape.enum.filter((value) => value !== null);
  if (!known.has(shape)) {
    const valid = [...TEXTS, ...NUMBERS].filter((value) => isSafe(shape, value));
    const others =
      valid.length < 2
        ? [...new Set(scalarPool(shape))]
            .filter((value) => !isZero(value))
            .sort((a, b) => Number(isHuge(a)) - Number(isHuge(b)))
        : [];
    known.set(shape, [...new Set([...valid, ...others.filter((value, index) => index < (isHuge(value) ? 2 : 4))])]);
  }
  return known.get(shape) as Json[];
}

/** Whether it has so few values that all are tried. */
export function isSwitch(shape: Shape): boolean {
  return shape.type === "boolean" || shape.enum !== undefined;
}
