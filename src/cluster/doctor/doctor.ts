import type { Conversion } from "../../core/convert/types.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { servedVersions, storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { MAX_ANNOTATION_BYTES } from "../../core/preserve/stored/size-limit.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, findCrd, isEstablished, objections, storedVersions } from "../api/crds.ts";
import { ListError } from "../api/objects.ts";
import { wiredEndpoint } from "../api/wired-endpoint.ts";
import { isOldVersion } from "../old-versions.ts";
import { describeEndpoint } from "../proof/direct-client.ts";
import { prunedFields } from "../schema-drift.ts";
import { type Survey, surveyObjects } from "../survey.ts";
import { counted } from "../tally.ts";
import { type CacheFill, estimateCacheFill, unmeasured } from "./cache-fill.ts";
import { type EndpointOptions, endpointFindings } from "./endpoint.ts";
import { type Finding, finding } from "./findings.ts";

/** What doctor knows of one CRD. Null stands for what could not be found out. */
export interface Diagnosis extends CacheFill {
  readonly name: string;
  readonly endpoint: string | null;
  readonly servedVersions: readonly string[];
  readonly storageVersion: string | null;
  readonly storedVersions: readonly string[];
  readonly objects: number | null;
}

const WIRE = 'Run "crdshift wire".';
const MIGRATE = 'Run "crdshift migrate".';

function* crdFindings(crd: Definition, conversion: Conversion): Generator<Finding> {
  if (!isEstablished(crd))
    yield finding("crd", "error", `The cluster does not serve the CRD: ${objections(crd)}.`, WIRE);
  const unknown = versionNames(crd).filter((version) => !conversion.versions.includes(version));
  const pruned = prunedFields(conversion, crd);
  if (unknown.length > 0) {
    yield finding(
      "crd",
      "error",
      `The CRD has version ${unknown.join(", ")}, which the function lacks.`,
      "Add a link to it, and deploy.",
    );
  } else if (pruned.count > 0) {
    yield finding(
      "crd",
      "error",
      `The CRD has drifted: it prunes fields that the function has:${pruned.lines()}`,
      WIRE,
    );
  } else if (compactCrd(crd).digest !== conversion.crd.digest) {
    const remedy =
      'If the function is the newer, run "crdshift wire". If the CRD is, run "crdshift generate" on it, and deploy.';
    yield finding(
      "crd",
      "warning",
      "The CRD has drifted: its versions or schemas are not those that the function was built from.",
      remedy,
    );
  }
  if (storedVersions(crd).length > 1) {
    const message = `storedVersions is ${storedVersions(crd).join(", ")}: objects may be stored in a version other than ${storageVersion(crd)}.`;
    yield finding("stored-versions", "warning", message, MIGRATE);
  }
}

function* objectFindings(crd: Definition, { unconvertible, nearLimit, managers }: Survey): Generator<Finding> {
  if (unconvertible.count > 0) {
    const message = `The function does not convert ${counted(unconvertible.count, "object")}, which stalls lists and watches:${unconvertible.lines()}`;
    yield finding(
      "objects",
      "error",
      message,
      "Fix the function, or edit or delete them in the version in which they are stored.",
    );
  }
  if (nearLimit.count > 0) {
    const message = `The annotations of ${counted(nearLimit.count, "object")} are near the limit of ${MAX_ANNOTATION_BYTES} bytes:${nearLimit.lines()}`;
    const remedy =
      "Use server-side apply in place of the last-applied annotation, or give the largest hidden field a place in every version.";
    yield finding("annotations", "warning", message, remedy);
  }
  for (const [version, { count, examples }] of managers) {
    if (!isOldVersion(crd, version)) continue;
    const found = `Field managers are left at ${version} on ${counted(count, "object")} (${examples.join(", ")})`;
    if (servedVersions(crd).includes(version)) {
      yield finding(
        "managers",
        "note",
        `${found}.`,
        `Before you remove ${version}, move these clients off it and run "crdshift migrate".`,
      );
    } else if (versionNames(crd).includes(version))
      yield finding("managers", "warning", `${found}, and it is not served.`, MIGRATE);
    else yield finding("managers", "error", `${found}, and it is gone: server-side apply fails on them.`, MIGRATE);
  }
}

/** Examines one kind. It writes nothing to the cluster, not even as a dry run. */
export async function examine(
  client: KubeClient,
  conversion: Conversion,
  options: EndpointOptions,
): Promise<Diagnosis> {
  const { name } = conversion.crd;
  const crd = await findCrd(client, name);
  if (!crd) {
    const absent = unmeasured("There is no object to time.", [
      finding("crd", "error", "The CRD is not installed.", WIRE),
    ]);
    return {
      name,
      endpoint: null,
      servedVersions: [],
      storageVersion: null,
      storedVersions: [],
      objects: null,
      ...absent,
    };
  }
  const findings = [...(await endpointFindings(crd, conversion, options)), ...crdFindings(crd, conversion)];
  const survey = await surveyObjects(client, crd, conversion).catch((error) => {
    if (!(error instanceof ListError)) throw error;
    findings.push(
      finding(
        "objects",
        "error",
        error.message,
        "Get the webhook working, or serve the versions in which objects are stored.",
      ),
    );
  });
  const fill = survey
    ? await estimateCacheFill(client, crd, survey)
    : unmeasured("No object can be read, so none can be timed.");
  const endpoint = wiredEndpoint(crd);
  return {
    name,
    endpoint: endpoint ? describeEndpoint(endpoint) : null,
    servedVersions: servedVersions(crd),
    storageVersion: storageVersion(crd),
    storedVersions: storedVersions(crd),
    objects: survey?.objects ?? null,
    ...fill,
    findings: [...findings, ...(survey ? objectFindings(crd, survey) : []), ...fill.findings],
  };
}
