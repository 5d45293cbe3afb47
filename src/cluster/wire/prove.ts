import { concurrently, type StepProgress } from "../../compare/concurrently.ts";
import { type Converter, remoteConverter } from "../../compare/converter.ts";
import {
  DirectClient,
  type DirectOptions,
  describeEndpoint,
  EndpointError,
  whyNotDirect,
} from "../../compare/direct-client.ts";
import { counted } from "../../compare/tally.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { Endpoint } from "../../install/endpoint.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, sameAddress, wiredEndpoint } from "../api/crds.ts";
import { findDependents } from "../inspect/dependents.ts";
import { examineFunction, type LocalRelease } from "../inspect/deployed.ts";
import type { Check, Finding } from "../inspect/finding.ts";
import { type Inspection, type InspectOptions, inspectKind } from "../inspect/inspect.ts";
import { clientFindings, dependentFindings, unexaminedFindings } from "../inspect/needs.ts";
import { refuse, total, totalCel } from "../inspect/report.ts";
import { droppedVersions } from "../inspect/versions.ts";
import type { Plan } from "./plan.ts";
import { WITHOUT_ROUTE } from "./probe.ts";

/** Hears of each claim that was proved, and of each that could not be. */
export interface Evidence {
  proved(claim: string): void;
  unproved(claim: string): void;
}

export interface ProofOptions extends DirectOptions, InspectOptions {
  readonly admission?: boolean;
  readonly allowDrift?: boolean;
  /** Stop serving a version although something still needs it. */
  readonly force?: boolean;
  readonly allowLoss?: boolean;
  readonly allowChanges?: boolean;
  readonly localRelease: LocalRelease;
  readonly evidence: Evidence;
  readonly step: StepProgress;
  readonly warn: (message: string) => void;
}

function kindsOf(plans: readonly Plan[]): string {
  return plans.length === 1 ? (plans[0] as Plan).conversion.kind : counted(plans.length, "kind");
}

/** Calls the endpoint from this machine. For each kind it gives a way to ask the endpoint, or "same" if it is the local function. */
export async function proveEndpoint(
  plans: readonly Plan[],
  endpoint: Endpoint,
  options: ProofOptions,
): Promise<(Converter | "same")[]> {
  const { evidence } = options;
  const obstacle = whyNotDirect(endpoint, options);
  if (obstacle) {
    evidence.unproved(
      `from here, that the deployed function has these kinds, converts every pair of versions, and was built from these schemas and rules: ${obstacle}`,
    );
    return [];
  }
  const direct = new DirectClient(endpoint, options);
  await direct.info();
  evidence.proved(
    `${describeEndpoint(endpoint)} answers over TLS, under ${endpoint.ca ? "the CA that will be written" : "this machine's roots"}`,
  );
  if (options.admission !== false && !(await direct.admits())) {
    throw new EndpointError("The deployed function lacks the route /admit.", WITHOUT_ROUTE);
  }
  const deployed = await concurrently(
    plans,
    ({ conversion, result }) => examineFunction(direct, conversion, result, options.localRelease),
    options.step("calling the function"),
  );
  const [drift, ...more] = deployed.flatMap((each) => each.drift ?? []);
  if (drift) {
    const message = `The deployed function has drifted: it ${drift}.${more.length > 0 ? ` So it has for ${counted(more.length, "more kind")}.` : ""}`;
    const remedy = "Deploy this function first. Where the CRD must go first, pass --allow-drift.";
    if (!options.allowDrift) throw new EndpointError(message, remedy);
    options.warn(message);
  }
  const same = plans.filter((_, index) => !deployed[index]?.drift);
  if (same.length > 0)
    evidence.proved(`the deployed function was built from these schemas and rules of ${kindsOf(same)}`);
  if (deployed.some(({ is }) => is === "otherBundle")) {
    evidence.unproved(
      "that it has the same custom code and the same crdshift: it is another bundle than this source gives",
    );
  }
  const directions = total(deployed, (each) => each.directions);
  if (directions > 0) evidence.proved(`it converts ${kindsOf(plans)} in ${counted(directions, "direction")}`);
  for (const pair of deployed.flatMap(({ untried = [] }) => untried)) evidence.unproved(`that it converts ${pair}`);
  return plans.map(({ conversion }, index) =>
    deployed[index]?.is === "same" ? "same" : remoteConverter(direct, conversion.group),
  );
}

/** Whether the write takes the CRD from one webhook to another. Otherwise today's answers are not ours to keep. */
function replacesWebhook({ live, result }: Plan): boolean {
  return live !== undefined && wiredEndpoint(live) !== undefined && !sameAddress(live, result);
}

/** What `wire` does about a finding of the inspection. */
function reaction(
  found: Finding,
  plan: Plan,
  { objects }: Inspection,
  options: ProofOptions,
): "refuse" | "doubt" | "warn" {
  const { check, severity } = found;
  if (check === "lost") return options.allowLoss ? "warn" : "refuse";
  if (check === "changed") return options.allowChanges || !replacesWebhook(plan) ? "warn" : "refuse";
  if (check === "unanswered") return "doubt";
  // Wiring is how a broken webhook gets replaced, so what that webhook makes unreadable must not prevent it.
  if (objects === null && droppedVersions(plan.live as Definition, plan.result).length === 0) return "doubt";
  return severity === "error" ? "refuse" : "warn";
}

/** Makes each claim only if it holds for every object that was read. `onlyLocally`: the deployed function may differ. */
function recordEvidence(inspections: readonly Inspection[], onlyLocally: boolean, { evidence }: ProofOptions): void {
  const [first] = inspections;
  const objects = total(inspections, (each) => each.objects);
  if (!first || objects === 0) return;
  const crds = inspections.length === 1 ? first.name : counted(inspections.length, "CRD");
  evidence.proved(
    `${counted(objects, "existing object")} of ${crds} convert${objects === 1 ? "s" : ""} to every version, locally`,
  );
  const condition = onlyLocally ? ", if the deployed function converts as the local one does" : "";
  const none = (...checks: Check[]): boolean =>
    inspections.every(({ findings }) => !findings.some(({ check }) => checks.includes(check)));
  if (none("lost", "unanswered")) evidence.proved(`no value of theirs is pruned${condition}`);
  if (none("lost", "unanswered", "changed")) {
    const except = none("empty", "ignored-annotations") ? "" : ", apart from what the warnings name";
    evidence.proved(`they read as they do today in each version that stays served${except}${condition}`);
  }
  const { notEvaluated } = totalCel(inspections);
  if (notEvaluated > 0)
    evidence.unproved(`that they keep ${counted(notEvaluated, "CEL rule")} that only the API server evaluates`);
}

/** Refuses to stop serving a version, or to remove one, that something in the cluster still names. */
async function proveUnneeded(
  client: KubeClient,
  plans: readonly Plan[],
  inspections: readonly Inspection[],
  options: ProofOptions,
): Promise<void> {
  const kinds = plans.flatMap(({ live: crd, result }) => {
    const { clients } = inspections.find(({ name }) => name === crd?.metadata.name) ?? {};
    const staying = servedVersions(result);
    const unserved = crd ? servedVersions(crd).filter((version) => !staying.includes(version)) : [];
    const leaving = crd ? [...new Set([...unserved, ...droppedVersions(crd, result)])] : [];
    return crd && clients && leaving.length > 0 ? { crd, clients, staying, leaving } : [];
  });
  const dependents = await findDependents(client, kinds, options.step);
  const reports = kinds.map(({ crd, leaving }, index) => {
    const needs = dependents.kinds[index]?.filter(({ version }) => leaving.includes(version)) ?? [];
    for (const { message } of needs.flatMap((one) => clientFindings(one, "warning")))
      options.warn(`${crd.metadata.name}: ${message}`);
    const found = [
      ...needs.flatMap((one) => dependentFindings(crd, one, "error")),
      ...unexaminedFindings(dependents.unexamined, "error"),
    ];
    return {
      name: crd.metadata.name,
      findings: found.map((one) => ({ ...one, remedy: `${one.remedy} Or pass --force.` })),
    };
  });
  if (!options.force) refuse(reports);
  const warnings = reports.flatMap(({ name, findings }) => findings.map(({ message }) => `${name}: ${message}`));
  for (const warning of warnings) options.warn(warning);
  if (kinds.length > 0 && warnings.length === 0)
    options.evidence.proved("no owner reference, Helm release or admission rule needs a version that goes");
}

/** Inspects the kinds that are installed, and refuses a write that their objects would not survive. */
export async function proveObjects(
  client: KubeClient,
  plans: readonly Plan[],
  deployed: readonly (Converter | "same")[],
  options: ProofOptions,
): Promise<void> {
  const refused = new Set<Finding>();
  let onlyLocally = false;
  const inspect = async ([index, plan]: [number, Plan]): Promise<Inspection[]> => {
    const { conversion, live: crd, result: next } = plan;
    if (!crd) return [];
    const answering = deployed[index];
    const nextFunction = replacesWebhook(plan) && answering !== "same" ? answering : undefined;
    if (answering !== "same" && !nextFunction) onlyLocally = true;
    const inspection = await inspectKind(client, { conversion, crd, next, nextFunction }, options);
    for (const found of inspection.findings) {
      const [action, text] = [reaction(found, plan, inspection, options), `${inspection.name}: ${found.message}`];
      if (action === "refuse") refused.add(found);
      else if (action === "warn") options.warn(text);
      else
        options.evidence.unproved(
          `that the existing objects keep their answers, so run "crdshift doctor" afterwards. ${text}`,
        );
    }
    return [inspection];
  };
  const inspections = (await concurrently([...plans.entries()], inspect, options.step("comparing objects"))).flat();
  refuse(inspections, (found) => refused.has(found));
  await proveUnneeded(client, plans, inspections, options);
  recordEvidence(
    inspections.filter(({ objects }) => objects !== null),
    onlyLocally,
    options,
  );
}
