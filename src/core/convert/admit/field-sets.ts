import { ANY, childSchema, type Schema } from "../../crd/schema.ts";
import { ITEM, type Path, type Step } from "../../json/path.ts";
import { canonicalJson, parseJson } from "../../json/text.ts";
import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../json/value.ts";

/** A place in an object that server-side apply can own. */
export interface Field {
  /** Its key in FieldsV1: `f:name`, `k:{"key":"value"}` or `v:"value"`. */
  readonly element: string;
  readonly parent?: Field;
  readonly path: Path;
  readonly value: Json;
  /** By element. A scalar, an atomic value and an empty collection have none, and are owned as a whole. */
  readonly children: Map<string, Field>;
  /** The names of its key fields, if it is an item of a list map. */
  readonly keys: readonly string[] | undefined;
  /** Whether the schema names it, as opposed to an item or a map's value. An apply owns only the others themselves. */
  readonly declared: boolean;
}

/** A CRD's schema does not describe metadata. The API server supplies these list types. */
const METADATA: Schema = {
  type: "object",
  values: ANY,
  properties: new Map<string, Schema>([
    ["labels", ANY],
    ["annotations", ANY],
    ["finalizers", { type: "array", set: true, items: ANY }],
    ["ownerReferences", { type: "array", keys: ["uid"], items: { type: "object", atomic: true } }],
  ]),
};

function itemElement(schema: Schema, item: Json): string {
  if (!schema.keys) return `v:${canonicalJson(item)}`;
  const keys = schema.keys.map((key) => [key, getOwn(item, key) ?? schema.items?.properties?.get(key)?.default]);
  return `k:${canonicalJson(Object.fromEntries(keys))}`;
}

function grow(field: Field, schema: Schema): Field {
  const add = (element: string, step: Step, value: Json, inner: Schema | undefined, keys?: readonly string[]): void => {
    const declared = schema.properties?.has(step as string) ?? false;
    const child = { element, parent: field, path: [...field.path, step], value, children: new Map(), keys, declared };
    field.children.set(element, inner ? grow(child, inner) : child);
  };
  const { value } = field;
  if (Array.isArray(value) && (schema.keys || schema.set)) {
    const items = schema.keys && childSchema(schema, ITEM);
    for (const [index, item] of value.entries()) add(itemElement(schema, item), index, item, items, schema.keys);
  } else if (isObject(value) && !schema.atomic) {
    const isResource = ["apiVersion", "kind"].every((name) => schema.properties?.has(name));
    for (const [name, inner] of Object.entries(value)) {
      const child = childSchema(schema, name) ?? ANY;
      add(`f:${name}`, name, inner, isResource && name === "metadata" && child.values === ANY ? METADATA : child);
    }
  }
  return field;
}

/** Divides an object into fields as server-side apply does. */
export function fieldTree(schema: Schema, object: JsonObject): Field {
  return grow({ element: "", path: [], value: object, children: new Map(), keys: undefined, declared: true }, schema);
}

/** The fields of the tree that a FieldsV1 names. */
export function readFieldSet(tree: Field, set: Json | undefined, owned: Set<Field> = new Set()): Set<Field> {
  for (const [element, inner] of Object.entries(isObject(set) ? set : {})) {
    // Go spells JSON in its own way, as with \u003c for <.
    const spelled = /^[kv]:/.test(element) ? element.slice(0, 2) + canonicalJson(parseJson(element.slice(2))) : element;
    const field = tree.children.get(spelled);
    if (!field || !isObject(inner)) continue;
    if (Object.hasOwn(inner, ".") || Object.keys(inner).length === 0) owned.add(field);
    readFieldSet(field, inner, owned);
  }
  return owned;
}

/** The FieldsV1 that names these fields of the tree. */
export function writeFieldSet(tree: Field, owned: ReadonlySet<Field>): JsonObject {
  const set: JsonObject = {};
  for (const field of tree.children.values()) {
    const inner = writeFieldSet(field, owned);
    if (Object.keys(inner).length > 0) set[field.element] = owned.has(field) ? { ".": {}, ...inner } : inner;
    else if (owned.has(field)) set[field.element] = {};
  }
  return set;
}

/** The field at a path, or the one that holds that place as part of its whole value. */
export function fieldAt(tree: Field, path: Path): Field | undefined {
  let field: Field | undefined = tree;
  let value: Json | undefined = tree.value;
  for (const step of path) {
    value = typeof step === "string" ? getOwn(value, step) : Array.isArray(value) ? value[step] : undefined;
    if (value === undefined || !field) return undefined;
    const children: Map<string, Field> = field.children;
    if (children.size === 0) continue;
    field =
      typeof step === "string"
        ? children.get(`f:${step}`)
        : [...children.values()].find(({ path }) => path.at(-1) === step);
  }
  return field;
}

export function isLeaf(field: Field): boolean {
  return field.children.size === 0;
}

/** The same field in the tree of another state of the object, in which its items may have moved. */
export function sameIn(tree: Field, { parent, element }: Field): Field | undefined {
  return parent ? sameIn(tree, parent)?.children.get(element) : tree;
}

/**
 * The value less these fields and what that empties. An item keeps its keys for as long as it stays. A leaf that the tree
 * `instead` has too gets its value from there.
 */
export function without(field: Field, owned: ReadonlySet<Field>, instead?: Field): Json | undefined {
  if (isLeaf(field)) return owned.has(field) ? instead?.value : field.value;
  const rest: [Step, Json][] = [];
  let others = false;
  for (const child of field.children.values()) {
    const step = child.path.at(-1) as Step;
    const isKey = field.keys?.includes(step as string) ?? false;
    const value = isKey ? child.value : without(child, owned, instead?.children.get(child.element));
    if (value !== undefined) rest.push([step, value]);
    others ||= !isKey && value !== undefined;
  }
  const stays = others || field.path.length <= 1 || (field.keys !== undefined && !owned.has(field));
  if (!stays) return undefined;
  if (Array.isArray(field.value)) return rest.map(([, value]) => value);
  const object: JsonObject = {};
  for (const [name, value] of rest) setOwn(object, name as string, value);
  return object;
}
