import { equal } from "../../core/json/value.ts";
import { type Endpoint, splitClusterName } from "../../install/endpoint.ts";
import type { Definition } from "./crds.ts";

/** The endpoint that a cluster's CRD names, if it names one. Its `ca` is whatever the bundle holds, junk included. */
export function wiredEndpoint({ spec }: Definition): Endpoint | undefined {
  const { url, service, caBundle } = spec.conversion?.webhook?.clientConfig ?? {};
  const ca = caBundle ? Buffer.from(caBundle, "base64").toString() : undefined;
  if (spec.conversion?.strategy !== "Webhook") return undefined;
  return service ? { service, ca } : url ? { url, ca } : undefined;
}

/** Whether two CRDs call the same webhook, under whichever CA and cluster name. */
export function sameAddress(...crds: [Definition, Definition]): boolean {
  const [a, b] = crds.map((crd) => {
    const wired = wiredEndpoint(crd);
    const endpoint = wired && splitClusterName(wired).endpoint;
    return endpoint?.url ?? endpoint?.service;
  });
  return equal(a, b);
}
