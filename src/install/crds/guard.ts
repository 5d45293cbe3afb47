import { compactCrd } from "../../core/crd/crd.ts";
import { hasDefaults } from "../../core/crd/defaults.ts";
import { type CrdManifest, storageVersion } from "../../core/crd/manifest.ts";
import { unpackSchemas } from "../../core/crd/schema-table.ts";
import type { JsonObject } from "../../core/json/value.ts";

/** Every policy and binding of a guard has this label. */
export const GUARD_LABEL = "crdshift.dev/guard";

const NAME_SUFFIX = ".guard.crdshift.dev";

/** Three quarters of what the API server allows for an object's annotations. */
const ANNOTATION_BYTES = 196_608;

export type GuardObject = JsonObject & {
  kind: "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding";
  metadata: { name: string };
  spec: JsonObject;
};

/** The name of the CRD that the policy of this name guards. */
export function guardedCrd(policyName: string): string {
  return policyName.slice(policyName.indexOf(".") + 1, -NAME_SUFFIX.length);
}

/**
 * The policies' own test, which mostly has nothing to do. But an object that is written in another version gains the
 * storage version's defaults after admission, and versions that lack those fields must hide them in annotations. Such a
 * write has to leave room for that.
 */
function validationOf(crd: CrdManifest): JsonObject {
  const storage = storageVersion(crd);
  const { versions, schemas } = compactCrd(crd);
  if (!hasDefaults(unpackSchemas(schemas)[versions[storage] as number])) return { expression: "true" };
  const annotations = "object.metadata.annotations";
  const bytes = `${annotations}.map(key, size(key) + size(bytes(${annotations}[key]))).sum()`;
  return {
    expression: `request.requestKind.version == '${storage}' || !has(${annotations}) || ${bytes} <= ${ANNOTATION_BYTES}`,
    message:
      `its annotations, hidden fields included, exceed ${ANNOTATION_BYTES} bytes and leave no room to hide the defaults of ` +
      `${storage}. Make them smaller, or write the object in ${storage}.`,
  };
}

function guardVersion(crd: CrdManifest, version: string, validation: JsonObject): GuardObject[] {
  const { group, names } = crd.spec;
  const name = `${version}.${names.plural}.${group}${NAME_SUFFIX}`;
  const apiVersion = "admissionregistration.k8s.io/v1";
  const metadata = { name, labels: { [GUARD_LABEL]: "true" } };
  const rule = {
    apiGroups: [group],
    apiVersions: [version],
    resources: [names.plural, `${names.plural}/status`],
    operations: ["CREATE", "UPDATE"],
    scope: "*",
  };
  // The selectors and the scope are the server's defaults. They are spelled out so that an installed policy equals this one.
  const matchConstraints = {
    matchPolicy: "Equivalent",
    namespaceSelector: {},
    objectSelector: {},
    resourceRules: [rule],
  };
  return [
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { failurePolicy: "Fail", matchConstraints, validations: [validation] },
    },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  ];
}

/**
 * The admission policies, each with its binding, that refuse to store an object that would not convert.
 *
 * To run a policy, the API server first converts the object to the version that the policy names, and refuses the write
 * if that fails. It converts to one version for each policy, so each version that is not stored has its own.
 */
export function guardObjects(crd: CrdManifest): GuardObject[] {
  const validation = validationOf(crd);
  return crd.spec.versions.filter(({ storage }) => !storage).flatMap(({ name }) => guardVersion(crd, name, validation));
}
