import { getOwn, isObject, type Json, type JsonObject } from "../../json/value.ts";
import { lazy, memoized } from "../../lazy.ts";
import { ANY_SHAPE, childShape, type Shape } from "../openapi.ts";
import { itemIdentity } from "./keywords.ts";
import { cel } from "./libraries.ts";
import { matchesPattern } from "./strings.ts";

// Standard CEL, without the functions that Kubernetes adds to it. The library's own `matches` uses JavaScript's
// regular expressions, which can take exponential time and have another syntax.
const environment = lazy(() =>
  new (cel().Environment)({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable("self", "dyn")
    .registerFunction("string.matchesRe2(string): bool", (text: string, pattern: string) =>
      matchesPattern(pattern, text),
    ),
);

const RESERVED =
  /^(?:as|break|const|continue|else|false|for|function|if|import|in|let|loop|namespace|null|package|return|true|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };
const programOf = memoized((rule) => environment().parse(rule.replaceAll(".matches(", ".matchesRe2(")));

/** The names by which a rule can reach a property. */
function celNames(name: string): string[] {
  return RESERVED.test(name) ? [name, `__${name}__`] : [name.replace(/__|[./-]/g, (text) => `__${ESCAPES[text]}__`)];
}

function textToCel({ format }: JsonObject, text: string): unknown {
  if (format === "duration") return environment().evaluate("duration(self)", { self: text });
  if (format === "byte") return Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return format === "date" || format === "date-time" ? new Date(text) : text;
}

/** The value with the types that the API server gives it in CEL, where a field that is null counts as absent. */
function toCel(shape: Shape, value: Json, sortLists: boolean): unknown {
  if (typeof value === "number" || typeof value === "bigint") {
    return shape.type === "number" || !Number.isInteger(Number(value)) ? Number(value) : BigInt(value);
  }
  if (typeof value === "string") return textToCel(shape.node, value);
  if (Array.isArray(value)) {
    const byIdentity = (a: Json, b: Json): number => (itemIdentity(shape, a) < itemIdentity(shape, b) ? -1 : 1);
    const ordered = sortLists && (shape.keys || shape.set) ? value.toSorted(byIdentity) : value;
    const items = ordered.map((item) => toCel(shape.items ?? ANY_SHAPE, item, sortLists));
    return shape.set && items.every((item) => typeof item !== "object") ? new Set(items) : items;
  }
  if (!isObject(value)) return value;
  return new Map(
    Object.entries(value).flatMap(([key, child]) => {
      const converted = toCel(childShape(shape, key) ?? ANY_SHAPE, child, sortLists);
      const names = !shape.properties.has(key) ? [key] : child === null ? [] : celNames(key);
      return names.map((name) => [name, converted] as const);
    }),
  );
}

/** With `error`, the rule fails as it runs, and the API server refuses the object. With `unknown`, only the server can tell. */
type RuleVerdict = "holds" | "broken" | "error" | "unknown";

/** The errors that the API server has too. Any other may come from a difference between its CEL and the library's. */
const SHARED_ERRORS = [
  ...["no_such_key", "index_out_of_bounds", "optional_value_missing"],
  ...["division_by_zero", "modulo_by_zero", "numeric_overflow", "int_conversion_error"],
];

function evaluate(rule: string, self: () => unknown): RuleVerdict {
  try {
    const result = programOf(rule)({ self: self() });
    return result === true ? "holds" : result === false ? "broken" : "unknown";
  } catch (error) {
    return SHARED_ERRORS.includes((error as { code: string }).code) ? "error" : "unknown";
  }
}

/** What each rule of a node says of the value. A rule that reads `oldSelf` is unknown. */
export function judgeRules(shape: Shape, value: Json): { rule: string; verdict: RuleVerdict }[] {
  const entries = shape.node["x-kubernetes-validations"];
  if (!Array.isArray(entries)) return [];
  const asGiven = lazy(() => toCel(shape, value, false));
  // The API server compares list maps, and sets of objects, in any order. The library can only do that for sets of scalars.
  const sorted = lazy(() => toCel(shape, value, true));
  return entries.map((entry) => {
    const rule = String(getOwn(entry, "rule"));
    const verdict = evaluate(rule, asGiven);
    return { rule, verdict: verdict === "broken" && evaluate(rule, sorted) === "holds" ? "holds" : verdict };
  });
}
