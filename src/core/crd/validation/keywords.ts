import { RE2JS } from "re2js";
import { canonicalJson } from "../../json/text.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Shape } from "../openapi.ts";

type Numeric = number | bigint;

const matchers = new Map<string, (text: string) => boolean>();

/** Matches as the API server does: RE2, anywhere in the text. A pattern that RE2 refuses allows everything. */
export function matchesPattern(pattern: string, text: string): boolean {
  let matcher = matchers.get(pattern);
  if (matcher === undefined) {
    try {
      const compiled = RE2JS.compile(pattern);
      matcher = (input) => compiled.matcher(input).find();
    } catch {
      matcher = () => true;
    }
    matchers.set(pattern, matcher);
  }
  return matcher(text);
}

function brokenBound(node: JsonObject, value: Numeric): string | undefined {
  const { minimum, maximum, multipleOf } = node as Record<string, Numeric | undefined>;
  if (minimum !== undefined && (node.exclusiveMinimum ? value <= minimum : value < minimum)) return "minimum";
  if (maximum !== undefined && (node.exclusiveMaximum ? value >= maximum : value > maximum)) return "maximum";
  if (multipleOf === undefined) return undefined;
  // In binary, 0.3 is not quite three times 0.1.
  const times = Number(value) / Number(multipleOf);
  return Math.abs(times - Math.round(times)) < 1e-9 ? undefined : "multipleOf";
}

function brokenSize(node: JsonObject, unit: string, size: number, partial: boolean): string | undefined {
  if (!partial && size < Number(node[`min${unit}`] ?? 0)) return `min${unit}`;
  return size > Number(node[`max${unit}`] ?? size) ? `max${unit}` : undefined;
}

export function missingFields({ required }: JsonObject, value: JsonObject): string[] {
  return Array.isArray(required) ? required.map(String).filter((name) => !Object.hasOwn(value, name)) : [];
}

/**
 * The first keyword of an OpenAPI node that the value breaks, apart from its type, its format and its children.
 * A partial value may lack fields and items.
 */
export function brokenKeyword(node: JsonObject, value: Json, partial: boolean = false): string | undefined {
  if (Array.isArray(node.enum) && !node.enum.some((allowed) => equal(allowed, value))) return "enum";
  if (typeof value === "string") {
    if (typeof node.pattern === "string" && !matchesPattern(node.pattern, value)) return "pattern";
    return brokenSize(node, "Length", [...value].length, false);
  }
  if (typeof value === "number" || typeof value === "bigint") return brokenBound(node, value);
  if (Array.isArray(value)) return brokenSize(node, "Items", value.length, partial);
  if (!isObject(value)) return undefined;
  if (!partial && missingFields(node, value).length > 0) return "required";
  return brokenSize(node, "Properties", Object.keys(value).length, partial);
}

/** The first of `allOf`, `anyOf`, `oneOf` and `not` that the value breaks. `keywordsHold` judges each node in them. */
export function brokenLogic(
  { allOf, anyOf, oneOf, not }: JsonObject,
  value: Json,
  keywordsHold: (node: JsonObject, value: Json) => boolean,
): string | undefined {
  const holdsFor = (branch: Json | undefined, part: Json): boolean => {
    if (!isObject(branch)) return true;
    if (branch.type === "string" && typeof part !== "string") return false;
    if (branch.type === "integer" && typeof part === "string") return false;
    if (!keywordsHold(branch, part) || brokenLogic(branch, part, keywordsHold)) return false;
    if (Array.isArray(part)) return part.every((item) => holdsFor(branch.items, item));
    return !isObject(part) || Object.entries(part).every(([key, v]) => holdsFor(getOwn(branch.properties, key), v));
  };
  const holds = (branch: Json): boolean => holdsFor(branch, value);
  if (Array.isArray(allOf) && !allOf.every(holds)) return "allOf";
  if (Array.isArray(anyOf) && !anyOf.some(holds)) return "anyOf";
  if (Array.isArray(oneOf) && oneOf.filter(holds).length !== 1) return "oneOf";
  return isObject(not) && holds(not) ? "not" : undefined;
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
