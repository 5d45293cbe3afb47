import type { ObjectName } from "../../compare/kube-object.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, wiredEndpoint } from "../api/crds.ts";
import { ApiError, causeWithoutValues, ForbiddenError } from "../api/errors.ts";
import { objectPath } from "../api/objects.ts";
import { type Finding, finding } from "./finding.ts";
import type { Inspection } from "./inspect.ts";

export interface CacheFill {
  /** Null where it could not be measured. `verdict` then says why. */
  readonly roundTripMs: number | null;
  readonly cacheFillSeconds: number | null;
  /** How many calls the API server makes at once to fill a cache. */
  readonly concurrentCalls: number | null;
  readonly verdict: string;
  readonly findings: readonly Finding[];
}

/** Half the time after which a LIST from etcd times out, since the estimate is good to a factor of two. */
const LIMIT_SECONDS = 30;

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
async function timeRoundTrip(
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

/** With both of these feature gates, the API server makes ten calls at once to fill a cache. */
async function concurrentCalls(client: KubeClient): Promise<number> {
  const both =
    (await client.hasGate("WatchListClient", 35)) && (await client.hasGate("ConcurrentWatchObjectDecode", 37));
  return both ? 10 : 1;
}

export function unmeasured(verdict: string, findings: readonly Finding[] = []): CacheFill {
  return { roundTripMs: null, cacheFillSeconds: null, concurrentCalls: null, verdict, findings };
}

/** The API server fills a version's cache with one call for each object. */
export function judgeCacheFill(
  objects: number,
  roundTripMs: number,
  inCluster: boolean,
  concurrentCalls: number = 1,
): CacheFill {
  const seconds = (Math.ceil(objects / concurrentCalls) * roundTripMs) / 1000;
  const figures = {
    roundTripMs: Number(roundTripMs.toFixed(2)),
    cacheFillSeconds: Number(seconds.toFixed(3)),
    concurrentCalls,
  };
  if (seconds < LIMIT_SECONDS) {
    const room = Number(((LIMIT_SECONDS * 1000 * concurrentCalls) / Math.max(roundTripMs, 0.1)).toPrecision(2));
    const advice = inCluster ? "The pods keep up with this cluster" : "The function is near enough for this cluster";
    return { ...figures, verdict: `${advice}: there is room for about ${room} objects.`, findings: [] };
  }
  const message = `A cache fill takes about ${Math.round(seconds)} s, during which lists and watches of that version wait. They time out at 60 s.`;
  const remedy = inCluster
    ? 'Give the pods more CPU, and retire the versions that clients no longer use ("crdshift migrate --retire").'
    : 'Run the function in the cluster: "crdshift bundle --target kubernetes", then "crdshift wire --service".';
  const verdict = inCluster
    ? "This cluster has too many objects even for a function in its own pods."
    : "This cluster should run the function in its own pods.";
  return { ...figures, verdict, findings: [finding("cache-fill", "warning", message, remedy)] };
}

/** Where every read is cached, only a write makes the API server call the webhook. An empty patch as a dry run will do. */
async function tryDryRun(client: KubeClient, crd: Definition, object: ObjectName): Promise<CacheFill> {
  const verdict = "This API server answers every read from its caches, so no read can time the webhook.";
  const version = servedVersions(crd).find((name) => name !== storageVersion(crd)) as string;
  try {
    await client.write("PATCH", objectPath(crd, version, object), {}, { dryRun: true });
    return unmeasured(verdict);
  } catch (error) {
    if (!(error instanceof ForbiddenError || (error instanceof ApiError && error.status < 500))) throw error;
    const message = `The way from the API server to the webhook was not examined, since a dry run was refused: ${causeWithoutValues(error)}`;
    return unmeasured(verdict, [
      finding("round-trip", "note", message, "Let doctor patch the kind, or rely on the alerts."),
    ]);
  }
}

export async function estimateCacheFill(
  client: KubeClient,
  crd: Definition,
  { objects, samples }: Inspection,
): Promise<CacheFill> {
  if (objects === null) return unmeasured("No object can be read, so none can be timed.");
  const endpoint = wiredEndpoint(crd);
  if (!endpoint) return unmeasured("There is no webhook to time.");
  if (servedVersions(crd).length < 2) return unmeasured("Only one version is served, so no read can time the webhook.");
  try {
    if (samples[0] && (await client.cachesSingleReads())) return await tryDryRun(client, crd, samples[0]);
    const roundTripMs = samples.length > 0 ? await timeRoundTrip(client, crd, samples) : undefined;
    if (roundTripMs === undefined) return unmeasured("There is no object to time.");
    return judgeCacheFill(objects, roundTripMs, endpoint.service !== undefined, await concurrentCalls(client));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const remedy =
      "Check that the function is up, and the control plane's DNS and egress, the list of allowed callers, and the CA.";
    const message = `The API server cannot convert through the webhook: ${error.message}`;
    return unmeasured("The webhook fails, so it cannot be timed.", [finding("round-trip", "error", message, remedy)]);
  }
}
