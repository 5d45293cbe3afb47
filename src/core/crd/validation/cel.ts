import { Environment, type ParseResult } from "@marcbachmann/cel-js";
import { isObject, type Json } from "../../json/value.ts";
import { ANY_SHAPE, childShape, type Shape } from "../openapi.ts";
import { matchesPattern } from "./strings.ts";

// Standard CEL, without the functions that Kubernetes adds to it. The library's own `matches` uses JavaScript's
// regular expressions, which can take exponential time and have another syntax.
const environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
  .registerVariable("self", "dyn")
  .registerFunction("string.matchesRe2(string): bool", (text: string, pattern: string) =>
    matchesPattern(pattern, text),
  );

const RESERVED =
  /^(?:as|break|const|continue|else|false|for|function|if|import|in|let|loop|namespace|null|package|return|true|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };
const programs = new Map<string, ParseResult>();

/** The names by which a rule can reach a property. */
function celNames(name: string): string[] {
  return RESERVED.test(name) ? [name, `__${name}__`] : [name.replace(/__|[./-]/g, (text) => `__${ESCAPES[text]}__`)];
}

/** The value with the types that the API server gives it in CEL, where a field that is null counts as absent. */
function toCel(shape: Shape, value: Json): unknown {
  const { type, node } = shape;
  if (typeof value === "number" || typeof value === "bigint")
    return type === "number" || !Number.isInteger(Number(value)) ? Number(value) : BigInt(value);
  if (typeof value === "string") {
    if (node.format === "duration") return environment.evaluate("duration(self)", { self: value });
    if (node.format === "byte") return Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0));
    return node.format === "date" || node.format === "date-time" ? new Date(value) : value;
  }
  if (Array.isArray(value)) return value.map((item) => toCel(shape.items ?? ANY_SHAPE, item));
  if (!isObject(value)) return value;
  return new Map(
    Object.entries(value).flatMap(([key, child]) => {
      const converted = toCel(childShape(shape, key) ?? ANY_SHAPE, child);
      const names = !shape.properties.has(key) ? [key] : child === null ? [] : celNames(key);
      return names.map((name) => [name, converted] as const);
    }),
  );
}

/** Whether a validation rule holds for the value. Undefined if only the API server can tell, as for one on `oldSelf`. */
export function ruleHolds(rule: string, shape: Shape, value: Json): boolean | undefined {
  try {
    const program = programs.get(rule) ?? environment.parse(rule.replaceAll(".matches(", ".matchesRe2("));
    programs.set(rule, program);
    const result = program({ self: toCel(shape, value) });
    return typeof result === "boolean" ? result : undefined;
  } catch {
    return undefined;
  }
}
