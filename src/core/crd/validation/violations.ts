import type { Path } from "../../json/path.ts";
import { stringifyJson } from "../../json/text.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../../json/value.ts";
import { childShape, type Shape } from "../openapi.ts";
import { acceptsType } from "../schema.ts";
import { ruleHolds } from "./cel.ts";
import { brokenKeyword, brokenLogic, hasDuplicates, missingFields } from "./keywords.ts";

/** A place at which the API server would refuse an object. */
export interface Violation {
  readonly path: Path;
  /** Goes on from the path, as in "is required". It quotes the schema, and never the object. */
  readonly reason: string;
}

/** Hears of each CEL rule that applies to the object, and whether it could be evaluated. */
export type RuleListener = (rule: string, evaluated: boolean) => void;

function brokenAtNode(shape: Shape, value: Json): string | undefined {
  const { node } = shape;
  if (!acceptsType({ type: shape.type }, value)) return `is not of type ${shape.type}`;
  const keyword = brokenKeyword(node, value);
  if (keyword && keyword !== "required") return `breaks ${keyword}: ${stringifyJson(node[keyword] as Json)}`;
  if (Array.isArray(value) && hasDuplicates(shape, value)) return `repeats ${shape.keys ? "a key" : "an item"}`;
  const logic = shape.logical && brokenLogic(node, value, (branch, part) => !brokenKeyword(branch, part));
  // Formats are not checked, so branches that differ in their format cannot be told apart.
  return logic && !stringifyJson(node[logic] as Json).includes('"format":') ? `breaks ${logic}` : undefined;
}

function celRules(node: JsonObject): string[] {
  const rules = node["x-kubernetes-validations"];
  return Array.isArray(rules) ? rules.map((entry) => String(getOwn(entry, "rule"))) : [];
}

/**
 * Where a value breaks its schema: types, `required`, enums, bounds, patterns, repeated keys, `anyOf` and its like, and
 * CEL rules. Formats and unknown fields are not judged. The API server applies defaults first, and so should the caller.
 */
export function* violations(shape: Shape, value: Json, onRule?: RuleListener, path: Path = []): Generator<Violation> {
  if (value === null) {
    // A field that may not be null is dropped, but an item is refused.
    if (!shape.nullable && typeof path.at(-1) === "number") yield { path, reason: "is null" };
    return;
  }
  const reason = brokenAtNode(shape, value);
  if (reason) yield { path, reason };
  for (const rule of celRules(shape.node)) {
    const holds = ruleHolds(rule, shape, value);
    onRule?.(rule, holds !== undefined);
    if (holds === false) yield { path, reason: `breaks the rule ${JSON.stringify(rule.replace(/\s+/g, " ").trim())}` };
  }
  if (isObject(value)) {
    for (const name of missingFields(shape.node, value)) yield { path: [...path, name], reason: "is required" };
  }
  const children = Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : [];
  for (const [step, child] of children) {
    const inner = shape.type === "any" ? undefined : childShape(shape, step);
    if (inner) yield* violations(inner, child, onRule, [...path, step]);
  }
}
