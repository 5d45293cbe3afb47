import type { Migration } from "../../cluster/migrate/migrate.ts";
import { counted, type Groups } from "../../compare/tally.ts";
import { command, integerFlag, UsageError } from "../command.ts";
import { confirm, printJson } from "../output.ts";
import { clusterFlags, directFlags, directOptions, openCluster } from "../shared/cluster.ts";
import { functionFlags, openFunction } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

function describe(
  { name, storage, pass, storedVersions, remains, retired, ownerReferences, problem }: Migration,
  dryRun: boolean,
): string {
  const done = pass.objects - pass.deleted - pass.failed.count;
  const would = dryRun ? "would be " : "";
  const lines = [
    `${name}: ${counted(done, "object")} ${would}rewritten in ${storage}`,
    pass.repaired > 0 && `field managers of removed versions ${would}moved on ${counted(pass.repaired, "object")}`,
    pass.deleted > 0 && `${counted(pass.deleted, "object")} deleted meanwhile`,
    pass.freed > 0 && `values that were stranded in annotations ${would}freed on ${counted(pass.freed, "object")}`,
    pass.stranded > 0 &&
      `values stay stranded on ${counted(pass.stranded, "object")}: the version that they were written in is not served, or a write through it would discard a field`,
    pass.newGeneration > 0 &&
      `the generation of ${counted(pass.newGeneration, "object")} rose, by a default or an admission webhook`,
    `storedVersions: ${storedVersions.join(", ")}`,
    ownerReferences && `${counted(ownerReferences, "owner reference")} ${would}updated to ${storage}`,
    dryRun &&
      remains &&
      !problem &&
      `${remains.version} would no longer be served, and its annotations would be removed from ${counted(remains.objects, "object")}`,
    retired &&
      `${retired.version} is no longer served, and its annotations are removed from ${counted(retired.stripped, "object")}`,
    retired?.neededBy.length &&
      `Keep ${retired.version} and its links for as long as ${retired.neededBy.join(", ")} is served.`,
  ];
  return lines.filter(Boolean).join("\n  ");
}

function toJson({ pass: { failed, stripped: _, ...counts }, remains, ...rest }: Migration): object {
  const byPath = (groups: Groups) => groups.toJSON().map(({ what, ...objects }) => ({ path: what, ...objects }));
  const hidden = remains && { ...remains, fields: byPath(remains.fields), spellings: byPath(remains.spellings) };
  return { ...rest, ...counts, failed: failed.count, failures: failed.examples, hidden };
}

export default command({
  args: ["FUNCTION"],
  flags: {
    retire: { value: "VERSION", help: "then stop serving this version, and remove what only its annotations hold" },
    yes: { short: "y", help: "retire without asking" },
    force: { help: "retire although something still needs the version, or could not be examined" },
    "dry-run": { help: "try each write as a dry run, and say what would happen" },
    concurrency: { value: "N", help: "objects written at once (default: 8)" },
    "page-size": { value: "N", help: "objects read at once (default: 100)" },
    "allow-drift": { help: "go on although the deployed function or the CRD differs from this function" },
    "allow-new-generation": { help: "also rewrite objects to which every served version adds defaults" },
    ...directFlags,
    ...clusterFlags,
    ...functionFlags,
  },
  example: "crdshift migrate functions/widgets --retire v1alpha1 --context staging",
  async run([path], flags) {
    const { "dry-run": dryRun, json } = flags;
    const concurrency = integerFlag("concurrency", flags.concurrency ?? "8", 1, 256);
    const pageSize = integerFlag("page-size", flags["page-size"] ?? "100", 1, 10_000);
    if (flags.force && !flags.retire) throw new UsageError("--force goes only with --retire.");
    const direct = directOptions(flags);
    const { conversions } = await openFunction(path, flags);
    const { migrate } = await import("../../cluster/migrate/migrate.ts");
    const { describeFindings } = await import("../../cluster/inspect/report.ts");
    const reporter = new Reporter(conversions.length, flags);
    const results = migrate(await openCluster(flags), conversions, {
      ...{ ...reporter, ...direct, dryRun, concurrency, pageSize },
      retire: flags.retire?.replace(/^.*\//, ""),
      allowDrift: flags["allow-drift"],
      allowNewGeneration: flags["allow-new-generation"],
      force: flags.force,
      show(reports) {
        for (const paragraph of describeFindings(reports)) reporter.print(paragraph);
      },
      confirm: async (version) =>
        flags.yes || confirm(`Retire ${version}, and delete any field listed above for good? [y/N] `),
    });
    const crds = await reporter.results(results, {
      describe: (migration) => describe(migration, dryRun),
      label: ({ problem }) => (problem ? "not finished" : dryRun ? "would be migrated" : "migrated"),
      needsAttention: ({ problem, pass, retired }) =>
        !!problem || pass.freed + pass.stranded + pass.newGeneration > 0 || !!retired?.neededBy.length,
    });
    const retired = crds.find((crd) => crd.stoppedServing)?.retired?.version;
    if (retired)
      reporter.print(`Set served: false for ${retired} in the CRD's file too, or the next wire serves it again.`);
    if (json) printJson({ dryRun, crds: crds.map(toJson) });
    const problems = crds.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []));
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return 0;
  },
});
