import { randomBytes } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createHandler } from "crdshift/lambda";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { KubeClient } from "../../src/cluster/api/client.ts";
import { crdsCalling } from "../../src/cluster/api/crds.ts";
import { loadFunction } from "../../src/function/load.ts";
import { CLI, run } from "../support/cli.ts";
import { until } from "../support/cluster.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widget } from "../support/widgets.ts";

const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
/** v1 hides `notes`, and this much of it fits in no annotation. */
const FIELDS = { v2: { notes: { type: "string" } } };
const tooMuch = () => randomBytes(270_000).toString("base64");
const OK = { status: 0 };

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
});
afterAll(() => cluster?.stop());

/** A wired site, with the function and the outputs file under the names that the runbook uses. */
async function runbookSite(context, ...flags: string[]) {
  const site = await widgetSite(cluster, context);
  const cwd = mkdtempSync(join(cluster.folder, "runbook-"));
  const self = {
    ...site,
    folder: "",
    intercept: (interceptor) => Object.assign(site, { intercept: interceptor }),
    /** Deploys the function with these options of its CRD, and writes the outputs. */
    async redeploy(options = {}, url = site.endpoint.url) {
      self.folder = await site.deploy(site.write(site.crd({ fields: FIELDS, ...options })));
      const outputs = { Url: url, CaBundle: btoa(site.endpoint.ca), Conversion: "{}", ReleaseUrl: url };
      writeFileSync(join(cwd, "outputs.json"), JSON.stringify({ stack: outputs }));
    },
    wire: (...more: string[]) => cluster.run("wire", self.folder, ...site.flags, ...more),
    /** Runs the last shell block of the runbook that holds these words, as an administrator. */
    async follow(words: string, env = {}) {
      const block = docBlocks("runbook.md", "sh").findLast((each) => each.includes(words));
      const script = block.replaceAll("example.com", site.group).replaceAll("functions/widgets", self.folder);
      const prelude = `npx() { [ "$1" = crdshift ] && shift && "${process.execPath}" "${CLI}" "$@" --skip-check; }\n`;
      const PATH = cluster.bin + delimiter + process.env.PATH;
      const settings = { PATH, KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: cwd, ...env };
      const outcome = await run("bash", ["-euc", prelude + script], { cwd, env: settings });
      expect(outcome, outcome.stderr).toMatchObject(OK);
    },
    cwd,
    post: (version, name, spec, query = "", headers = undefined) =>
      cluster.request("POST", site.path(version) + query, widget(site.group, version, name, spec), headers),
    list: (version) => cluster.request("GET", `${site.path(version)}?limit=500`),
    async listed(version) {
      const list = await until("the list to work", async () => (await self.list(version)).body.items);
      return list.map(({ metadata }) => metadata.name);
    },
  };
  await self.redeploy();
  expect(await self.wire(...flags)).toMatchObject(OK);
  return self;
}

describe.concurrent("the runbook recovers from", () => {
  test("bad objects, which stall the lists of one version and no other object", async (context) => {
    const site = await runbookSite(context, "--no-admission");
    await site.create("v2", "good");
    for (const name of ["big", "bigger"]) await site.create("v2", name, { notes: tooMuch() });
    expect((await site.list("v1")).body.message).toMatch(/conversion webhook for .* failed/);
    expect(await site.listed("v2")).toHaveLength(3);
    await site.get("v1", "good");
    expect((await cluster.run("doctor", site.folder)).stdout).toContain("default/bigger");
    await site.follow("big --type=merge");
    expect(await site.listed("v1")).toEqual(["big", "good"]);
  });

  test("a bad object that cannot be deleted since the storage version moved", async (context) => {
    const site = await runbookSite(context, "--no-admission");
    await site.create("v2", "bigger", { notes: tooMuch() });
    await site.redeploy({ storage: "v1" });
    await site.install({ fields: FIELDS, storage: "v1" });
    await site.create("v1", "good", { size: 3 });
    for (const version of ["v1", "v2"]) {
      expect((await cluster.request("DELETE", site.path(version, "bigger"))).status).toBeGreaterThanOrEqual(500);
    }
    await site.follow("kubectl patch crd");
    expect([await site.listed("v1"), await site.listed("v2")]).toEqual([["good"], ["good"]]);
    expect((await site.live()).spec.versions[0].storage).toBe(true);
  });

  test("throttling, under which single objects can be read and no watch starts", async (context) => {
    const site = await runbookSite(context);
    for (let index = 0; index < 30; index++) await site.create("v2", `w${index}`);
    let calls = 0;
    site.intercept(() => (++calls % 20 === 0 ? { statusCode: 429, body: '{"Message":"Rate Exceeded."}' } : undefined));
    // Any change of the CRD's spec empties its caches.
    await cluster.ok("PATCH", site.crdPath, { spec: { names: { shortNames: ["w"] } } });
    const watch = () =>
      cluster.watch(`${site.path("v1")}?resourceVersion=0`).then(({ stop }) => stop() ?? "started", String);
    await until("the cache fill to start over twice", async () => (await watch()) && calls > 60);
    expect(await watch()).toMatch(/429.*storage is \(re\)initializing/s);
    await until(
      "one object to be read",
      async () => (await cluster.request("GET", site.path("v1", "w0"))).status === 200,
    );
    site.intercept(undefined);
    await until("the watch to start", async () => (await watch()) === "started");
  });

  test("a caller with a changed address, and one with a changed secret", async (context) => {
    const site = await runbookSite(context);
    await site.create("v2", "a");
    const { conversions } = await loadFunction(site.folder);
    const log = [];
    const guardWith = (options) =>
      site.intercept(createHandler(conversions, { log: (entry) => log.push(entry), ...options }));
    const read = () => cluster.request("GET", site.path("v1", "a"));

    guardWith({ allowedCidrs: ["203.0.113.0/24"] });
    expect((await read()).body.message).toMatch(/address/);
    expect(log.at(-1)).toMatchObject({ event: "refused", caller: "127.0.0.1", Refusals: 1 });
    const secretPath = "0123456789abcdef";
    guardWith({ allowedCidrs: ["203.0.113.0/24", "127.0.0.1"], secretPath });
    expect((await read()).body.message).toMatch(/could not find the requested resource/);
    expect(log.at(-1)).toMatchObject({ event: "refused", status: 404, Refusals: 1 });

    await site.redeploy({}, `${site.endpoint.origin}/${secretPath}/convert`);
    await site.follow("crdshift wire");
    await until("conversion to work", async () => (await read()).status === 200);
    // This is how "releases --delete" finds the cluster.
    const client = await KubeClient.connect({ kubeconfig: cluster.kubeconfig });
    expect(await crdsCalling(client, site.endpoint.url)).toContain(`widgets.${site.group}`);
  });
});

// It lifts the admission of the whole cluster, so it runs alone.
test("the runbook recovers from a function that is down, under a guard that stops every write", async (context) => {
  const site = await runbookSite(context);
  await site.follow("--guard");
  await site.create("v1", "a", { size: 3, legacy: "kept" });
  await site.create("v2", "doomed");
  site.intercept(() => ({ statusCode: 502, body: "Internal Server Error" }));
  expect((await cluster.request("GET", site.path("v1", "a"))).body.message).toMatch(/conversion webhook for .* failed/);
  expect((await site.post("v2", "b", {})).status).toBeGreaterThanOrEqual(400);
  await cluster.ok("DELETE", site.path("v2", "doomed"));

  await site.follow("kubectl delete mutatingwebhookconfigurations");
  await until("the storage version to take writes", async () => (await site.post("v2", "b", {})).status === 201);

  const elsewhere = await startFunctionUrl(
    createHandler((await loadFunction(site.folder)).conversions, { log: () => {} }),
  );
  context.onTestFinished(elsewhere.stop);
  writeFileSync(join(site.cwd, "ca.crt"), elsewhere.ca);
  await site.follow('--url "$URL"', { URL: elsewhere.url });
  expect(await site.listed("v1")).toEqual(["a", "b"]);
  expect((await site.get("v1", "a")).spec).toEqual({ size: 3, legacy: "kept" });
  const { webhooks } = await cluster.ok(
    "GET",
    `${ADMISSION}/mutatingwebhookconfigurations/00-crdshift.widgets.${site.group}`,
  );
  expect(webhooks.map(({ failurePolicy }) => failurePolicy)).toEqual(["Fail", "Fail"]);
});
