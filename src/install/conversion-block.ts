import type { ServiceReference } from "../core/crd/manifest.ts";
import type { JsonObject } from "../core/json/value.ts";

/** How an API server reaches a function: by `url` or by `service`. */
export type Endpoint = {
  /** PEM. Without it the API server trusts its system's roots. */
  readonly ca?: string;
} & (
  | { readonly url: string; readonly service?: undefined }
  | { readonly service: ServiceReference; readonly url?: undefined }
);

export const REVIEW_VERSIONS = ["v1", "v1beta1"] as const;

export function encodeCaBundle(pem: string): string {
  return Buffer.from(pem).toString("base64");
}

/** The whole `spec.conversion` of a CRD. */
export function conversionBlock(endpoint: Endpoint): JsonObject {
  const clientConfig: JsonObject = endpoint.service ? { service: { ...endpoint.service } } : { url: endpoint.url };
  if (endpoint.ca !== undefined) clientConfig.caBundle = encodeCaBundle(endpoint.ca);
  return { strategy: "Webhook", webhook: { conversionReviewVersions: [...REVIEW_VERSIONS], clientConfig } };
}
