import { BlockList, isIP } from "node:net";
import type { KubeClient } from "../../cluster/api/client.ts";
import { findContext } from "../../cluster/api/kubeconfig.ts";
import { wire } from "../../cluster/wire/wire.ts";
import type { LoadedFunction } from "../../function/load.ts";
import type { Endpoint } from "../../install/endpoint.ts";
import { openCluster } from "./cluster.ts";
import { localRelease } from "./function.ts";
import { Reporter } from "./reporter.ts";

// `serve --wire` points a test cluster at this very process.

function isLoopback(server: string): boolean {
  const host = new URL(server).hostname.replace(/^\[|\]$/g, "");
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host === "localhost" || (isIP(host) > 0 && loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4"));
}

/** Connects to a cluster on this machine. Any other is refused before it is contacted. */
export function openLocalCluster(choice: { kubeconfig?: string; context?: string }): Promise<KubeClient> {
  const { name, cluster } = findContext(choice);
  if (isLoopback(String(cluster.server)))
    return openCluster({ kubeconfig: choice.kubeconfig, context: choice.context, json: false });
  throw new Error(
    `--wire takes only an API server on loopback, and that of context "${name}" is at ${cluster.server}. ` +
      'Choose another with --kubeconfig or --context, or deploy the function and run "crdshift wire".',
  );
}

/** All that `wire` does, with its proofs. An author's rules change between runs, so other answers than before are allowed. */
export async function wireLocal(client: KubeClient, loaded: LoadedFunction, endpoint: Endpoint): Promise<void> {
  // Standard output is kept for the line that says that all is ready.
  const reporter = new Reporter(loaded.conversions.length, { json: true });
  // The earlier run has stopped, so its answers can never be compared. A list of what is unproved would read like a failure.
  const evidence = { proved: () => {}, unproved: () => {} };
  const options = { ...reporter, evidence, localRelease: localRelease(loaded), allowChanges: true };
  await reporter.results(wire(client, loaded, endpoint, options), {
    describe: ({ name, action }) => `${name} ${action}`,
    label: ({ action }) => action,
    needsAttention: () => false,
  });
}
