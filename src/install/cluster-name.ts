import { EndpointOptionError, isDnsLabel } from "./address.ts";
import type { Endpoint } from "./conversion-block.ts";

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
