import { concurrently, type StepProgress } from "../../compare/concurrently.ts";
import { localConverter, remoteConverter } from "../../compare/converter.ts";
import { DirectClients, describeEndpoint } from "../../compare/direct-client.ts";
import { counted } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, findCrd, storedVersions, wiredEndpoint } from "../api/crds.ts";
import { admissionFindings } from "./admission.ts";
import { type CacheFill, estimateCacheFill, unmeasured } from "./cache-fill.ts";
import { crdFindings } from "./definition.ts";
import { findDependents } from "./dependents.ts";
import type { Deployed } from "./deployed.ts";
import { type EndpointOptions, examineEndpoint } from "./endpoint.ts";
import { finding, NO_REMEDY, needsAction, RUN_WIRE } from "./finding.ts";
import { type Inspection, type InspectOptions, inspectKind } from "./inspect.ts";
import { describeNeeds, nextStep, presentFindings, unexaminedFindings, type VersionReport } from "./needs.ts";
import { describeFinding, describeFindings, type KindReport, SEVERITIES, total, totalCel } from "./report.ts";
import { staleCacheFindings } from "./stale-caches.ts";

export interface HealthOptions extends EndpointOptions, InspectOptions {
  readonly step: StepProgress;
}

/** What `doctor` knows of one CRD. Null stands for what could not be found out. */
export interface Health extends KindReport, CacheFill {
  readonly endpoint: string | null;
  readonly release: string | null;
  readonly servedVersions: readonly string[];
  readonly storageVersion: string | null;
  readonly storedVersions: readonly string[];
  /** Who needs each version. */
  readonly versions: readonly VersionReport[];
}

/** All that is found out about an installed CRD before its webhook is timed. */
interface Examined extends Inspection {
  readonly crd: Definition;
  readonly deployed: Deployed;
  readonly versions?: readonly VersionReport[];
}

async function examine(
  client: KubeClient,
  conversion: Conversion,
  directs: DirectClients,
  options: HealthOptions,
): Promise<Examined | undefined> {
  const crd = await findCrd(client, conversion.crd.name);
  if (!crd) return undefined;
  const { deployed, findings: ofEndpoint } = await examineEndpoint(crd, conversion, directs, options);
  const inspection = await inspectKind(client, { conversion, crd, runs: deployed.is }, options);
  const findings = [
    ...ofEndpoint,
    ...(await admissionFindings(client, crd, deployed)),
    ...crdFindings(crd, conversion, deployed),
    ...inspection.findings,
  ];
  // A cache that cannot be filled holds no answers, and a list of it would only wait.
  const broken =
    ofEndpoint.some(({ severity }) => severity === "error") || findings.some(({ check }) => check === "objects");
  const wired = wiredEndpoint(crd);
  if (!broken && inspection.objects && wired) {
    const remote = deployed.is === "unknown" ? undefined : remoteConverter(directs.to(wired), conversion.group);
    findings.push(
      ...(await staleCacheFindings(client, crd, deployed.is === "same" ? localConverter(conversion) : remote)),
    );
  }
  return { ...inspection, crd, deployed, findings };
}

/** Adds who needs each version. That takes a pass over the whole cluster, which all kinds share. */
async function withDependents(
  client: KubeClient,
  all: readonly (Examined | undefined)[],
  { step }: HealthOptions,
): Promise<(Examined | undefined)[]> {
  const kinds = all.filter((one): one is Examined => one !== undefined && one.objects !== null);
  const { kinds: needs, unexamined } = await findDependents(client, kinds, step);
  const unseen = unexaminedFindings(unexamined, "note");
  return all.map((one) => {
    const found = one && needs[kinds.indexOf(one)];
    if (!one || !found) return one;
    const versions = found.map((each) => ({ ...each, nextStep: nextStep(one.crd, each, unseen.length === 0) }));
    const findings = [...one.findings, ...found.flatMap((each) => presentFindings(one.crd, each)), ...unseen];
    return { ...one, versions, findings };
  });
}

/** A kind that is new in the local function is rightly missing from a cluster whose other kinds run an earlier release. */
function notInstalled(name: string, others: readonly (Examined | undefined)[]): Health {
  const elsewhere = others.flatMap((other) => other?.deployed.kinds ?? []);
  const found =
    elsewhere.length > 0 && !elsewhere.includes(name)
      ? finding(
          "release",
          "note",
          "The CRD is not installed, and the cluster runs another release, without it.",
          NO_REMEDY,
        )
      : finding("crd", "error", "The CRD is not installed.", RUN_WIRE);
  const nothing = { endpoint: null, release: null, storageVersion: null, objects: null };
  return {
    name,
    ...nothing,
    servedVersions: [],
    versions: [],
    storedVersions: [],
    ...unmeasured("There is no object to time.", [found]),
  };
}

function health({ name, crd, deployed, objects, cel, findings, versions = [] }: Examined, fill: CacheFill): Health {
  const endpoint = wiredEndpoint(crd);
  return {
    ...{ name, objects, cel, versions },
    endpoint: endpoint ? describeEndpoint(endpoint) : null,
    release: deployed.release ?? null,
    servedVersions: servedVersions(crd),
    storageVersion: storageVersion(crd),
    storedVersions: storedVersions(crd),
    ...fill,
    findings: [...findings, ...fill.findings],
  };
}

/** Examines each kind as it is. It changes nothing in the cluster. */
export async function inspectHealth(
  client: KubeClient,
  conversions: readonly Conversion[],
  options: HealthOptions,
): Promise<Health[]> {
  const directs = new DirectClients(options);
  const alone = await concurrently(
    conversions,
    (each) => examine(client, each, directs, options),
    options.step("examining kinds"),
  );
  const all = await withDependents(client, alone, options);
  const reports: Health[] = [];
  // One at a time, since our own load would spoil the timing.
  for (const [index, { crd }] of conversions.entries()) {
    const examined = all[index];
    if (!examined) reports.push(notInstalled(crd.name, all));
    else reports.push(health(examined, await estimateCacheFill(client, examined.crd, examined)));
    options.step("timing the webhook")(index + 1, conversions.length);
  }
  return reports;
}

function seconds(value: number): string {
  return `about ${Number(value.toPrecision(2))} s`;
}

function describeOne(crd: Health): string {
  const { roundTripMs, cacheFillSeconds, concurrentCalls } = crd;
  const facts = {
    endpoint: crd.endpoint,
    release: crd.release,
    objects: crd.objects,
    "round trip": roundTripMs === null ? null : `${roundTripMs.toFixed(1)} ms, as the API server sees it`,
    "cache fill":
      cacheFillSeconds === null
        ? null
        : `${seconds(cacheFillSeconds)}, with ${counted(concurrentCalls ?? 1, "call")} at a time`,
    verdict: crd.verdict,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value === null ? [] : `  ${`${label}:`.padEnd(12)}${value}`,
  );
  return [crd.name, ...lines, ...describeNeeds(crd.versions), ...crd.findings.map(describeFinding)].join("\n");
}

function describeSlowest(crds: readonly Health[]): string[] {
  const longest = Math.max(...crds.map(({ cacheFillSeconds }) => cacheFillSeconds ?? -1));
  const slowest = crds.find(({ cacheFillSeconds }) => cacheFillSeconds === longest);
  return slowest ? [`The longest cache fill takes ${seconds(longest)} (${slowest.name}). ${slowest.verdict}`] : [];
}

/** A summary, what needs attention, and the verdict. The facts of each kind are printed only if there is one kind. */
export function describeHealth(crds: readonly Health[]): string {
  const findings = crds.flatMap((crd) => crd.findings);
  const counts = SEVERITIES.map((severity) =>
    counted(findings.filter((each) => each.severity === severity).length, severity),
  );
  const problems = findings.filter(needsAction).length;
  const untimed = crds.filter(({ endpoint, roundTripMs }) => endpoint && roundTripMs === null).length;
  const { notEvaluated } = totalCel(crds);
  const gaps = [
    findings.some(({ check }) =>
      ["release", "function", "admission", "unexamined", "caches", "round-trip"].includes(check),
    ) && "see the notes",
    untimed > 0 && `no call from the API server was timed for ${counted(untimed, "kind")}`,
    notEvaluated > 0 && `${counted(notEvaluated, "CEL rule")} could not be evaluated`,
  ].filter(Boolean);
  return [
    `${counted(crds.length, "kind")}, ${counted(
      total(crds, ({ objects }) => objects),
      "object",
    )}: ${counts.join(", ")}.`,
    ...(crds.length === 1 ? crds.map(describeOne) : [...describeFindings(crds), ...describeSlowest(crds)]),
    problems > 0
      ? `${problems} ${problems === 1 ? "finding needs" : "findings need"} attention.`
      : `Healthy${gaps.length > 0 ? `, as far as it was examined: ${gaps.join("; ")}` : ""}.`,
  ].join("\n\n");
}
