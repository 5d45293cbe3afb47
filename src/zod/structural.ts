import type { $ZodObjectDef, $ZodRecordDef, $ZodTypes, $ZodUnionDef } from "zod/v4/core";
import { PRESERVE_UNKNOWN } from "../core/crd/openapi.ts";
import { ITEM, type Path, VALUE } from "../core/json/path.ts";
import { parseJson, stringifyJson } from "../core/json/text.ts";
import { equal, isEmptyObject, type Json, type JsonObject } from "../core/json/value.ts";
import { addChecks, toRe2 } from "./constraints.ts";
import { addMeta, RULES } from "./extensions.ts";
import { enumNode, isOnlyNull, unionNode } from "./unions.ts";
import { isZodSchema, metaOf, refuse, type ZodSchema } from "./zod-node.ts";

interface Surroundings {
  readonly path: Path;
  /** The schemas that are being translated around this one. */
  readonly outer: readonly ZodSchema[];
  /** Whether this field has CEL rules. */
  readonly hasRules: boolean;
}

const MAX_NESTING = 300;
const NO_CODE = "The API server stores values as they are sent: describe the stored form.";
const REMEDIES: Readonly<Record<string, string>> = {
  date: "Use z.iso.datetime().",
  map: "Use z.record().",
  set: 'Use z.array() with .meta({ "x-kubernetes-list-type": "set" }).',
  tuple: "Use z.array() with .length(), or an object.",
  transform: NO_CODE,
  pipe: NO_CODE,
  catch: "Use .default(), which fills an absent field.",
};

/** The node of a field, an item or a map value. */
export function structural(schema: unknown, path: Path, outer: readonly ZodSchema[] = []): JsonObject {
  if (!isZodSchema(schema)) refuse(path, "this is not a zod 4 schema.");
  const node = translate(schema, { path, outer, hasRules: false });
  if (isOnlyNull(node)) refuse(path, "a CRD cannot express a field that has no value but null. Give it a type.");
  if (!node.nullable || !node.enum) return node;
  // The API server refuses null in a node that has an enum, even one that lists null. It skips `allOf` for a null.
  const { enum: values, ...rest } = node;
  return { ...rest, allOf: [...((rest.allOf ?? []) as Json[]), { enum: values }] };
}

function objectNode(fields: readonly [string, ZodSchema, boolean][], { path, outer }: Surroundings): JsonObject {
  const properties = Object.fromEntries(fields.map(([key, field]) => [key, structural(field, [...path, key], outer)]));
  const required = fields.filter(([, field, may]) => may && field._zod.optin === undefined).map(([key]) => key);
  return { type: "object", ...(fields.length > 0 && { properties }), ...(required.length > 0 && { required }) };
}

function otherFields(values: ZodSchema, { path, outer }: Surroundings): JsonObject {
  const node = structural(values, [...path, VALUE], outer);
  return equal(node, { [PRESERVE_UNKNOWN]: true, nullable: true })
    ? { [PRESERVE_UNKNOWN]: true }
    : { additionalProperties: node };
}

function fromObject({ shape, catchall }: $ZodObjectDef, context: Surroundings): JsonObject {
  const fields = Object.entries(shape).map(([key, field]): [string, ZodSchema, boolean] => [key, field, true]);
  const node = objectNode(fields, context);
  const others = catchall && catchall._zod.def.type !== "never" ? otherFields(catchall, context) : {};
  if (node.properties && others.additionalProperties) {
    refuse(
      context.path,
      "a CRD's object has named fields or typed other keys, not both. Use z.looseObject() or z.record().",
    );
  }
  return { ...node, ...others };
}

function fromRecord({ keyType, valueType, partial }: $ZodRecordDef, context: Surroundings): JsonObject {
  const { enum: names, description: _, ...key } = structural(keyType, context.path, context.outer);
  // Earlier releases of zod mark z.partialRecord() by clearing the values of its key.
  const exhaustive = !partial && keyType._zod.values !== undefined;
  if (Array.isArray(names)) {
    return objectNode(
      names.map((name) => [String(name), valueType, exhaustive]),
      context,
    );
  }
  if (!equal(key, { type: "string" }) && !context.hasRules) {
    refuse(
      context.path,
      "a CRD cannot constrain the keys of a map. Use z.string(), or state it in a CEL rule as well.",
    );
  }
  return { type: "object", ...otherFields(valueType, context) };
}

function fromIntersection(sides: readonly JsonObject[], path: Path): JsonObject {
  const fields = sides.flatMap(({ properties }) => Object.entries(properties ?? {}));
  const properties = Object.fromEntries(fields);
  const plain = sides.every(
    ({ type, properties, required, description, ...rest }) => properties && isEmptyObject(rest),
  );
  if (!plain || fields.some(([key, node]) => !equal(node, properties[key]))) {
    refuse(path, "a CRD can only intersect plain objects that agree on their fields. Use .extend().");
  }
  const required = [...new Set(sides.flatMap((side) => side.required ?? []))];
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

/** Refuses an invalid default now, since the API server would refuse the whole CRD later. */
function defaultOf(def: { innerType: ZodSchema; defaultValue: unknown }, path: Path): Json {
  const text = stringifyJson(def.defaultValue);
  if (text === undefined || text !== stringifyJson(def.defaultValue)) {
    refuse(path, "a CRD's default is a constant, and this one is undefined or differs each time.");
  }
  const outcome = def.innerType["~standard"].validate(def.defaultValue);
  if ("issues" in outcome && outcome.issues) refuse(path, `its default is invalid: ${outcome.issues[0]?.message}.`);
  return parseJson(text);
}

/** `z.json()` is a recursive union of all that JSON has. */
function isAnyJson(schema: ZodSchema): boolean {
  const types = (schema._zod.def as $ZodUnionDef).options?.map((option) => option._zod.def.type);
  return types?.sort().join() === "array,boolean,null,number,record,string";
}

function byType(schema: $ZodTypes, context: Surroundings): JsonObject {
  const { def } = schema._zod;
  const { path, outer } = context;
  if ("coerce" in def && def.coerce) refuse(path, `a CRD cannot express z.coerce. ${NO_CODE}`);
  switch (def.type) {
    case "string":
    case "number":
    case "boolean":
      return { type: def.type };
    case "bigint":
      return { type: "integer", format: "int64" };
    case "any":
    case "unknown":
      return { [PRESERVE_UNKNOWN]: true, nullable: true };
    case "null":
    case "undefined":
    case "enum":
    case "literal":
      return enumNode([...(schema._zod.values ?? [])], path);
    case "template_literal":
      return { type: "string", pattern: toRe2(schema._zod.pattern as RegExp, path) };
    case "array":
      return { type: "array", items: structural(def.element, [...path, ITEM], outer) };
    case "object":
      return fromObject(def, context);
    case "record":
      return fromRecord(def, context);
    case "union":
      if (schema._zod.traits.has("$ZodXor"))
        refuse(path, "a CRD cannot express z.xor(). Use z.union(), or a CEL rule.");
      if (isAnyJson(schema)) return { [PRESERVE_UNKNOWN]: true, nullable: true };
      return unionNode(
        def.options.map((option) => translate(option, context)),
        path,
      );
    case "intersection":
      return fromIntersection([translate(def.left, context), translate(def.right, context)], path);
    case "optional":
    case "nonoptional":
    case "readonly":
      return translate(def.innerType, context);
    case "nullable":
      return { ...translate(def.innerType, context), nullable: true };
    case "default":
    case "prefault": {
      const node = translate(def.innerType, context);
      const value = defaultOf(def, path);
      return value === null ? node : { ...node, default: value };
    }
    case "lazy":
      return translate(def.getter(), context);
    default: {
      const what = def.type === "pipe" ? "a transform, pipe or codec" : `zod's ${def.type}`;
      return refuse(path, `a CRD cannot express ${what}. ${REMEDIES[def.type] ?? "Use a type that JSON has."}`);
    }
  }
}

function translate(schema: ZodSchema, { path, outer, hasRules }: Surroundings): JsonObject {
  if (outer.includes(schema) || outer.length > MAX_NESTING) {
    refuse(path, "a CRD cannot express a recursive schema. End it with z.looseObject({}).");
  }
  const meta = metaOf(schema);
  const context = { path, outer: [...outer, schema], hasRules: hasRules || RULES in meta };
  const node = byType(schema as $ZodTypes, context);
  addChecks(node, schema, path, context.hasRules);
  addMeta(node, meta, path);
  return node;
}
