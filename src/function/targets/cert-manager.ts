import type { JsonObject } from "../../core/json/value.ts";
import { metadata, type Workload } from "./workload.ts";

export interface Issuer {
  readonly kind: "Issuer" | "ClusterIssuer";
  readonly name: string;
}

/**
 * The Certificate of the Service. Without an issuer it gets a CA of its own: a self-signed server certificate would
 * change every CRD's `caBundle` at each renewal.
 */
export function certManagerObjects(workload: Workload & { namespace: string }, issuer?: Issuer): JsonObject[] {
  const { name, namespace, secretName } = workload;
  const object = (kind: string, suffix: string, spec: JsonObject): JsonObject => ({
    apiVersion: "cert-manager.io/v1",
    kind,
    metadata: metadata(workload, suffix),
    spec,
  });
  const certificate = object("Certificate", "", {
    secretName,
    dnsNames: [`${name}.${namespace}.svc`],
    privateKey: { algorithm: "ECDSA", rotationPolicy: "Always" },
    issuerRef: { ...(issuer ?? { kind: "Issuer", name: `${name}-ca` }) },
  });
  if (issuer) return [certificate];
  return [
    object("Issuer", "-self-signed", { selfSigned: {} }),
    object("Certificate", "-ca", {
      isCA: true,
      commonName: `${name}-ca`,
      secretName: `${name}-ca`,
      duration: "87600h",
      // A renewed CA with the same key still vouches for the certificate in use.
      privateKey: { algorithm: "ECDSA", rotationPolicy: "Never" },
      issuerRef: { kind: "Issuer", name: `${name}-self-signed` },
    }),
    object("Issuer", "-ca", { ca: { secretName: `${name}-ca` } }),
    certificate,
  ];
}
