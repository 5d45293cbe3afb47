import { X509Certificate } from "node:crypto";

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
