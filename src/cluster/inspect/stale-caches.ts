import { concurrently } from "../../compare/concurrently.ts";
import { localConverter, visibleChanges } from "../../compare/converter.ts";
import { groupPath } from "../../compare/group-path.ts";
import { displayName, type KubeObject } from "../../compare/kube-object.ts";
import { Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { ApiError } from "../api/errors.ts";
import { type List, listPath, objectPath } from "../api/objects.ts";
import { liveSchemas } from "../api/schemas.ts";
import { type Finding, finding } from "./finding.ts";

/** One stale answer calls for the same remedy as all, and each read is a call of the webhook. */
const ENOUGH = 20;

type Caches = ReadonlyMap<string, readonly KubeObject[]>;

/** What `resourceVersion=0` gives in each served version, which is how controllers list. */
async function readCaches(client: KubeClient, crd: Definition): Promise<Caches> {
  const read = async (version: string) =>
    [version, (await client.get<List>(`${listPath(crd, version)}?resourceVersion=0`)).items] as const;
  return new Map(await Promise.all(servedVersions(crd).map(read)));
}

/** The cached objects of a version that the function would not give now, from some version in which they may be stored. */
async function suspects(caches: Caches, crd: Definition, version: string, conversion: Conversion | undefined) {
  const cached = caches.get(version) ?? [];
  const found = new Set<KubeObject>();
  for (const stored of storedVersions(crd).filter((other) => other !== version)) {
    const sources = caches.get(stored);
    if (!conversion || !sources) return cached;
    const answers = await localConverter(conversion)(sources, version);
    const byUid = new Map(sources.map(({ metadata }, index) => [metadata.uid, answers[index]]));
    for (const object of cached) {
      const answer = byUid.get(object.metadata.uid);
      if (!answer || answer instanceof Error || visibleChanges(object, answer).length > 0) found.add(object);
    }
  }
  return [...found];
}

/**
 * Finds caches that hold other answers than the webhook gives now. A read of one object passes the cache by, and so
 * settles it. `conversion`, if it is known to be the deployed function, spares most of those reads.
 */
export async function staleCacheFindings(
  client: KubeClient,
  crd: Definition,
  conversion: Conversion | undefined,
): Promise<Finding[]> {
  const stale = new Groups();
  try {
    const caches = await readCaches(client, crd);
    for (const [version, schema] of liveSchemas(crd)) {
      await concurrently(await suspects(caches, crd, version, conversion), async (cached) => {
        if (stale.objects >= ENOUGH) return;
        const fresh = await client.find<KubeObject>(objectPath(crd, version, cached.metadata));
        if (fresh?.metadata.resourceVersion !== cached.metadata.resourceVersion) return;
        const places = visibleChanges(cached, fresh).map(({ path }) => `${version} ${groupPath(schema, path)}`);
        stale.add(displayName(cached.metadata), places);
      });
    }
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const remedy = "Run doctor again. If it stays, read the function's log.";
    return [finding("caches", "warning", `The API server's caches cannot be examined: ${error.message}`, remedy)];
  }
  if (stale.objects === 0) return [];
  const message = `The API server's caches hold an earlier release's answers, which lists and watches get, at least for:${stale.lines()}`;
  return [finding("caches", "error", message, 'Run "crdshift wire --refresh" on the source of the deployed release.')];
}
