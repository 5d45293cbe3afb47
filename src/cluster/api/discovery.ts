import { concurrently } from "../../compare/concurrently.ts";
import type { KubeClient } from "./client.ts";
import { ApiError, ForbiddenError } from "./errors.ts";

/** A kind that the cluster can list, in one of its versions. */
export interface Resource {
  /** As kubectl spells it, such as `deployments.apps`. */
  readonly name: string;
  readonly plural: string;
  /** Such as `/apis/apps/v1`. */
  readonly root: string;
}

interface Group {
  readonly name: string;
  /** The preferred one comes first. */
  readonly versions: readonly { readonly groupVersion: string }[];
}

/** The parts of a cluster that an inspection did not see. */
export class Unexamined {
  readonly forbidden: string[] = [];
  /** Each with the cause. */
  readonly failed: string[] = [];

  /** Does the work, and notes it if the cluster refuses it or fails. */
  async unless<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof ForbiddenError) this.forbidden.push(name);
      else if (error instanceof ApiError) this.failed.push(`${name} (${error.message})`);
      else throw error;
      return undefined;
    }
  }
}

/** Every kind once, in the most preferred version that has it. */
export async function listResources(client: KubeClient, unexamined: Unexamined): Promise<Resource[]> {
  const { groups } = await client.get<{ groups: Group[] }>("/apis");
  const roots = groups
    // These are the events of the core group again.
    .filter(({ name }) => name !== "events.k8s.io")
    .flatMap(({ name, versions }) =>
      versions.map(({ groupVersion }) => [`.${name}`, `/apis/${groupVersion}`] as const),
    );
  const found = await concurrently([["", "/api/v1"] as const, ...roots], async ([suffix, root]) => {
    const list = await unexamined.unless(root, () =>
      client.find<{ resources: { name: string; verbs: string[] }[] }>(root),
    );
    return (list?.resources ?? [])
      .filter(({ name, verbs }) => !name.includes("/") && verbs.includes("list") && verbs.includes("patch"))
      .map(({ name }) => ({ name: name + suffix, plural: name, root }));
  });
  return [
    ...new Map(
      found
        .flat()
        .toReversed()
        .map((resource) => [resource.name, resource]),
    ).values(),
  ].reverse();
}
