import { crdshift } from "./cli.ts";
import { startCluster } from "./cluster.ts";
import { serveFunction } from "./webhook-process.ts";

/** A cluster that `wire`, with no flag but the endpoint, has pointed at the built bundle of a function. */
export async function startWired(folder: string) {
  const [cluster, webhook] = await Promise.all([startCluster(), serveFunction(folder)]);
  const run = (command: string, ...args: string[]) =>
    crdshift([command, folder, ...args], { env: { KUBECONFIG: cluster.kubeconfig } });
  const stop = () => Promise.all([cluster.stop(), webhook.stop()]);
  const { status, stdout, stderr } = await run("wire", "--url", webhook.url, "--ca-file", webhook.caFile);
  if (status !== 0) {
    await stop();
    throw new Error(`wire failed:\n${stdout}${stderr}`);
  }
  return { ...cluster, webhook, run, stop };
}
