import { X509Certificate } from "node:crypto";
import {
  type DirectClient,
  type DirectClients,
  type DirectOptions,
  describeEndpoint,
  EndpointError,
  whyNotDirect,
} from "../../compare/direct-client.ts";
import { counted } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { differences } from "../../core/json/diff.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { parseCertificates } from "../../install/certificates.ts";
import { rivalInjectors } from "../../install/crds/wired-crd.ts";
import { conversionBlock, type Endpoint, splitClusterName } from "../../install/endpoint.ts";
import { type Definition, wiredEndpoint } from "../api/crds.ts";
import { type Deployed, examineFunction, type LocalRelease } from "./deployed.ts";
import { type Finding, finding, NO_REMEDY } from "./finding.ts";

export interface EndpointOptions extends DirectOptions {
  /** What the block should name. Without it, the block is judged only by whether it works. */
  readonly expected?: Endpoint;
  readonly localRelease: LocalRelease;
}

const CLIENT_CONFIG = ["webhook", "clientConfig"];
const DAY_MS = 86_400_000;
const EXPIRY_WARNING_DAYS = 30;
const REWIRE =
  'Run "crdshift wire". If the block changes back, find what else writes it, such as a CA injector or a GitOps controller.';

function certificates(pem: string): X509Certificate[] {
  try {
    return parseCertificates(pem, "caBundle")
      .pem.split(/(?=-----BEGIN)/)
      .map((block) => new X509Certificate(block));
  } catch {
    return [];
  }
}

function blockDrift(crd: Definition, wired: Endpoint, { is }: Deployed, { expected }: EndpointOptions): Finding[] {
  if (!expected) return [];
  const nameless = (endpoint: Endpoint): JsonObject => conversionBlock(splitClusterName(endpoint).endpoint);
  const block = putAt(crd.spec.conversion, CLIENT_CONFIG, getAt(nameless(wired), CLIENT_CONFIG));
  const spelling = (ca: string | undefined): string | undefined => ca && certificates(ca).map(String).sort().join("");
  const changed = differences(nameless(expected), block, "byName")
    .map(({ place }) => place)
    .filter((place) => !place.endsWith("caBundle") || spelling(wired.ca) !== spelling(expected.ca));
  if (changed.length === 0) return [];
  // Each release has a URL of its own, and a fleet moves one cluster at a time.
  if (changed.some((place) => place.endsWith(".url")) && (expected.pinned || (is !== "same" && is !== "unknown"))) {
    const message = `The cluster has not moved to the given URL, and calls ${describeEndpoint(wired)}.`;
    return [finding("release", "note", message, NO_REMEDY)];
  }
  const message = `The conversion block has drifted at ${changed.join(", ")}. It names ${describeEndpoint(wired)}.`;
  return [finding("block", "error", message, REWIRE)];
}

/** Where the chain in use is known, only its anchor matters: a bundle may hold the former CA beside the present one. */
export function expiryFindings(
  bundle: readonly X509Certificate[],
  chain: readonly X509Certificate[],
  now: number,
): Finding[] {
  const anchors = bundle.filter((ca) => chain.some((link) => link.raw.equals(ca.raw) || link.verify(ca.publicKey)));
  const days = (ca: X509Certificate): number => (Date.parse(ca.validTo) - now) / DAY_MS;
  const lasts = Math.max(...(anchors.length > 0 ? anchors : bundle).map(days));
  return bundle
    .filter((ca) => days(ca) < EXPIRY_WARNING_DAYS)
    .map((ca) => {
      const when = days(ca) < 0 ? "has expired" : `expires in ${counted(Math.ceil(days(ca)), "day")}`;
      const message = `The CA ${JSON.stringify(ca.subject)} of the caBundle ${when} (${new Date(ca.validTo).toISOString().slice(0, 10)}).`;
      if (lasts >= EXPIRY_WARNING_DAYS && anchors.length > 0) {
        return finding(
          "ca",
          "note",
          `${message} The endpoint does not depend on it.`,
          'Leave it out at the next "crdshift wire".',
        );
      }
      const remedy =
        'Run "crdshift wire" with a --ca-file that holds the present CA and the next, then switch the endpoint\'s certificate.';
      return finding("ca", lasts < 0 ? "error" : "warning", message, remedy);
    });
}

/** The function that a CRD calls, and what is wrong with it or with the way to it. */
interface Reached {
  readonly deployed: Deployed;
  readonly findings: readonly Finding[];
}

function unknown(...findings: Finding[]): Reached {
  return { deployed: { is: "unknown" }, findings };
}

async function callFunction(
  direct: DirectClient,
  crd: Definition,
  conversion: Conversion,
  localRelease: LocalRelease,
): Promise<Reached> {
  try {
    const deployed = await examineFunction(direct, conversion, crd, localRelease);
    if (deployed.is === "same") return { deployed, findings: [] };
    const { release, drift = "has these schemas and rules, but other code or another crdshift" } = deployed;
    const message = `The cluster runs another release${release ? ` (${release})` : ""}, which ${drift}. The checks that need its source were left out.`;
    const remedy = `${NO_REMEDY} For every check, run doctor on the source of that release.`;
    return { deployed, findings: [finding("release", "note", message, remedy)] };
  } catch (error) {
    if (!(error instanceof EndpointError)) throw error;
    return unknown(finding("function", "error", error.message, error.remedy));
  }
}

/** Examines the conversion block, its CA, and the function that answers there. */
export async function examineEndpoint(
  crd: Definition,
  conversion: Conversion,
  directs: DirectClients,
  options: EndpointOptions,
): Promise<Reached> {
  const wired = wiredEndpoint(crd);
  if (!wired) {
    const message = "The CRD has no conversion webhook: its conversion strategy is None.";
    if (crd.spec.versions.length === 1 && !options.expected)
      return unknown(finding("block", "note", message, "None, while it has one version."));
    return unknown(
      finding("block", "error", `${message} Objects lose every field in which its versions differ.`, REWIRE),
    );
  }
  const injectors = (wired.url ? rivalInjectors(crd, { endpoint: wired }) : []).map((annotation) => {
    const message = `The annotation ${annotation} has a controller overwrite the caBundle of this URL.`;
    return finding("block", "warning", message, 'Remove it where the CRD is defined, and run "crdshift wire".');
  });
  const bundle = wired.ca === undefined ? [] : certificates(wired.ca);
  const direct = directs.to(wired);
  const obstacle = whyNotDirect(wired, options);
  let reached: Reached;
  if (wired.ca !== undefined && bundle.length === 0) {
    reached = unknown(
      finding("block", "error", "The caBundle of the conversion block holds no valid certificate.", REWIRE),
    );
  } else if (obstacle) {
    const remedy = "Run doctor where it can call the function, to compare it with this one.";
    reached = unknown(finding("function", "note", `The deployed function was not examined: ${obstacle}.`, remedy));
  } else reached = await callFunction(direct, crd, conversion, options.localRelease);
  const findings = [
    ...blockDrift(crd, wired, reached.deployed, options),
    ...injectors,
    ...reached.findings,
    ...expiryFindings(bundle, direct.chain, Date.now()),
  ];
  return { ...reached, findings };
}
