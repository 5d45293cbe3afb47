import type { ServiceReference } from "../core/crd/manifest.ts";
import type { JsonObject } from "../core/json/value.ts";

/** How an API server reaches a function: by `url` or by `service`. */
export type Endpoint = {
  /** PEM. Without it the API server trusts its system's roots. */
  readonly ca?: string;
  /** Set if it is known to be the URL of one release. */
  readonly pinned?: true;
} & (
  | { readonly url: string; readonly service?: undefined }
  | { readonly service: ServiceReference; readonly url?: undefined }
);

export const REVIEW_VERSIONS = ["v1", "v1beta1"] as const;

export function encodeCaBundle(pem: string): string {
  return Buffer.from(pem).toString("base64");
}

/** An endpoint as a CRD or a webhook configuration spells it. */
export function clientConfigOf({ url, service, ca }: Endpoint): JsonObject {
  const address: JsonObject = service ? { service: { ...service } } : { url };
  return ca === undefined ? address : { ...address, caBundle: encodeCaBundle(ca) };
}

/** The whole `spec.conversion` of a CRD. */
export function conversionBlock(endpoint: Endpoint): JsonObject {
  const clientConfig = clientConfigOf(endpoint);
  return { strategy: "Webhook", webhook: { conversionReviewVersions: [...REVIEW_VERSIONS], clientConfig } };
}

/** The options that name an endpoint are malformed or contradict each other. */
export class EndpointOptionError extends Error {}

export function isDnsLabel(text: string): boolean {
  return /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(text);
}

/** The end of a function's address: `/convert`, or `/convert/NAME`. In `/convert/convert` the first is a secret path. */
const ROUTE = /(?<!\/)\/convert(?:\/(?!convert$)([^/]+))?$/;

function addressOf(endpoint: Endpoint): string {
  return endpoint.service ? (endpoint.service.path ?? "") : endpoint.url;
}

function withRoute(endpoint: Endpoint, route: string): Endpoint {
  const address = addressOf(endpoint).replace(ROUTE, route);
  return endpoint.service
    ? { ...endpoint, service: { ...endpoint.service, path: address } }
    : { ...endpoint, url: address };
}

/** Whether an endpoint ends in the route that a function serves. */
export function hasConvertRoute(endpoint: Endpoint): boolean {
  return ROUTE.test(addressOf(endpoint));
}

/** The route `/admit` of the same function, under the same cluster name. */
export function admissionEndpoint(endpoint: Endpoint): Endpoint {
  if (!hasConvertRoute(endpoint)) {
    throw new Error(
      "The endpoint does not end with /convert, so its /admit cannot be found. Correct it, or pass --no-admission.",
    );
  }
  const { clusterName } = splitClusterName(endpoint);
  return withRoute(endpoint, clusterName ? `/admit/${clusterName}` : "/admit");
}

/** The endpoint under which the function logs this cluster's name. It replaces a name that the endpoint has already. */
export function withClusterName(endpoint: Endpoint, name: string | undefined): Endpoint {
  if (name === undefined) return endpoint;
  // This is what the API server accepts in the path of a service reference.
  if (name.length > 63 || name === "convert" || !name.split(".").every(isDnsLabel)) {
    throw new EndpointOptionError(
      `--cluster-name takes up to 63 lower-case letters, digits, and inner hyphens and dots, not ${JSON.stringify(name)}.`,
    );
  }
  if (!hasConvertRoute(endpoint)) throw new EndpointOptionError("--cluster-name needs a URL that ends with /convert.");
  return withRoute(endpoint, `/convert/${name}`);
}

/** Takes apart what `withClusterName` put together. */
export function splitClusterName(endpoint: Endpoint): { endpoint: Endpoint; clusterName?: string } {
  return { endpoint: withRoute(endpoint, "/convert"), clusterName: ROUTE.exec(addressOf(endpoint))?.[1] };
}
