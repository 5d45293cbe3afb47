import type { KubeClient } from "./api/client.ts";
import { CRDS, type Definition } from "./api/crds.ts";
import { wiredEndpoint } from "./api/wired-endpoint.ts";

/** A CRD can be a megabyte of schemas. */
const PAGE_SIZE = 50;

/** The names of the cluster's CRDs whose conversion webhook is on the host of this URL, under any path. */
export async function crdsCalling(client: KubeClient, url: string): Promise<string[]> {
  const hostOf = (address: string): string => new URL(address).hostname.replace(/\.$/, "");
  const names: string[] = [];
  let token = "";
  do {
    const { items, metadata } = await client.get<{ items: Definition[]; metadata: { continue?: string } }>(
      `${CRDS}?limit=${PAGE_SIZE}&continue=${encodeURIComponent(token)}`,
    );
    for (const crd of items) {
      const wired = wiredEndpoint(crd)?.url;
      if (wired && URL.canParse(wired) && hostOf(wired) === hostOf(url)) names.push(crd.metadata.name);
    }
    token = metadata.continue ?? "";
  } while (token);
  return names;
}
