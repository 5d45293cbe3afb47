import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import type { JsonObject } from "../../core/json/value.ts";
import type { KubeClient } from "./client.ts";
import { type Definition, isEstablished, storedVersions } from "./crds.ts";
import { ApiError, hasStatus } from "./errors.ts";

export type ManagedFields = JsonObject & {
  apiVersion: string;
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: JsonObject;
};

export type Metadata = JsonObject & {
  name: string;
  uid: string;
  resourceVersion: string;
  generation: number;
  namespace?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  managedFields?: ManagedFields[];
};

export type KubeObject = JsonObject & { apiVersion: string; metadata: Metadata };

/** Enough of an object to find it again. */
export interface ObjectName {
  readonly name: string;
  readonly namespace?: string;
}

interface List {
  readonly items: KubeObject[];
  readonly metadata: { readonly continue?: string; readonly remainingItemCount?: number };
}

export interface Page {
  readonly objects: readonly KubeObject[];
  /** How many objects follow, where the server says so. */
  readonly remaining: number | undefined;
}

/** The objects could not be listed in any version. */
export class ListError extends Error {}

const PAGE_SIZE = 100;
const RESTARTS = 3;

export function versionOf({ apiVersion }: { readonly apiVersion: string }): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function displayName({ namespace, name }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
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
      return await client.get<List>(`/apis/${crd.spec.group}/${version}/${crd.spec.names.plural}?${query}`);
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
 * Objects repeat only if the server forgets our place and offers no other.
 */
export async function* listObjects(
  client: KubeClient,
  crd: Definition,
  versions: readonly string[] = readableVersions(crd),
  pageSize: number = PAGE_SIZE,
): AsyncGenerator<Page> {
  if (!isEstablished(crd)) return;
  const failed = (cause: string): Error =>
    new ListError(`The objects of ${crd.metadata.name} cannot be listed: ${cause}`);
  if (versions.length === 0) throw failed("it serves no version in which to read them.");
  for (let token = "", limit = pageSize, expiries = 0, restarts = 0; ; ) {
    let list: List;
    try {
      list = await readPage(
        client,
        crd,
        versions,
        `limit=${limit}${token && `&continue=${encodeURIComponent(token)}`}`,
      );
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
    yield { objects: list.items, remaining: list.metadata.continue ? list.metadata.remainingItemCount : 0 };
    if (!list.metadata.continue) return;
    expiries = 0;
    token = list.metadata.continue;
    limit = Math.min(limit * 2, pageSize);
  }
}
