import { X509Certificate } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { expiryFindings } from "../../src/cluster/inspect/endpoint.ts";
import { makeCertificate } from "../support/tls.ts";

test("only the expiry of the CA in use is a problem", () => {
  const [brief, lasting] = [10, 365].map((days) => {
    const { ca, cert, remove } = makeCertificate({ days });
    onTestFinished(remove);
    return { ca: new X509Certificate(ca), leaf: new X509Certificate(cert) };
  });
  const severities = (chain, days = 0) =>
    expiryFindings([brief.ca, lasting.ca], chain, Date.now() + days * 86_400_000).map(({ severity }) => severity);
  expect(severities([lasting.leaf])).toEqual(["note"]);
  expect(severities([brief.leaf])).toEqual(["warning"]);
  expect(severities([brief.leaf], 11)).toEqual(["error"]);
  expect(severities([])).toEqual(["warning"]);
});
