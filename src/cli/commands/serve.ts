import { command, integerFlag, UsageError } from "../command.ts";
import { print, say, shellQuote } from "../output.ts";
import { clusterFlags } from "../shared/cluster.ts";
import { functionFlags, openFunction } from "../shared/function.ts";

function port(name: string, text: string | undefined): number | undefined {
  return text === undefined ? undefined : integerFlag(name, text, 0, 65535);
}

function curlLine(url: string, body: string): string {
  // The server is this very process, whose certificate is seldom made out to a loopback address.
  const flags = `${url.startsWith("https:") ? " --insecure" : ""}${url.includes("[") ? " --globoff" : ""}`;
  return `curl -sS${flags} ${shellQuote(url)} -H 'Content-Type: application/json' -d ${shellQuote(body)}`;
}

export default command({
  args: ["FUNCTION"],
  flags: {
    host: { value: "H", help: "the address to listen on (default: 127.0.0.1)" },
    port: { value: "P", help: "the port, or 0 for a free one (default: $PORT, else 8080; with --wire, 0)" },
    "tls-cert": { value: "F", help: "serve HTTPS with this PEM certificate, and reload it when it is renewed" },
    "tls-key": { value: "F", help: "the certificate's key" },
    "secret-path": { value: "SEGMENT", help: "serve at /SEGMENT/convert (default: $CRDSHIFT_SECRET_PATH)" },
    "allow-cidr": { value: "CIDR", multiple: true, help: "accept only callers from this range" },
    metrics: { help: "serve Prometheus metrics at /metrics" },
    "metrics-port": { value: "P", help: "serve /metrics on a port of its own" },
    wire: { help: "serve under a throwaway certificate, and wire a cluster whose API server is on loopback" },
    kubeconfig: clusterFlags.kubeconfig,
    context: clusterFlags.context,
    ...functionFlags,
  },
  example: "crdshift serve functions/widgets --port 8080",

  async run([path], flags) {
    const { "tls-cert": certFile, "tls-key": keyFile, "secret-path": secretPath, "allow-cidr": cidrs } = flags;
    if (!certFile !== !keyFile) throw new UsageError("--tls-cert and --tls-key go together. Give both, or neither.");
    if (flags.wire && (certFile || flags.host))
      throw new UsageError("--wire serves on 127.0.0.1 under its own certificate. Leave out --host and --tls-cert.");
    if (!flags.wire && (flags.kubeconfig ?? flags.context) !== undefined)
      throw new UsageError("--kubeconfig and --context go only with --wire.");
    const ports = {
      port: port("port", flags.port ?? (flags.wire ? "0" : undefined)),
      metricsPort: port("metrics-port", flags["metrics-port"]),
    };
    const { allowList, secretPrefix } = await import("../../webhook/access.ts");
    try {
      secretPrefix(secretPath);
      allowList(cidrs);
    } catch (error) {
      throw new UsageError((error as Error).message);
    }

    const local = flags.wire ? await import("../shared/wire-local.ts") : undefined;
    const client = await local?.openLocalCluster(flags);
    const throwaway = client && (await import("../../install/throwaway-certificate.ts")).throwawayCertificate();
    const loaded = await openFunction(path, flags, { requireCrds: flags.wire });
    const { conversions } = loaded;
    const { releaseOf } = await import("../../function/release.ts");
    const { stringifyJson } = await import("../../core/json/text.ts");
    const { exampleReview } = await import("../../webhook/example.ts");
    const { formatEntry } = await import("../../webhook/log.ts");
    const { serve } = await import("../../webhook/adapters/node.ts");
    const example = stringifyJson(await exampleReview(conversions));
    const { convertUrl, close } = await serve(conversions, {
      ...ports,
      // Not $HOST, which some shells set to the machine's name: only a flag opens a laptop to its network.
      host: flags.host || "127.0.0.1",
      tls: certFile && keyFile ? { certFile, keyFile } : throwaway,
      release: await releaseOf(loaded),
      secretPath,
      allowedCidrs: cidrs.length > 0 ? cidrs : undefined,
      metrics: flags.metrics || undefined,
      overrideGlobalObjects: true,
      log: (entry) => say(formatEntry(entry)),
    });
    try {
      if (client) await local?.wireLocal(client, loaded, { url: convertUrl, ca: throwaway?.ca });
    } catch (error) {
      await close();
      throw error;
    }
    const kinds = conversions.map(({ kind, versions }) => `${kind} (${versions.join(", ")})`).join(", ");
    print(`Serving ${kinds} at ${convertUrl}\nTry it:\n\n${curlLine(convertUrl, example)}\n`);
    // The server keeps the process alive until a signal ends it.
    return 0;
  },
});
