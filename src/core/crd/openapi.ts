import { isSelector, type Path, type Step, VALUE } from "../json/path.ts";
import { isObject, type Json, type JsonObject } from "../json/value.ts";
import type { Schema, SchemaType } from "./schema.ts";

/** A node of a CRD's OpenAPI schema, whole. Conversion itself needs less, and uses the compact `Schema`. */
export interface Shape extends Schema {
  /** The node as written, for the keywords that have no member here. */
  readonly node: JsonObject;
  readonly properties: ReadonlyMap<string, Shape>;
  /** The keys of `properties`. */
  readonly names: readonly string[];
  readonly required: readonly string[];
  /** The shape of every other key: a map's values, or `ANY_SHAPE` where unknown fields are preserved. */
  readonly values: Shape | undefined;
  readonly items: Shape | undefined;
  /** The bounds on the number of items, fields or characters. */
  readonly least: number;
  readonly most: number;
  /** Whether it has `allOf`, `anyOf`, `oneOf` or `not`. */
  readonly logical: boolean;
}

/**
 * The API server governs the apiVersion, kind and metadata of a resource, whatever its schema says of them. Each reader
 * wants those in different detail, so it passes a function that rewrites the node of an embedded resource.
 */
export type ResourceRewrite = (node: JsonObject) => JsonObject;

export const PRESERVE_UNKNOWN = "x-kubernetes-preserve-unknown-fields";
export const EMBEDDED = "x-kubernetes-embedded-resource";
const TYPES: readonly Json[] = ["object", "array", "string", "integer", "number", "boolean"];
const SIZE_KEYWORDS: Partial<Record<SchemaType, string>> = { object: "Properties", array: "Items" };
/** The fields of a resource that the API server governs, whatever its schema says of them. */
export const GOVERNED: readonly Step[] = ["apiVersion", "kind", "metadata"];
const NO_PROPERTIES: ReadonlyMap<string, Shape> = new Map();

export const ANY_SHAPE: Shape = /* @__PURE__ */ readOpenApi({ [PRESERVE_UNKNOWN]: true, nullable: true });

function strings(list: Json | undefined): string[] | undefined {
  return Array.isArray(list) ? list.map(String) : undefined;
}

export function propertiesOf(node: Json | undefined): JsonObject {
  return isObject(node) && isObject(node.properties) ? node.properties : {};
}

/** The node with these properties in place of its own of the same names, and with more required ones. */
export function withProperties(node: JsonObject, properties: JsonObject, required: readonly string[] = []): JsonObject {
  const all = new Set([...required, ...(strings(node.required) ?? [])]);
  return { ...node, properties: { ...propertiesOf(node), ...properties }, required: [...all] };
}

function typeOf(node: JsonObject): SchemaType {
  if (node["x-kubernetes-int-or-string"] === true) return "int-or-string";
  if (TYPES.includes(node.type as Json)) return node.type as SchemaType;
  return node[PRESERVE_UNKNOWN] !== true && isObject(node.properties) ? "object" : "any";
}

/** Reads a node and all below it. As in the API server, a list that preserves unknown fields makes its items do so. */
export function readOpenApi(source: Json | undefined, embedded?: ResourceRewrite, inOpenList: boolean = false): Shape {
  if (!isObject(source)) return ANY_SHAPE;
  const node = embedded && source[EMBEDDED] === true ? embedded(source) : source;
  const type = typeOf(node);
  const open = inOpenList || node[PRESERVE_UNKNOWN] === true;
  const fields = Object.entries(propertiesOf(node)).map(
    ([name, child]) => [name, readOpenApi(child, embedded)] as const,
  );
  const extra = node.additionalProperties;
  const listType = node["x-kubernetes-list-type"];
  const size = SIZE_KEYWORDS[type] ?? "Length";
  return {
    node,
    type,
    properties: fields.length > 0 ? new Map(fields) : NO_PROPERTIES,
    names: fields.map(([name]) => name),
    required: strings(node.required) ?? [],
    values: type === "object" && (extra || open) ? readOpenApi(extra, embedded) : undefined,
    items: type === "array" ? readOpenApi(node.items, embedded, open) : undefined,
    nullable: node.nullable === true,
    default: node.default ?? undefined,
    enum: Array.isArray(node.enum) && node.enum.length > 0 ? node.enum : undefined,
    keys: listType === "map" ? strings(node["x-kubernetes-list-map-keys"]) : undefined,
    set: listType === "set",
    least: Number(node[`min${size}`] ?? 0),
    most: Number(node[`max${size}`] ?? Number.POSITIVE_INFINITY),
    logical: (node.allOf ?? node.anyOf ?? node.oneOf ?? node.not) !== undefined,
  };
}

/** Reads the root of a version, which is an object whatever it says, and to which `embedded` does not apply. */
export function readRoot(root: JsonObject, embedded?: ResourceRewrite): Shape {
  return readOpenApi({ ...root, type: "object", [EMBEDDED]: false }, embedded);
}

/** The shape one step down, or undefined if the API server prunes what is there. */
export function childShape(shape: Shape, step: Step): Shape | undefined {
  const fallback = shape.type === "any" ? ANY_SHAPE : undefined;
  if (shape.items && isSelector(step)) return shape.items;
  if (typeof step === "string") return shape.properties.get(step) ?? shape.values ?? fallback;
  return (step === VALUE ? shape.values : shape.items) ?? fallback;
}

export function shapeAt(shape: Shape, path: Path): Shape | undefined {
  let node: Shape | undefined = shape;
  for (const step of path) node &&= childShape(node, step);
  return node;
}
