import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export interface Certificates {
  readonly pem: string;
  readonly warnings: string[];
}

/**
 * Reads PEM, or the base64 of it that a `caBundle` holds. Only the certificates are kept, in one spelling, so that a key
 * in the same file never reaches a CRD and line ends change no byte of it.
 */
export function parseCertificates(text: string, source: string): Certificates {
  const decoded = text.includes("-----BEGIN") ? text : Buffer.from(text, "base64").toString("latin1");
  const blocks = decoded.match(CERTIFICATE) ?? [];
  if (blocks.length === 0) {
    throw new Error(`${source} holds no PEM certificate. Give the CA that signed the endpoint's certificate, as PEM.`);
  }
  if (blocks.length !== decoded.split("-----BEGIN CERTIFICATE-----").length - 1) {
    throw new Error(`${source}: a certificate in it is cut off. Export the CA again.`);
  }
  const certificates = blocks.map((block, index) => {
    try {
      return new X509Certificate(Buffer.from(block.replace(/-----[A-Z ]+-----/g, ""), "base64"));
    } catch {
      throw new Error(`${source}: certificate ${index + 1} is damaged. Export the CA again.`);
    }
  });
  const warnings: string[] = [];
  if (decoded.includes("PRIVATE KEY-----")) warnings.push(`${source} also holds a private key, which is left out.`);
  if (certificates.every(({ validTo }) => Date.parse(validTo) < Date.now())) {
    warnings.push(`${source}: every certificate in it has expired, so the API server will not trust the endpoint.`);
  }
  return { pem: certificates.map(String).join(""), warnings };
}

const LAMBDA_HOST = /\.lambda-url\.[a-z0-9-]+\.on\.aws\.?$/;

/**
 * A provider's root certificates, as PEM. They are files of this package because Node's own list changes with its
 * version, and any change of a CRD's `caBundle` makes every API server refill its caches.
 */
export function rootsOf(provider: "amazon" | "google"): string {
  const root = dirname(createRequire(import.meta.url).resolve("crdshift/package.json"));
  // A checkout on Windows may have changed the line ends.
  return readFileSync(join(root, "assets/roots", `${provider}.pem`), "utf8").replaceAll("\r\n", "\n");
}

/**
 * Amazon's roots for a Function URL, and undefined for any other host. That includes `run.app`: Google may change its
 * issuer without notice, and advises against pinning.
 */
export function rootsForUrl(url: string): string | undefined {
  return LAMBDA_HOST.test(new URL(url).hostname) ? rootsOf("amazon") : undefined;
}
