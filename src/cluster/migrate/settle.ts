import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { storageVersion } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, poll } from "../api/crds.ts";

/** How long an API server lets requests that began under the previous CRD go on. */
const GRACE_MS = 5000;

/**
 * Waits until a change to the CRD has taken effect. Before that, a write could still be stored in the former version,
 * or be made through one that is no longer served, behind our back.
 */
export async function untilSettled(client: KubeClient, crd: Definition): Promise<void> {
  const { group, names } = crd.spec;
  const storage = storageVersion(crd);
  const expected = createHash("sha256").update(`${group}/${storage}/${names.kind}`).digest().toString("base64", 0, 8);
  const announced = await poll(30_000, async () => {
    const list = await client.find<{ resources: { name: string; storageVersionHash?: string }[] }>(
      `/apis/${group}/${storage}`,
    );
    const resource = list?.resources.find(({ name }) => name === names.plural);
    return (resource && (resource.storageVersionHash ?? expected) === expected) || undefined;
  });
  if (!announced)
    throw new Error(`${crd.metadata.name}: the API server does not yet store in ${storage}. Try again later.`);
  const writes = (crd.metadata.managedFields ?? []).filter(({ subresource, time }) => !subresource && time);
  const changed = Math.max(...writes.map(({ time }) => Date.parse(time as string)));
  await sleep(Math.min(Math.max(changed + GRACE_MS - client.now(), 0), GRACE_MS));
}
