import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { Difference } from "../../core/json/diff.ts";
import type { Json } from "../../core/json/value.ts";
import { command } from "../command.ts";
import {
  clusterFlags,
  directFlags,
  directOptions,
  openCluster,
  printEach,
  printJson,
  warn,
} from "../shared/cluster.ts";
import { endpointFlags, openEndpoint } from "../shared/endpoint.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

function diffLines({ place, before, after }: Difference, yaml: (value: Json) => string): string[] {
  const side = (sign: string, value: Json | undefined): string[] => {
    if (value === undefined) return [];
    const lines = yaml(value).trimEnd().split("\n");
    const inline = lines.length === 1 && (typeof value !== "object" || value === null);
    return inline
      ? [`${sign} ${place}: ${lines[0]}`]
      : [`${sign} ${place}:`, ...lines.map((line) => `${sign}   ${line}`)];
  };
  return [...side("-", before), ...side("+", after)];
}

export default command({
  summary: "prove an endpoint, then install or update the function's CRDs with it",
  args: ["FUNCTION"],
  flags: {
    ...endpointFlags,
    "dry-run": { help: "print the difference and write nothing; it skips the proof from the API server" },
    "conversion-only": { help: "change only spec.conversion, for CRDs that Helm or OLM owns" },
    "allow-drift": { help: "accept a deployed function that was built from other schemas or rules" },
    "allow-ignored-features": { help: "accept a cluster that is too old for parts of a CRD, and drops them" },
    ...directFlags,
    ...clusterFlags,
    ...functionFlags,
  },
  example: "crdshift wire functions/users --outputs-file outputs.json --context staging",
  async run([path], flags) {
    const direct = directOptions(flags);
    const dryRun = flags["dry-run"];
    const loaded = await openFunction(path, flags, { requireCrds: true });
    const endpoint = await openEndpoint(flags, loaded.name);
    const client = await openCluster(flags);
    const { wire } = await import("../../cluster/wire/wire.ts");
    const { stringifyYaml } = await import("../../files/write.ts");
    const kinds = loaded.conversions.map(
      (conversion, index) => [conversion, loaded.manifests()[index] as CrdManifest] as const,
    );
    const report = { proved: [] as string[], unproved: [] as string[] };
    const record = (list: string[], label: string) => (claim: string) => {
      list.push(claim);
      console.error(`${label}: ${claim}`);
    };
    const results = wire(client, kinds, endpoint, {
      ...{ ...direct, dryRun, warn },
      conversionOnly: flags["conversion-only"],
      allowDrift: flags["allow-drift"],
      allowIgnoredFeatures: flags["allow-ignored-features"],
      evidence: { proved: record(report.proved, "proved"), unproved: record(report.unproved, "not proved") },
    });
    const crds = await printEach(results, flags.json, ({ name, action, changes }) =>
      dryRun
        ? [`${name} would be ${action}`, ...changes.flatMap((change) => diffLines(change, stringifyYaml))].join("\n")
        : `${name} ${action}`,
    );
    if (flags.json)
      printJson({ dryRun, ...report, crds: dryRun ? crds : crds.map(({ name, action }) => ({ name, action })) });
    return 0;
  },
});
