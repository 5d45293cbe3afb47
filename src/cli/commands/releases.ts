import { hideSecretPaths } from "../../compare/exchange.ts";
import { RELEASE_PREFIX } from "../../function/names.ts";
import type { LambdaRelease } from "../../install/lambda/releases.ts";
import { command, type Flags, type FlagValues, UsageError } from "../command.ts";
import { confirm, print, printJson, say } from "../output.ts";
import { clusterFlags, openCluster } from "../shared/cluster.ts";
import { awsFlags, rethrowAsUsage } from "../shared/endpoint.ts";

const releasesFlags = {
  lambda: { value: "NAME", required: true, help: "the Lambda function, by name or ARN" },
  ...awsFlags,
  delete: { value: "ID", help: "delete this release, whose URL cannot be had again" },
  context: { value: "NAME", multiple: true, help: "with --delete: refuse if this cluster still calls it; repeats" },
  kubeconfig: clusterFlags.kubeconfig,
  yes: { short: "y", help: "with --delete: do not ask" },
  json: clusterFlags.json,
} as const satisfies Flags;

type Values = FlagValues<typeof releasesFlags>;

function list(releases: readonly LambdaRelease[], { lambda, json }: Values): void {
  const masked = releases.map((release) => ({ ...release, url: release.url && hideSecretPaths(release.url) }));
  if (json) {
    printJson({ releases: masked });
    return;
  }
  if (releases.length === 0) say(`${lambda} has no releases. Each deploy adds one, unless it has "releases: false".`);
  for (const { id, created, url, aliases } of masked) {
    print([id.padStart(4), created ?? "", url ?? "(no URL)", ...aliases].join("  "));
  }
}

/** Throws if a cluster calls the release. It gives the contexts that it looked at. */
async function checkUnused(
  { id, url, aliases }: LambdaRelease,
  { context, kubeconfig, json }: Values,
): Promise<string[]> {
  if (aliases.length > 0) {
    throw new Error(
      `Release ${id} is the version behind the alias ${aliases.join(" and ")}. Deploy another one first.`,
    );
  }
  const { crdsCalling } = await import("../../cluster/api/crds.ts");
  const checked: string[] = [];
  // A kubeconfig alone means its current context.
  for (const name of context.length === 0 && kubeconfig ? [undefined] : context) {
    const client = await openCluster({ kubeconfig, context: name, json });
    const callers = url ? await crdsCalling(client, url) : [];
    if (callers.length > 0) {
      throw new Error(
        `Context "${client.context.name}" still calls release ${id}, for ${callers.join(", ")}. Wire it to another release first.`,
      );
    }
    checked.push(client.context.name);
  }
  return checked;
}

async function remove(id: string, releases: readonly LambdaRelease[], flags: Values): Promise<void> {
  const release = releases.find((each) => id === each.id || id === RELEASE_PREFIX + each.id);
  if (!release) {
    const known = releases.map((each) => each.id).join(", ") || "none";
    throw new Error(`${flags.lambda} has no release ${JSON.stringify(id)}. Its releases: ${known}.`);
  }
  const checked = await checkUnused(release, flags);
  say(
    checked.length > 0
      ? `No CRD of ${checked.join(", ")} calls it. Other clusters were not checked.`
      : "No cluster was checked. Name each with --context.",
  );
  const question = `Delete release ${release.id} of ${flags.lambda}? A cluster that calls it stops converting. [y/N] `;
  if (!flags.yes && !(await confirm(question)))
    throw new Error("Nothing was deleted. Confirm it at a terminal, or pass --yes.");
  const { deleteRelease } = await import("../../install/lambda/releases.ts");
  await deleteRelease(flags, release);
  if (flags.json) printJson({ deleted: release.id, checked });
  else print(`Release ${release.id} is deleted.`);
}

export default command({
  args: [],
  flags: releasesFlags,
  example: "crdshift releases --lambda crdshift-widgets --delete 3 --context staging --context production",
  async run(_, flags) {
    if (flags.delete === undefined && (flags.yes || flags.context.length > 0)) {
      throw new UsageError("--context and --yes go only with --delete.");
    }
    const { listReleases } = await import("../../install/lambda/releases.ts");
    const releases = await listReleases(flags).catch(rethrowAsUsage);
    if (flags.delete === undefined) list(releases, flags);
    else await remove(flags.delete, releases, flags);
    return 0;
  },
});
