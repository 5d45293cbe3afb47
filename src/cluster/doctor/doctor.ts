import type { ObjectProgress } from "../../compare/concurrently.ts";
import { concurrently, type StepProgress } from "../../compare/concurrently.ts";
import { DirectClients, describeEndpoint } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { servedVersions, storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { lazy } from "../../core/lazy.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, findCrd, isEstablished, objections, storedVersions } from "../api/crds.ts";
import { ListError } from "../api/objects.ts";
import { wiredEndpoint } from "../api/wired-endpoint.ts";
import { asDeclared, followsXrd } from "../api/xrds.ts";
import { prunedFields } from "../schema-drift.ts";
import type { Survey } from "../survey.ts";
import { type CacheFill, estimateCacheFill, unmeasured } from "./cache-fill.ts";
import { concurrentCalls } from "./concurrent-calls.ts";
import type { Deployed } from "./deployed.ts";
import { type EndpointOptions, examineEndpoint } from "./endpoint.ts";
import { type Finding, finding, MIGRATE } from "./findings.ts";
import { examineObjects } from "./objects.ts";
import { staleCacheFindings } from "./stale-caches.ts";

export interface DoctorOptions extends EndpointOptions {
  readonly step: StepProgress;
  readonly progress: ObjectProgress;
}

/** What doctor knows of one CRD. Null stands for what could not be found out. */
export interface Diagnosis extends CacheFill {
  readonly name: string;
  readonly endpoint: string | null;
  readonly release: string | null;
  readonly servedVersions: readonly string[];
  readonly storageVersion: string | null;
  readonly storedVersions: readonly string[];
  readonly objects: number | null;
}

/** All that is found out about an installed CRD before its webhook is timed. */
interface Examined {
  readonly crd: Definition;
  readonly deployed: Deployed;
  readonly survey?: Survey;
  readonly findings: readonly Finding[];
}

const WIRE = 'Run "crdshift wire".';

/** How the CRD differs from the local function, which matters unless the cluster is known to run another. */
function schemaFindings(crd: Definition, conversion: Conversion, { is }: Deployed): Finding[] {
  if (is === "otherRelease" || compactCrd(asDeclared(crd)).digest === conversion.crd.digest) return [];
  const remedy = (text: string): string =>
    is === "unknown" && wiredEndpoint(crd)
      ? `None, if the cluster runs another release. If it runs this one: ${text}`
      : text;
  const unknown = versionNames(crd).filter((version) => !conversion.versions.includes(version));
  if (unknown.length > 0) {
    const message = `The CRD has version ${unknown.join(", ")}, which the function lacks.`;
    return [finding("crd", "error", message, remedy("Add a link to it, and deploy."))];
  }
  const pruned = prunedFields(conversion, crd);
  if (pruned.count > 0) {
    const message = `The CRD has drifted: it prunes fields that the function has:${pruned.lines()}`;
    return [finding("crd", "error", message, remedy(WIRE))];
  }
  return [
    finding(
      "crd",
      "warning",
      "The CRD has drifted: its versions or schemas are not those that the function was built from.",
      remedy(
        'If the function is the newer, run "crdshift wire". If the CRD is, run "crdshift generate" on it, and deploy.',
      ),
    ),
  ];
}

function* crdFindings(crd: Definition, conversion: Conversion, deployed: Deployed): Generator<Finding> {
  if (!isEstablished(crd))
    yield finding("crd", "error", `The cluster does not serve the CRD: ${objections(crd)}.`, WIRE);
  if (crd.xrd && !followsXrd(crd)) {
    const remedy = `See that Crossplane runs, and what "kubectl describe xrd ${crd.xrd.metadata.name}" says.`;
    yield finding("crd", "error", "The CRD lacks versions, fields or the conversion block of its XRD.", remedy);
  }
  yield* schemaFindings(crd, conversion, deployed);
  if (storedVersions(crd).length > 1) {
    const message = `storedVersions is ${storedVersions(crd).join(", ")}: objects may be stored in a version other than ${storageVersion(crd)}.`;
    const source = deployed.is === "otherRelease" ? " Give it the source of the release that the cluster runs." : "";
    yield finding("stored-versions", "warning", message, MIGRATE + source);
  }
}

async function examine(
  client: KubeClient,
  conversion: Conversion,
  directs: DirectClients,
  options: DoctorOptions,
): Promise<Examined | undefined> {
  const crd = await findCrd(client, conversion.crd.name);
  if (!crd) return undefined;
  const deployed = await examineEndpoint(crd, conversion, directs, options);
  const findings = [...deployed.findings, ...crdFindings(crd, conversion, deployed)];
  try {
    const { survey, findings: inObjects } = await examineObjects(client, crd, conversion, deployed, options.progress);
    // A cache that cannot be filled holds no answers, and a list of it would only wait.
    const working = survey.unconvertible.count === 0 && !deployed.findings.some(({ severity }) => severity === "error");
    const cached = working && survey.objects > 0 && wiredEndpoint(crd) !== undefined;
    const stale = cached ? await staleCacheFindings(client, crd, deployed.is === "same" ? conversion : undefined) : [];
    return { crd, deployed, survey, findings: [...findings, ...inObjects, ...stale] };
  } catch (error) {
    if (!(error instanceof ListError)) throw error;
    const remedy = "Get the webhook working, or serve the versions in which objects are stored.";
    return { crd, deployed, findings: [...findings, finding("objects", "error", error.message, remedy)] };
  }
}

/** A kind that is new in the local function is rightly missing from a cluster whose other kinds run an earlier release. */
function notInstalled(name: string, others: readonly (Examined | undefined)[]): Diagnosis {
  const elsewhere = others.flatMap((other) => other?.deployed.kinds ?? []);
  const found =
    elsewhere.length > 0 && !elsewhere.includes(name)
      ? finding(
          "release",
          "note",
          "The CRD is not installed, and the cluster runs another release, without it.",
          "None, if that is intended.",
        )
      : finding("crd", "error", "The CRD is not installed.", WIRE);
  const nothing = { endpoint: null, release: null, storageVersion: null, objects: null };
  return {
    name,
    ...nothing,
    servedVersions: [],
    storedVersions: [],
    ...unmeasured("There is no object to time.", [found]),
  };
}

function diagnosis({ crd, deployed, survey, findings }: Examined, fill: CacheFill): Diagnosis {
  const endpoint = wiredEndpoint(crd);
  return {
    name: crd.metadata.name,
    endpoint: endpoint ? describeEndpoint(endpoint) : null,
    release: deployed.release ?? null,
    servedVersions: servedVersions(crd),
    storageVersion: storageVersion(crd),
    storedVersions: storedVersions(crd),
    objects: survey?.objects ?? null,
    ...fill,
    findings: [...findings, ...fill.findings],
  };
}

/** Examines each kind. It writes nothing to the cluster, not even as a dry run. */
export async function examineCluster(
  client: KubeClient,
  conversions: readonly Conversion[],
  options: DoctorOptions,
): Promise<Diagnosis[]> {
  const directs = new DirectClients(options);
  const all = await concurrently(
    conversions,
    (each) => examine(client, each, directs, options),
    options.step("examining kinds"),
  );
  const calls = lazy(() => concurrentCalls(client));
  const diagnoses: Diagnosis[] = [];
  // One at a time, since our own load would spoil the timing.
  for (const [index, { crd }] of conversions.entries()) {
    const examined = all[index];
    if (!examined) diagnoses.push(notInstalled(crd.name, all));
    else diagnoses.push(diagnosis(examined, await estimateCacheFill(client, examined.crd, examined.survey, calls)));
    options.step("timing the webhook")(index + 1, conversions.length);
  }
  return diagnoses;
}
