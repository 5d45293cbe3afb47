import { type CrdManifest, crdName } from "../core/crd/manifest.ts";
import type { JsonObject } from "../core/json/value.ts";
import { PRESERVED_PREFIX } from "../core/rules/metadata.ts";
import { admissionEndpoint, clientConfigOf, type Endpoint } from "./endpoint.ts";

// The objects that are installed beside a CRD: the webhook configuration that sends writes to the function's `/admit`,
// and the policy that keeps an installer from dropping the conversion block. They spell out the API server's defaults,
// so that an installed object equals the wanted one.

/** Every one of them has this label. Its value is "guard" after `--guard`, and otherwise "true". */
export const ADMISSION_LABEL = "crdshift.dev/admission";

/** With a CRD's present `generation` as its value, this annotation lets one change of the spec pass the policy. */
export const ALLOW_UNWIRE = "crdshift.dev/allow-unwire";

export const ADMISSION_GROUP = "admissionregistration.k8s.io";

export const ADMISSION_RESOURCES = {
  MutatingWebhookConfiguration: "mutatingwebhookconfigurations",
  ValidatingAdmissionPolicy: "validatingadmissionpolicies",
  ValidatingAdmissionPolicyBinding: "validatingadmissionpolicybindings",
};

export type AdmissionObject = JsonObject & {
  kind: keyof typeof ADMISSION_RESOURCES;
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
};

/** Webhooks run in the order of their names. Ours comes first, since it would undo what an earlier one had hidden. */
export function admissionName(crd: string): string {
  return `00-crdshift.${crd}`;
}

function header(kind: AdmissionObject["kind"], crd: string, guard: boolean): AdmissionObject {
  const labels = { [ADMISSION_LABEL]: guard ? "guard" : "true" };
  return { apiVersion: `${ADMISSION_GROUP}/v1`, kind, metadata: { name: admissionName(crd), labels } };
}

/** The resource in which a kind's conversion block is set: its CRD, or its XRD. */
function definitionOf(crd: CrdManifest): { group: string; resource: string; name: string } {
  return crd.xrd
    ? { group: "apiextensions.crossplane.io", resource: "compositeresourcedefinitions", name: crdName(crd.xrd) }
    : { group: "apiextensions.k8s.io", resource: "customresourcedefinitions", name: crdName(crd) };
}

// The conditions are CEL, which the API server evaluates without calling the function. `oldObject` is null in a create.

const all = (...tests: string[]): string => `(${tests.join(" && ")})`;
const any = (...tests: string[]): string => `(${tests.join(" || ")})`;
const metadataOf = (object: string, map: string, absent: string = "{}"): string =>
  `(has(${object}.metadata.${map}) ? ${object}.metadata.${map} : ${absent})`;

/** Whether two maps differ at a key `k` that passes the test. */
function differAt(test: string, a: string, b: string): string {
  return any(
    `${a}.exists(k, ${test} && (!(k in ${b}) || ${a}[k] != ${b}[k]))`,
    `${b}.exists(k, ${test} && !(k in ${a}))`,
  );
}

const IS_OURS = `k.startsWith('${PRESERVED_PREFIX}')`;
const ANNOTATIONS = metadataOf("object", "annotations");
const OLD_ANNOTATIONS = metadataOf("oldObject", "annotations");

/** When the field manager cannot convert an object, the server drops all its `managedFields` and goes on. */
const MANAGERS_WIPED = all(
  "has(oldObject.metadata.managedFields)",
  "!has(object.metadata.managedFields)",
  "!has(oldObject.metadata.deletionTimestamp)",
);

const OURS_CLAIMED =
  "has(object.metadata.managedFields) && object.metadata.managedFields.exists(m, has(m.fieldsV1) && " +
  "'f:metadata' in m.fieldsV1 && 'f:annotations' in m.fieldsV1['f:metadata'] && " +
  `m.fieldsV1['f:metadata']['f:annotations'].exists(k, k.startsWith('f:${PRESERVED_PREFIX}')))`;

const specClaims = (entry: string): string =>
  `(has(${entry}.fieldsV1) && 'f:spec' in ${entry}.fieldsV1 ? ${entry}.fieldsV1['f:spec'] : {})`;

/**
 * The writer's manifest has another version, or has let go of a field of spec. That can cost a hidden or a filled value,
 * although nothing changes that the server sees.
 */
const MANIFEST_CHANGED = `${all("has(request.options)", "has(request.options.fieldManager)")} && ${metadataOf("oldObject", "managedFields", "[]")}.exists(m, ${all(
  "has(m.manager) && m.manager == request.options.fieldManager",
  `${specClaims("m")} != {}`,
  any(
    "m.manager == 'helm' && m.apiVersion != object.apiVersion",
    `m.operation == 'Apply' && !${metadataOf("object", "managedFields", "[]")}.exists(n, ${all(
      "has(n.manager) && n.manager == m.manager && n.operation == 'Apply' && n.apiVersion == m.apiVersion",
      `${specClaims("n")} == ${specClaims("m")}`,
    )})`,
  ),
)})`;

/** False for a write that only touches finalizers, owners and the like, which therefore never needs the function. */
const CHANGES_CONTENT = any(
  "oldObject == null",
  differAt("k != 'metadata'", "object", "oldObject"),
  `${metadataOf("object", "labels")} != ${metadataOf("oldObject", "labels")}`,
  `${ANNOTATIONS} != ${OLD_ANNOTATIONS}`,
  OURS_CLAIMED,
  all(MANIFEST_CHANGED),
);

/** Whether the write could lose, forge or revive a hidden field, or lose the field managers, unless the function sees it. */
function atStake(crd: CrdManifest): string {
  const hasStatusRoute = crd.spec.versions.every(({ subresources }) => subresources?.status);
  const isSpec = hasStatusRoute ? "!(k in ['metadata', 'status'])" : "k != 'metadata'";
  const hasOurs = `${ANNOTATIONS}.exists(k, ${IS_OURS})`;
  const update = any(
    MANAGERS_WIPED,
    all(
      "!(has(request.subResource) && request.subResource == 'status')",
      any(differAt(IS_OURS, ANNOTATIONS, OLD_ANNOTATIONS), all(hasOurs, differAt(isSpec, "object", "oldObject"))),
    ),
  );
  return `(oldObject == null ? ${hasOurs} : ${update})`;
}

/** `migrate` edits our annotations and the field managers on purpose. Anyone can take its name, but not its rights. */
function isMigration(crd: CrdManifest): string {
  const { group, resource, name } = definitionOf(crd);
  return all(
    "has(request.options) && has(request.options.fieldManager) && request.options.fieldManager == 'crdshift'",
    `authorizer.group('${group}').resource('${resource}').name('${name}').check('update').allowed()`,
  );
}

/**
 * Sends a kind's writes to the function behind `endpoint`, which is that of its conversion block. While the function is
 * down, `keep` refuses the writes in which something is at stake, and `check` admits the others, unless `guard` is set.
 */
export function webhookConfiguration(crd: CrdManifest, endpoint: Endpoint, guard: boolean = false): AdmissionObject {
  const { group, names } = crd.spec;
  const resources = [names.plural, `${names.plural}/status`];
  const entry = (name: string, required: boolean, conditions: Record<string, string>): JsonObject => ({
    name: `${name}.crdshift.dev`,
    clientConfig: clientConfigOf(admissionEndpoint(endpoint)),
    admissionReviewVersions: ["v1"],
    rules: [{ apiGroups: [group], apiVersions: ["*"], resources, operations: ["CREATE", "UPDATE"], scope: "*" }],
    matchPolicy: "Exact",
    objectSelector: {},
    sideEffects: "None",
    reinvocationPolicy: "Never",
    failurePolicy: required ? "Fail" : "Ignore",
    timeoutSeconds: required ? 15 : 3,
    matchConditions: Object.entries({ "not-migrating": `!${isMigration(crd)}`, ...conditions }).map(
      ([name, expression]) => ({ name, expression }),
    ),
  });
  return {
    ...header("MutatingWebhookConfiguration", crdName(crd), guard),
    webhooks: [
      entry("keep", true, { "at-stake": atStake(crd) }),
      entry("check", guard, { "not-at-stake": `!${atStake(crd)}`, "changes-content": CHANGES_CONTENT }),
    ],
  };
}

/** The policy, with its binding, that refuses to take the webhook from a CRD or XRD that has more than one version in use. */
export function blockPolicy(crd: CrdManifest, guard: boolean = false): AdmissionObject[] {
  const { group, resource, name } = definitionOf(crd);
  const converts = (object: string): string =>
    all(`has(${object}.spec.conversion)`, `${object}.spec.conversion.strategy == 'Webhook'`);
  // An XRD does not say which versions are stored.
  const oneVersion = crd.xrd
    ? "size(object.spec.versions) == 1"
    : "object.spec.versions.all(v, v.storage ? oldObject.status.storedVersions == [v.name] : !v.served)";
  const allowed = `${ANNOTATIONS}.exists(k, k == '${ALLOW_UNWIRE}' && ${ANNOTATIONS}[k] == string(oldObject.metadata.generation))`;
  const validation = {
    expression: any(converts("object"), `!${converts("oldObject")}`, oneVersion, allowed),
    message:
      `This would take the conversion webhook from ${name}, and its objects would lose every field in which its versions differ. ` +
      `Give the installer the output of "crdshift crds". To mean it, run "crdshift unwire", or set the annotation ${ALLOW_UNWIRE} to the present metadata.generation.`,
  };
  const rule = {
    ...{ apiGroups: [group], apiVersions: ["*"], resources: [resource], resourceNames: [name] },
    ...{ operations: ["UPDATE"], scope: "*" },
  };
  const matchConstraints = {
    matchPolicy: "Equivalent",
    namespaceSelector: {},
    objectSelector: {},
    resourceRules: [rule],
  };
  return [
    {
      ...header("ValidatingAdmissionPolicy", name, guard),
      spec: { failurePolicy: "Fail", matchConstraints, validations: [validation] },
    },
    {
      ...header("ValidatingAdmissionPolicyBinding", name, guard),
      spec: { policyName: admissionName(name), validationActions: ["Deny"] },
    },
  ];
}
