import { setTimeout as sleep } from "node:timers/promises";
import { concurrently } from "../../compare/concurrently.ts";
import { counted } from "../../compare/tally.ts";
import { type CrdManifest, crdName } from "../../core/crd/manifest.ts";
import { equal } from "../../core/json/value.ts";
import { GUARD_LABEL, type GuardObject, guardedCrd, guardObjects } from "../../install/crds/guard.ts";
import type { KubeClient } from "../api/client.ts";
import { ForbiddenError } from "../api/errors.ts";

const API = "/apis/admissionregistration.k8s.io/v1";
const POLICIES = `${API}/validatingadmissionpolicies`;
const BINDINGS = `${API}/validatingadmissionpolicybindings`;
/** The API server looks for changed policies once a second, and does not say when one is in force. */
const RELOAD_MS = 2_000;

/** Up to so many policies are reported by name. */
const FEW = 3;

type Write = { readonly name: string; readonly send: () => Promise<unknown> };
type Installed = GuardObject & { metadata: { uid: string } };

export interface GuardOptions {
  /** Guard every CRD. Without it, those that have a guard keep one. */
  readonly guard?: boolean;
  readonly dryRun?: boolean;
  readonly warn: (message: string) => void;
  /** Hears what was done. */
  readonly print: (line: string) => void;
}

/** The writes that make the guards fit the CRDs. The API server has accepted them as a dry run. */
export interface GuardPlan {
  /** Comes before the CRDs are written, so that a version is guarded from the moment at which it is no longer stored. */
  install(): Promise<void>;
  /** Comes after that. */
  removeOutdated(): Promise<void>;
}

/** The names of all guards' policies, or undefined in a cluster that has no admission policies. */
async function listPolicies(client: KubeClient): Promise<string[] | undefined> {
  const list = await client.find<{ items: Installed[] }>(
    `${POLICIES}?labelSelector=${encodeURIComponent(GUARD_LABEL)}`,
  );
  return list?.items.map(({ metadata }) => metadata.name);
}

/** The policies of these CRDs. Someone who may not list policies can still use the command, and is told what it leaves. */
async function findPolicies(client: KubeClient, crds: readonly string[], options: GuardOptions): Promise<string[]> {
  const names = await listPolicies(client).catch((error) => {
    if (options.guard || !(error instanceof ForbiddenError)) throw error;
    options.warn(
      `Context "${client.context.name}" may not list validatingadmissionpolicies, so a guard, if there is one, is left as it is.`,
    );
    return [];
  });
  if (!names && options.guard) {
    throw new Error(
      `--guard needs ValidatingAdmissionPolicy v1, which came with Kubernetes 1.30, and this cluster (${client.version}) ` +
        "does not serve it. Upgrade the cluster, or leave --guard out.",
    );
  }
  return (names ?? []).filter((name) => crds.includes(guardedCrd(name)));
}

/** The write that makes an object as wanted, if it needs one. The API server checks it at once, as a dry run. */
async function planWrite(client: KubeClient, wanted: GuardObject): Promise<Write[]> {
  const { name } = wanted.metadata;
  const collection = wanted.kind === "ValidatingAdmissionPolicy" ? POLICIES : BINDINGS;
  const live = await client.find<Installed>(`${collection}/${name}`);
  if (equal(live?.spec, wanted.spec)) return [];
  const send = (dryRun = false): Promise<unknown> =>
    live
      ? client.write("PATCH", `${collection}/${name}`, [{ op: "replace", path: "/spec", value: wanted.spec }], {
          dryRun,
        })
      : client.write("POST", collection, wanted, { dryRun });
  await send(true);
  return [{ name, send }];
}

function report(policies: readonly string[], action: string, { dryRun, print }: GuardOptions): void {
  const names = [...new Set(policies)];
  const which = names.length > FEW ? `of ${counted(names.length, "version")}` : names.join(", ");
  if (names.length > 0) print(`guard ${which} ${dryRun ? "would be " : ""}${action}`);
}

async function removePolicies(client: KubeClient, names: readonly string[], options: GuardOptions): Promise<void> {
  await concurrently(options.dryRun ? [] : names, async (name) => {
    // The policy goes last, since a guard is found by it.
    for (const path of [`${BINDINGS}/${name}`, `${POLICIES}/${name}`]) {
      const live = await client.find<Installed>(path);
      if (live) await client.delete(path, live.metadata.uid);
    }
  });
  report(names, "removed", options);
}

/** Works out the guards of CRDs that are about to be written. `crds` are as they will be. */
export async function planGuards(
  client: KubeClient,
  crds: readonly CrdManifest[],
  options: GuardOptions,
): Promise<GuardPlan> {
  const present = await findPolicies(client, crds.map(crdName), options);
  const guarded = options.guard ? crds : crds.filter((crd) => present.map(guardedCrd).includes(crdName(crd)));
  for (const crd of guarded.filter(({ spec }) => spec.versions.length === 1)) {
    options.warn(`${crdName(crd)} has one version, so it needs no guard. Pass --guard when it gains another.`);
  }
  const wanted = guarded.flatMap(guardObjects);
  const writes = (await concurrently(wanted, (object) => planWrite(client, object))).flat();
  const outdated = present.filter((name) => !wanted.some(({ metadata }) => metadata.name === name));
  return {
    async install() {
      if (writes.length > 0 && !options.dryRun) {
        await concurrently(writes, ({ send }) => send());
        await sleep(RELOAD_MS);
      }
      report(
        writes.map(({ name }) => name),
        "installed",
        options,
      );
    },
    removeOutdated: () => removePolicies(client, outdated, options),
  };
}

/** Removes the guards of these CRDs. */
export async function removeGuards(client: KubeClient, crds: readonly string[], options: GuardOptions): Promise<void> {
  if (crds.length > 0) await removePolicies(client, await findPolicies(client, crds, options), options);
}
