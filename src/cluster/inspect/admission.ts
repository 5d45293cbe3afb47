import type { AdmissionObject } from "../../install/admission.ts";
import { hasConvertRoute } from "../../install/endpoint.ts";
import { CONFIGURATION, driftOf, findObjects, isGuarded, ofKind, wantedObjects } from "../api/admission.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, wiredEndpoint } from "../api/crds.ts";
import { ForbiddenError } from "../api/errors.ts";
import type { Deployed } from "./deployed.ts";
import { type Finding, finding, RUN_WIRE } from "./finding.ts";

const WRITES_AT_RISK =
  "a write can lose, forge or revive a hidden field, and one object that does not convert can stall its kind";
const BLOCK_AT_RISK = "an installer that replaces the CRD can drop its conversion block";
const REINSTALL = 'Run "crdshift wire", or apply the whole output of "crdshift crds".';

function objectFindings(wanted: AdmissionObject, live: AdmissionObject | undefined): Finding[] {
  const subject = `The ${wanted.kind} ${wanted.metadata.name}`;
  if (!live) {
    const risk = wanted.kind === CONFIGURATION ? WRITES_AT_RISK : BLOCK_AT_RISK;
    return [finding("admission", "warning", `${subject} is missing, so ${risk}.`, REINSTALL)];
  }
  const drift = driftOf(live, wanted);
  if (drift.some(({ path }) => path.includes("clientConfig"))) {
    const message = `${subject} has another address or CA than the conversion block, so writes are not checked by the release that converts them.`;
    return [finding("admission", "error", message, REINSTALL)];
  }
  const places = drift.map(({ place }) => place).join(", ");
  return places ? [finding("admission", "warning", `${subject} has drifted at ${places}.`, REINSTALL)] : [];
}

/** Examines a CRD's webhook configuration and policy. Having none of them is a choice, and having some is a fault. */
export async function admissionFindings(client: KubeClient, crd: Definition, deployed: Deployed): Promise<Finding[]> {
  const installed = await findObjects(client, crd).catch((error) => {
    if (error instanceof ForbiddenError) return error;
    throw error;
  });
  if (installed instanceof Error) {
    const message = `The admission webhook and the policy were not examined. ${installed.message}`;
    return [finding("admission", "note", message, "Grant the ClusterRole crdshift-doctor.")];
  }
  const endpoint = wiredEndpoint(crd);
  if (installed.length === 0) {
    const message = `The CRD has no admission webhook, so ${WRITES_AT_RISK}. Nor has it the policy, so ${BLOCK_AT_RISK}.`;
    return endpoint ? [finding("admission", "note", message, `None, if --no-admission is meant. ${RUN_WIRE}`)] : [];
  }
  if (!endpoint || !hasConvertRoute(endpoint)) {
    const message = "The CRD does not convert through a function, but its admission webhook or its policy is left.";
    return [finding("admission", "warning", message, 'Run "crdshift wire", or "crdshift unwire" to remove them.')];
  }
  const findings = wantedObjects(client, crd, endpoint, isGuarded(installed)).flatMap((wanted) =>
    objectFindings(wanted, ofKind(installed, wanted.kind)),
  );
  if (deployed.admits === false && ofKind(installed, CONFIGURATION)) {
    const message = "The deployed function lacks the route /admit, so writes fail or go unchecked.";
    findings.push(finding("admission", "error", message, 'Deploy it with this crdshift, and run "crdshift wire".'));
  }
  return findings;
}
