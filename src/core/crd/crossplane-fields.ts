import type { Path } from "../json/path.ts";
import type { Json, JsonObject } from "../json/value.ts";
import { isObject } from "../json/value.ts";
import { propertiesOf } from "./openapi.ts";

// The fields that Crossplane adds to every version of an XRD's kinds. Tests compare them with its own `xcrd` package.

export type XrdScope = "Namespaced" | "Cluster" | "LegacyCluster";

/** Which fields a kind gets: those of a composite in one of the scopes, or those of a claim. */
export type CrossplaneRole = XrdScope | "Claim";

/** The OpenAPI properties that are added to spec and to status. */
type CrossplaneFields = { spec: JsonObject; status: JsonObject };

const TEXT = { type: "string" };
const TIME = { type: "string", format: "date-time" };

function object(properties: JsonObject, required: string[] = []): JsonObject {
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

/** An object of text fields. */
function reference(required: string[], optional: string[] = []): JsonObject {
  return object(Object.fromEntries([...required, ...optional].map((name) => [name, TEXT])), required);
}

function choice(values: string[], preset?: Json): JsonObject {
  return { type: "string", enum: values, ...(preset !== undefined && { default: preset }) };
}

function list(listType: string, items: JsonObject): JsonObject {
  return { type: "array", items, "x-kubernetes-list-type": listType };
}

function compositionFields(updatePolicy?: Json): JsonObject {
  const selector = object({ matchLabels: { type: "object", additionalProperties: TEXT } }, ["matchLabels"]);
  return {
    compositionRef: reference(["name"]),
    compositionSelector: selector,
    compositionRevisionRef: reference(["name"]),
    compositionRevisionSelector: selector,
    compositionUpdatePolicy: choice(["Automatic", "Manual"], updatePolicy),
  };
}

function statusFields(scope: XrdScope): JsonObject {
  const condition = object(
    {
      type: TEXT,
      status: TEXT,
      reason: TEXT,
      message: TEXT,
      lastTransitionTime: TIME,
      observedGeneration: { type: "integer", format: "int64" },
    },
    ["lastTransitionTime", "reason", "status", "type"],
  );
  const conditions = { ...list("map", condition), "x-kubernetes-list-map-keys": ["type"] };
  return scope === "LegacyCluster"
    ? { conditions, connectionDetails: object({ lastPublishedTime: TIME }), claimConditionTypes: list("set", TEXT) }
    : { conditions, crossplane: object({ deletionPolicy: choice(["Background", "Foreground", "Pipeline"]) }) };
}

function compositeFields(scope: XrdScope, updatePolicy: Json = "Automatic"): CrossplaneFields {
  const composed = reference(["apiVersion", "kind"], scope === "Namespaced" ? ["name"] : ["name", "namespace"]);
  const own = { ...compositionFields(updatePolicy), resourceRefs: list("atomic", composed) };
  const legacy = {
    claimRef: reference(["apiVersion", "kind", "namespace", "name"]),
    writeConnectionSecretToRef: reference(["name", "namespace"]),
  };
  return {
    spec: scope === "LegacyCluster" ? { ...own, ...legacy } : { crossplane: object(own) },
    status: statusFields(scope),
  };
}

function claimFields(deletePolicy: Json = "Background"): CrossplaneFields {
  const spec = {
    ...compositionFields(),
    compositeDeletePolicy: choice(["Background", "Foreground"], deletePolicy),
    resourceRef: reference(["apiVersion", "kind", "name"]),
    writeConnectionSecretToRef: reference(["name"]),
  };
  return { spec, status: statusFields("LegacyCluster") };
}

/** `xrdSpec` may set the defaults of two of the fields. */
function fieldsOf(role: CrossplaneRole, xrdSpec: JsonObject = {}): CrossplaneFields {
  return role === "Claim"
    ? claimFields(xrdSpec.defaultCompositeDeletePolicy ?? undefined)
    : compositeFields(role, xrdSpec.defaultCompositionUpdatePolicy ?? undefined);
}

/** The root of a version's schema with Crossplane's fields, which take the place of any of the same names. */
export function withCrossplaneFields(root: JsonObject, role: CrossplaneRole, xrdSpec?: JsonObject): JsonObject {
  const extend = (node: Json | undefined, added: JsonObject): JsonObject => ({
    ...(isObject(node) && node),
    type: "object",
    properties: { ...propertiesOf(node), ...added },
  });
  const [own, added] = [propertiesOf(root), fieldsOf(role, xrdSpec)];
  return extend(root, { spec: extend(own.spec, added.spec), status: extend(own.status, added.status) });
}

export function crossplanePaths(role: CrossplaneRole | undefined): Path[] {
  const parts = role ? Object.entries(fieldsOf(role)) : [];
  return parts.flatMap(([part, fields]) => Object.keys(fields).map((name) => [part, name]));
}
