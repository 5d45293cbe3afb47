import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export type Provider = "amazon" | "google";

const LAMBDA_HOST = /\.lambda-url\.[a-z0-9-]+\.on\.aws\.?$/;

/**
 * A provider's root certificates, as PEM. They are files of this package because Node's own list changes with its
 * version, and any change of a CRD's `caBundle` makes every API server refill its caches.
 */
export function rootsOf(provider: Provider): string {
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
