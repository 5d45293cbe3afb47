import type { KubeObject, ObjectName } from "../../compare/kube-object.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import { putAt } from "../../core/json/tree.ts";
import type { KubeClient } from "./client.ts";
import { type Definition, isEstablished, storedVersions } from "./crds.ts";
import { ApiError, hasStatus } from "./errors.ts";

export interface List {
  readonly items: KubeObject[];
  readonly metadata: {
    readonly resourceVersion: string;
    readonly continue?: string;
    readonly remainingItemCount?: number;
  };
}

export interface Page {
  /** They are all of one version. */
  readonly objects: readonly KubeObject[];
  /** How many have been listed, these included. */
  readonly done: number;
  /** How many there are, where the server says so. */
  readonly total: number | undefined;
  /** Lists the same objects as of the same moment, in any version. */
  readonly query: string;
}

/** The objects could not be listed in any version. */
export class ListError extends Error {}

const PAGE_SIZE = 100;
const RESTARTS = 3;

export function withoutAnnotations(object: KubeObject, names: readonly string[]): KubeObject {
  return names.reduce((rest, name) => putAt(rest, ["metadata", "annotations", name], undefined) as KubeObject, object);
}

export function listPath({ spec }: Definition, version: string): string {
  return `/apis/${spec.group}/${version}/${spec.names.plural}`;
}

export function objectPath({ spec }: Definition, version: string, { namespace, name }: ObjectName): string {
  const within = namespace ? `/namespaces/${namespace}` : "";
  return `/apis/${spec.group}/${version}${within}/${spec.names.plural}/${encodeURIComponent(name)}`;
}

/** The served versions, first those in which objects are likely to be read without the webhook. */
export function readableVersions(crd: Definition): string[] {
  const served = servedVersions(crd);
  return [...new Set([storageVersion(crd), ...storedVersions(crd), ...served])].filter((name) => served.includes(name));
}

async function readPage(
  client: KubeClient,
  crd: Definition,
  versions: readonly string[],
  query: string,
): Promise<List> {
  let failure: unknown;
  for (const version of versions) {
    try {
      return await client.get<List>(`${listPath(crd, version)}?${query}`);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 410) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

/**
 * Every object of a CRD, a page at a time, each page in the first of `versions` in which it can be read. One object
 * that does not convert fails a whole page, so pages shrink around it until it comes alone, in its stored version.
 * Objects repeat only if the server forgets our place and offers no other, or if the reader answers a page with
 * `next("smaller")`, which asks for fewer objects from the same place.
 */
export async function* listObjects(
  client: KubeClient,
  crd: Definition,
  versions: readonly string[] = readableVersions(crd),
  pageSize: number = PAGE_SIZE,
): AsyncGenerator<Page, void, "smaller" | undefined> {
  if (!isEstablished(crd)) return;
  const failed = (cause: string): Error =>
    new ListError(`The objects of ${crd.metadata.name} cannot be listed: ${cause}`);
  if (versions.length === 0) throw failed("it serves no version in which to read them.");
  for (let token = "", limit = pageSize, done = 0, expiries = 0, restarts = 0; ; ) {
    const query = `limit=${limit}${token && `&continue=${encodeURIComponent(token)}`}`;
    let list: List;
    try {
      list = await readPage(client, crd, versions, query);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (hasStatus(error, 410)) {
        // The answer offers a token that goes on from the same name, in the present. Nothing is missed by it but
        // objects that were created since the start.
        token = (error.body.metadata as List["metadata"] | undefined)?.continue ?? "";
        if (token === "") restarts++;
        if (restarts > RESTARTS || ++expiries > RESTARTS) throw failed(error.message);
      } else if (limit > 1 && error.status >= 500) limit = Math.ceil(limit / 10);
      else throw failed(error.message);
      continue;
    }
    const { items: objects, metadata } = list;
    const remaining = metadata.continue ? metadata.remainingItemCount : 0;
    const wish = yield {
      objects,
      done: done + objects.length,
      total: remaining === undefined ? undefined : done + objects.length + remaining,
      // A continue token names its moment itself.
      query: token ? query : `${query}&resourceVersion=${metadata.resourceVersion}&resourceVersionMatch=Exact`,
    };
    if (wish === "smaller") {
      limit = Math.ceil(objects.length / 10);
      continue;
    }
    if (!metadata.continue) return;
    done += objects.length;
    expiries = 0;
    token = metadata.continue;
    limit = Math.min(limit * 2, pageSize);
  }
}
