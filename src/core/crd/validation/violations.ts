import type { Path, Step } from "../../json/path.ts";
import { stringifyJson } from "../../json/text.ts";
import { isObject, type Json, mapFields } from "../../json/value.ts";
import { withDefaults } from "../defaults.ts";
import { ANY_SHAPE, childShape, EMBEDDED, type Shape } from "../openapi.ts";
import { acceptsType } from "../schema.ts";
import { judgeRules } from "./cel.ts";
import { brokenKeyword, hasDuplicates, LOGIC, missingFields } from "./keywords.ts";

/** A place at which the API server would refuse an object. */
export interface Violation {
  readonly path: Path;
  /** The keyword of the schema that is broken, such as `maximum`. */
  readonly keyword: string;
  /** Goes on from the path, as in "is required". It quotes the schema, and never the object. */
  readonly reason: string;
}

/** Hears of each CEL rule that applies to the object, and whether it could be evaluated. */
export type RuleListener = (rule: string, evaluated: boolean) => void;

/** Where one of these is broken, the API server evaluates no rule: it has bounded the cost of rules by them. */
const BOUNDS_COST = ["type", "maxLength", "maxItems", "maxProperties"];

function* ownViolations(shape: Shape, value: Json, path: Path): Generator<Violation> {
  const { node } = shape;
  if (!acceptsType(shape, value)) {
    yield { path, keyword: "type", reason: value === null ? "is null" : `is not of type ${shape.type}` };
    return;
  }
  if (value === null) return;
  const keyword = brokenKeyword(node, value);
  if (keyword) {
    const argument = LOGIC.includes(keyword) ? "" : `: ${stringifyJson(node[keyword])}`;
    yield { path, keyword, reason: `breaks ${keyword}${argument}` };
  }
  if (Array.isArray(value) && hasDuplicates(shape, value)) {
    yield { path, keyword: "x-kubernetes-list-type", reason: `repeats ${shape.keys ? "a key" : "an item"}` };
  }
  if (!isObject(value)) return;
  const required = node[EMBEDDED] === true ? [...new Set([...shape.required, "apiVersion", "kind"])] : shape.required;
  for (const name of missingFields(required, value)) {
    yield { path: [...path, name], keyword: "required", reason: "is required" };
  }
}

/** Evaluates rules only if there is a listener. Returns whether the value keeps within what bounds their cost. */
function* walk(shape: Shape, given: Json, path: Path, onRule?: RuleListener): Generator<Violation, boolean> {
  // The API server drops a field that is null and may not be.
  const kept = (field: Json, key: string) => (field === null && !childShape(shape, key)?.nullable ? undefined : field);
  const value = isObject(given) ? mapFields(given, kept) : given;
  let bounded = true;
  for (const violation of ownViolations(shape, value, path)) {
    if (BOUNDS_COST.includes(violation.keyword)) bounded = false;
    yield violation;
  }
  const children = Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : [];
  for (const [step, child] of children as Iterable<[Step, Json]>) {
    const inner = childShape(shape, step) ?? ANY_SHAPE;
    if (inner !== ANY_SHAPE && !(yield* walk(inner, child, [...path, step], onRule))) bounded = false;
  }
  if (!onRule || !bounded || value === null) return bounded;
  for (const { rule, verdict } of judgeRules(shape, value)) {
    onRule(rule, verdict !== "unknown");
    const named = `the rule ${JSON.stringify(rule.replace(/\s+/g, " ").trim())}`;
    const reason = verdict === "broken" ? `breaks ${named}` : `causes an error in ${named}`;
    if (verdict === "broken" || verdict === "error") yield { path, keyword: "x-kubernetes-validations", reason };
  }
  return true;
}

/** Where a value, as it stands, breaks the keywords of its schema. CEL rules and unknown fields are not judged. */
export function keywordViolations(shape: Shape, value: Json): Iterable<Violation> {
  return walk(shape, value, []);
}

/** Where the API server would refuse to create a value: it applies defaults, and then checks keywords and CEL rules. */
export function violations(shape: Shape, value: Json, onRule: RuleListener = () => {}): Iterable<Violation> {
  return walk(shape, withDefaults(shape, value), [], onRule);
}
