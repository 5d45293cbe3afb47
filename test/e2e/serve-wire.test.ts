import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { CLI, crdshift, ROOT } from "../support/cli.ts";
import { startCluster } from "../support/cluster.ts";
import { startDaemon, untilUp } from "../support/daemon.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const cluster = await startCluster();
afterAll(() => cluster.stop());
const users = join(ROOT, "functions/users");
const path = (version: string) => `/apis/example.com/${version}/namespaces/default/customusers`;

async function serveWired() {
  const server = startDaemon(process.execPath, [CLI, "serve", users, "--wire", "--kubeconfig", cluster.kubeconfig]);
  onTestFinished(() => server.stop("SIGINT"));
  await untilUp("serve --wire", server, () => server.output().includes("Serving CustomUser"));
  return server;
}

test("one command gives an empty cluster a working function, and does so again after a restart", async () => {
  const first = await serveWired();
  const ada = {
    apiVersion: "example.com/v1",
    kind: "CustomUser",
    metadata: { name: "ada" },
    spec: { username: "ada" },
  };
  await cluster.ok("POST", path("v1"), ada);
  await first.stop("SIGINT");
  await serveWired();
  expect((await cluster.ok("GET", `${path("v2")}/ada`)).spec).toEqual({ user: "ada" });
});

test("a cluster that is not on loopback is refused before it is contacted", async () => {
  const kubeconfig = join(scratch, "remote");
  const clusters = [{ name: "c", cluster: { server: "https://127.0.0.1.invalid" } }];
  const contexts = [{ name: "far", context: { cluster: "c", user: "u" } }];
  // Whoever connects first runs this plugin, and fails there.
  const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "false", interactiveMode: "Never" };
  writeFileSync(
    kubeconfig,
    JSON.stringify({ clusters, contexts, users: [{ name: "u", user: { exec } }], "current-context": "far" }),
  );
  expect(await crdshift(["serve", users, "--wire", "--kubeconfig", kubeconfig])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('only an API server on loopback, and that of context "far"'),
  });
});

test.for([[["--wire", "--host", "127.0.0.2"]], [["--context", "a"]]])("%j is a usage error", async ([flags]) => {
  expect((await crdshift(["serve", users, ...flags])).status).toBe(2);
});
