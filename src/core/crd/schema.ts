import { ITEM, isSelector, type Path, type Step, VALUE } from "../json/path.ts";
import { isObject, type Json } from "../json/value.ts";

export type SchemaType = "object" | "array" | "string" | "integer" | "number" | "boolean" | "int-or-string" | "any";

/** What conversion needs of a structural schema. Equal nodes of one CRD are the same object. */
export interface Schema {
  readonly type: SchemaType;
  readonly properties?: ReadonlyMap<string, Schema>;
  /** The schema of every other key: a map's values, or `ANY` where unknown fields are preserved. */
  readonly values?: Schema;
  readonly items?: Schema;
  readonly nullable?: boolean;
  readonly default?: Json;
  readonly enum?: readonly Json[];
  /** `int32`, or `label` for the value of a label. */
  readonly format?: string;
  /** The keys of a list map. */
  readonly keys?: readonly string[];
  /** Whether this list is a set. */
  readonly set?: boolean;
  /** Whether server-side apply owns this object as a whole. */
  readonly atomic?: boolean;
}

export const ANY: Schema = { type: "any", nullable: true };

/** The schema one step down, or undefined if the API server prunes what is there. */
export function childSchema(schema: Schema, step: Step): Schema | undefined {
  const fallback = schema.type === "any" ? ANY : undefined;
  if (schema.items && isSelector(step)) return schema.items;
  if (typeof step === "string") return schema.properties?.get(step) ?? schema.values ?? fallback;
  return (step === VALUE ? schema.values : schema.items) ?? fallback;
}

export function schemaAt(schema: Schema, path: Path): Schema | undefined {
  let node: Schema | undefined = schema;
  for (const step of path) node &&= childSchema(node, step);
  return node;
}

const LABEL_VALUE = /^(?:[a-zA-Z0-9](?:[\w.-]{0,61}[a-zA-Z0-9])?)?$/;

function isInt64(value: number | bigint): boolean {
  return (typeof value === "bigint" || Number.isInteger(value)) && value >= -(2 ** 63) && value < 2 ** 63;
}

/** Whether the value itself, apart from its children, has a type that the schema allows. */
export function acceptsType(schema: Schema, value: unknown): boolean {
  const { type } = schema;
  switch (typeof value) {
    case "string":
      if (schema.format === "label") return LABEL_VALUE.test(value);
      return type === "string" || type === "int-or-string" || type === "any";
    case "boolean":
      return type === "boolean" || type === "any";
    case "number":
    case "bigint":
      if (type === "number" || type === "any") return Number.isFinite(Number(value));
      return (type === "integer" || type === "int-or-string") && isInt64(value);
    case "object":
      if (value === null) return schema.nullable === true;
      if (Array.isArray(value)) return type === "array" || type === "any";
      return (type === "object" || type === "any") && Object.prototype.toString.call(value) === "[object Object]";
    default:
      return false;
  }
}

/** Whether some value other than null fits both schemas' types. */
export function typesOverlap(a: Schema, b: Schema): boolean {
  return [0, "", true, [], {}].some((sample) => acceptsType(a, sample) && acceptsType(b, sample));
}

/** Calls `found` with the path, list indexes included, of each field that the schema lacks. */
export function findUnknownFields(schema: Schema, value: Json, found: (path: Path) => void, path: Step[] = []): void {
  if (schema === ANY) return;
  const visit = (child: Schema | undefined, inner: Json | undefined, step: Step): void => {
    if (child === undefined) found([...path, step]);
    else if (typeof inner === "object") {
      path.push(step);
      findUnknownFields(child, inner, found, path);
      path.pop();
    }
  };
  if (Array.isArray(value)) {
    const items = childSchema(schema, ITEM);
    if (items) for (let index = 0; index < value.length; index++) visit(items, value[index], index);
  } else if (isObject(value) && acceptsType(schema, value)) {
    for (const key of Object.keys(value)) visit(childSchema(schema, key), value[key], key);
  }
}

/** Visits a node and those below it, parents first. Where `visit` gives false, it goes no deeper. */
export function walkSchema(
  schema: Schema | undefined,
  visit: (schema: Schema, path: Path) => boolean,
  path: Path = [],
): void {
  if (schema === undefined || !visit(schema, path)) return;
  for (const [key, field] of schema.properties ?? []) walkSchema(field, visit, [...path, key]);
  walkSchema(schema.values, visit, [...path, VALUE]);
  walkSchema(schema.items, visit, [...path, ITEM]);
}
