import { command } from "../command.ts";
import { printJson } from "../output.ts";
import { clusterFlags, openCluster } from "../shared/cluster.ts";
import { functionFlags, openFunction } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

export default command({
  args: ["FUNCTION"],
  flags: {
    force: { help: "also delete CRDs that have objects, and all those objects" },
    "dry-run": { help: "say what would happen, and delete nothing" },
    ...clusterFlags,
    ...functionFlags,
  },
  example: "crdshift uninstall functions/widgets --context staging",
  async run([path], flags) {
    const { force, "dry-run": dryRun } = flags;
    const names = (await openFunction(path, flags)).conversions.map(({ crd }) => crd.name);
    const { uninstall } = await import("../../cluster/uninstall/uninstall.ts");
    const reporter = new Reporter(names.length, flags);
    const client = await openCluster(flags);
    const results = uninstall(client, names, { ...reporter, force, dryRun });
    const would = (action: string): boolean => dryRun && action !== "not installed";
    const crds = await reporter.results(results, {
      describe: ({ name, action, reason }) =>
        `${name} ${would(action) ? "would be" : "is"} ${action}${reason ? `. ${reason}` : ""}`,
      label: ({ action }) => (would(action) ? `would be ${action}` : action),
      needsAttention: ({ reason }) => reason !== undefined,
    });
    const left = crds.filter(({ action }) => action === "kept" || action === "terminating").map(({ name }) => name);
    if (flags.json) printJson({ dryRun, crds });
    if (left.length > 0)
      throw new Error(`Not deleted, for the objects that remain: ${left.join(", ")}.${force ? "" : " See --force."}`);
    return 0;
  },
});
