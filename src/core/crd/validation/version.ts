import { getOwn, isObject, type JsonObject } from "../../json/value.ts";
import { memoized } from "../../lazy.ts";
import { constrainedSchema } from "../constraints.ts";
import type { Crd } from "../crd.ts";
import { readRoot, type Shape } from "../openapi.ts";
import { type Violation, violations } from "./violations.ts";

const shapes = new WeakMap<Crd, (version: string) => Shape>();

/** The API server generates a name after mutating admission and before validation, whose rules may read it. */
function named(object: JsonObject): JsonObject {
  const { metadata } = object;
  const prefix = getOwn(metadata, "generateName");
  if (!isObject(metadata) || metadata.name || typeof prefix !== "string") return object;
  return { ...object, metadata: { ...metadata, name: `${prefix.slice(0, 58)}xxxxx` } };
}

/**
 * Where the API server would refuse to create an object in a version of the CRD, apart from its metadata. Of a generated
 * module without constraints, only the types, the enums, `int32` and the keys of lists are known.
 */
export function versionViolations(crd: Crd, version: string, object: JsonObject): Violation[] {
  const shapeOf = shapes.get(crd) ?? memoized((name) => readRoot(constrainedSchema(crd, name)));
  shapes.set(crd, shapeOf);
  return [...violations(shapeOf(version), named(object))];
}
