import { setTimeout as sleep } from "node:timers/promises";
import { concurrently } from "../../compare/concurrently.ts";
import { counted } from "../../compare/tally.ts";
import { type CrdManifest, crdName } from "../../core/crd/manifest.ts";
import { mapFields } from "../../core/json/value.ts";
import { type AdmissionObject, admissionName } from "../../install/admission.ts";
import { rivalInjectors } from "../../install/crds/wired-crd.ts";
import type { Endpoint } from "../../install/endpoint.ts";
import {
  admissionPath,
  BINDING,
  CONDITIONS_SINCE,
  deleteObject,
  driftOf,
  findObjects,
  type InstalledObject,
  isGuarded,
  ofKind,
  POLICIES_SINCE,
  POLICY,
  wantedObjects,
} from "../api/admission.ts";
import { type KubeClient, minorOf } from "../api/client.ts";
import { ForbiddenError } from "../api/errors.ts";

export interface AdmissionOptions {
  /** With `false`, the CRDs get neither the webhook configuration nor the policy, and lose those that they have. */
  readonly admission?: boolean;
  /** Whether writes are refused while the function cannot check them. By default each CRD stays as it is. */
  readonly guard?: boolean;
  readonly dryRun?: boolean;
  readonly warn: (message: string) => void;
  /** Hears what was done. */
  readonly say: (line: string) => void;
}

/** The writes that make the objects of admission fit the CRDs. The API server has accepted them as a dry run. */
export interface AdmissionPlan {
  /** Comes before the CRDs are written, so that a run that is interrupted leaves no CRD of ours unprotected. */
  install(): Promise<void>;
  /** Comes after that, for the same reason. */
  removeOutdated(): Promise<void>;
}

/** What a cluster has for each CRD, by the CRD's name. */
export type Installed = ReadonlyMap<string, readonly InstalledObject[]>;

/** The API server looks for new policies once a second, and does not say when one is in force. */
const RELOAD_MS = 1_100;

/** Up to so many CRDs are reported by name. */
const FEW = 3;

/** crdshift 0.1.0 made `--guard` of a policy and a binding for each version, with this label and this end of their names. */
const FORMER_GUARD = { label: "crdshift.dev/guard", suffix: ".guard.crdshift.dev" };

/** Turns the lack of a right into a refusal that names the ways out. */
export function explainForbidden(error: unknown): never {
  if (!(error instanceof ForbiddenError)) throw error;
  throw new ForbiddenError(
    `${error.message}\nThe ClusterRole crdshift-wire there has the rights that the admission webhook takes. ` +
      "Or pass --no-admission, although writes can then lose hidden fields.",
  );
}

async function formerGuards(client: KubeClient, crds: readonly string[]): Promise<InstalledObject[][]> {
  const query = `${admissionPath(POLICY)}?labelSelector=${encodeURIComponent(FORMER_GUARD.label)}`;
  const list = await client.find<{ items: InstalledObject[] }>(query).catch((error) => {
    // Nobody has made such a guard without this right.
    if (!(error instanceof ForbiddenError)) throw error;
  });
  return concurrently(crds, async (crd) => {
    const own = (list?.items ?? []).filter(
      ({ metadata }) => metadata.name.replace(/^[^.]+\./, "") === crd + FORMER_GUARD.suffix,
    );
    const paths = own.flatMap(({ metadata: { name } }) => [admissionPath(POLICY, name), admissionPath(BINDING, name)]);
    return (await Promise.all(paths.map((path) => client.find<InstalledObject>(path)))).filter((each) => !!each);
  });
}

/** Reads what is installed for these CRDs. A command that only removes it goes on without the right to, and says so. */
export async function findInstalled(
  client: KubeClient,
  crds: readonly (CrdManifest | string)[],
  { admission, warn }: Pick<AdmissionOptions, "admission" | "warn">,
): Promise<Installed> {
  const names = crds.map((crd) => (typeof crd === "string" ? crd : crdName(crd)));
  try {
    const present = await concurrently(crds, (crd) => findObjects(client, crd));
    const former = await formerGuards(client, names);
    return new Map(names.map((name, index) => [name, [present[index], former[index]].flatMap((each) => each ?? [])]));
  } catch (error) {
    if (admission !== false || !(error instanceof ForbiddenError)) explainForbidden(error);
    warn(`The admission webhook and the policy, if there are any, are left as they are. ${error.message}`);
    return new Map();
  }
}

/**
 * A new object is created by server-side apply, for which RBAC can limit `create` to a name. One that exists gets a
 * merge patch, which replaces its lists whoever wrote them.
 */
function write(
  client: KubeClient,
  wanted: AdmissionObject,
  live: InstalledObject | undefined,
  dryRun: boolean,
): Promise<unknown> {
  const path = admissionPath(wanted.kind, wanted.metadata.name);
  if (!live) return client.write("APPLY", path, wanted, { dryRun });
  const rivals = rivalInjectors(live, {});
  const annotations = mapFields(live.metadata.annotations ?? {}, (_, name) =>
    rivals.includes(name) ? null : undefined,
  );
  return client.write("PATCH", path, { ...wanted, metadata: { ...wanted.metadata, annotations } }, { dryRun });
}

function report(crds: readonly string[], action: string, { dryRun, say }: AdmissionOptions): void {
  const which = crds.length > FEW ? counted(crds.length, "CRD") : crds.join(", ");
  if (crds.length > 0) say(`admission of ${which} ${dryRun ? "would be" : "is"} ${action}`);
}

/** Deletes these objects. A binding goes before its policy, since one that is left alone is never found again. */
export async function removeInstalled(
  client: KubeClient,
  installed: Installed,
  options: AdmissionOptions,
  action: string = "removed",
): Promise<void> {
  const present = [...installed].filter(([, objects]) => objects.length > 0);
  await concurrently(options.dryRun ? [] : present, async ([, objects]) => {
    for (const object of objects.toReversed()) await deleteObject(client, object);
  });
  report(
    present.map(([name]) => name),
    action,
    options,
  );
}

function checkVersion(client: KubeClient, { warn }: AdmissionOptions): void {
  const minor = minorOf(client.version);
  if (minor < CONDITIONS_SINCE) {
    throw new Error(
      `The admission webhook needs Kubernetes 1.${CONDITIONS_SINCE}, and this cluster has ${client.version}. ` +
        "Upgrade it, or pass --no-admission, although writes can then lose hidden fields.",
    );
  }
  if (minor < POLICIES_SINCE) {
    warn(`Before Kubernetes 1.${POLICIES_SINCE}, no policy can keep an installer from dropping the conversion block.`);
  }
}

/** Works out the admission of CRDs that are about to be written with this endpoint. `crds` are as they will be. */
export async function planAdmission(
  client: KubeClient,
  crds: readonly CrdManifest[],
  endpoint: Endpoint,
  installed: Installed,
  options: AdmissionOptions,
): Promise<AdmissionPlan> {
  if (options.admission === false) {
    return { install: async () => {}, removeOutdated: () => removeInstalled(client, installed, options) };
  }
  checkVersion(client, options);
  const kinds = crds.map((crd) => {
    const name = crdName(crd);
    const objects = installed.get(name) ?? [];
    const present = objects.filter(({ metadata }) => metadata.name === admissionName(name));
    const former = objects.filter((object) => !present.includes(object));
    const guard = options.guard ?? (former.length > 0 || isGuarded(present));
    const all = wantedObjects(client, crd, endpoint, guard);
    const writes = all.flatMap((wanted) => {
      const live = ofKind(present, wanted.kind);
      const fits = live && driftOf(live, wanted).length === 0 && rivalInjectors(live, { endpoint }).length === 0;
      return fits ? [] : [(dryRun: boolean) => write(client, wanted, live, dryRun)];
    });
    return { name, former, writes, lacksPolicy: ofKind(all, BINDING) && !ofKind(present, BINDING) };
  });
  const changing = kinds.filter(({ writes }) => writes.length > 0);
  const writeAll = (dryRun: boolean): Promise<unknown> =>
    concurrently(changing, async ({ writes }) => {
      for (const send of writes) await send(dryRun);
    });
  await writeAll(true).catch((error) => {
    if (!options.dryRun || !(error instanceof ForbiddenError)) explainForbidden(error);
    options.warn("The API server has not checked the objects of admission, since this dry run may only read.");
  });
  return {
    async install() {
      if (!options.dryRun) await writeAll(false);
      if (!options.dryRun && kinds.some(({ lacksPolicy }) => lacksPolicy)) await sleep(RELOAD_MS);
      report(
        changing.map(({ name }) => name),
        "installed",
        options,
      );
    },
    removeOutdated() {
      const former = new Map(kinds.map(({ name, former }) => [name, former]));
      return removeInstalled(client, former, options, "guarded by the webhook, and no longer by policies");
    },
  };
}
