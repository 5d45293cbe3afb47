import { gunzipSync } from "node:zlib";
import { type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { getOwn } from "../../core/json/value.ts";
import { parseDocuments } from "../../files/read.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { AccessError, ForbiddenError } from "../api/errors.ts";

// Helm reads its last manifest before each upgrade and uninstall, and fails if a version in it is not served.

type Record = KubeObject & { data: { release: string } };

const MAX_RECORD_BYTES = 64 * 1024 * 1024;

function manifestIn({ data }: Record): string {
  const packed = Buffer.from(atob(data.release), "base64");
  return JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_RECORD_BYTES }).toString()).manifest;
}

/** The records that Helm may start from: those that are deployed, and the latest. */
async function currentRecords(client: KubeClient, namespace: string, name: string): Promise<Record[]> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
  const selector = encodeURIComponent(`owner=helm,name=${name},status!=superseded`);
  const revision = ({ metadata }: Record): number => Number(metadata.labels?.version);
  const isDeployed = ({ metadata }: Record): boolean => metadata.labels?.status === "deployed";
  let records: Record[] = [];
  for await (const record of client.items<Record>(`${path}?labelSelector=${selector}`, 5)) {
    const latest = Math.max(...[...records, record].map(revision));
    records = [...records, record].filter((one) => isDeployed(one) || revision(one) === latest);
  }
  return records;
}

/**
 * The versions in which a release's manifest has a kind; undefined if its record cannot be read. The field manager `helm`
 * is weaker evidence: a patch on the client leaves its entry in the former version behind.
 */
export async function versionsInRelease(
  client: KubeClient,
  { spec }: Definition,
  release: string,
): Promise<string[] | undefined> {
  const [namespace = "", name = ""] = release.split("/");
  try {
    const records = await currentRecords(client, namespace, name);
    if (records.length === 0) return undefined;
    return records
      .filter(({ metadata }) => metadata.labels?.status !== "uninstalled")
      .flatMap((record) => parseDocuments(manifestIn(record), release))
      .flatMap(({ value }) => [value, ...([getOwn(value, "items")].flat() as KubeObject[])])
      .filter((object) => getOwn(object, "kind") === spec.names.kind)
      .map((object) => ({ apiVersion: String(getOwn(object, "apiVersion")) }))
      .flatMap((object) => (object.apiVersion.startsWith(`${spec.group}/`) ? versionOf(object) : []));
  } catch (error) {
    if (error instanceof AccessError && !(error instanceof ForbiddenError)) throw error;
    return undefined;
  }
}
