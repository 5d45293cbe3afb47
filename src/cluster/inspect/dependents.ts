import { concurrently, type StepProgress } from "../../compare/concurrently.ts";
import { Tally } from "../../compare/tally.ts";
import { servedVersions, storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { memoized } from "../../core/lazy.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { listResources, Unexamined } from "../api/discovery.ts";
import { listAdmitters, needsVersion, versionsNamedBy } from "./admission-rules.ts";
import type { Client, Clients } from "./clients.ts";
import { versionsInRelease } from "./helm-releases.ts";
import { eachChild } from "./owner-references.ts";

/** Who still needs one version of a kind. */
export interface Needs {
  readonly version: string;
  readonly state: "storage" | "served" | "not served" | "removed";
  /** The API server does not tell which objects are. */
  readonly mayBeStored: boolean;
  readonly clients: readonly Client[];
  readonly ownerReferences: Tally;
  readonly helmReleases: Tally;
  readonly admissionRules: Tally;
  readonly crossplane: Tally;
}

/** A kind whose objects have been read. */
export interface SurveyedKind {
  readonly crd: Definition;
  readonly clients: Clients;
  /** The versions that are to stay served. By default, all that are. */
  readonly staying?: readonly string[];
}

export interface Dependents {
  /** For each kind, in order: its versions, and any removed one that something still names. */
  readonly kinds: readonly Needs[][];
  readonly unexamined: Unexamined;
}

function stateOf(crd: Definition, version: string): Needs["state"] {
  if (version === storageVersion(crd)) return "storage";
  if (servedVersions(crd).includes(version)) return "served";
  return versionNames(crd).includes(version) ? "not served" : "removed";
}

/** Finds all that names a version of these kinds, in one pass over the cluster. It writes nothing. */
export async function findDependents(
  client: KubeClient,
  surveyed: readonly SurveyedKind[],
  step: StepProgress,
): Promise<Dependents> {
  const kinds = surveyed.map((kind) => {
    const { crd, clients } = kind;
    const all: Needs[] = [];
    const needsOf = memoized((version): Needs => {
      const needs: Needs = {
        ...{ version, state: stateOf(crd, version), mayBeStored: storedVersions(crd).includes(version) },
        ...{ clients: clients.of(version).clients, crossplane: clients.of(version).crossplane },
        ...{ ownerReferences: new Tally(), helmReleases: new Tally(), admissionRules: new Tally() },
      };
      all.push(needs);
      return needs;
    });
    for (const version of [...versionNames(crd), ...clients.versions]) needsOf(version);
    return { ...kind, all, needsOf };
  });
  const unexamined = new Unexamined();
  if (kinds.length === 0) return { kinds: [], unexamined };
  const scan = { resources: await listResources(client, unexamined), unexamined, step };
  const byCrd = new Map(kinds.map(({ crd, needsOf }) => [crd, needsOf]));
  await eachChild(client, [...byCrd.keys()], scan, ({ name, owner, version }) =>
    byCrd.get(owner)?.(version).ownerReferences.add(name),
  );
  const admitters = await listAdmitters(client, scan);
  for (const { crd, clients, staying = servedVersions(crd), needsOf } of kinds) {
    for (const admitter of admitters) {
      for (const version of new Set([...versionNames(crd), ...versionsNamedBy(admitter, crd)])) {
        const others = staying.filter((other) => other !== version);
        if (needsVersion(admitter, crd, version, others)) needsOf(version).admissionRules.add(admitter.name);
      }
    }
    await concurrently([...clients.releases], async ([release, byManager]) => {
      const recorded = await versionsInRelease(client, crd, release);
      const name = recorded ? release : `${release} (by its field manager, since its record could not be read)`;
      for (const version of new Set(recorded ?? byManager)) needsOf(version).helmReleases.add(name);
    });
  }
  return { kinds: kinds.map(({ all }) => all), unexamined };
}
