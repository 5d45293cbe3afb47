import { command } from "../command.ts";
import { printJson } from "../output.ts";
import { clusterFlags, openCluster } from "../shared/cluster.ts";
import { functionFlags, openFunction } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

export default command({
  args: ["FUNCTION"],
  flags: {
    restore: { help: "put back the webhook that wire last replaced" },
    force: {
      help: "also where that can lose fields: with several versions, or with --restore after the schemas changed",
    },
    "dry-run": { help: "say what would happen, and write nothing" },
    ...clusterFlags,
    ...functionFlags,
  },
  example: "crdshift unwire functions/widgets --context staging",
  async run([path], flags) {
    const { restore, force, "dry-run": dryRun } = flags;
    const names = (await openFunction(path, flags)).conversions.map(({ crd }) => crd.name);
    const { unwire } = await import("../../cluster/unwire/unwire.ts");
    const reporter = new Reporter(names.length, flags);
    const client = await openCluster(flags);
    const results = unwire(client, names, { ...reporter, restore, force, dryRun });
    const writes = (action: string): boolean => action === "unwired" || action === "restored";
    const crds = await reporter.results(results, {
      describe: ({ name, action }) => `${name} ${!writes(action) ? "is " : dryRun ? "would be " : ""}${action}`,
      label: ({ action }) => (dryRun && writes(action) ? `would be ${action}` : action),
      needsAttention: ({ action }) => action === "left alone",
    });
    if (flags.json) printJson({ dryRun, crds });
    return 0;
  },
});
