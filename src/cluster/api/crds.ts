import { setTimeout as sleep } from "node:timers/promises";
import type { Metadata } from "../../compare/kube-object.ts";
import { type CrdManifest, crdName, type Xrd } from "../../core/crd/manifest.ts";
import { isXrd } from "../../core/crd/xrd.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { type AdmissionObject, admissionName } from "../../install/admission.ts";
import { type Endpoint, splitClusterName } from "../../install/endpoint.ts";
import { admissionPath, CONFIGURATION, clientConfigsOf } from "./admission.ts";
import type { KubeClient } from "./client.ts";
import { hasStatus } from "./errors.ts";
import { crdNamesOf, findXrd, followsXrd, owningXrd, xrdsPath } from "./xrds.ts";

export type LiveXrd = Xrd & { metadata: Metadata };

/** A CRD that comes from a cluster, and so has the server's metadata and a status. */
export type Definition = CrdManifest & {
  metadata: Metadata;
  /** The XRD that owns it. */
  xrd?: LiveXrd;
  status?: { storedVersions?: string[]; conditions?: { type: string; status: string; message?: string }[] | null };
};

export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export function crdPath(name: string): string {
  return `${CRDS}/${encodeURIComponent(name)}`;
}

export async function findCrd(client: KubeClient, name: string): Promise<Definition | undefined> {
  const crd = await client.find<Definition>(crdPath(name));
  const owner = crd && owningXrd(crd);
  const xrd = owner && (await findXrd<LiveXrd>(client, owner));
  return xrd ? ({ ...crd, xrd } as Definition) : crd;
}

/** Where a CRD's versions and conversion block are set: in itself, or in its XRD, which spells them alike. */
export function definitionOf(crd: Definition): Definition {
  return (crd.xrd ?? crd) as Definition;
}

/** The collection of CRDs, or that of XRDs. */
export function collectionOf(definition: Definition): string {
  return isXrd(definition) ? xrdsPath(String(definition.apiVersion)) : CRDS;
}

export function storedVersions(crd: Definition): string[] {
  return crd.status?.storedVersions ?? [];
}

/** A CRD that never was established has never been served, and so has no objects. */
export function isEstablished(crd: Definition): boolean {
  return crd.status?.conditions?.some(({ type, status }) => type === "Established" && status === "True") ?? false;
}

/** The server's reasons for not serving a CRD. */
export function objections(crd: Definition): string {
  const failed = crd.status?.conditions?.filter(({ status }) => status === "False") ?? [];
  return failed.map(({ type, message }) => message ?? type).join("; ");
}

/** Asks until the answer is not undefined, and gives undefined if the time runs out. */
export async function poll<T>(timeoutMs: number, ask: () => Promise<T | undefined>): Promise<T | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 25; ; pause = Math.min(pause * 2, 500)) {
    const answer = await ask();
    if (answer !== undefined || Date.now() > deadline) return answer;
    await sleep(pause);
  }
}

/** Waits until the server serves the CRD, and throws with its reasons if it does not. */
export async function untilEstablished(client: KubeClient, name: string): Promise<Definition> {
  let crd: Definition | undefined;
  await poll(30_000, async () => {
    crd = await client.get<Definition>(crdPath(name));
    const clash = crd.status?.conditions?.some(({ type, status }) => type === "NamesAccepted" && status === "False");
    return isEstablished(crd) || clash || undefined;
  });
  if (crd && isEstablished(crd)) return crd;
  throw new Error(
    `${name} was written, but the cluster does not serve it: ${(crd && objections(crd)) || "no reason given"}.`,
  );
}

/** Whether the CRD was gone within the time. */
export async function untilGone(client: KubeClient, { metadata }: Definition, timeoutMs: number): Promise<boolean> {
  const gone = async (): Promise<true | undefined> =>
    (await findCrd(client, metadata.name))?.metadata.uid !== metadata.uid || undefined;
  return (await poll(timeoutMs, gone)) ?? false;
}

/** Whether nobody has replaced the CRD or changed its spec between two reads. */
export function sameSpec(before: Definition, after: Definition | undefined): after is Definition {
  return after?.metadata.uid === before.metadata.uid && after.metadata.generation === before.metadata.generation;
}

function changedMeanwhile(crd: Definition): Error {
  return new Error(
    `${crd.metadata.name} was changed by someone else meanwhile, so it was left alone. Run the command again.`,
  );
}

/** Waits until Crossplane has written each CRD of an XRD as that says. */
export async function untilCrossplaneFollows(client: KubeClient, xrd: Xrd): Promise<void> {
  for (const name of crdNamesOf(xrd)) {
    const followed = await poll(60_000, async () => {
      const crd = await findCrd(client, name);
      return (crd?.xrd && followsXrd(crd)) || undefined;
    });
    if (followed) continue;
    throw new Error(
      `The XRD ${crdName(xrd)} is written, but within a minute Crossplane has not brought the CRD ${name} in line with it. ` +
        `See that Crossplane runs, and what "kubectl describe xrd ${crdName(xrd)}" says. Then run this again.`,
    );
  }
}

/**
 * Replaces a CRD or an XRD with `change` of it, in one write. What was decided about `seen` holds only for its spec, so
 * this fails if that has changed since. Changes to its status and metadata are taken up.
 */
export async function replaceDefinition(
  client: KubeClient,
  seen: Definition,
  change: (live: Definition) => Definition,
  dryRun = false,
): Promise<Definition> {
  const path = `${collectionOf(seen)}/${encodeURIComponent(seen.metadata.name)}`;
  for (let live = seen, attempt = 1; ; attempt++) {
    try {
      return await client.write<Definition>("PUT", path, change(live), { dryRun });
    } catch (error) {
      if (!hasStatus(error, 404, 409)) throw error;
      const again = await client.find<Definition>(path);
      if (!sameSpec(seen, again) || attempt === 10) throw changedMeanwhile(seen);
      live = again;
    }
  }
}

/** Changes a CRD, and gives it as it then is. If an XRD owns it, `change` is made there, and so to both of its kinds. */
export async function replaceCrd(
  client: KubeClient,
  seen: Definition,
  change: (live: Definition) => Definition,
  dryRun = false,
): Promise<Definition> {
  const written = await replaceDefinition(client, definitionOf(seen), change, dryRun);
  if (!seen.xrd) return written;
  if (!dryRun) await untilCrossplaneFollows(client, seen.xrd);
  return (await findCrd(client, seen.metadata.name)) as Definition;
}

export function withSpec(crd: Definition, fields: JsonObject): Definition {
  return { ...crd, spec: { ...crd.spec, ...fields } } as Definition;
}

/** The endpoint that a cluster's CRD names, if it names one. Its `ca` is whatever the bundle holds, junk included. */
export function wiredEndpoint({ spec }: Definition): Endpoint | undefined {
  const { url, service, caBundle } = spec.conversion?.webhook?.clientConfig ?? {};
  const ca = caBundle ? Buffer.from(caBundle, "base64").toString() : undefined;
  if (spec.conversion?.strategy !== "Webhook") return undefined;
  return service ? { service, ca } : url ? { url, ca } : undefined;
}

/** Whether two CRDs call the same webhook, under whichever CA and cluster name. */
export function sameAddress(...crds: [Definition, Definition]): boolean {
  const [a, b] = crds.map((crd) => {
    const wired = wiredEndpoint(crd);
    const endpoint = wired && splitClusterName(wired).endpoint;
    return endpoint?.url ?? endpoint?.service;
  });
  return equal(a, b);
}

/** The names of the cluster's CRDs whose conversion or admission is on the host of this URL, under any path. */
export async function crdsCalling(client: KubeClient, url: string): Promise<string[]> {
  const hostOf = (address: string): string => new URL(address).hostname.replace(/\.$/, "");
  const calls = (address: unknown): boolean =>
    typeof address === "string" && URL.canParse(address) && hostOf(address) === hostOf(url);
  const names = new Set<string>();
  // A CRD can be a megabyte of schemas.
  for await (const crd of client.items<Definition>(CRDS, 50)) {
    if (calls(wiredEndpoint(crd)?.url)) names.add(crd.metadata.name);
  }
  for await (const configuration of client.items<AdmissionObject>(admissionPath(CONFIGURATION), 50)) {
    const name = configuration.metadata.name.replace(admissionName(""), "");
    if (clientConfigsOf(configuration).some((config) => calls(config.url))) names.add(name);
  }
  return [...names];
}
