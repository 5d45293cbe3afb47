import { randomBytes } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createHandler } from "crdshift/lambda";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { KubeClient } from "../../src/cluster/api/client.ts";
import { crdsCalling } from "../../src/cluster/api/crds.ts";
import { loadFunction } from "../../src/function/load.ts";
import { CLI, crdshift, run } from "../support/cli.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { until } from "../support/cluster.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widget } from "../support/widgets.ts";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const ANNOTATION_LIMIT = 262_144;
/** v1 hides `notes`, and this much of it fits in no annotation. */
const FIELDS = { v2: { notes: { type: "string" } } };
const tooMuch = () => randomBytes(270_000).toString("base64");
const OK = { status: 0 };

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
  const role = parse(docBlocks("runbook.md", "yaml")[0]);
  await cluster.ok("POST", `${RBAC}/clusterroles`, role);
  await cluster.ok("POST", `${RBAC}/clusterrolebindings`, {
    metadata: role.metadata,
    roleRef: { kind: "ClusterRole", name: role.metadata.name },
    subjects: ["wire", "unwire", "uninstall"].map((name) => ({ kind: "ServiceAccount", name, namespace: "default" })),
  });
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
      const prelude = `npx() { [ "$1" = crdshift ] && shift && "${process.execPath}" "${CLI}" "$@"; }\n`;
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
    async policies() {
      const lists = ["validatingadmissionpolicies", "validatingadmissionpolicybindings"].map((plural) =>
        cluster.ok("GET", `${ADMISSION}/${plural}`),
      );
      const names = (await Promise.all(lists)).flatMap(({ items }) => items.map(({ metadata }) => metadata.name));
      return names.filter((name) => name.includes(`.${site.group}.`)).map((name) => name.split(".")[0]);
    },
  };
  await self.redeploy();
  expect(await self.wire(...flags)).toMatchObject(OK);
  return self;
}

describe.concurrent("a guard", () => {
  test("refuses a tenant's object that would not convert, and lists go on working", async (context) => {
    const site = await runbookSite(context);
    await site.follow("--guard");
    const name = `tenant.${site.group}`;
    const rules = [{ apiGroups: [site.group], resources: ["widgets", "widgets/status"], verbs: ["*"] }];
    await cluster.ok("POST", "/api/v1/namespaces/default/serviceaccounts", { metadata: { name } });
    await cluster.ok("POST", `${RBAC}/namespaces/default/roles`, { metadata: { name }, rules });
    await cluster.ok("POST", `${RBAC}/namespaces/default/rolebindings`, {
      metadata: { name },
      roleRef: { kind: "Role", name },
      subjects: [{ kind: "ServiceAccount", name, namespace: "default" }],
    });
    const tenant = { authorization: `Bearer ${await cluster.tokenOf("default", name)}` };
    const write = (method, path, body) => cluster.request(method, path, body, tenant);
    await until(
      "the Role to apply",
      async () => (await site.post("v2", "good", { notes: "a" }, "", tenant)).status === 201,
    );

    const filled = (bytes) => ({ annotations: { a: "x".repeat(bytes - 1) } });
    const create = (version, metadata, spec) =>
      write("POST", site.path(version), {
        ...widget(site.group, version, "", spec),
        metadata: { name: "bad", ...metadata },
      });
    const answers = [
      await create("v2", {}, { notes: tooMuch() }),
      await create("v2", filled(ANNOTATION_LIMIT), { notes: "a" }),
      await create("v1", {}, { legacy: tooMuch() }),
      await write("PATCH", site.path("v2", "good"), { spec: { notes: tooMuch() } }),
      await write("PATCH", site.path("v2", "good"), { metadata: filled(ANNOTATION_LIMIT) }),
      await write("PATCH", `${site.path("v2", "good")}/status`, { status: { readySince: tooMuch() } }),
    ];
    for (const { status, body } of answers) {
      expect([status >= 400, body.message]).toEqual([
        true,
        expect.stringMatching(/conversion webhook .*(bad|good).*annotations/),
      ]);
    }
    // This one converts, but it would gain the default of v2 that v1 lacks, and have no room to hide it.
    expect((await create("v1", filled(ANNOTATION_LIMIT), { size: 1 })).body.message).toContain("no room to hide");
    expect((await create("v1", { name: "large", ...filled(196_000) }, { size: 1 })).status).toBe(201);
    expect((await create("v2", { name: "larger", ...filled(250_000) }, { notes: "a" })).status).toBe(201);
    expect(await site.listed("v1")).toEqual(["good", "large", "larger"]);
  });

  test("follows the storage version without being asked again, and goes with unwire", async (context) => {
    const site = await runbookSite(context, "--guard");
    expect(await site.policies()).toEqual(["v1", "v1"]);
    expect((await site.wire("--guard")).stdout).not.toContain("guard");

    await site.redeploy({ storage: "v1" });
    const dry = await site.wire("--dry-run");
    expect(dry.stdout).toMatch(/guard v2\.\S+ would be installed\n.*guard v1\.\S+ would be removed/s);
    expect(await site.policies()).toEqual(["v1", "v1"]);
    expect(await site.wire()).toMatchObject(OK);
    expect(await site.policies()).toEqual(["v2", "v2"]);
    expect((await site.post("v1", "bad", { legacy: tooMuch() })).body.message).toContain("do not fit in annotations");

    expect((await cluster.run("unwire", site.folder)).status).toBe(1);
    expect(await cluster.run("unwire", site.folder, "--force", "--dry-run")).toMatchObject(OK);
    expect(await site.policies()).toEqual(["v2", "v2"]);
    expect(await cluster.run("unwire", site.folder, "--force")).toMatchObject(OK);
    expect(await site.policies()).toEqual([]);
  });

  test("that crds prints covers every version, is the one that wire wants, and goes only with its CRD", async (context) => {
    const site = await widgetSite(cluster, context);
    const crd = site.crd({ fields: FIELDS });
    // Only the last version hides the notes.
    const [, v2] = crd.spec.versions;
    const [, withoutNotes] = site.crd().spec.versions;
    crd.spec.versions = [{ ...v2, name: "v1", storage: false }, v2, { ...withoutNotes, name: "v3", storage: false }];
    const folder = mkdtempSync(join(cluster.folder, "three-"));
    const source = `import { conversion, link } from "crdshift";
      export default [conversion(${JSON.stringify(crd)}, [link("v1", "v2", []), link("v2", "v3", [])])];`;
    writeFileSync(join(folder, "index.ts"), source);
    await site.deploy(folder);
    const printed = await crdshift(["crds", folder, ...site.flags, "--guard"]);
    expect(await cluster.kubectl(["apply", "--server-side", "-f", "-"], printed.stdout)).toMatchObject(OK);
    await cluster.served(crd);
    const bad = widget(site.group, "v2", "bad", { notes: tooMuch() });
    await until(
      "the guard to apply",
      async () => (await cluster.request("POST", `${site.path("v2")}?dryRun=All`, bad)).status >= 400,
    );
    expect(await cluster.run("wire", folder, ...site.flags, "--guard")).toMatchObject({
      stdout: expect.not.stringContaining("guard"),
      ...OK,
    });

    const policy = `${ADMISSION}/validatingadmissionpolicies/v3.widgets.${site.group}.guard.crdshift.dev`;
    await site.create("v2", "good");
    expect((await cluster.run("uninstall", folder)).status).toBe(1);
    expect((await cluster.request("GET", policy)).status).toBe(200);
    expect(await cluster.run("uninstall", folder, "--force")).toMatchObject(OK);
    expect((await cluster.request("GET", policy)).status).toBe(404);
  });
});

test("a guard is left, with a warning, by someone who may not list policies", async (context) => {
  const site = await runbookSite(context, "--guard");
  // This role may update the CRD, and knows nothing of policies.
  const kubeconfig = cluster.kubeconfigFor({ token: cluster.tokens.migrate });
  expect(await crdshiftInProcess(["unwire", site.folder, "--force", "--kubeconfig", kubeconfig])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("a guard, if there is one, is left"),
  });
  expect(await site.policies()).toEqual(["v1", "v1"]);
});

describe.concurrent("the runbook recovers from", () => {
  test("bad objects, which stall the lists of one version and no other object", async (context) => {
    const site = await runbookSite(context);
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
    const site = await runbookSite(context);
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

// It lifts the guards of the whole cluster, so it runs alone.
test("the runbook recovers from a function that is down, under a guard that stops every write", async (context) => {
  const site = await runbookSite(context, "--guard");
  await site.create("v1", "a", { size: 3, legacy: "kept" });
  await site.create("v2", "doomed");
  site.intercept(() => ({ statusCode: 502, body: "Internal Server Error" }));
  expect((await cluster.request("GET", site.path("v1", "a"))).body.message).toMatch(/conversion webhook for .* failed/);
  expect((await site.post("v2", "b", {})).status).toBeGreaterThanOrEqual(400);
  await cluster.ok("DELETE", site.path("v2", "doomed"));

  await site.follow("kubectl delete validatingadmissionpolicybindings");
  await until("the storage version to take writes", async () => (await site.post("v2", "b", {})).status === 201);

  const elsewhere = await startFunctionUrl(
    createHandler((await loadFunction(site.folder)).conversions, { log: () => {} }),
  );
  context.onTestFinished(elsewhere.stop);
  writeFileSync(join(site.cwd, "ca.crt"), elsewhere.ca);
  await site.follow('--url "$URL"', { URL: elsewhere.url });
  expect(await site.listed("v1")).toEqual(["a", "b"]);
  expect((await site.get("v1", "a")).spec).toEqual({ size: 3, legacy: "kept" });
  expect(await site.policies()).toEqual(["v1", "v1"]);
});
