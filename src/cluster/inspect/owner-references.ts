import { concurrently, type StepProgress } from "../../compare/concurrently.ts";
import { displayName, type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { storageVersion } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import type { Resource, Unexamined } from "../api/discovery.ts";

// The garbage collector finds an owner by the version that its child names. Once that version is not served, the child
// outlives its owner, and a deletion in the foreground never ends.

const PAGE_SIZE = 500;

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly uid: string;
}

/** An object of any kind that names an object of one of our kinds as its owner. */
export interface Child {
  /** Such as `configmaps default/settings`. */
  readonly name: string;
  readonly path: string;
  readonly owner: Definition;
  readonly version: string;
  readonly reference: OwnerReference;
  /** The place of the reference among the child's. */
  readonly index: number;
}

export interface Scan {
  readonly resources: readonly Resource[];
  readonly unexamined: Unexamined;
  readonly step: StepProgress;
}

/** Pages through the metadata of every object of the cluster, and holds a few pages at a time. */
export async function eachChild(
  client: KubeClient,
  crds: readonly Definition[],
  { resources, unexamined, step }: Scan,
  visit: (child: Child) => unknown,
): Promise<void> {
  const owners = new Map(crds.map((crd) => [`${crd.spec.group}/${crd.spec.names.kind}`, crd]));
  async function scan({ name, plural, root: preferred }: Resource): Promise<void> {
    // In the storage version, a list needs no conversion.
    const own = crds.find(({ metadata }) => metadata.name === name);
    const root = own ? `/apis/${own.spec.group}/${storageVersion(own)}` : preferred;
    for await (const { metadata } of client.items<KubeObject>(`${root}/${plural}`, PAGE_SIZE, "metadata")) {
      const within = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
      const path = `${root}${within}/${plural}/${encodeURIComponent(metadata.name)}`;
      for (const [index, reference] of ((metadata.ownerReferences ?? []) as unknown as OwnerReference[]).entries()) {
        const owner = owners.get(`${reference.apiVersion.split("/")[0]}/${reference.kind}`);
        const shown = `${name} ${displayName(metadata)}`;
        if (owner) await visit({ name: shown, path, owner, version: versionOf(reference), reference, index });
      }
    }
  }
  const count = step("reading the owner references of each kind");
  await concurrently(resources, (resource) => unexamined.unless(resource.name, () => scan(resource)), count);
}
