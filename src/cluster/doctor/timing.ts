import type { ObjectName } from "../../compare/kube-object.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { objectPath } from "../api/objects.ts";

const ROUNDS = 15;
const MIN_ROUNDS = 3;
const BUDGET_MS = 5000;

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}

/**
 * The milliseconds of one webhook call as the API server sees it. A read comes from etcd, and calls the webhook once
 * unless it asks for the version in which the object is stored, so the difference between versions is the call, and the
 * way from here to the cluster cancels out. Undefined if no object lasted long enough to be timed.
 */
export async function timeRoundTrip(
  client: KubeClient,
  crd: Definition,
  objects: readonly ObjectName[],
): Promise<number | undefined> {
  const calls: number[] = [];
  const deadline = Date.now() + BUDGET_MS;
  for (let round = 0; round <= ROUNDS && (round <= MIN_ROUNDS || Date.now() < deadline); round++) {
    const times: number[] = [];
    for (const version of servedVersions(crd)) {
      const start = performance.now();
      const found = await client.find(objectPath(crd, version, objects[round % objects.length] as ObjectName));
      if (found) times.push(performance.now() - start);
    }
    const [stored = 0, ...converted] = times.sort((a, b) => a - b);
    // The first round pays for connections and for a cold start.
    if (round > 0 && converted.length > 0) calls.push(median(converted) - stored);
  }
  return calls.length > 0 ? median(calls) : undefined;
}
