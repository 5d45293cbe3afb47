import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Untyped } from "../../src/core/crd/crd.ts";
import { run } from "./cli.ts";
import { type Daemon, freePorts, startDaemon, until, untilUp } from "./daemon.ts";
import { builtApiserver } from "./go-builds.ts";
import { kubeHttp } from "./kube-http.ts";
import { makeCertificate } from "./tls.ts";
import { condaBin } from "./tools.ts";

export { until } from "./daemon.ts";
export { APPLY } from "./kube-http.ts";

const RELEASES = { "1.34": "1.34.3", "1.29": "1.29.4" };
/** A release of kube-apiserver, such as 1.37.3, that is built from its Go modules and takes the place of 1.34. */
const NEWER = process.env.KUBE_APISERVER_RELEASE;
export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export interface ClusterOptions {
  version?: keyof typeof RELEASES;
  /** More flags for kube-apiserver. */
  flags?: string[];
}

export type Cluster = Awaited<ReturnType<typeof launch>>;

/** The folder that holds etcd, kube-apiserver and kubectl. */
export async function kubernetesBin(version: keyof typeof RELEASES = "1.34") {
  if (version === "1.34" && process.env.KUBEBUILDER_ASSETS) return process.env.KUBEBUILDER_ASSETS;
  const release = RELEASES[version];
  return condaBin(`kubernetes-${version}`, [`kubernetes-server=${release}`, `kubernetes-client=${release}`, "etcd"]);
}

/** The URL path of a CRD's objects in one version, or of one of them. A null namespace means all. */
export function resourcePath(manifest: Untyped, version: string, name = "", namespace: string | null = "default") {
  const { group, scope, names } = manifest.spec;
  const within = scope === "Namespaced" && namespace !== null ? `/namespaces/${namespace}` : "";
  return `/apis/${group}/${version}${within}/${names.plural}${name && `/${name}`}`;
}

async function launch({ version, flags = [] }: ClusterOptions) {
  const bin = await kubernetesBin(version);
  const program = NEWER && version !== "1.29" ? await builtApiserver(NEWER) : join(bin, "kube-apiserver");
  const folder = mkdtempSync(join(tmpdir(), "crdshift-cluster-"));
  const file = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const [port, etcdPort, peerPort] = await freePorts(3);
  const server = `https://127.0.0.1:${port}`;
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${etcdPort}`, `http://127.0.0.1:${peerPort}`];
  const tls = makeCertificate();
  const token = randomUUID();
  const http = kubeHttp(server, tls.ca, token);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  const signingKey = file("sa.key", privateKey.export({ type: "sec1", format: "pem" }));
  const tokens = file("tokens.csv", `${token},admin,admin,system:masters\n`);

  /** Writes a kubeconfig for this cluster with the given `user` entry, and gives its path. */
  const kubeconfigFor = (user: object) => {
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster: { server, "certificate-authority": tls.caFile } }],
      users: [{ name: "test", user }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace: "default" } }],
      "current-context": "test",
    };
    return file(`kubeconfig-${randomUUID()}`, JSON.stringify(config));
  };
  const kubeconfig = kubeconfigFor({ token });

  const etcd = startDaemon(join(bin, "etcd"), [
    ...[`--data-dir=${join(folder, "etcd")}`, "--unsafe-no-fsync", `--initial-cluster=default=${peerUrl}`],
    ...[`--listen-client-urls=${etcdUrl}`, `--advertise-client-urls=${etcdUrl}`],
    ...[`--listen-peer-urls=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`],
  ]);
  let apiserver: Daemon | undefined;

  async function startApiserver() {
    const args = [
      ...[`--etcd-servers=${etcdUrl}`, "--bind-address=127.0.0.1", `--secure-port=${port}`],
      ...["--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"],
      ...[`--tls-cert-file=${tls.certFile}`, `--tls-private-key-file=${tls.keyFile}`, `--token-auth-file=${tokens}`],
      ...["--authorization-mode=RBAC", "--service-account-issuer=https://kubernetes.default.svc"],
      ...[`--service-account-key-file=${signingKey}`, `--service-account-signing-key-file=${signingKey}`],
      ...["--disable-admission-plugins=ServiceAccount", ...flags],
    ];
    // Collecting garbage less often saves much of the processor time of these short lives.
    apiserver = startDaemon(program, args, { GOGC: "400" });
    for (const path of ["/readyz", "/api/v1/namespaces/default"]) {
      await untilUp("kube-apiserver", apiserver, () => http.ok("GET", path).catch(() => false));
    }
  }

  async function stop() {
    http.disconnect();
    await Promise.all([apiserver?.stop(), etcd.stop()]);
    rmSync(folder, { recursive: true, force: true });
    tls.remove();
  }

  /** Creates or replaces a CRD, with a conversion block if an endpoint is given, and waits until it is served. */
  async function installCrd(manifest: Untyped, endpoint?: { url: string; ca: string }) {
    const { name } = manifest.metadata;
    const spec = { ...manifest.spec };
    if (endpoint) {
      const url = endpoint.url.endsWith("/convert") ? endpoint.url : `${endpoint.url.replace(/\/$/, "")}/convert`;
      const clientConfig = { url, caBundle: Buffer.from(endpoint.ca).toString("base64") };
      spec.conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1", "v1beta1"], clientConfig } };
    }
    await until(`${name} to be written`, async () => {
      const { resourceVersion } = (await http.request("GET", `${CRDS}/${name}`)).body.metadata;
      const body = { ...manifest, metadata: { ...manifest.metadata, resourceVersion }, spec };
      const answer = await (resourceVersion
        ? http.request("PUT", `${CRDS}/${name}`, body)
        : http.request("POST", CRDS, body));
      if (answer.status >= 300 && answer.status !== 409) throw new Error(`${name} was refused: ${answer.body.message}`);
      return answer.status < 300;
    });
    await served(manifest);
  }

  /** Waits until discovery lists each served version of a CRD. It calls no webhook. */
  async function served({ spec }: Untyped) {
    for (const { name } of spec.versions.filter((each: Untyped) => each.served)) {
      await until(`${spec.names.kind} ${name} to be served`, async () => {
        const { resources } = (await http.request("GET", `/apis/${spec.group}/${name}`)).body;
        return resources?.some((resource: Untyped) => resource.name === spec.names.plural);
      });
    }
  }

  /** What etcd holds for an object, as text. */
  async function stored({ spec }: Untyped, name: string, namespace = "default") {
    const parts = [
      "/registry",
      spec.group,
      spec.names.plural,
      ...(spec.scope === "Namespaced" ? [namespace] : []),
      name,
    ];
    const body = JSON.stringify({ key: btoa(parts.join("/")) });
    const { kvs } = (await (await fetch(`${etcdUrl}/v3/kv/range`, { method: "POST", body })).json()) as Untyped;
    if (!kvs) throw new Error(`etcd has no ${parts.join("/")}.`);
    return Buffer.from(kvs[0].value, "base64").toString();
  }

  try {
    await untilUp("etcd", etcd, async () => (await fetch(`${etcdUrl}/health`).catch(() => undefined))?.ok);
    await startApiserver();
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    ...{ bin, server, etcdUrl, token, kubeconfig, kubeconfigFor, ca: tls.ca },
    /** Whether a conversion that fails during a write costs the object its field managers. 1.37 keeps them. */
    wipesManagers: !NEWER || version === "1.29",
    ...{ request: http.request, ok: http.ok, watch: http.watch, installCrd, served, stored, stop },
    /** Resolves to `{ status, stdout, stderr }`, also when kubectl fails. */
    kubectl: (args: string[], input?: string) =>
      run(join(bin, "kubectl"), [`--cache-dir=${join(folder, "cache")}`, ...args], {
        input,
        env: { KUBECONFIG: kubeconfig },
      }),
    /** The end of the API server's log. */
    log: () => apiserver?.output() ?? "",
    /** Restarts the API server, which empties its caches. The data stays. */
    async restart() {
      http.disconnect();
      await apiserver?.stop();
      await startApiserver();
    },
  };
}

/** A throwaway etcd and kube-apiserver on loopback. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await launch(options);
    } catch (error) {
      // Another process can take a port between our look and the server's bind.
      if (attempt === 3 || !String(error).includes("address already in use")) throw error;
    }
  }
}

/** Runs Kubernetes' own garbage collector until the current test ends. */
export function startGarbageCollector({ bin, kubeconfig }: Pick<Cluster, "bin" | "kubeconfig">) {
  const flags = [
    `--kubeconfig=${kubeconfig}`,
    "--controllers=garbagecollector",
    "--secure-port=0",
    "--leader-elect=false",
  ];
  const collector = startDaemon(join(bin, "kube-controller-manager"), flags);
  onTestFinished(() => collector.stop());
}
