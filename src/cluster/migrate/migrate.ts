import { DirectClients } from "../../compare/direct-client.ts";
import { counted } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { storageVersion, versionNames } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { crdPath, findCrd, replaceCrd, sameSpec, storedVersions } from "../api/crds.ts";
import { hasStatus } from "../api/errors.ts";
import { liveSchemas } from "../api/schemas.ts";
import { requireWholeXrds } from "../api/xrds.ts";
import { type PassResult, runPass } from "./pass.ts";
import { checkPreconditions, type PreconditionOptions } from "./preconditions.ts";
import { type Retirement, type RetireOptions, retire } from "./retire.ts";
import type { Target } from "./safe-write.ts";
import { untilSettled } from "./settle.ts";

export interface MigrateOptions extends RetireOptions, PreconditionOptions {
  readonly allowNewGeneration?: boolean;
}

export interface Migration extends Retirement {
  readonly name: string;
  readonly storage: string;
  readonly pass: PassResult;
  /** As they are afterwards. */
  storedVersions: readonly string[];
}

/** Gives false, and leaves the list alone, unless the CRD still is the one under which every object was rewritten. */
async function trimStoredVersions({ client, crd }: Target, dryRun = false): Promise<boolean> {
  const { name, uid, generation } = crd.metadata;
  const patch = [
    { op: "test", path: "/metadata/uid", value: uid },
    { op: "test", path: "/metadata/generation", value: generation },
    { op: "replace", path: "/status/storedVersions", value: [storageVersion(crd)] },
  ];
  try {
    await client.write("PATCH", `${crdPath(name)}/status`, patch, { dryRun });
    return true;
  } catch (error) {
    if (hasStatus(error, 404, 409, 422) && !sameSpec(crd, await findCrd(client, name))) return false;
    throw error;
  }
}

async function migrateCrd(target: Target, options: MigrateOptions): Promise<Migration> {
  const { client, crd } = target;
  const { dryRun } = options;
  if (!dryRun) await untilSettled(client, crd);
  // Field managers stay for as long as their version does, since they tell who still uses it.
  const isGone = (version: string): boolean => !versionNames(crd).includes(version);
  const pass = await runPass(target, { rewrite: true, dryRun, isGone }, options);
  const migration: Migration = {
    name: crd.metadata.name,
    storage: storageVersion(crd),
    pass,
    storedVersions: storedVersions(crd),
  };
  if (pass.failed.count > 0) {
    migration.problem = `${counted(pass.failed.count, "object")} failed, so storedVersions is unchanged:${pass.failed.lines()}\nFix the cause and run this again.`;
  } else if (!dryRun && !(await trimStoredVersions(target))) {
    migration.problem = "The CRD changed during the migration, so storedVersions is unchanged. Run this again.";
  } else if (!dryRun) {
    migration.storedVersions = [migration.storage];
  }
  return migration;
}

/** Checks every CRD of the function, then migrates one after the other. It yields each when it is done, or with `retire` all at the end. */
export async function* migrate(
  client: KubeClient,
  conversions: readonly Conversion[],
  options: MigrateOptions,
): AsyncGenerator<Migration> {
  const directs = new DirectClients(options);
  const targets: Target[] = [];
  for (const conversion of conversions) {
    const crd = await findCrd(client, conversion.crd.name);
    if (!crd)
      throw new Error(
        `${conversion.crd.name} is not installed in context "${client.context.name}". Run "crdshift wire" first.`,
      );
    await checkPreconditions(crd, conversion, directs, options);
    targets.push({
      client,
      crd,
      conversion,
      schemas: liveSchemas(crd),
      allowNewGeneration: !!options.allowNewGeneration,
    });
  }
  const known = new Set(targets.flatMap(({ crd }) => versionNames(crd)));
  if (options.retire && !known.has(options.retire)) {
    throw new Error(
      `No CRD of the function has a version ${options.retire} in the cluster. They have ${[...known].join(", ")}.`,
    );
  }
  if (options.retire) requireWholeXrds(targets.map(({ crd }) => crd));
  // A missing right shows now, and not after hours of rewriting.
  for (const target of options.dryRun ? [] : targets) {
    await trimStoredVersions(target, true);
    if (options.retire) await replaceCrd(client, target.crd, (live) => live, true);
  }
  const { retire: version } = options;
  const kinds: { target: Target; state: Migration }[] = [];
  try {
    for (const target of targets) {
      const state = await migrateCrd(target, options);
      if (version) kinds.push({ target, state });
      else yield state;
    }
    if (version)
      await retire(
        client,
        kinds.filter(({ target }) => versionNames(target.crd).includes(version)),
        version,
        options,
      );
  } finally {
    yield* kinds.map(({ state }) => state);
  }
}
