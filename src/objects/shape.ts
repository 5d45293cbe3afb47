import { readManifest } from "../core/crd/crd.ts";
import type { CrdManifest, CrdVersion } from "../core/crd/manifest.ts";
import {
  ANY_SHAPE,
  childShape,
  propertiesOf,
  readOpenApi,
  readRoot,
  type Shape,
  withProperties,
} from "../core/crd/openapi.ts";
import { findUnknownFields } from "../core/crd/schema.ts";
import { LOGIC } from "../core/crd/validation/keywords.ts";
import { keywordViolations, type Violation } from "../core/crd/validation/violations.ts";
import { DefinitionError, hasTag } from "../core/errors.ts";
import { ITEM, type Path, type Step, VALUE } from "../core/json/path.ts";
import { getAt } from "../core/json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";

// The shapes from which objects are generated: a CRD's schemas, with the metadata that the API server would accept.

const QUALIFIED = "x-crdshift-qualified-keys";

/** Whether the keys are those of labels or annotations. */
export function hasQualifiedKeys(shape: Shape): boolean {
  return shape.node[QUALIFIED] === true;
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
  const own = propertiesOf(node);
  const text = (name: string, format: string): JsonObject => ({ type: "string", format, ...(own[name] as JsonObject) });
  const governed = { apiVersion: text("apiVersion", "api-version"), kind: text("kind", "kind") };
  return withProperties({ ...node, type: "object" }, { ...governed, metadata: metadata({}, []) }, [
    "apiVersion",
    "kind",
  ]);
}

export function toShape(source: Json | undefined): Shape {
  return readOpenApi(source, asEmbedded);
}

/** Takes a parsed CRD, or a value that carries one: that of `defineCrd`, or a conversion made from either. */
export function manifestOf(source: object): CrdManifest {
  const crd = hasTag(source, "conversion") ? getOwn(source, "crd") : source;
  const manifest = hasTag(crd, "crd") ? getOwn(crd, "manifest") : crd;
  if (isObject(manifest) && Array.isArray(getOwn(manifest.spec, "versions"))) return readManifest(manifest);
  throw new DefinitionError(
    hasTag(crd, "crd")
      ? `${getOwn(crd, "name")}: a generated module lacks the validation that objects are made from. Pass the parsed CRD.`
      : "This is not a CustomResourceDefinition: it lacks spec.versions. Pass a parsed CRD, or the value of defineCrd.",
  );
}

function rootShape({ spec }: CrdManifest, version: CrdVersion): Shape {
  const root = version.schema.openAPIV3Schema;
  const own: JsonObject = { uid: { type: "string", format: "uuid" } };
  const name = propertiesOf(propertiesOf(root).metadata).name;
  if (isObject(name) && (name.pattern || name.enum)) own.name = { type: "string", ...name };
  else if (isObject(name)) own.name = { type: "string", format: "k8s-short-name", ...name };
  const namespaced = spec.scope !== "Cluster";
  if (namespaced) own.namespace = { type: "string", enum: ["default", "team-a"] };
  const governed = {
    apiVersion: { type: "string", enum: [`${spec.group}/${version.name}`] },
    kind: { type: "string", enum: [spec.names.kind] },
    metadata: metadata(own, namespaced ? ["name", "namespace"] : ["name"]),
  };
  return readRoot(withProperties(root, governed, ["apiVersion", "kind", "metadata"]), asEmbedded);
}

const compiled = new WeakMap<JsonObject, ReadonlyMap<string, Shape>>();

/** The root of each version, by its name. */
export function versionShapes(source: object): ReadonlyMap<string, Shape> {
  const manifest = manifestOf(source);
  let shapes = compiled.get(manifest);
  if (shapes === undefined) {
    shapes = new Map(manifest.spec.versions.map((version) => [version.name, rootShape(manifest, version)]));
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

/** The children that a shape declares. */
export function childrenOf(shape: Shape): [Step, Shape][] {
  const children: [Step, Shape][] = [...shape.properties];
  if (shape.values) children.push([VALUE, shape.values]);
  if (shape.items) children.push([ITEM, shape.items]);
  return children;
}

/** Every place below a shape. */
export function allPlaces(shape: Shape, path: Path = [], found: Path[] = []): Path[] {
  for (const [step, child] of childrenOf(shape)) {
    const below = [...path, step];
    found.push(below);
    allPlaces(child, below, found);
  }
  return found;
}

function alike(a: Shape, b: Shape): boolean {
  const same = (keyword: string): boolean => equal(a.node[keyword], b.node[keyword]);
  return a.type === b.type && a.nullable === b.nullable && ["enum", "default", "format"].every(same);
}

/** The topmost places of `shape` that `other` lacks or declares otherwise, path for path. */
export function differingPlaces(shape: Shape, other: Shape, path: Path = [], found: Path[] = []): Path[] {
  for (const [step, child] of childrenOf(shape)) {
    if (path.length === 0 && step === "apiVersion") continue;
    const namesake = childShape(other, step);
    if (namesake === undefined || !alike(child, namesake)) found.push([...path, step]);
    if (namesake?.type === child.type) differingPlaces(child, namesake, [...path, step], found);
  }
  // A free key here may be a declared field there, with a type of its own.
  if (shape.values || (shape.type === "any" && other !== ANY_SHAPE)) {
    for (const name of other.names) if (!shape.properties.has(name)) found.push([...path, name]);
  }
  return found;
}

/** Whether a part of an object, as server-side apply sends it, may have this violation. It never has empty labels. */
function excusedInPart({ keyword, path }: Violation, root: Json): boolean {
  if (keyword === "minProperties") return path.at(-2) !== "metadata";
  if (keyword === "required" || keyword === "minItems") return true;
  return LOGIC.includes(keyword) && typeof getAt(root, path) === "object";
}

/** The number of places that are invalid or unknown. CEL rules are not evaluated. */
export function countFaults(shape: Shape, value: Json, partial: boolean): number {
  let faults = [...keywordViolations(shape, value)].filter((one) => !(partial && excusedInPart(one, value))).length;
  findUnknownFields(shape, value, () => faults++);
  return faults;
}
