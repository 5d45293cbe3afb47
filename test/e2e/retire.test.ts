import { readPreserved } from "crdshift";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApiProxy } from "../support/api-proxy.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { startGarbageCollector, until } from "../support/cluster.ts";
import { chartOf, helm } from "../support/helm.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widget } from "../support/widgets.ts";

const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const refusal = (pattern) => ({ status: 1, output: expect.stringMatching(pattern) });

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
});
afterAll(() => cluster?.stop());

async function run(command, ...args) {
  const { status, stdout, stderr } = await cluster.retiring(command, ...args);
  return { status, output: stdout + stderr };
}

const unserved = (crd) => ({
  ...crd,
  spec: { ...crd.spec, versions: crd.spec.versions.map((version) => ({ ...version, served: version.name !== "v1" })) },
});
const served = async (site) => (await site.live()).spec.versions.map((version) => version.served);

async function deny(site, versions, expression, resources = ["widgets"]) {
  const rule = { apiGroups: [site.group], apiVersions: versions, resources, operations: ["CREATE", "UPDATE"] };
  const metadata = { name: site.group };
  const spec = {
    matchConstraints: { resourceRules: [rule] },
    validations: [{ expression, message: "Not on Fridays." }],
  };
  const binding = { metadata, spec: { policyName: site.group, validationActions: ["Deny"] } };
  await cluster.ok("POST", `${ADMISSION}/validatingadmissionpolicies`, { metadata, spec });
  await cluster.ok("POST", `${ADMISSION}/validatingadmissionpolicybindings`, binding);
}

test("a kind with children, a Helm release and a policy loses v1 by what the commands print, and nothing breaks", async (context) => {
  const site = await widgetSite(cluster, context);
  const release = (version, spec) => chartOf(widget(site.group, version, "released", spec));
  expect(await run("wire", await site.deploy(site.write(site.crd({ storage: "v1" }))), ...site.flags)).toMatchObject({
    status: 0,
  });
  await helm(cluster, "install", "shop", release("v1", { size: 1 }), "--server-side=false");
  const { metadata } = await site.create("v1", "owner", { size: 2 });
  const ownerReferences = [{ apiVersion: `${site.group}/v1`, kind: "Widget", name: "owner", uid: metadata.uid }];
  await cluster.ok("POST", CONFIG_MAPS, { metadata: { name: "child", ownerReferences } });
  await cluster.ok("POST", site.path("v1"), {
    ...widget(site.group, "v1", ""),
    metadata: { name: "part", ownerReferences },
  });
  await deny(site, ["v1"], "!has(object.spec.size) || object.spec.size < 10");
  const folder = site.write();
  expect(await run("wire", folder, ...site.flags)).toMatchObject({ status: 0 });

  const table = async () =>
    (await run("doctor", folder)).output
      .match(/^ {2}v1 .*/m)[0]
      .trim()
      .split(/ {2,}/);
  const needs = "2 clients, 2 owner references, 1 Helm release, 1 admission rule";
  expect(await table()).toEqual(["v1", "served", `stored objects, ${needs}`, "crdshift migrate FUNCTION"]);
  expect(await run("migrate", folder)).toMatchObject({ status: 0 });
  expect(await table()).toEqual(["v1", "served", needs, "move what needs it to v2"]);

  const named =
    /Helm releases.*default\/shop.*helm upgrade.*validatingadmissionpolicies site-\d+\.example\.com.*--force/s;
  expect(await run("migrate", folder, "--retire", "v1", "--yes")).toMatchObject(refusal(named));
  const stopping = [site.write(unserved(site.crd())), ...site.flags];
  expect(await run("wire", ...stopping)).toMatchObject(refusal(named));
  expect(await run("wire", ...stopping)).toMatchObject(refusal(/2 owner references.*configmaps default\/child/s));
  expect(await served(site)).toEqual([true, true]);

  // A patch on the client that changes nothing leaves Helm's field manager in v1.
  await helm(cluster, "upgrade", "shop", release("v2", { replicas: 1 }), "--server-side=false");
  await cluster.ok("PATCH", `${ADMISSION}/validatingadmissionpolicies/${site.group}`, [
    { op: "replace", path: "/spec/matchConstraints/resourceRules/0/apiVersions", value: ["v2"] },
    {
      op: "replace",
      path: "/spec/validations/0/expression",
      value: "!has(object.spec.replicas) || object.spec.replicas < 10",
    },
  ]);
  expect((await table()).slice(2)).toEqual(["2 clients, 2 owner references", "crdshift migrate FUNCTION --retire v1"]);
  expect(await run("migrate", folder, "--retire", "v1", "--dry-run")).toMatchObject({
    status: 0,
    output: expect.stringContaining("v1 would no longer be served"),
  });
  expect(await run("migrate", folder, "--retire", "v1")).toMatchObject(
    refusal(/wrote in v1:.*helm: 1 object, last at 20.*--yes/s),
  );
  expect(await run("migrate", folder, "--retire", "v1", "--yes")).toMatchObject({
    status: 0,
    output: expect.stringContaining("2 owner references updated to v2"),
  });
  const last = await site.deploy(site.write(site.crd({ versions: ["v2"] })));
  expect(await run("wire", last, ...site.flags)).toMatchObject({
    status: 0,
    output: expect.stringContaining("proved: no owner reference, Helm release or admission rule needs"),
  });
  expect(await run("doctor", last)).toMatchObject({ status: 0 });

  startGarbageCollector(cluster);
  await cluster.ok("DELETE", site.path("v2", "owner"));
  for (const path of [`${CONFIG_MAPS}/child`, site.path("v2", "part")]) {
    await until(`${path} to be collected`, async () => (await cluster.request("GET", path)).status === 404);
  }
  await helm(cluster, "upgrade", "shop", release("v2", { replicas: 3 }));
  expect((await site.get("v2", "released")).spec.replicas).toBe(3);
  await expect(helm(cluster, "upgrade", "shop", release("v2", { replicas: 30 }))).rejects.toThrow("Not on Fridays.");
});

test("what the rights do not show is named, and stops a retirement unless it is forced", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  expect(await run("wire", folder, ...site.flags)).toMatchObject({ status: 0 });
  const unseen = /not examined in kinds that this user may not list: .* and \d+ more.*crdshift-retire/s;
  expect((await cluster.run("doctor", folder)).stdout).toMatch(unseen);
  expect((await cluster.run("doctor", folder)).stdout).toContain("Healthy, as far as it was examined");
  expect(await cluster.run("migrate", folder, "--retire", "v1", "--yes")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(unseen),
  });
  const stopping = [site.write(unserved(site.crd())), ...site.flags];
  expect(await cluster.run("wire", ...stopping)).toMatchObject({ status: 1, stderr: expect.stringMatching(unseen) });
  expect(await cluster.run("wire", ...stopping, "--force", "--dry-run")).toMatchObject({ status: 0 });
  expect(await served(site)).toEqual([true, true]);
  expect(await cluster.run("migrate", folder, "--retire", "v1", "--force")).toMatchObject({ status: 0 });
  expect(await served(site)).toEqual([false, true]);
});

test("doctor finds what a version that went too early has broken", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  await site.install();
  const { metadata } = await site.create("v2", "owner");
  const ownerReferences = [{ apiVersion: `${site.group}/v1`, kind: "Widget", name: "owner", uid: metadata.uid }];
  await cluster.ok("POST", CONFIG_MAPS, { metadata: { name: "leaking", ownerReferences } });
  await cluster.installCrd(unserved(site.crd()), site.endpoint);
  expect(await run("doctor", folder)).toMatchObject(
    refusal(/error: Without v1, the garbage collector.*default\/leaking.*--retire v1/s),
  );
  expect(await run("migrate", folder, "--retire", "v1")).toMatchObject({ status: 0 });
  expect((await cluster.ok("GET", `${CONFIG_MAPS}/leaking`)).metadata.ownerReferences[0].apiVersion).toBe(
    `${site.group}/v2`,
  );
});

test("a value that a client writes after the listing is not deleted", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  expect(await run("wire", folder, ...site.flags)).toMatchObject({ status: 0 });
  await Promise.all(["listed", "changed"].map((name) => site.create("v1", name, { legacy: "old" })));
  const proxy = await startApiProxy(cluster, cluster.tokens["migrate-retiring"], async ({ method, url }, forward) => {
    // The first write after the prompt stops serving the version.
    if (method === "PUT" && !url.includes("dryRun")) {
      await cluster.ok("PATCH", site.path("v1", "changed"), { spec: { legacy: "new", note: "new" } });
    }
    return forward();
  });
  context.onTestFinished(proxy.stop);
  expect(
    await crdshiftInProcess(["migrate", folder, "--retire", "v1", "--yes", "--kubeconfig", proxy.kubeconfig]),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("after they were listed. Those were kept."),
  });
  const held = async (name) =>
    readPreserved(await site.stored(name))
      .flatMap(({ paths }) => paths)
      .sort();
  expect([await held("listed"), await held("changed")]).toEqual([[], ["spec.legacy", "spec.note"]]);
  expect(await run("migrate", folder, "--retire", "v1")).toMatchObject(refusal(/spec\.note: 1 object/));
});

test("a CRD that Helm owns is left to Helm, whose next upgrade has no conflict", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  const clientConfig = { url: site.endpoint.url, caBundle: btoa(site.endpoint.ca) };
  const conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1"], clientConfig } };
  const upgrade = (crd) =>
    helm(cluster, "upgrade", "--install", "crds", chartOf({ ...crd, spec: { ...crd.spec, conversion } }));
  await upgrade(site.crd());
  await cluster.served(site.crd());
  await site.create("v1", "one", { legacy: "old" });

  const retire = () => run("migrate", folder, "--retire", "v1", "--yes");
  expect(await retire()).toMatchObject(refusal(/the Helm release crds owns the CRD\. Set served: false for v1 there/));
  expect((await site.get("v1", "one")).spec.legacy).toBe("old");
  await upgrade(unserved(site.crd()));
  expect(await retire()).toMatchObject({ status: 0 });
  expect(readPreserved(await site.stored("one"))).toEqual([]);
  await upgrade(site.crd({ versions: ["v2"] }));
  expect((await site.apply("gitops", "v2", "one", { replicas: 1 })).status).toBe(200);
});

test("a policy that denies migrate's write is quoted, also by a dry run", async (context) => {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write());
  await site.install({ storage: "v1" });
  await site.create("v1", "one");
  await site.install();
  await deny(site, ["*"], "oldObject == null", ["widgets", "widgets/status"]);
  await until(
    "the policy",
    async () => (await cluster.request("PATCH", `${site.path("v2", "one")}?dryRun=All`, {})).status === 422,
  );
  for (const flags of [["--dry-run"], []]) {
    expect(await run("migrate", folder, ...flags)).toMatchObject(
      refusal(/default\/one: .*denied request: Not on Fridays\./),
    );
  }
  expect((await site.live()).status.storedVersions).toEqual(["v1", "v2"]);
});
