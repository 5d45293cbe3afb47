import type { KubeObject } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import { type Definition, findCrd, replaceCrd, withSpec } from "../api/crds.ts";
import { inspectKind } from "../inspect/inspect.ts";
import type { Remains } from "../inspect/remains.ts";
import { type KindReport, refuse } from "../inspect/report.ts";
import { type PassOptions, runPass } from "./pass.ts";
import type { Target } from "./safe-write.ts";
import { untilSettled } from "./settle.ts";

export interface RetireOptions extends PassOptions {
  readonly dryRun?: boolean;
  /** Shows what retiring would do to a kind. */
  readonly show: (report: KindReport) => void;
  /** Asks whether the fields that were shown may be deleted. */
  readonly confirm: (version: string) => Promise<boolean>;
}

/** How far the retirement of a version has come, for one kind. */
export interface Retirement {
  remains?: Remains;
  retired?: { readonly version: string; readonly stripped: number; readonly neededBy: readonly string[] };
  /** Why the command stopped short, and what to do. */
  problem?: string;
}

/** Takes one kind, or the two of an XRD, and gives their CRDs as they are afterwards. */
async function stopServing(targets: readonly Target[], version: string): Promise<Definition[]> {
  const [{ client, crd }, ...others] = targets as [Target, ...Target[]];
  if (!servedVersions(crd).includes(version)) return targets.map((target) => target.crd);
  const written = await replaceCrd(client, crd, (live) =>
    withSpec(live, {
      versions: live.spec.versions.map((each) => (each.name === version ? { ...each, served: false } : each)),
    }),
  );
  const following = await Promise.all(others.map((other) => findCrd(client, other.crd.metadata.name)));
  return [written, ...(following as Definition[])];
}

/** Removes what only a version's annotations hold, if that was agreed, and moves its last field managers. */
async function clearVersion(target: Target, remains: Remains, options: RetireOptions): Promise<Retirement> {
  const { version, neededBy } = remains;
  await untilSettled(target.client, target.crd);
  let unlisted = false;
  const annotationsToRemove = async (object: KubeObject): Promise<string[]> => {
    const names = await remains.removable(object);
    unlisted ||= remains.objects === 0 && names.length > 0;
    return remains.objects > 0 ? names : [];
  };
  const job = { rewrite: false, isOld: (each: string) => each === version, annotationsToRemove };
  const { failed, stripped } = await runPass(target, job, options);
  const retired = { version, stripped, neededBy };
  if (failed.count > 0) {
    const problem = `${counted(failed.count, "object")} could not be cleared of ${version}:${failed.lines()}\nRun this again before you remove it.`;
    return { retired, problem };
  }
  const problem = `A client wrote fields that only ${version} has, just before it stopped being served. Run this again to see them.`;
  return unlisted ? { retired, problem } : { retired };
}

/**
 * Retires a version of one kind, or of the two kinds of an XRD, which can only stop serving it together. It stops being
 * served before its annotations go, so that no client of it can write new ones, or new field managers, behind the last pass.
 */
export async function retire(
  kinds: ReadonlyMap<Target, Retirement>,
  version: string,
  options: RetireOptions,
): Promise<void> {
  for (const [{ client, crd, conversion }, state] of kinds) {
    const inspection = await inspectKind(client, { conversion, crd, retire: version }, options);
    const { remains, findings } = inspection;
    if (!remains) refuse([inspection]);
    state.remains = remains;
    options.show({
      ...inspection,
      findings: findings.filter(({ check }) => check === "remains" || check === "invalid"),
    });
    if (remains?.objects && !options.dryRun && !(await options.confirm(version))) {
      state.problem = `${version} is not retired and no annotation was removed. Pass --yes to delete these fields for good.`;
    }
  }
  if (options.dryRun || [...kinds.values()].some(({ problem }) => problem)) return;
  const crds = await stopServing([...kinds.keys()], version);
  for (const [index, [target, state]] of [...kinds].entries()) {
    Object.assign(
      state,
      await clearVersion({ ...target, crd: crds[index] as Definition }, state.remains as Remains, options),
    );
  }
}
