import { join } from "node:path";
import { createHandler } from "crdshift/lambda";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { CRDS, resourcePath, startCluster } from "../support/cluster.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { widget, widgetCrd, writeWidgets } from "../support/widgets.ts";

test("wire and doctor take one --context and --trust system, and the API server uses its own roots", async () => {
  const group = "roots.example.com";
  const crd = widgetCrd(group);
  const folder = writeWidgets(join(tempFolder(), "widgets"), [crd]);
  const endpoint = await startFunctionUrl(createHandler((await loadFunction(folder)).conversions, { log() {} }));
  onTestFinished(endpoint.stop);
  // Go reads the system's roots from this file.
  vi.stubEnv("SSL_CERT_FILE", endpoint.caFile);
  const cluster = await startCluster().finally(vi.unstubAllEnvs);
  onTestFinished(cluster.stop);

  // There is no current context, so only the flag can choose the cluster.
  const config = JSON.stringify({
    clusters: [{ name: "a", cluster: { server: cluster.server, "certificate-authority-data": btoa(cluster.ca) } }],
    users: [{ name: "a", user: { token: cluster.token } }],
    contexts: [{ name: "staging", context: { cluster: "a", user: "a" } }],
  });
  const env = { KUBECONFIG: join(tempFolder({ config }), "config"), NODE_EXTRA_CA_CERTS: endpoint.caFile };
  const run = async (command) => {
    const flags = ["--url", endpoint.url, "--trust", "system", "--context", "staging", "--json"];
    const { status, stdout, stderr } = await crdshift([command, folder, ...flags], { env });
    expect(status, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  };

  expect(await run("wire")).toMatchObject({ crds: [{ name: crd.metadata.name, action: "created" }] });
  const { spec } = await cluster.ok("GET", `${CRDS}/${crd.metadata.name}`);
  expect(spec.conversion.webhook.clientConfig).toEqual({ url: endpoint.url });
  await cluster.ok("POST", resourcePath(crd, "v1"), widget(group, "v1", "one", { size: 7 }));
  expect(await cluster.ok("GET", resourcePath(crd, "v1", "one"))).toMatchObject({ spec: { size: 7 } });
  expect(await run("doctor")).toMatchObject({ ok: true, context: "staging", crds: [{ objects: 1 }] });
});
