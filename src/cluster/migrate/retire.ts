import type { StepProgress } from "../../compare/concurrently.ts";
import type { KubeObject } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, definitionOf, findCrd, replaceCrd, withSpec } from "../api/crds.ts";
import { installerOfVersions } from "../api/owners.ts";
import { findDependents, type Needs } from "../inspect/dependents.ts";
import { inspectKind } from "../inspect/inspect.ts";
import { clientFindings, dependentFindings, unexaminedFindings } from "../inspect/needs.ts";
import type { Remains } from "../inspect/remains.ts";
import { type KindReport, refuse } from "../inspect/report.ts";
import { updateChildren } from "./children.ts";
import { type PassOptions, runPass } from "./pass.ts";
import type { Target } from "./safe-write.ts";
import { untilSettled } from "./settle.ts";

export interface RetireOptions extends PassOptions {
  readonly dryRun?: boolean;
  /** Go on although something still needs the version. */
  readonly force?: boolean;
  readonly step: StepProgress;
  /** Shows what retiring would do to the kinds. */
  readonly show: (reports: readonly KindReport[]) => void;
  /** Asks whether what was shown may go. */
  readonly confirm: (version: string) => Promise<boolean>;
}

/** How far the retirement of a version has come, for one kind. */
export interface Retirement {
  remains?: Remains;
  needs?: Needs;
  /** How many owner references now name the storage version. */
  ownerReferences?: number;
  retired?: { readonly version: string; readonly stripped: number; readonly neededBy: readonly string[] };
  /** Whether this command took the version out of service, so that the CRD's file still serves it. */
  stoppedServing?: boolean;
  /** Why the command stopped short, and what to do. */
  problem?: string;
}

/** A kind that is migrated, and has the version. Its `target` follows the CRD. */
export interface RetiringKind {
  target: Target;
  readonly state: Retirement;
}

function isServing({ target }: RetiringKind, version: string): boolean {
  return servedVersions(target.crd).includes(version);
}

/** The installer that must stop serving the version, if that is still to do. A write of ours would conflict with its next. */
function awaitedInstaller(kind: RetiringKind, version: string): string | undefined {
  return isServing(kind, version) ? installerOfVersions(definitionOf(kind.target.crd)) : undefined;
}

/** Shows what the version still holds and who needs it, and sets the problem of each kind that cannot go on. */
async function inspect(
  client: KubeClient,
  kinds: readonly RetiringKind[],
  version: string,
  options: RetireOptions,
): Promise<void> {
  const inspections = [];
  for (const { target, state } of kinds) {
    const inspection = await inspectKind(client, { ...target, retire: version }, options);
    if (!inspection.remains) refuse([inspection]);
    state.remains = inspection.remains;
    inspections.push({ ...inspection, crd: target.crd });
  }
  const dependents = await findDependents(client, inspections, options.step);
  const severity = options.force ? "warning" : "error";
  const reports = inspections.map(({ crd, findings, ...report }, index) => {
    const { state } = kinds[index] as RetiringKind;
    const needs = dependents.kinds[index]?.find((one) => one.version === version);
    const obstacles = [
      ...(needs ? dependentFindings(crd, needs, severity) : []).filter(({ check }) => check !== "owner-references"),
      ...unexaminedFindings(dependents.unexamined, severity),
    ];
    state.needs = needs;
    if (obstacles.length > 0 && !options.force)
      state.problem = `${version} is not retired, since something may still need it. Follow the remedies above, or pass --force.`;
    const own = findings.filter(({ check }) => check === "remains" || check === "invalid");
    return { ...report, findings: [...obstacles, ...(needs ? clientFindings(needs, "warning") : []), ...own] };
  });
  options.show(reports);
}

async function repairChildren(
  client: KubeClient,
  kinds: readonly RetiringKind[],
  version: string,
  options: RetireOptions,
): Promise<void> {
  if (kinds.length === 0) return;
  const results = await updateChildren(
    client,
    kinds.map(({ target }) => target.crd),
    version,
    options,
  );
  for (const { target, state } of kinds) {
    const { updated = 0, failed } = results.get(target.crd.metadata.name) ?? {};
    state.ownerReferences = (state.ownerReferences ?? 0) + updated;
    if (failed?.count && !(options.force && state.retired === undefined))
      state.problem ??= `${counted(failed.count, "owner reference")} to ${version} could not be updated:${failed.lines()}\nFix the cause and run this again.`;
  }
}

async function stopServing(kind: RetiringKind, version: string): Promise<void> {
  const { client, crd } = kind.target;
  const unserved = (live: Definition): Definition =>
    withSpec(live, {
      versions: live.spec.versions.map((each) => (each.name === version ? { ...each, served: false } : each)),
    });
  // A claim's version has gone with its composite's.
  const ofXrd = crd.xrd && (await findCrd(client, crd.metadata.name));
  const written = ofXrd && !servedVersions(ofXrd).includes(version) ? ofXrd : await replaceCrd(client, crd, unserved);
  kind.target = { ...kind.target, crd: written };
  kind.state.stoppedServing = true;
}

/** Removes what was listed of the values that only a version's annotations hold, and moves its field managers. */
async function clearVersion({ target, state }: RetiringKind, options: RetireOptions): Promise<void> {
  const remains = state.remains as Remains;
  const { version, neededBy } = remains;
  await untilSettled(target.client, target.crd);
  let unlisted = false;
  const annotationsToRemove = async (object: KubeObject): Promise<string[]> => {
    const names = await remains.removable(object);
    unlisted ||= names.some((name) => !remains.wasListed(object, name));
    return names.filter((name) => remains.wasListed(object, name));
  };
  const job = { rewrite: false, isGone: (each: string) => each === version, annotationsToRemove };
  const { failed, stripped } = await runPass(target, job, options);
  state.retired = { version, stripped, neededBy };
  if (failed.count > 0)
    state.problem = `${counted(failed.count, "object")} could not be cleared of ${version}:${failed.lines()}\nRun this again before you remove it.`;
  else if (unlisted)
    state.problem = `A client wrote fields that only ${version} has after they were listed. Those were kept. Run this again to see them.`;
}

/**
 * Retires a version of these kinds. Owner references are updated while it is still served. It stops being served before
 * its annotations go, so that no client of it can write new ones, or new field managers, behind the last pass.
 */
export async function retire(
  client: KubeClient,
  all: readonly RetiringKind[],
  version: string,
  options: RetireOptions,
): Promise<void> {
  // The two kinds of an XRD can only stop serving a version together.
  const definition = ({ target }: RetiringKind): string => definitionOf(target.crd).metadata.name;
  const going = (): RetiringKind[] =>
    all.filter((kind) => all.every((other) => !other.state.problem || definition(other) !== definition(kind)));
  await inspect(client, going(), version, options);

  const costsSomething = (kind: RetiringKind): boolean =>
    !awaitedInstaller(kind, version) &&
    Boolean(kind.state.remains?.objects || (isServing(kind, version) && kind.state.needs?.clients.length));
  const costly = options.dryRun ? [] : going().filter(costsSomething);
  if (costly.length > 0 && !(await options.confirm(version))) {
    for (const { state } of going())
      state.problem = `${version} is not retired and nothing was removed. Pass --yes to go on.`;
  }
  await repairChildren(
    client,
    going().filter(({ state }) => state.needs?.ownerReferences.count),
    version,
    options,
  );
  for (const kind of going()) {
    const installer = awaitedInstaller(kind, version);
    if (installer)
      kind.state.problem = `${version} is ready to go, and ${installer} owns the CRD. Set served: false for ${version} there, and then run this again to finish.`;
  }
  if (options.dryRun) return;

  const kinds = going();
  for (const kind of kinds) if (isServing(kind, version)) await stopServing(kind, version);
  for (const kind of kinds) await clearVersion(kind, options);
  // A client may have made a child in the meantime.
  await repairChildren(
    client,
    kinds.filter(({ state }) => state.stoppedServing),
    version,
    options,
  );
}
