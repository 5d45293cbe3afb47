import type { Wired } from "../../cluster/wire/wire.ts";
import type { Json } from "../../core/json/value.ts";
import { type Endpoint, withClusterName } from "../../install/endpoint.ts";
import { command, UsageError } from "../command.ts";
import { printJson } from "../output.ts";
import { directFlags, directOptions, ignoreAnnotationFlag, openCluster, overrideFlags } from "../shared/cluster.ts";
import {
  admissionChoice,
  admissionFlags,
  clusterNameFlag,
  endpointFlags,
  openEndpoint,
  rethrowAsUsage,
} from "../shared/endpoint.ts";
import { contextsOf, fleetFlags } from "../shared/fleet.ts";
import { functionFlags, localRelease, openFunction, requireChecked, skipCheckFlag } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

function describeDryRun({ name, action, changes }: Wired, yaml: (value: Json) => string): string {
  const side = (sign: string, path: string, value: Json | undefined): string[] => {
    if (value === undefined) return [];
    const lines = yaml(value).trimEnd().split("\n");
    const inline = lines.length === 1 && (typeof value !== "object" || value === null);
    return inline
      ? [`${sign} ${path}: ${lines[0]}`]
      : [`${sign} ${path}:`, ...lines.map((line) => `${sign}   ${line}`)];
  };
  const lines = changes.flatMap(({ path, before, after }) => [...side("-", path, before), ...side("+", path, after)]);
  return [`${name} would be ${action}`, ...lines].join("\n");
}

/** The endpoint for each context, under the cluster name that is given in the same position. */
function endpointsFor(endpoint: Endpoint, names: readonly string[], contexts: number): Endpoint[] {
  if (names.length > 0 && names.length !== contexts) {
    throw new UsageError("Give one --cluster-name for each --context, in the same order.");
  }
  try {
    return Array.from({ length: contexts }, (_, index) => withClusterName(endpoint, names[index]));
  } catch (error) {
    rethrowAsUsage(error);
  }
}

export default command({
  args: ["FUNCTION"],
  flags: {
    ...endpointFlags,
    "cluster-name": {
      ...clusterNameFlag["cluster-name"],
      multiple: true,
      help: `${clusterNameFlag["cluster-name"].help}; one for each --context`,
    },
    "dry-run": { help: "print the difference and write nothing; it skips the proof from the API server" },
    "conversion-only": { help: "change only spec.conversion, for CRDs that Helm or OLM owns" },
    ...admissionFlags,
    "no-guard": { help: "end an earlier --guard" },
    refresh: { help: "have the API server rebuild its caches, which keep an earlier release's answers" },
    ...overrideFlags,
    ...skipCheckFlag,
    ...ignoreAnnotationFlag,
    ...directFlags,
    ...fleetFlags,
    ...functionFlags,
  },
  example: "crdshift wire functions/widgets --outputs-file outputs.json --context staging --context production",
  async run([path], { "cluster-name": clusterNames, ...flags }) {
    const direct = directOptions(flags);
    const choice = admissionChoice(flags);
    const dryRun = flags["dry-run"];
    const loaded = await openFunction(path, flags, { requireCrds: true });
    const given = await openEndpoint(flags, loaded.name);
    const contexts = await contextsOf(flags);
    const endpoints = endpointsFor(given, clusterNames, contexts.length);
    await requireChecked(loaded, flags);
    const { wire } = await import("../../cluster/wire/wire.ts");
    const { stringifyYaml } = await import("../../files/write.ts");
    const release = localRelease(loaded);

    async function wireCluster(context: string | undefined, endpoint: Endpoint): Promise<object> {
      const reporter = new Reporter(loaded.conversions.length, flags);
      const claims = { proved: [] as string[], unproved: [] as string[] };
      const record = (list: string[], label: string) => (claim: string) => {
        list.push(claim);
        reporter.say(`${label}: ${claim}`);
      };
      const client = await openCluster({ ...flags, context });
      if (contexts.length > 1) reporter.print(`== ${context}`);
      const results = wire(client, loaded, endpoint, {
        ...{ ...reporter, ...direct, dryRun, refresh: flags.refresh, localRelease: release },
        ...choice,
        conversionOnly: flags["conversion-only"],
        force: flags.force,
        allowLoss: flags["allow-loss"],
        allowChanges: flags["allow-changes"],
        allowDrift: flags["allow-drift"],
        allowIgnoredFeatures: flags["allow-ignored-features"],
        ignoreAnnotations: flags["ignore-annotation"],
        evidence: { proved: record(claims.proved, "proved"), unproved: record(claims.unproved, "not proved") },
      });
      const crds = await reporter.results(results, {
        describe: (crd) => (dryRun ? describeDryRun(crd, stringifyYaml) : `${crd.name} ${crd.action}`),
        label: ({ action }) => (dryRun ? `would be ${action}` : action),
        needsAttention: ({ action }) => dryRun && action === "updated",
      });
      return { dryRun, ...claims, crds: dryRun ? crds : crds.map(({ name, action }) => ({ name, action })) };
    }

    const clusters: object[] = [];
    try {
      for (const [index, context] of contexts.entries())
        clusters.push({ context, ...(await wireCluster(context, endpoints[index] as Endpoint)) });
    } catch (error) {
      if (contexts.length === 1) throw error;
      const [done, [refused, ...rest]] = [contexts.slice(0, clusters.length), contexts.slice(clusters.length)];
      if (flags.json) printJson({ clusters, stoppedAt: refused });
      throw new Error(
        `Context "${refused}": ${(error as Error).message}\n` +
          `Done before it: ${done.join(", ") || "none"}. Not tried: ${rest.join(", ") || "none"}.`,
      );
    }
    if (flags.json) printJson(contexts.length === 1 ? (clusters[0] as object) : { clusters });
    return 0;
  },
});
