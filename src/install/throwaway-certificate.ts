import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import forge from "node-forge";
import type { TlsFiles } from "../webhook/adapters/node/certificate.ts";

const DAY_MS = 86_400_000;
/** The number by which X.509 marks an alternative name as an IP address. */
const IP_ADDRESS = 7;

/** A self-signed certificate for 127.0.0.1, which is its own CA. Its files go when the process ends. */
export function throwawayCertificate(): TlsFiles & { readonly ca: string } {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" }));
  const key = forge.pki.privateKeyFromPem(pem);
  const certificate = forge.pki.createCertificate();
  const name = [{ name: "commonName", value: "crdshift serve" }];
  certificate.publicKey = forge.pki.setRsaPublicKey(key.n, key.e);
  certificate.serialNumber = "01";
  certificate.validity.notBefore = new Date(Date.now() - DAY_MS);
  certificate.validity.notAfter = new Date(Date.now() + 365 * DAY_MS);
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.setExtensions([{ name: "subjectAltName", altNames: [{ type: IP_ADDRESS, ip: "127.0.0.1" }] }]);
  certificate.sign(key, forge.md.sha256.create());
  const ca = forge.pki.certificateToPem(certificate).replaceAll("\r\n", "\n");

  const folder = mkdtempSync(join(tmpdir(), "crdshift-serve-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const files = { certFile: join(folder, "tls.crt"), keyFile: join(folder, "tls.key") };
  writeFileSync(files.certFile, ca);
  writeFileSync(files.keyFile, pem, { mode: 0o600 });
  return { ...files, ca };
}
