import type { KubeClient } from "../../cluster/api/client.ts";
import { type Flags, type FlagValues, UsageError } from "../command.ts";
import { print, printJson } from "../output.ts";
import { clusterFlags, openCluster } from "./cluster.ts";

/** The flags of the commands that take several clusters. */
export const fleetFlags = {
  ...clusterFlags,
  context: { value: "NAME", multiple: true, help: "a context in it (default: its current one); repeats" },
} as const satisfies Flags;

type Fleet = FlagValues<typeof fleetFlags>;

/** The contexts in the order given. A misspelt one is refused now, and not when half the fleet is done. */
export async function contextsOf({ kubeconfig, context: names }: Fleet): Promise<(string | undefined)[]> {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new UsageError(`--context ${repeated} is given twice.`);
  const { findContext } = await import("../../cluster/api/kubeconfig.ts");
  for (const context of names) findContext({ kubeconfig, context });
  return names.length > 0 ? names : [undefined];
}

/** What a command that only reads has found in one cluster. */
export interface ClusterReport {
  readonly ok: boolean;
  readonly json: object;
  readonly text: string;
}

/** Reads each cluster, prints the reports and gives the exit status. In a fleet, one that fails does not stop the others. */
export async function reportOnFleet(
  flags: Fleet,
  read: (client: KubeClient) => Promise<ClusterReport>,
): Promise<number> {
  const contexts = await contextsOf(flags);
  const reports: (ClusterReport & { context?: string })[] = [];
  for (const context of contexts) {
    try {
      const client = await openCluster({ ...flags, context });
      const { ok, json, text } = await read(client);
      reports.push({
        context,
        ok,
        text,
        json: { ok, context: client.context.name, kubernetes: client.version, ...json },
      });
    } catch (error) {
      if (contexts.length === 1) throw error;
      const { message } = error as Error;
      reports.push({ context, ok: false, text: `error: ${message}`, json: { ok: false, context, error: message } });
    }
  }
  const failing = reports.filter(({ ok }) => !ok).map(({ context }) => context);
  const [only] = reports.length === 1 ? reports : [];
  if (flags.json) printJson(only?.json ?? { ok: failing.length === 0, clusters: reports.map(({ json }) => json) });
  else if (only) print(only.text);
  else {
    print(`${reports.length} clusters. To look at: ${failing.join(", ") || "none"}.`);
    for (const { context, text } of reports) print(`\n== ${context}\n${text}`);
  }
  return failing.length === 0 ? 0 : 1;
}
