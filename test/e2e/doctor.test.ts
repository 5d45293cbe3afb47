import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createHandler } from "crdshift/lambda";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { startApiProxy } from "../support/api-proxy.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { until } from "../support/cluster.ts";
import { type LambdaHandler, sendingManagedFieldsBack } from "../support/managed-fields.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { makeCertificate } from "../support/tls.ts";
import { serveFunction } from "../support/webhook-process.ts";
import { widgetSite } from "../support/widget-site.ts";
import { withoutSizeRule } from "../support/widgets.ts";

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
});
afterAll(() => cluster?.stop());

/** These tests install bare CRDs, and lack the role for retiring. See admission-install.test.ts and retire.test.ts. */
const TESTED_ELSEWHERE = ["admission", "unexamined"];

/** The report on one CRD, with each finding as `<severity> <check>: <message>`. */
async function doctor(...args: string[]) {
  const { status, stdout, stderr } = await cluster.run("doctor", ...args, "--json");
  expect(stdout, stderr).not.toBe("");
  const [crd] = JSON.parse(stdout).crds;
  for (const { remedy } of crd.findings) expect(remedy).toMatch(/\w+ \w+/);
  return {
    ...crd,
    status,
    findings: crd.findings
      .filter(({ check }) => !TESTED_ELSEWHERE.includes(check))
      .map(({ severity, check, message }) => `${severity} ${check}: ${message}`),
  };
}

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

describe.concurrent("doctor", () => {
  test("it finds a CRD that is missing or not wired, and drift of the block, the function and the CRD", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = await site.deploy(site.write());
    expect(await doctor(folder)).toMatchObject({ status: 1, findings: matching(/^error crd: .*not installed/) });
    await cluster.installCrd(site.crd());
    expect(await doctor(folder)).toMatchObject({
      status: 1,
      findings: matching(/^error block: .*no conversion webhook/),
    });

    await cluster.installCrd(site.crd(), site.endpoint);
    expect(await doctor(folder, ...site.flags)).toMatchObject({
      status: 0,
      findings: [],
      roundTripMs: null,
      verdict: "There is no object to time.",
    });
    const elsewhere = await doctor(
      folder,
      "--url",
      `${site.endpoint.origin}/other/convert`,
      "--ca-file",
      site.endpoint.caFile,
    );
    expect(elsewhere).toMatchObject({
      status: 1,
      findings: matching(/^error block: .*drifted at webhook.clientConfig.url\./),
    });

    await cluster.ok("PATCH", site.crdPath, { metadata: { annotations: { "cert-manager.io/inject-ca-from": "a/b" } } });
    expect((await doctor(folder)).findings).toEqual(matching(/^warning block: .*inject-ca-from/));
    await cluster.installCrd(site.crd(), site.endpoint);

    const gained = site.write(site.crd({ fields: { v2: { legacy: { type: "string" } } } }));
    await site.deploy(gained);
    expect((await doctor(gained)).findings).toEqual(matching(/^error crd: .*prunes.*v2 spec.legacy/s));
    expect((await doctor(folder)).findings).toEqual(
      matching(/^note release: .*other schemas/, /^warning crd: .*other schemas than the deployed function/),
    );
    await site.deploy(folder);
    await cluster.installCrd(site.crd({ fields: { v2: { legacy: { type: "string" } } } }), site.endpoint);
    expect((await doctor(folder)).findings).toEqual(matching(/^warning crd: .*drifted/));
  });

  test("it warns of a CA near expiry, and tells a function that is down from both sides", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = site.write();
    const certificate = makeCertificate({ days: 10 });
    const server = await serveFunction(folder, { certificate, env: { CRDSHIFT_SECRET_PATH: "s3cret-s3cret-s3cret" } });
    context.onTestFinished(() => server.stop().finally(certificate.remove));
    await cluster.installCrd(site.crd(), server);
    await site.create("v2", "one");
    expect(await doctor(folder)).toMatchObject({ status: 1, findings: matching(/^warning ca: .*expires in 10 days/) });

    await server.stop();
    const down = await doctor(folder);
    expect(down.findings).toEqual(
      matching(/^error function: Cannot reach/, /^warning ca/, /^error round-trip: .*connection refused/),
    );
    expect(JSON.stringify(down)).not.toContain("s3cret");
  });

  test("it names the object that stalls a list, annotations near the limit, stored versions and old managers", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = await site.deploy(site.write());
    await site.install({ storage: "v1" });
    await site.create("v1", "bad", { note: "poison" });
    await site.apply("gitops", "v1", "large", { legacy: randomBytes(160_000).toString("base64") });
    await site.install();
    // Stored in the other version, this one keeps the list in v1 from being answered without the webhook.
    await site.create("v2", "new", { replicas: 1 });
    site.intercept = ({ body, headers }) =>
      headers["user-agent"]?.includes("kube-apiserver") && body.includes('"name":"new"')
        ? { statusCode: 500 }
        : undefined;
    await cluster.ok("PATCH", site.crdPath, { spec: { names: { categories: ["emptied-caches"] } } });

    const { findings, objects, status } = await doctor(folder);
    expect({ objects, status }).toEqual({ objects: 3, status: 1 });
    expect(findings.slice(0, 4)).toEqual(
      matching(
        /^warning stored-versions: .*v1, v2/,
        /^error objects: .*1 object.*default\/bad/s,
        /^warning annotations: .*default\/large: \d+ bytes in v2/s,
        /^note managers: These clients wrote in v1:.*gitops: 1 object, last at 20/s,
      ),
    );
  });
});

test.for([
  ["leave managedFields out", false],
  ["hold managedFields, as those of 0.1.0 do", true],
] as const)("it finds no stale caches behind another release whose answers %s", async ([, sendsThemBack], context) => {
  const site = await widgetSite(cluster, context);
  // With another release id than the local source gives, doctor must ask the endpoint what the caches should hold.
  const { conversions } = await loadFunction(site.write());
  const handler = createHandler(conversions, { log: () => {}, release: "another" }) as LambdaHandler;
  site.intercept = sendsThemBack ? sendingManagedFieldsBack(handler) : handler;
  await site.install();
  await site.apply("gitops", "v2", "one", { replicas: 7 });
  for (const version of ["v1", "v2"]) {
    const cached = () => cluster.request("GET", `${site.path(version, "one")}?resourceVersion=0`);
    await until("the cache to have it", async () => (await cached()).status === 200);
  }
  const { status, findings } = await doctor(site.write());
  expect({ status, findings }).toEqual({ status: 0, findings: matching(/^note release: /) });
});

test("where single reads come from the cache, it still finds stale caches and a dead function", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = site.write();
  await site.deploy((await site.release(site.crd(), { edit: withoutSizeRule })).folder);
  await site.install();
  await site.create("v2", "one", { replicas: 7 });
  const cached = () => cluster.request("GET", `${site.path("v1", "one")}?resourceVersion=0`);
  await until("the cache to have it", async () => (await cached()).status === 200);
  const findings = async (token: string, ...flags: string[]) => {
    const proxy = await startApiProxy(cluster, token, async ({ method, url }, forward) => {
      if (url === "/version") return { status: 200, text: '{"gitVersion": "v1.38.0"}' };
      if (url === "/metrics") return { status: 403, text: "" };
      return method === "GET" && url.endsWith("/one") ? cluster.request("GET", `${url}?resourceVersion=0`) : forward();
    });
    const args = ["doctor", folder, "--json", "--kubeconfig", proxy.kubeconfig, ...flags];
    const [crd] = JSON.parse((await crdshiftInProcess(args).finally(proxy.stop)).stdout).crds;
    return crd.findings.flatMap(({ severity, check }) =>
      TESTED_ELSEWHERE.includes(check) ? [] : `${severity} ${check}`,
    );
  };

  await site.deploy(folder);
  // This role may only read.
  expect(await findings(cluster.tokens.uninstall)).toEqual(["error caches", "note round-trip"]);
  site.intercept = () => ({ statusCode: 502 });
  expect(await findings(cluster.tokens.uninstall)).toContain("error function");
  expect(await findings(cluster.token, "--skip-direct")).toEqual(["note function", "note caches", "error round-trip"]);
});

// Both figures are times, so a burst of other work on the machine can spoil one attempt.
test("with a delay added to each call, the estimate of a cache fill is within a factor of two", {
  retry: 2,
}, async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  await cluster.installCrd(site.crd(), site.endpoint);
  const count = 150;
  await Promise.all(Array.from({ length: count }, (_, index) => site.create("v2", `w${index}`, { replicas: index })));
  const listed = async () => (await cluster.ok("GET", `${site.path("v1")}?resourceVersion=0`)).items.length === count;
  await until("the cache to catch up", listed);
  // The estimate is of waiting. Concurrent calls, as from 1.37, need a longer delay for that to outweigh the processor.
  const delay = 20 * (await doctor(folder)).concurrentCalls;
  let calls: number[] = [];
  site.intercept = () => {
    calls.push(performance.now());
    return sleep(delay, undefined);
  };

  const report = await doctor(folder);
  expect(report).toMatchObject({
    status: 0,
    objects: count,
    verdict: expect.stringContaining("is near enough for this cluster"),
  });

  calls = [];
  await cluster.ok("PATCH", site.crdPath, { spec: { names: { categories: ["emptied-caches"] } } });
  await until("the cache to fill again", async () => (await listed()) && calls.length >= count);
  const measured = (performance.now() - calls[0]) / 1000;
  console.log(
    `cache fill of ${count} objects: estimated ${report.cacheFillSeconds} s, measured ${measured.toFixed(3)} s`,
  );
  expect(report.cacheFillSeconds / measured).toBeGreaterThan(0.5);
  expect(report.cacheFillSeconds / measured).toBeLessThan(2);
});

test("doctor only reads, and needs all of its documented role", () => {
  expect(new Set(cluster.requests("doctor").map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
  expect(cluster.unusedRights("doctor")).toEqual([]);
});
