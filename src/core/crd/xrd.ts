import { DefinitionError } from "../errors.ts";
import { getOwn, isObject, type Json, type JsonObject, mapFields } from "../json/value.ts";
import { type CrossplaneRole, withCrossplaneFields, type XrdScope } from "./crossplane-fields.ts";
import type { CrdManifest, CrdVersion, Xrd } from "./manifest.ts";
import { PRESERVE_UNKNOWN, propertiesOf } from "./openapi.ts";

export const XRD_GROUP = "apiextensions.crossplane.io";
export const XRD_KIND = "CompositeResourceDefinition";

const SCOPES: readonly Json[] = ["Namespaced", "Cluster", "LegacyCluster"];
const MAX_NAME_LENGTH = 63;

export function isXrd(manifest: unknown): boolean {
  return getOwn(manifest, "kind") === XRD_KIND && String(getOwn(manifest, "apiVersion")).startsWith(`${XRD_GROUP}/`);
}

function scopeOf({ apiVersion, spec }: Xrd): XrdScope {
  return (spec.scope ?? (apiVersion === `${XRD_GROUP}/v1` ? "LegacyCluster" : "Namespaced")) as XrdScope;
}

/** The version in which an XRD can be written. kubectl exports a legacy one as v2, which refuses its scope and its claim. */
export function xrdApiVersion(xrd: Xrd): string {
  return scopeOf(xrd) === "LegacyCluster" ? `${XRD_GROUP}/v1` : xrd.apiVersion;
}

export function roleOf(xrd: Xrd, kind: string): CrossplaneRole {
  return kind === xrd.spec.names.kind ? scopeOf(xrd) : "Claim";
}

function only(node: Json | undefined, keys: readonly string[]): JsonObject {
  return mapFields(isObject(node) ? node : {}, (value, key) =>
    keys.includes(key) && value !== null ? value : undefined,
  );
}

/** Of an XRD's schema, Crossplane takes the properties of spec and status, and only a few of their keywords. */
function deriveSchema(given: JsonObject): JsonObject {
  const { spec, status, metadata } = propertiesOf(given);
  const kept = ["description", "properties", "required", "oneOf", "x-kubernetes-validations"];
  const maxLength = Math.min(
    Number(getOwn(propertiesOf(metadata).name, "maxLength") ?? MAX_NAME_LENGTH),
    MAX_NAME_LENGTH,
  );
  return {
    ...only(given, ["description", "x-kubernetes-validations"]),
    type: "object",
    required: ["spec"],
    properties: {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      metadata: { type: "object", properties: { name: { type: "string", maxLength } } },
      spec: only(spec, [...kept, PRESERVE_UNKNOWN]),
      status: only(status, kept),
    },
  };
}

function deriveCrd(xrd: Xrd, names: CrdManifest["spec"]["names"]): CrdManifest {
  const { group, conversion } = xrd.spec;
  const role = roleOf(xrd, names.kind);
  const scope = role === "Namespaced" || role === "Claim" ? "Namespaced" : "Cluster";
  const versions = xrd.spec.versions.map(
    (version): CrdVersion => ({
      ...only(version, ["deprecated", "deprecationWarning"]),
      name: version.name,
      served: version.served === true,
      storage: version.referenceable === true,
      schema: { openAPIV3Schema: withCrossplaneFields(deriveSchema(version.schema.openAPIV3Schema), role, xrd.spec) },
      subresources: { ...only(version.subresources, ["scale"]), status: {} },
    }),
  );
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${names.plural}.${group}` },
    spec: { group, names, scope, versions, ...(conversion && { conversion }) },
    xrd,
  };
}

/** What Crossplane would refuse, beyond the faults that a CRD can have too. */
function faultOf(xrd: Xrd): string | undefined {
  const { names, claimNames } = xrd.spec;
  if (!/\/v[12]$/.test(xrd.apiVersion))
    return `${xrd.apiVersion} is unknown to this release. Write the XRD as v1 or v2.`;
  if (!SCOPES.includes(scopeOf(xrd))) return `spec.scope must be one of ${SCOPES.join(", ")}.`;
  if (typeof names.plural !== "string") return "spec.names lacks its plural.";
  if (!claimNames) return undefined;
  if (scopeOf(xrd) !== "LegacyCluster") {
    return `Crossplane offers no claim in the scope ${scopeOf(xrd)}. Remove spec.claimNames, or use ${XRD_GROUP}/v1 without a scope.`;
  }
  const distinct = (["kind", "plural"] as const).every(
    (key) => typeof claimNames[key] === "string" && claimNames[key] !== names[key],
  );
  return distinct ? undefined : "spec.claimNames needs a kind and a plural that differ from those in spec.names.";
}

/** The CRDs that Crossplane writes for an XRD, less their printer columns: the composite's, and the claim's if it has one. */
export function deriveCrds(xrd: Xrd): [composite: CrdManifest, claim?: CrdManifest] {
  const { group, names, claimNames } = xrd.spec;
  const fault = faultOf(xrd);
  if (fault) throw new DefinitionError(`The XRD of ${names.kind}.${group}: ${fault}`);
  const composite = deriveCrd(xrd, names);
  return claimNames ? [composite, deriveCrd(xrd, claimNames)] : [composite];
}
