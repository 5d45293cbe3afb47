import type { SchemaType } from "../../core/crd/schema.ts";
import { DefinitionError, hasTag } from "../../core/errors.ts";
import { type Path, type Step, VALUE } from "../../core/json/path.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { suggestion } from "../../core/nearest.ts";

/** A node of a full OpenAPI schema. Unlike the core's `Schema`, it keeps everything that the API server validates. */
export interface Shape {
  /** The node as written, for the keywords that have no member here. */
  readonly node: JsonObject;
  readonly type: SchemaType;
  readonly properties: ReadonlyMap<string, Shape>;
  readonly names: readonly string[];
  readonly required: readonly string[];
  /** The shape of every other key. */
  readonly values: Shape | undefined;
  readonly items: Shape | undefined;
  readonly nullable: boolean;
  readonly enum: readonly Json[] | undefined;
  /** The keys of a list map. */
  readonly keys: readonly string[] | undefined;
  readonly set: boolean;
  /** The bounds on the number of items, fields or characters. */
  readonly least: number;
  readonly most: number;
  /** Whether it has `allOf`, `anyOf`, `oneOf` or `not`. */
  readonly logical: boolean;
  /** Whether the keys are those of labels or annotations. */
  readonly qualifiedKeys: boolean;
}

const OPEN = "x-kubernetes-preserve-unknown-fields";
const QUALIFIED = "x-crdshift-qualified-keys";
const TYPES: readonly Json[] = ["object", "array", "string", "integer", "number", "boolean"];
const SIZE_KEYWORDS: Partial<Record<SchemaType, string>> = { object: "Properties", array: "Items" };
const NO_PROPERTIES: ReadonlyMap<string, Shape> = new Map();

export const ANY_SHAPE: Shape = toShape({ [OPEN]: true, nullable: true });

function names(list: Json | undefined): string[] {
  return Array.isArray(list) ? list.map(String) : [];
}

function fieldsOf(node: Json | undefined): JsonObject {
  const fields = getOwn(node, "properties");
  return isObject(fields) ? fields : {};
}

/** The API server governs a resource's apiVersion, kind and metadata, whatever its schema says of them. */
function asResource(node: JsonObject, governed: JsonObject, required: string[]): JsonObject {
  const all = new Set([...required, ...names(node.required)]);
  return { ...node, type: "object", properties: { ...fieldsOf(node), ...governed }, required: [...all] };
}

function metadata(own: JsonObject, required: string[]): JsonObject {
  const map = (values: JsonObject): JsonObject => ({
    type: "object",
    additionalProperties: { type: "string", ...values },
    minProperties: 1,
    [QUALIFIED]: true,
  });
  const name = { type: "string", format: "k8s-short-name" };
  const properties = { name, labels: map({ format: "label" }), annotations: map({}), ...own };
  return { type: "object", properties, required };
}

function asEmbedded(node: JsonObject): JsonObject {
  const own = fieldsOf(node);
  const text = (name: string, format: string): JsonObject => ({ type: "string", format, ...(own[name] as JsonObject) });
  const governed = { apiVersion: text("apiVersion", "api-version"), kind: text("kind", "kind") };
  return asResource(node, { ...governed, metadata: metadata({}, []) }, ["apiVersion", "kind"]);
}

function typeOf(node: JsonObject): SchemaType {
  if (node["x-kubernetes-int-or-string"] === true) return "int-or-string";
  if (TYPES.includes(node.type as Json)) return node.type as SchemaType;
  return node[OPEN] !== true && isObject(node.properties) ? "object" : "any";
}

export function toShape(source: Json | undefined, inheritsOpen: boolean = false): Shape {
  if (!isObject(source)) return ANY_SHAPE;
  const node = source["x-kubernetes-embedded-resource"] === true ? asEmbedded(source) : source;
  const type = typeOf(node);
  const open = inheritsOpen || node[OPEN] === true;
  const fields = Object.entries(fieldsOf(node));
  const listType = node["x-kubernetes-list-type"];
  const keys = listType === "map" ? names(node["x-kubernetes-list-map-keys"]) : undefined;
  const size = SIZE_KEYWORDS[type] ?? "Length";
  return {
    node,
    type,
    properties: fields.length > 0 ? new Map(fields.map(([name, child]) => [name, toShape(child)])) : NO_PROPERTIES,
    names: fields.map(([name]) => name),
    required: names(node.required),
    values: type === "object" && (node.additionalProperties || open) ? toShape(node.additionalProperties) : undefined,
    items: type === "array" ? toShape(node.items, open) : undefined,
    nullable: node.nullable === true,
    enum: Array.isArray(node.enum) && node.enum.length > 0 ? node.enum : undefined,
    keys,
    set: listType === "set",
    least: Number(node[`min${size}`] ?? 0),
    most: Number(node[`max${size}`] ?? Number.POSITIVE_INFINITY),
    logical: ["allOf", "anyOf", "oneOf", "not"].some((keyword) => node[keyword] !== undefined),
    qualifiedKeys: node[QUALIFIED] === true,
  };
}

/** The shape one step down, or undefined if the API server prunes what is there. */
export function childShape(shape: Shape, step: Step): Shape | undefined {
  const fallback = shape.type === "any" ? ANY_SHAPE : undefined;
  if (typeof step === "string") return shape.properties.get(step) ?? shape.values ?? fallback;
  return (step === VALUE ? shape.values : shape.items) ?? fallback;
}

export function shapeAt(shape: Shape, path: Path): Shape | undefined {
  let node: Shape | undefined = shape;
  for (const step of path) node &&= childShape(node, step);
  return node;
}

/** Takes a parsed CRD, or a value that carries one: that of `defineCrd`, or a conversion made from either. */
export function manifestOf(source: object): JsonObject {
  const crd = hasTag(source, "conversion") ? getOwn(source, "crd") : source;
  const manifest = hasTag(crd, "crd") ? getOwn(crd, "manifest") : crd;
  if (isObject(manifest) && Array.isArray(getOwn(manifest.spec, "versions"))) return manifest;
  throw new DefinitionError(
    hasTag(crd, "crd")
      ? `${getOwn(crd, "name")}: a generated module lacks the validation that objects are made from. Pass the parsed CRD.`
      : "This is not a CustomResourceDefinition: it lacks spec.versions. Pass a parsed CRD, or the value of defineCrd.",
  );
}

function rootShape(spec: JsonObject, version: JsonObject): Shape {
  const root = getOwn(version.schema, "openAPIV3Schema");
  if (!isObject(root)) throw new DefinitionError(`Version ${version.name} of the CRD lacks schema.openAPIV3Schema.`);
  const own: JsonObject = { uid: { type: "string", format: "uuid" } };
  const name = fieldsOf(fieldsOf(root).metadata).name;
  if (isObject(name) && (name.pattern || name.enum)) own.name = { type: "string", ...name };
  else if (isObject(name)) own.name = { type: "string", format: "k8s-short-name", ...name };
  const namespaced = spec.scope !== "Cluster";
  if (namespaced) own.namespace = { type: "string", enum: ["default", "team-a"] };
  const governed = {
    apiVersion: { type: "string", enum: [`${spec.group}/${version.name}`] },
    kind: { type: "string", enum: [getOwn(spec.names, "kind") ?? ""] },
    metadata: metadata(own, namespaced ? ["name", "namespace"] : ["name"]),
  };
  const resource = asResource(root, governed, ["apiVersion", "kind", "metadata"]);
  return toShape({ ...resource, "x-kubernetes-embedded-resource": false });
}

const compiled = new WeakMap<JsonObject, ReadonlyMap<string, Shape>>();

/** The root of each version, by its name. */
export function versionShapes(source: object): ReadonlyMap<string, Shape> {
  const manifest = manifestOf(source);
  let shapes = compiled.get(manifest);
  if (shapes === undefined) {
    const spec = manifest.spec as JsonObject;
    shapes = new Map((spec.versions as JsonObject[]).map((entry) => [String(entry.name), rootShape(spec, entry)]));
    compiled.set(manifest, shapes);
  }
  return shapes;
}

/** A version is given as `v1` or as `group/v1`. */
export function versionShape(source: object, version: string): Shape {
  const shapes = versionShapes(source);
  const name = version.slice(version.lastIndexOf("/") + 1);
  const shape = shapes.get(name);
  if (shape) return shape;
  throw new DefinitionError(`The CRD has no version ${JSON.stringify(version)}.${suggestion(name, shapes.keys())}`);
}
