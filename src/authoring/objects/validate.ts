import { childShape, type Shape } from "../../core/crd/openapi.ts";
import { acceptsType } from "../../core/crd/schema.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { matchesPattern } from "./patterns.ts";
import { formatSamples } from "./samples.ts";
import { hasQualifiedKeys } from "./shape.ts";

type Numeric = number | bigint;

function numberFits(node: JsonObject, value: Numeric): boolean {
  const { minimum, maximum, multipleOf } = node as Record<string, Numeric | undefined>;
  if (node.format === "int32" && (value < -(2 ** 31) || value >= 2 ** 31)) return false;
  if (minimum !== undefined && (node.exclusiveMinimum ? value <= minimum : value < minimum)) return false;
  if (maximum !== undefined && (node.exclusiveMaximum ? value >= maximum : value > maximum)) return false;
  if (multipleOf === undefined) return true;
  return Math.abs(Number(value)) < 2 ** 31 && Number.isInteger(Number(value) / Number(multipleOf));
}

function within(node: JsonObject, unit: string, size: number, partial: boolean): boolean {
  return (partial || size >= Number(node[`min${unit}`] ?? 0)) && size <= Number(node[`max${unit}`] ?? size);
}

/** Of a format, only our own samples count as valid: this judges what we generate, never a user's object. */
function stringFits(node: JsonObject, value: string): boolean {
  if (!within(node, "Length", [...value].length, false)) return false;
  if (typeof node.pattern === "string") return matchesPattern(node.pattern, value);
  return node.enum !== undefined || value === node.default || (formatSamples(node.format)?.includes(value) ?? true);
}

/** The keywords of one node, without its children. */
function keywordsHold(node: JsonObject, value: Json, partial: boolean): boolean {
  if (Array.isArray(node.enum) && !node.enum.some((allowed) => equal(allowed, value))) return false;
  if (typeof value === "string") return stringFits(node, value);
  if (typeof value === "number" || typeof value === "bigint") return numberFits(node, value);
  if (Array.isArray(value)) return within(node, "Items", value.length, partial);
  if (!isObject(value)) return true;
  if (!within(node, "Properties", Object.keys(value).length, partial)) return false;
  return partial || !Array.isArray(node.required) || node.required.every((name) => Object.hasOwn(value, String(name)));
}

function branchHolds(branch: Json | undefined, value: Json): boolean {
  if (!isObject(branch)) return true;
  if (branch.type === "string" && typeof value !== "string") return false;
  if (branch.type === "integer" && typeof value === "string") return false;
  if (!keywordsHold(branch, value, false) || !logicHolds(branch, value)) return false;
  if (Array.isArray(value)) return value.every((item) => branchHolds(branch.items, item));
  return !isObject(value) || Object.entries(value).every(([key, v]) => branchHolds(getOwn(branch.properties, key), v));
}

/** Whether `allOf`, `anyOf`, `oneOf` and `not` hold. */
export function logicHolds({ allOf, anyOf, oneOf, not }: JsonObject, value: Json): boolean {
  const holds = (branch: Json): boolean => branchHolds(branch, value);
  if (Array.isArray(allOf) && !allOf.every(holds)) return false;
  if (Array.isArray(anyOf) && !anyOf.some(holds)) return false;
  if (Array.isArray(oneOf) && oneOf.filter(holds).length !== 1) return false;
  return !isObject(not) || !holds(not);
}

/** What must differ between the items of a set or a list map, as text. The server defaults keys before it compares. */
export function itemIdentity(list: Shape, item: Json): string {
  if (list.keys === undefined) return canonicalJson(item);
  return canonicalJson(list.keys.map((key) => getOwn(item, key) ?? list.items?.properties.get(key)?.node.default));
}

export function hasDuplicates(list: Shape, items: readonly Json[]): boolean {
  if (items.length < 2 || (list.keys === undefined && !list.set)) return false;
  return new Set(items.map((item) => itemIdentity(list, item))).size < items.length;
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
