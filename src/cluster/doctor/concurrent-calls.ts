import type { KubeClient } from "../api/client.ts";
import { ApiError, ForbiddenError } from "../api/errors.ts";
import { minorOf } from "../wire/features.ts";

/** With both of these feature gates a cache is filled with several calls at once. Each is on from this minor release. */
const GATES = { WatchListClient: 35, ConcurrentWatchObjectDecode: 37 };
const CALLS_WITH_GATES = 10;

/** How many calls the API server makes at once to fill a cache. Its metrics tell its gates, and else its version does. */
export async function concurrentCalls(client: KubeClient): Promise<number> {
  const metrics = await client.text("/metrics").catch((error) => {
    if (error instanceof ForbiddenError || error instanceof ApiError) return "";
    throw error;
  });
  const isOn = ([gate, since]: [string, number]): boolean => {
    const state = new RegExp(`^kubernetes_feature_enabled\\{name="${gate}".*\\} (\\d)`, "m").exec(metrics)?.[1];
    return state === undefined ? minorOf(client.version) >= since : state === "1";
  };
  return Object.entries(GATES).every(isOn) ? CALLS_WITH_GATES : 1;
}
