import type { StepProgress } from "../../compare/concurrently.ts";
import { Tally } from "../../compare/tally.ts";
import { storageVersion } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { listResources, Unexamined } from "../api/discovery.ts";
import { ApiError, causeWithoutValues, ForbiddenError, hasStatus } from "../api/errors.ts";
import { type Child, eachChild } from "../inspect/owner-references.ts";

export interface ChildrenResult {
  updated: number;
  readonly failed: Tally;
}

/** The patch changes the one reference, and fails if another has taken its place. */
function pointAtStorage(
  client: KubeClient,
  { path, owner, reference, index }: Child,
  dryRun?: boolean,
): Promise<unknown> {
  const at = `/metadata/ownerReferences/${index}`;
  const patch = [
    { op: "test", path: `${at}/uid`, value: reference.uid },
    { op: "replace", path: `${at}/apiVersion`, value: `${owner.spec.group}/${storageVersion(owner)}` },
  ];
  return client.write("PATCH", path, patch, { dryRun });
}

/** Makes each owner reference to this version name the storage version. Gives the results by the names of the CRDs. */
export async function updateChildren(
  client: KubeClient,
  crds: readonly Definition[],
  version: string,
  { step, dryRun }: { readonly step: StepProgress; readonly dryRun?: boolean },
): Promise<Map<string, ChildrenResult>> {
  const results = new Map(crds.map(({ metadata }) => [metadata.name, { updated: 0, failed: new Tally() }]));
  // The inspection has told what cannot be read.
  const unexamined = new Unexamined();
  await eachChild(
    client,
    crds,
    { resources: await listResources(client, unexamined), unexamined, step },
    async (child) => {
      const result = results.get(child.owner.metadata.name) as ChildrenResult;
      if (child.version !== version) return;
      try {
        await pointAtStorage(client, child, dryRun);
        result.updated++;
      } catch (error) {
        if (!(error instanceof ApiError || error instanceof ForbiddenError)) throw error;
        if (!hasStatus(error, 404)) result.failed.add(`${child.name}: ${causeWithoutValues(error)}`);
      }
    },
  );
  return results;
}
