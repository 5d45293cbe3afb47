import type { Counter } from "../../compare/concurrently.ts";
import { type CrdManifest, servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { poll, untilEstablished } from "../api/crds.ts";
import { ApiError } from "../api/errors.ts";

async function discover(client: KubeClient, groupVersion: string): Promise<string[]> {
  try {
    const { resources } = await client.get<{ resources: { name: string }[] }>(`/apis/${groupVersion}`);
    return resources.map(({ name }) => name);
  } catch (error) {
    if (error instanceof ApiError) return [];
    throw error;
  }
}

/**
 * Waits until clients can find each served version, so that a script may go straight on. It asks discovery, where one
 * small answer covers many CRDs, and reads a CRD only if that is slow to appear, to learn why.
 */
export async function untilServed(client: KubeClient, crds: readonly CrdManifest[], count: Counter): Promise<void> {
  const discovered = new Map<string, string[]>();
  for (const [index, crd] of crds.entries()) {
    const { group, names } = crd.spec;
    for (const groupVersion of servedVersions(crd).map((version) => `${group}/${version}`)) {
      const isListed = (): boolean => discovered.get(groupVersion)?.includes(names.plural) ?? false;
      const appears = async (): Promise<true | undefined> => {
        if (!isListed()) discovered.set(groupVersion, await discover(client, groupVersion));
        return isListed() || undefined;
      };
      if (await poll(3000, appears)) continue;
      await untilEstablished(client, crd.metadata.name);
      await poll(10_000, appears);
    }
    count(index + 1, crds.length);
  }
}
