import type { Diagnosis } from "../../cluster/doctor/doctor.ts";
import { command } from "../command.ts";
import { clusterFlags, directFlags, directOptions, openCluster, printJson } from "../shared/cluster.ts";
import { endpointFlags, namesEndpoint, openEndpoint } from "../shared/endpoint.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

function describe(crd: Diagnosis): string {
  const { roundTripMs, cacheFillSeconds } = crd;
  const facts = {
    endpoint: crd.endpoint,
    versions:
      crd.storageVersion &&
      `served ${crd.servedVersions.join(", ")}; storage ${crd.storageVersion}; stored ${crd.storedVersions.join(", ")}`,
    objects: crd.objects,
    "round trip": roundTripMs === null ? null : `${roundTripMs.toFixed(1)} ms, as the API server sees it`,
    "cache fill": cacheFillSeconds === null ? null : `about ${Number(cacheFillSeconds.toPrecision(2))} s`,
    verdict: crd.verdict,
  };
  return [
    crd.name,
    ...Object.entries(facts).flatMap(([label, value]) => (value === null ? [] : `  ${`${label}:`.padEnd(12)}${value}`)),
    ...crd.findings.map(({ severity, message, remedy }) => `  ${severity}: ${message}\n    remedy: ${remedy}`),
  ].join("\n");
}

export default command({
  summary: "examine a wired cluster, only reading; exits with 1 on an error or a warning",
  args: ["FUNCTION"],
  flags: { ...clusterFlags, ...endpointFlags, ...directFlags, ...functionFlags },
  example: "crdshift doctor functions/users --context production",
  async run([path], flags) {
    const direct = directOptions(flags);
    const { name, conversions } = await openFunction(path, flags);
    const expected = namesEndpoint(flags) ? await openEndpoint(flags, name) : undefined;
    const client = await openCluster(flags);
    const { examine } = await import("../../cluster/doctor/doctor.ts");
    const crds: Diagnosis[] = [];
    for (const conversion of conversions) {
      const diagnosis = await examine(client, conversion, { ...direct, expected });
      crds.push(diagnosis);
      if (!flags.json) console.log(`${describe(diagnosis)}\n`);
    }
    const problems = crds.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== "note").length;
    if (flags.json) printJson({ ok: problems === 0, context: client.context.name, kubernetes: client.version, crds });
    else
      console.log(
        problems === 0 ? "Healthy." : `${problems} ${problems === 1 ? "finding needs" : "findings need"} attention.`,
      );
    return problems === 0 ? 0 : 1;
  },
});
