import type { Path } from "../core/json/path.ts";
import type { Json, JsonObject } from "../core/json/value.ts";
import { INT_OR_STRING } from "./extensions.ts";
import { refuse } from "./zod-node.ts";

/** The node of `z.null()`, which a CRD can only have as one side of a union. */
export function isOnlyNull(node: JsonObject): boolean {
  return Array.isArray(node.enum) && node.enum.length === 0;
}

function typeOf(value: unknown): string {
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}

/** The node that allows exactly these values. */
export function enumNode(allowed: readonly unknown[], path: Path): JsonObject {
  const values = [...new Set(allowed)].filter((value) => value !== null && value !== undefined) as Json[];
  const types = [...new Set(values.map(typeOf))].sort().join(" and ");
  const node = { enum: values, ...(allowed.includes(null) && { nullable: true }) };
  if (types === "") return node;
  if (types === "integer and string") return { [INT_OR_STRING]: true, ...node };
  if (types === "integer and number") return { type: "number", ...node };
  if (types.includes(" ")) refuse(path, `a field has one type in a CRD, and these values mix ${types}.`);
  return { type: types, ...node };
}

/** Below `anyOf`, a structural schema may only validate. */
function validationOf({ type, description, title, nullable, ...rest }: JsonObject, path: Path): JsonObject {
  const misplaced = Object.keys(rest).find((key) => key === "default" || key.startsWith("x-"));
  if (misplaced) refuse(path, `${misplaced} cannot be on one side of a union. Put it on the union itself.`);
  return rest;
}

function intOrString(integer: JsonObject, text: JsonObject, path: Path): JsonObject {
  // Bounds pass over strings and patterns over numbers, but an enum would hold for both.
  if (integer.enum) refuse(path, "beside any string, a CRD can bound an integer but not list its values.");
  const { format: _, ...bounds } = validationOf(integer, path);
  const { enum: words, format: __, ...checks } = validationOf(text, path);
  const escaped = (words as string[] | undefined)?.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (integer.anyOf || text.anyOf || (integer.allOf && text.allOf)) {
    refuse(path, "an int-or-string takes one integer schema and one string schema.");
  }
  const anyOf = [{ type: "integer" }, { type: "string" }];
  return {
    [INT_OR_STRING]: true,
    anyOf,
    ...bounds,
    ...checks,
    ...(escaped && { pattern: `^(?:${escaped.join("|")})$` }),
  };
}

function combine(options: readonly JsonObject[], path: Path): JsonObject {
  const [first = { enum: [] }] = options;
  if (options.length <= 1) return first;
  if (options.every((option) => option.enum)) {
    return enumNode(
      options.flatMap((option) => option.enum),
      path,
    );
  }
  const of = (type: string): JsonObject[] => options.filter((option) => option.type === type);
  const types = [...new Set(options.map(({ type }) => type ?? "any"))].sort().join(" and ");
  if (types === "integer and string")
    return intOrString(combine(of("integer"), path), combine(of("string"), path), path);
  if (["string", "integer", "number", "boolean"].includes(types)) {
    return { type: types, anyOf: options.map((option) => validationOf(option, path)) };
  }
  const remedy =
    types === "object"
      ? "Use one object with optional fields, and a CEL rule for those that exclude each other."
      : "Use z.union([z.int(), z.string()]), a field for each type, or z.unknown().";
  return refuse(path, `a CRD cannot express a union of ${types === "object" ? "objects" : types}. ${remedy}`);
}

/** A structural schema has one type for each field, so only some unions can be said. */
export function unionNode(options: readonly JsonObject[], path: Path): JsonObject {
  const others = options.filter((option) => !isOnlyNull(option));
  return { ...combine(others, path), ...(options.some(({ nullable }) => nullable) && { nullable: true }) };
}
