import type { KubeClient } from "../../cluster/api/client.ts";
import type { DirectOptions } from "../../compare/direct-client.ts";
import { type Flags, type FlagValues, UsageError } from "../command.ts";
import { say } from "../output.ts";

/** The flags of every command that touches a cluster. */
export const clusterFlags = {
  kubeconfig: {
    value: "F",
    help: "the kubeconfig (default: KUBECONFIG, ~/.kube/config, or the pod's service account)",
  },
  context: { value: "NAME", help: "the context in it (default: its current one)" },
  json: { help: "print the report as JSON" },
} as const satisfies Flags;

/** The flags of the commands that call the function from this machine. */
export const directFlags = {
  via: {
    value: "HOST:PORT",
    help: 'call the function from here at this address, such as that of "kubectl port-forward"',
  },
  "skip-direct": { help: "do not call the function from here, because only the API server can reach it" },
} as const satisfies Flags;

/** The switches that let `wire` go on past a refusal. */
export const overrideFlags = {
  "allow-loss": { help: "go on although the new CRD prunes stored values" },
  "allow-changes": { help: "go on although objects would read otherwise than today" },
  force: { help: "stop serving a version although something still needs it, or could not be examined" },
  "allow-drift": { help: "accept a deployed function that was built from other schemas or rules" },
  "allow-ignored-features": { help: "accept a cluster that is too old for parts of a CRD, and drops them" },
} as const satisfies Flags;

export const ignoreAnnotationFlag = {
  "ignore-annotation": {
    value: "NAME",
    multiple: true,
    help: "one in which the other webhook keeps hidden fields, so that it is not compared; repeats",
  },
} as const satisfies Flags;

export function directOptions({ via, "skip-direct": skipDirect }: FlagValues<typeof directFlags>): DirectOptions {
  if (via === undefined) return { skipDirect };
  if (skipDirect) throw new UsageError("Give --via or --skip-direct, not both.");
  const [, host, port] = /^\[?([^/\s]+?)\]?:(\d+)$/.exec(via) ?? [];
  if (!host || Number(port) < 1 || Number(port) > 65535) {
    throw new UsageError(`--via takes HOST:PORT, such as 127.0.0.1:8443, not ${JSON.stringify(via)}.`);
  }
  return { via: { host, port: Number(port) } };
}

/** Connects, and says to which cluster. */
export async function openCluster({ kubeconfig, context }: FlagValues<typeof clusterFlags>): Promise<KubeClient> {
  const { KubeClient } = await import("../../cluster/api/client.ts");
  const client = await KubeClient.connect({ kubeconfig, context });
  say(`Context "${client.context.name}": Kubernetes ${client.version} at ${client.context.cluster.server}`);
  return client;
}
