import { canonicalJson } from "../../json/text.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Shape } from "../openapi.ts";
import { hasFormat, isRoughFormat, matchesPattern } from "./strings.ts";

type Numeric = number | bigint;

export const LOGIC: readonly string[] = ["allOf", "anyOf", "oneOf", "not"];

function brokenBound(node: JsonObject, value: Numeric): string | undefined {
  const { minimum, maximum, multipleOf } = node as Record<string, Numeric | undefined>;
  if (node.format === "int32" && (value < -(2 ** 31) || value >= 2 ** 31)) return "format";
  if (minimum !== undefined && (node.exclusiveMinimum ? value <= minimum : value < minimum)) return "minimum";
  if (maximum !== undefined && (node.exclusiveMaximum ? value >= maximum : value > maximum)) return "maximum";
  if (multipleOf === undefined) return undefined;
  // In binary, 0.3 is not quite three times 0.1.
  const times = Number(value) / Number(multipleOf);
  return Math.abs(times - Math.round(times)) < 1e-9 ? undefined : "multipleOf";
}

function brokenSize(node: JsonObject, unit: string, size: number): string | undefined {
  if (size < Number(node[`min${unit}`] ?? 0)) return `min${unit}`;
  return size > Number(node[`max${unit}`] ?? size) ? `max${unit}` : undefined;
}

export function missingFields(required: unknown, value: JsonObject): string[] {
  return Array.isArray(required) ? required.map(String).filter((name) => !Object.hasOwn(value, name)) : [];
}

function brokenLimit(node: JsonObject, value: Json): string | undefined {
  if (Array.isArray(node.enum) && !node.enum.some((allowed) => equal(allowed, value))) return "enum";
  if (typeof value === "string") {
    const length = brokenSize(node, "Length", [...value].length);
    if (length) return length;
    if (typeof node.pattern === "string" && !matchesPattern(node.pattern, value)) return "pattern";
    return hasFormat(node.format, value) ? undefined : "format";
  }
  if (typeof value === "number" || typeof value === "bigint") return brokenBound(node, value);
  if (Array.isArray(value)) return brokenSize(node, "Items", value.length);
  return isObject(value) ? brokenSize(node, "Properties", Object.keys(value).length) : undefined;
}

/** Whether a value and its children satisfy one branch of `allOf`, `anyOf`, `oneOf` or `not`. */
function satisfies(branch: Json | undefined, value: Json): boolean {
  if (!isObject(branch)) return true;
  // Only the two branches of an int-or-string may have a type.
  if (branch.type !== undefined && (branch.type === "string") !== (typeof value === "string")) return false;
  if (brokenKeyword(branch, value)) return false;
  if (Array.isArray(value)) return value.every((item) => satisfies(branch.items, item));
  if (!isObject(value)) return true;
  if (missingFields(branch.required, value).length > 0) return false;
  return Object.entries(value).every(([key, field]) => satisfies(getOwn(branch.properties, key), field));
}

/** A branch with a format that is only roughly checked may seem to hold, and so must not cause a refusal by holding. */
function isJudgedExactly(branch: Json): boolean {
  if (typeof branch !== "object" || branch === null) return true;
  return !isRoughFormat(getOwn(branch, "format")) && Object.values(branch).every(isJudgedExactly);
}

function brokenLogic({ allOf, anyOf, oneOf, not }: JsonObject, value: Json): string | undefined {
  const holds = (branch: Json): boolean => satisfies(branch, value);
  if (Array.isArray(allOf) && !allOf.every(holds)) return "allOf";
  if (Array.isArray(anyOf) && !anyOf.some(holds)) return "anyOf";
  const holding = Array.isArray(oneOf) ? oneOf.filter(holds) : undefined;
  if (holding?.length === 0 || (holding?.filter(isJudgedExactly).length ?? 0) > 1) return "oneOf";
  return isObject(not) && holds(not) && isJudgedExactly(not) ? "not" : undefined;
}

/** The first keyword of an OpenAPI node that the value breaks, apart from `type`, `required` and those of its children. */
export function brokenKeyword(node: JsonObject, value: Json): string | undefined {
  return brokenLimit(node, value) ?? brokenLogic(node, value);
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
