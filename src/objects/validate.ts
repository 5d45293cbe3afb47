import { childShape, type Shape } from "../core/crd/openapi.ts";
import { acceptsType } from "../core/crd/schema.ts";
import { brokenKeyword, brokenLogic, hasDuplicates } from "../core/crd/validation/keywords.ts";
import { isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { formatSamples } from "./samples.ts";
import { hasQualifiedKeys } from "./shape.ts";

/** What we generate must be valid on every server, so it keeps to our samples of a format, and to exact multiples. */
function isSafe(node: JsonObject, value: Json): boolean {
  if (typeof value === "string") {
    if (node.pattern !== undefined || node.enum !== undefined || value === node.default) return true;
    return formatSamples(node.format)?.includes(value) ?? true;
  }
  if (typeof value !== "number" && typeof value !== "bigint") return true;
  if (node.format === "int32" && (value < -(2 ** 31) || value >= 2 ** 31)) return false;
  if (node.multipleOf === undefined) return true;
  return Math.abs(Number(value)) < 2 ** 31 && Number.isInteger(Number(value) / Number(node.multipleOf));
}

function keywordsHold(node: JsonObject, value: Json, partial: boolean = false): boolean {
  return !brokenKeyword(node, value, partial) && isSafe(node, value);
}

/** Whether `allOf`, `anyOf`, `oneOf` and `not` hold. */
export function logicHolds(node: JsonObject, value: Json): boolean {
  return !brokenLogic(node, value, keywordsHold);
}

/** Whether the value itself is valid, apart from its children. A partial one may lack fields and items. */
export function fits(shape: Shape, value: Json, partial: boolean = false): boolean {
  if (!acceptsType({ type: shape.type, nullable: shape.nullable }, value)) return false;
  if (value === null) return true;
  if (!keywordsHold(shape.node, value, partial && !hasQualifiedKeys(shape))) return false;
  if (Array.isArray(value) && hasDuplicates(shape, value)) return false;
  return !shape.logical || (partial && typeof value === "object") || logicHolds(shape.node, value);
}

/** The number of places that are not valid. CEL rules are not evaluated. */
export function countFaults(shape: Shape | undefined, value: Json, partial: boolean): number {
  if (shape === undefined) return 1;
  let faults = fits(shape, value, partial) ? 0 : 1;
  if (Array.isArray(value)) for (const item of value) faults += countFaults(childShape(shape, 0), item, partial);
  else if (isObject(value)) {
    for (const key of Object.keys(value)) faults += countFaults(childShape(shape, key), value[key] as Json, partial);
  }
  return faults;
}
