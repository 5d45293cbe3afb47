import { displayName } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import type { KubeClient } from "../api/client.ts";
import { crdPath, type Definition, findCrd, untilGone } from "../api/crds.ts";
import { hasStatus } from "../api/errors.ts";
import { ListError, listObjects, readableVersions } from "../api/objects.ts";
import { type AdmissionOptions, findInstalled, removeInstalled } from "../wire/admission.ts";

export interface Uninstalled {
  readonly name: string;
  readonly action: "deleted" | "kept" | "terminating" | "not installed";
  readonly reason?: string;
}

export interface UninstallOptions extends Pick<AdmissionOptions, "dryRun" | "warn" | "say"> {
  readonly force?: boolean;
}

/** Says what deleting the CRD would destroy. Not being able to tell counts as something. */
async function contents(client: KubeClient, crd: Definition): Promise<string | undefined> {
  try {
    for await (const { objects, total } of listObjects(client, crd, readableVersions(crd), 1)) {
      if (!objects[0]) continue;
      const count = total === undefined ? "objects" : counted(total, "object");
      return `It has ${count}, such as ${displayName(objects[0].metadata)}.`;
    }
    return undefined;
  } catch (error) {
    if (error instanceof ListError) return error.message;
    throw error;
  }
}

async function uninstallOne(
  client: KubeClient,
  name: string,
  { force, dryRun }: UninstallOptions,
): Promise<Uninstalled> {
  const crd = await findCrd(client, name);
  if (!crd) return { name, action: "not installed" };
  if (crd.xrd) {
    const { name: owner } = crd.xrd.metadata;
    throw new Error(
      `${name} belongs to the XRD ${owner}, and Crossplane would write it again. "kubectl delete xrd ${owner}" deletes it, with every object and all that they compose.`,
    );
  }
  const reason = await contents(client, crd);
  if (reason && !force)
    return { name, action: "kept", reason: `${reason} Delete them first, or pass --force to delete them with it.` };
  if (dryRun) return { name, action: "deleted", reason };
  await client.delete(crdPath(name), crd.metadata.uid).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (await untilGone(client, crd, 60_000)) return { name, action: "deleted" };
  return {
    name,
    action: "terminating",
    reason:
      "The cluster is still deleting its objects. That needs the function to stay up, and their finalizers to be removed.",
  };
}

/** Deletes each CRD that has no objects, or every one if forced, and waits until it is gone. Only then its admission goes. */
export async function* uninstall(
  client: KubeClient,
  names: readonly string[],
  options: UninstallOptions,
): AsyncGenerator<Uninstalled> {
  const gone: string[] = [];
  for (const name of names) {
    const result = await uninstallOne(client, name, options);
    if (result.action === "deleted" || result.action === "not installed") gone.push(name);
    yield result;
  }
  await removeInstalled(client, await findInstalled(client, gone, { ...options, admission: false }), options);
}
