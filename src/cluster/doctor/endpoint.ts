import { X509Certificate } from "node:crypto";
import type { Conversion } from "../../core/convert/types.ts";
import { versionNames } from "../../core/crd/manifest.ts";
import { differences } from "../../core/json/diff.ts";
import { parseCertificates } from "../../deploy/certificates.ts";
import { conversionBlock, type Endpoint } from "../../deploy/conversion-block.ts";
import { rivalInjectors } from "../../deploy/crds/wired-crd.ts";
import type { Definition } from "../api/crds.ts";
import { wiredEndpoint } from "../api/wired-endpoint.ts";
import { findDrift } from "../proof/deployment.ts";
import {
  DirectClient,
  type DirectOptions,
  describeEndpoint,
  EndpointError,
  whyNotDirect,
} from "../proof/direct-client.ts";
import { provePairs } from "../proof/pairs.ts";
import { counted } from "../tally.ts";
import { type Finding, finding } from "./findings.ts";

export interface EndpointOptions extends DirectOptions {
  /** What the block should name. Without it, the block is judged only by whether it works. */
  readonly expected?: Endpoint;
}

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

function blockDrift(crd: Definition, wired: Endpoint, expected: Endpoint): Finding[] {
  const spelling = (ca: string | undefined): string | undefined => ca && certificates(ca).map(String).sort().join("");
  const changed = differences(conversionBlock(expected), crd.spec.conversion, "byName")
    .map(({ place }) => place)
    .filter((place) => !place.endsWith("caBundle") || spelling(wired.ca) !== spelling(expected.ca));
  if (changed.length === 0) return [];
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

async function functionFindings(direct: DirectClient, crd: Definition, conversion: Conversion): Promise<Finding[]> {
  const versions = versionNames(crd);
  try {
    const drift = await findDrift(direct, conversion, versions);
    const shared = versions.filter((version) => conversion.versions.includes(version));
    const pairs = await provePairs(direct, conversion, crd, { versions: shared, drifted: drift !== undefined });
    const message = drift ?? pairs.drift;
    return message
      ? [finding("function", "error", message, "Deploy this function, or run doctor with the one that is deployed.")]
      : [];
  } catch (error) {
    if (!(error instanceof EndpointError)) throw error;
    return [finding("function", "error", error.message, error.remedy)];
  }
}

/** Examines the conversion block, its CA, and the function that answers there. */
export async function endpointFindings(
  crd: Definition,
  conversion: Conversion,
  options: EndpointOptions,
): Promise<Finding[]> {
  const wired = wiredEndpoint(crd);
  if (!wired) {
    const message = "The CRD has no conversion webhook: its conversion strategy is None.";
    if (crd.spec.versions.length === 1 && !options.expected)
      return [finding("block", "note", message, "None, while it has one version.")];
    return [finding("block", "error", `${message} Objects lose every field in which its versions differ.`, REWIRE)];
  }
  const findings = options.expected ? blockDrift(crd, wired, options.expected) : [];
  for (const annotation of wired.url ? rivalInjectors(crd, { endpoint: wired }) : []) {
    const message = `The annotation ${annotation} has a controller overwrite the caBundle of this URL.`;
    findings.push(finding("block", "warning", message, 'Remove it where the CRD is defined, and run "crdshift wire".'));
  }
  const bundle = wired.ca === undefined ? [] : certificates(wired.ca);
  if (wired.ca !== undefined && bundle.length === 0) {
    return [
      ...findings,
      finding("block", "error", "The caBundle of the conversion block holds no valid certificate.", REWIRE),
    ];
  }
  const obstacle = whyNotDirect(wired, options);
  const direct = new DirectClient(wired, options);
  if (obstacle) {
    const remedy = "Run doctor where it can call the function, to compare it with this one.";
    findings.push(finding("function", "note", `The deployed function was not examined: ${obstacle}.`, remedy));
  } else findings.push(...(await functionFindings(direct, crd, conversion)));
  return [...findings, ...expiryFindings(bundle, direct.chain, Date.now())];
}
