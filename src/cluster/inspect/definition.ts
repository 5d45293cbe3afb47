import type { Conversion } from "../../core/convert/types.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { type Definition, isEstablished, objections, storedVersions, wiredEndpoint } from "../api/crds.ts";
import { prunedFields } from "../api/schemas.ts";
import { asDeclared, followsXrd } from "../api/xrds.ts";
import type { Deployed } from "./deployed.ts";
import { type Finding, finding, RUN_MIGRATE, RUN_WIRE } from "./finding.ts";

/** How the CRD differs from the local function, which matters unless the cluster is known to run another. */
function schemaFindings(crd: Definition, conversion: Conversion, { is }: Deployed): Finding[] {
  if (is === "otherRelease" || compactCrd(asDeclared(crd)).digest === conversion.crd.digest) return [];
  const unsure =
    is === "unknown" && wiredEndpoint(crd) ? "None, if the cluster runs another release. If it runs this one: " : "";
  const unknown = versionNames(crd).filter((version) => !conversion.versions.includes(version));
  if (unknown.length > 0) {
    const message = `The CRD has version ${unknown.join(", ")}, which the function lacks.`;
    return [finding("crd", "error", message, `${unsure}Add a link to it, and deploy.`)];
  }
  const pruned = prunedFields(conversion, crd);
  if (pruned.count > 0) {
    const message = `The CRD has drifted: it prunes fields that the function has:${pruned.lines()}`;
    return [finding("crd", "error", message, unsure + RUN_WIRE)];
  }
  const message = "The CRD has drifted: its versions or schemas are not those that the function was built from.";
  const remedy =
    'If the function is the newer, run "crdshift wire". If the CRD is, run "crdshift generate" on it, and deploy.';
  return [finding("crd", "warning", message, unsure + remedy)];
}

/** Examines the CRD itself, apart from its conversion block. */
export function* crdFindings(crd: Definition, conversion: Conversion, deployed: Deployed): Generator<Finding> {
  if (!isEstablished(crd))
    yield finding("crd", "error", `The cluster does not serve the CRD: ${objections(crd)}.`, RUN_WIRE);
  if (crd.xrd && !followsXrd(crd)) {
    const remedy = `See that Crossplane runs, and what "kubectl describe xrd ${crd.xrd.metadata.name}" says.`;
    yield finding("crd", "error", "The CRD lacks versions, fields or the conversion block of its XRD.", remedy);
  }
  yield* schemaFindings(crd, conversion, deployed);
  if (deployed.is === "otherRelease" && deployed.schemaDigest !== compactCrd(asDeclared(crd)).digest) {
    const message = "The CRD has other schemas than the deployed function was built from, so fields may be pruned.";
    const remedy =
      'Finish the release that was begun: "crdshift wire" from the deployed function\'s source, or deploy the one for this CRD.';
    yield finding("crd", "warning", message, remedy);
  }
  if (storedVersions(crd).length > 1) {
    const message = `storedVersions is ${storedVersions(crd).join(", ")}: objects may be stored in a version other than ${storageVersion(crd)}.`;
    const source = deployed.is === "otherRelease" ? " Give it the source of the release that the cluster runs." : "";
    yield finding("stored-versions", "warning", message, RUN_MIGRATE + source);
  }
}
