import { concurrently } from "../../compare/concurrently.ts";
import { type Converter, visibleChanges } from "../../compare/converter.ts";
import { groupPath } from "../../compare/group-path.ts";
import { displayName, type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { counted, Groups } from "../../compare/tally.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { Schema } from "../../core/crd/schema.ts";
import { isEmptyObject } from "../../core/json/value.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { ApiError } from "../api/errors.ts";
import { type List, listPath, objectPath } from "../api/objects.ts";
import { liveSchemas } from "../api/schemas.ts";
import { type Finding, finding } from "./finding.ts";
import { pruned } from "./losses.ts";

/** One stale answer calls for the same remedy as all, and each read is a call of the webhook. */
const ENOUGH = 20;

type Caches = ReadonlyMap<string, readonly KubeObject[]>;

/** What `resourceVersion=0` gives in each served version, which is how controllers list. */
async function readCaches(client: KubeClient, crd: Definition): Promise<Caches> {
  const read = async (version: string) =>
    [version, (await client.get<List>(`${listPath(crd, version)}?resourceVersion=0`)).items] as const;
  return new Map(await Promise.all(servedVersions(crd).map(read)));
}

/** The places at which an object's cached views differ from the function's answers, if it is stored in this version. */
async function disagreements(
  caches: Caches,
  crd: Definition,
  stored: string,
  convert: Converter,
): Promise<Map<string, string[]>> {
  const sources = caches.get(stored) ?? [];
  const found = new Map(sources.map(({ metadata }): [string, string[]] => [metadata.uid, []]));
  for (const [version, cached] of [...caches].filter(([version]) => version !== stored)) {
    const schema = liveSchemas(crd).get(version) as Schema;
    const views = new Map(cached.map((object) => [object.metadata.uid, object]));
    const answers = await convert(sources, version);
    for (const [index, { metadata }] of sources.entries()) {
      const [view, answer] = [views.get(metadata.uid), answers[index] as KubeObject | Error];
      // An object that was written between two of the lists is in the cache afresh.
      if (view?.metadata.resourceVersion !== metadata.resourceVersion || answer instanceof Error) continue;
      found.get(metadata.uid)?.push(...placesOf(view, pruned(schema, answer), crd));
    }
  }
  return found;
}

/** The API server drops nulls and empty metadata from an answer, so those make no difference. */
function placesOf(cached: KubeObject, fresh: KubeObject, crd: Definition): string[] {
  const version = versionOf(cached);
  const schema = liveSchemas(crd).get(version) as Schema;
  return visibleChanges(cached, fresh)
    .filter(({ path, after }) => after !== null && !(path.includes("metadata") && isEmptyObject(after)))
    .map(({ path }) => `${version} ${groupPath(schema, path)}`);
}

/** Reads the object past the cache in each version, and gives the places at which the cached views differ. */
async function readAfresh(client: KubeClient, crd: Definition, views: readonly KubeObject[]): Promise<string[]> {
  const places: string[] = [];
  for (const cached of views) {
    const fresh = await client.find<KubeObject>(objectPath(crd, versionOf(cached), cached.metadata));
    if (fresh?.metadata.resourceVersion === cached.metadata.resourceVersion)
      places.push(...placesOf(cached, fresh, crd));
  }
  return places;
}

/**
 * Finds caches that hold other answers than the webhook gives now. `convert` answers as the deployed function does. An
 * object is stale if it disagrees with that whichever version stores it. Otherwise a read of that one object settles it,
 * where the API server still passes the cache by for such a read.
 */
export async function staleCacheFindings(
  client: KubeClient,
  crd: Definition,
  convert: Converter | undefined,
): Promise<Finding[]> {
  const stale = new Groups();
  let unsettled = 0;
  try {
    const caches = await readCaches(client, crd);
    if (caches.size < 2 && storedVersions(crd).every((version) => caches.has(version))) return [];
    const compared = await concurrently(storedVersions(crd), async (stored) =>
      convert && caches.has(stored) ? disagreements(caches, crd, stored, convert) : undefined,
    );
    const objects = new Map<string, KubeObject[]>();
    for (const view of [...caches.values()].flat()) {
      objects.set(view.metadata.uid, [...(objects.get(view.metadata.uid) ?? []), view]);
    }
    await concurrently([...objects], async ([uid, views]) => {
      const places = compared.map((each) => each?.get(uid));
      if (stale.objects >= ENOUGH || places.every((each) => each?.length === 0)) return;
      const name = displayName((views[0] as KubeObject).metadata);
      if (places.every((each) => each?.length)) stale.add(name, places[0] as string[]);
      else if (await client.cachesSingleReads()) unsettled++;
      else stale.add(name, await readAfresh(client, crd, views));
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const remedy = "Run doctor again. If it stays, read the function's log.";
    return [finding("caches", "warning", `The API server's caches cannot be examined: ${error.message}`, remedy)];
  }
  if (stale.objects > 0) {
    const message = `The API server's caches hold an earlier release's answers, which lists and watches get, at least for:${stale.lines()}`;
    return [
      finding("caches", "error", message, 'Run "crdshift wire --refresh" on the source of the deployed release.'),
    ];
  }
  const message = `The cached answers for ${counted(unsettled, "object")} were not examined, since this API server answers every read from its caches.`;
  const remedy = 'Run doctor where it can call the function, after "crdshift migrate" has left one stored version.';
  return unsettled > 0 ? [finding("caches", "note", message, remedy)] : [];
}
