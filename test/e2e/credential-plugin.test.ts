import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { authenticate } from "../../src/cluster/api/credentials.ts";
import { findContext } from "../../src/cluster/api/kubeconfig.ts";
import { CLI, run, tempFolder } from "../support/cli.ts";
import { kubernetesBin } from "../support/cluster.ts";
import { freePorts, startDaemon, untilUp } from "../support/daemon.ts";
import { makeCertificate } from "../support/tls.ts";

/** A kubeconfig whose plugin is this script, which gets the path of a file that it may use. No server listens. */
async function withPlugin(script: string, cluster = {}) {
  const folder = tempFolder();
  const [kubeconfig, file] = [join(folder, "config"), join(folder, "file")];
  const exec = {
    ...{ apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "IfAvailable", provideClusterInfo: true },
    ...{ command: process.execPath, args: ["-e", script, file] },
  };
  const config = {
    clusters: [{ name: "c", cluster: { server: `https://127.0.0.1:${(await freePorts(1))[0]}`, ...cluster } }],
    users: [{ name: "u", user: { exec } }],
    contexts: [{ name: "test", context: { cluster: "c", user: "u" } }],
    "current-context": "test",
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return { folder, kubeconfig, file };
}

test("a plugin is told of the cluster exactly what kubectl tells it, and its certificate is used", async () => {
  const tls = makeCertificate();
  onTestFinished(tls.remove);
  const status = JSON.stringify({ clientCertificateData: String(tls.cert), clientKeyData: String(tls.key) });
  const script = `fs.writeFileSync(process.argv[1], process.env.KUBERNETES_EXEC_INFO);
    console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: ${status} }))`;
  const extensions = [
    { name: "other", extension: { private: true } },
    { name: "client.authentication.k8s.io/exec", extension: { audience: "a" } },
  ];
  for (const cluster of [{ "certificate-authority": tls.caFile, "tls-server-name": "api.test", extensions }, {}]) {
    const { folder, kubeconfig, file } = await withPlugin(script, cluster);
    await run(join(await kubernetesBin(), "kubectl"), [
      "--kubeconfig",
      kubeconfig,
      "--cache-dir",
      folder,
      "get",
      "--raw",
      "/",
    ]);
    const fromKubectl = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(file, "");
    const { cert, key } = await authenticate(findContext({ kubeconfig }));
    expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(fromKubectl);
    expect([cert, key].map(String)).toEqual([tls.cert, tls.key].map(String));
  }
});

test("what a plugin says is shown while it still waits for the user, and its failure is named", async () => {
  const script = `console.error("Enter the code WXYZ"); setInterval(() => fs.existsSync(process.argv[1]) && process.exit(3), 20)`;
  const { kubeconfig, file } = await withPlugin(script);
  const doctor = startDaemon(process.execPath, [CLI, "doctor", "functions/users", "--kubeconfig", kubeconfig]);
  onTestFinished(() => doctor.stop());
  await untilUp("doctor", doctor, () => doctor.output().includes("Enter the code WXYZ"));
  writeFileSync(file, "");
  await expect
    .poll(doctor.output, { timeout: 60_000 })
    .toMatch(/from the credential plugin .*: it ended with status 3/);
});
