import type { JsonObject } from "../../src/core/json/value.ts";

/** Short ways to write the CRDs that these tests compare. */
export const text = (more: JsonObject = {}): JsonObject => ({ type: "string", ...more });
export const integer = (more: JsonObject = {}): JsonObject => ({ type: "integer", ...more });
export const flag = (more: JsonObject = {}): JsonObject => ({ type: "boolean", ...more });
export const object = (properties: JsonObject, more: JsonObject = {}): JsonObject => ({
  type: "object",
  properties,
  ...more,
});
export const list = (items: JsonObject, more: JsonObject = {}): JsonObject => ({ type: "array", items, ...more });
export const map = (values: JsonObject): JsonObject => ({ type: "object", additionalProperties: values });

/** A CRD from the fields of each version's spec. */
export function crd(specs: Record<string, JsonObject>, kind = "Gadget", group = "example.com"): JsonObject {
  const plural = `${kind.toLowerCase()}s`;
  const versions = Object.entries(specs).map(([name, fields], index) => ({
    name,
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: object({ spec: object(fields) }) },
  }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
  };
}
