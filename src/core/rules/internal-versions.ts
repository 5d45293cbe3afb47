import type { Crd } from "../crd/crd.ts";
import { withCrossplaneFields } from "../crd/crossplane-fields.ts";
import { PRESERVE_UNKNOWN } from "../crd/openapi.ts";
import { DefinitionError } from "../errors.ts";
import { isObject, type Json, type JsonObject, mapFields } from "../json/value.ts";

/** The OpenAPI schema of each version that only the function has. */
export type InternalVersions = Readonly<Record<string, JsonObject>>;

/** No API server applies these defaults, so a value that equals one is still a client's own. */
function withoutDefaultKeywords(node: Json): Json {
  if (!isObject(node)) return node;
  return mapFields(node, (value, keyword) => {
    if (keyword === "default") return undefined;
    if (keyword === "properties" && isObject(value)) return mapFields(value, withoutDefaultKeywords);
    return keyword === "items" || keyword === "additionalProperties" ? withoutDefaultKeywords(value) : value;
  });
}

/** Checks the `internal` option of a conversion. */
export function readInternalVersions(crd: Crd, given: unknown = {}): InternalVersions {
  if (!isObject(given))
    throw new DefinitionError("internal must name its versions, as in { internal: { hub: schema } }.");
  return mapFields(given, (schema, name) => {
    if (Object.hasOwn(crd.versions, name)) {
      throw new DefinitionError(
        `${name} is a version of the CRD, so it cannot be internal. Choose another name, such as hub.`,
      );
    }
    if (!/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(name)) {
      throw new DefinitionError(
        `${JSON.stringify(name)} is not a version name. Use a word in lower case, such as hub.`,
      );
    }
    if (isObject(schema) && (isObject(schema.properties) || schema[PRESERVE_UNKNOWN] === true)) {
      const root = withoutDefaultKeywords(schema) as JsonObject;
      return crd.crossplane ? withCrossplaneFields(root, crd.crossplane) : root;
    }
    throw new DefinitionError(
      `internal version ${name} needs the schema of a whole object: z.object({ spec }), or { type: "object", properties: { spec } }.`,
    );
  }) as InternalVersions;
}
