import type { Metadata } from "../../compare/kube-object.ts";
import { type CrdManifest, crdName } from "../../core/crd/manifest.ts";
import { type Difference, differences } from "../../core/json/diff.ts";
import { equal, type JsonObject, withField } from "../../core/json/value.ts";
import {
  ADMISSION_GROUP,
  ADMISSION_LABEL,
  ADMISSION_RESOURCES,
  type AdmissionObject,
  admissionName,
  blockPolicy,
  webhookConfiguration,
} from "../../install/admission.ts";
import { admissionEndpoint, clientConfigOf, type Endpoint, hasConvertRoute } from "../../install/endpoint.ts";
import { type KubeClient, minorOf } from "./client.ts";
import { hasStatus } from "./errors.ts";
import { isClaim } from "./xrds.ts";

export type InstalledObject = AdmissionObject & { metadata: Metadata };

export const CONFIGURATION = "MutatingWebhookConfiguration";
export const POLICY = "ValidatingAdmissionPolicy";
export const BINDING = "ValidatingAdmissionPolicyBinding";

/** An earlier API server drops a webhook's `matchConditions`, and would then need the function for every write. */
export const CONDITIONS_SINCE = 28;
export const POLICIES_SINCE = 30;

export function admissionPath(kind: AdmissionObject["kind"], name?: string): string {
  return `/apis/${ADMISSION_GROUP}/v1/${ADMISSION_RESOURCES[kind]}${name ? `/${encodeURIComponent(name)}` : ""}`;
}

/** A claim has no policy of its own, since its block is set in its composite's XRD. */
function hasPolicy(client: KubeClient, crd: CrdManifest): boolean {
  return minorOf(client.version) >= POLICIES_SINCE && !isClaim(crd);
}

/** The objects that belong beside a CRD in this cluster. */
export function wantedObjects(
  client: KubeClient,
  crd: CrdManifest,
  endpoint: Endpoint,
  guard: boolean,
): AdmissionObject[] {
  return [webhookConfiguration(crd, endpoint, guard), ...(hasPolicy(client, crd) ? blockPolicy(crd, guard) : [])];
}

/** Those of a CRD's objects that the cluster has. Without the CRD at hand, its name will do. */
export async function findObjects(client: KubeClient, crd: CrdManifest | string): Promise<InstalledObject[]> {
  const name = admissionName(typeof crd === "string" ? crd : crdName(crd));
  const kinds = typeof crd === "string" || hasPolicy(client, crd) ? [CONFIGURATION, POLICY, BINDING] : [CONFIGURATION];
  const found = await Promise.all(
    (kinds as AdmissionObject["kind"][]).map((kind) => client.find<InstalledObject>(admissionPath(kind, name))),
  );
  return found.filter((object) => object !== undefined);
}

export function ofKind<T extends AdmissionObject>(objects: readonly T[], kind: T["kind"]): T | undefined {
  return objects.find((object) => object.kind === kind);
}

/** Each object remembers `--guard`, so that it outlasts the deletion of the webhook configuration in an emergency. */
export function isGuarded(objects: readonly AdmissionObject[]): boolean {
  return objects.some(({ metadata }) => metadata.labels?.[ADMISSION_LABEL] === "guard");
}

/** Where an installed object differs from the wanted one. AKS sets a `namespaceSelector`, which is therefore left alone. */
export function driftOf(installed: AdmissionObject, wanted: AdmissionObject): Difference[] {
  const [before, after] = [installed, wanted].map((object) => ({
    ...object,
    metadata: { labels: { [ADMISSION_LABEL]: object.metadata.labels?.[ADMISSION_LABEL] ?? "" } },
    status: null,
  }));
  return differences(before, after, "byName").filter(({ path }) => !path.includes("namespaceSelector"));
}

export function clientConfigsOf(configuration: AdmissionObject | undefined): JsonObject[] {
  return ((configuration?.webhooks ?? []) as { clientConfig: JsonObject }[]).map(({ clientConfig }) => clientConfig);
}

/** Whether the webhook configuration sends writes to the function behind this endpoint of conversion, under any CA. */
export function admitsThrough(objects: readonly AdmissionObject[], endpoint: Endpoint | undefined): boolean {
  if (!endpoint || !hasConvertRoute(endpoint)) return false;
  const wanted = clientConfigOf({ ...admissionEndpoint(endpoint), ca: undefined });
  return clientConfigsOf(ofKind(objects, CONFIGURATION)).some((config) =>
    equal(withField(config, "caBundle", undefined), wanted),
  );
}

export async function deleteObject(client: KubeClient, { kind, metadata }: InstalledObject): Promise<void> {
  await client.delete(admissionPath(kind, metadata.name), metadata.uid).catch((error) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}
