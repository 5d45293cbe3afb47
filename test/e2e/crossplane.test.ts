import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHandler } from "crdshift/lambda";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { loadFunction } from "../../src/function/load.ts";
import { crdshift } from "../support/cli.ts";
import { CRDS } from "../support/cluster.ts";
import { startCrossplane, XRDS } from "../support/crossplane.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { serveFunction } from "../support/webhook-process.ts";

const EXAMPLE = "functions/databases";
const [{ manifest: exampleXrd }] = readCrds([`${EXAMPLE}/crds`]);
const ok = { status: 0 };
const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) });

let cluster: ManagedCluster;
let crossplane: Awaited<ReturnType<typeof startCrossplane>>;
let withoutCrossplane: object;

beforeAll(async () => {
  cluster = await startManagedCluster();
  // Everything but changing or deleting a CRD, which commands must leave to Crossplane.
  const rules = [
    { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: ["get"] },
    { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions/status"], verbs: ["patch"] },
    { apiGroups: ["apiextensions.crossplane.io"], resources: ["*"], verbs: ["get", "create", "update"] },
    { apiGroups: ["admissionregistration.k8s.io"], resources: ["*"], verbs: ["get", "create", "patch", "delete"] },
    { apiGroups: ["example.com", "old.io", "new.io", "moved.io"], resources: ["*"], verbs: ["get", "list", "patch"] },
  ];
  const rbac = "/apis/rbac.authorization.k8s.io/v1";
  await cluster.grant("others", "example.com");
  await cluster.ok("POST", `${rbac}/clusterroles`, { metadata: { name: "xrds" }, rules });
  await cluster.ok("POST", `${rbac}/clusterrolebindings`, {
    ...{ metadata: { name: "xrds" }, roleRef: { kind: "ClusterRole", name: "xrds" } },
    subjects: [{ kind: "Group", name: "system:serviceaccounts" }],
  });
  withoutCrossplane = await cluster.run("wire", EXAMPLE, "--url", "https://127.0.0.1:1/convert");
  crossplane = await startCrossplane(cluster);
});

afterAll(async () => {
  await crossplane?.stop();
  await cluster?.stop();
});

let releases = 0;

/** A function of the example's XRD in another group, with an endpoint of its own. */
async function release(group, edit = (xrd) => xrd) {
  const xrd = edit(JSON.parse(JSON.stringify(exampleXrd).replaceAll("example.com", group)));
  const folder = join(cluster.folder, `release-${++releases}`);
  mkdirSync(folder);
  writeFileSync(
    join(folder, "index.ts"),
    `import { conversion, link, move } from "crdshift";
    export default conversion(${JSON.stringify(xrd)}, [link("v1alpha1", "v1", [move("spec.parameters.storageGB", "spec.storage.gigabytes")])]);`,
  );
  const endpoint = await startFunctionUrl(createHandler((await loadFunction(folder)).conversions, { log: () => {} }));
  onTestFinished(endpoint.stop);
  return { folder, url: endpoint.url, args: [folder, "--url", endpoint.url, "--ca-file", endpoint.caFile] };
}

const objects = (group, kind, version) =>
  `/apis/${group}/${version}${kind === "Database" ? "/namespaces/default" : ""}/${kind.toLowerCase()}s`;
const create = (group, kind, version, spec, path = objects(group, kind, version)) =>
  cluster.ok("POST", path, { apiVersion: `${group}/${version}`, kind, metadata: { name: "a" }, spec });
const read = (group, kind, version) => cluster.ok("GET", `${objects(group, kind, version)}/a`);
const crdsOf = (group) =>
  Promise.all(["xdatabases", "databases"].map((plural) => cluster.ok("GET", `${CRDS}/${plural}.${group}`)));
const urlsOf = async (group) => (await crdsOf(group)).map(({ spec }) => spec.conversion.webhook?.clientConfig.url);

test("wire says so when the cluster has no Crossplane", () => {
  expect(withoutCrossplane).toMatchObject(refusal("does not serve apiextensions.crossplane.io/v1. Install"));
});

test("the example is wired through its XRD, and a composite and a claim are written in one version and read in another", async () => {
  const webhook = await serveFunction(EXAMPLE);
  onTestFinished(() => webhook.stop());
  const endpoint = ["--url", webhook.url, "--ca-file", webhook.caFile];
  expect(await cluster.run("wire", EXAMPLE, ...endpoint)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("xdatabases.example.com created\ndatabases.example.com created"),
  });
  expect(await urlsOf("example.com")).toEqual([webhook.url, webhook.url]);

  const theirs = { compositionRef: { name: "aws" }, publishConnectionDetailsTo: { name: "vault" } };
  const conditions = [
    { type: "Ready", status: "True", reason: "Available", lastTransitionTime: "2030-01-01T00:00:00Z" },
  ];
  for (const kind of ["XDatabase", "Database"]) {
    await create("example.com", kind, "v1alpha1", { parameters: { engine: "mysql", storageGB: 20 }, ...theirs });
    const v1 = await read("example.com", kind, "v1");
    expect(v1.spec).toMatchObject({ engine: "MySQL", storage: { gigabytes: 20 }, ...theirs });
    expect(v1.metadata.annotations).toBeUndefined();
    await cluster.ok("PUT", `${objects("example.com", kind, "v1")}/a/status`, {
      ...v1,
      status: { endpoint: "db", conditions },
    });
    expect((await read("example.com", kind, "v1alpha1")).status).toEqual({ address: "db", conditions });
  }

  // The fields in which this Crossplane differs from ours are neither drift nor loss.
  expect(await cluster.run("wire", EXAMPLE, ...endpoint)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("databases.example.com unchanged"),
  });
  expect(await cluster.run("diff", EXAMPLE)).toMatchObject(ok);
  const doctor = await cluster.run("doctor", EXAMPLE, "--json");
  expect(doctor).toMatchObject(ok);
  expect(doctor.stdout).not.toMatch(/"(warning|error)"/);
  expect(await cluster.run("uninstall", EXAMPLE, "--force")).toMatchObject(
    refusal("kubectl delete xrd xdatabases.example.com"),
  );

  // What crds prints is what wire has written, so applying it changes nothing.
  const { stdout } = await crdshift(["crds", EXAMPLE, ...endpoint]);
  const applied = await cluster.kubectl(
    ["apply", "--server-side", "-ojsonpath={.items[*].metadata.generation}", "-f-"],
    stdout,
  );
  expect(applied).toMatchObject({ status: 0, stdout: "1 1 1 1 1" });
});

test("a new release is compared, restored, refreshed, retired and unwired for both kinds at once", async () => {
  const group = "old.io";
  const first = await release(group);
  expect(await cluster.run("wire", ...first.args)).toMatchObject(ok);
  await create(group, "XDatabase", "v1", { storage: { gigabytes: 1 } });
  await create(group, "Database", "v1", { highlyAvailable: true });
  await cluster.ok("PATCH", `${objects(group, "Database", "v1alpha1")}/a`, {
    spec: { parameters: { engine: "mysql" } },
  });

  const lossy = await release(group, (xrd) => {
    delete xrd.spec.versions[1].schema.openAPIV3Schema.properties.spec.properties.highlyAvailable;
    return xrd;
  });
  expect(await cluster.run("wire", ...lossy.args, "--kind", "XDatabase")).toMatchObject(
    refusal(/\bdatabases.old.io: .*spec.highlyAvailable/s),
  );
  const claimless = await release(group, (xrd) => ({ ...xrd, spec: { ...xrd.spec, claimNames: undefined } }));
  expect(await cluster.run("wire", ...claimless.args)).toMatchObject(refusal("offers the claim databases.old.io"));
  expect(await cluster.run("unwire", claimless.folder, "--force")).toMatchObject(
    refusal("and with it databases.old.io"),
  );
  const [composite] = await crdsOf(group);
  const plain = await release(group, () => composite);
  expect(await cluster.run("wire", ...plain.args)).toMatchObject(refusal("belongs to the XRD xdatabases.old.io"));
  expect(await urlsOf(group)).toEqual([first.url, first.url]);

  const second = await release(group);
  expect(await cluster.run("wire", ...second.args, "--conversion-only")).toMatchObject(ok);
  expect(await urlsOf(group)).toEqual([second.url, second.url]);
  expect(await cluster.run("unwire", second.folder, "--restore")).toMatchObject(ok);
  expect(await urlsOf(group)).toEqual([first.url, first.url]);

  const generations = async () => (await crdsOf(group)).map(({ metadata }) => metadata.generation);
  const before = await generations();
  expect(await cluster.run("wire", ...first.args, "--refresh")).toMatchObject(ok);
  expect(await generations()).toEqual(before.map((generation) => generation + 2));

  // Only the claim has something to lose, and that keeps the version served for the composite too.
  const served = async () => (await crdsOf(group)).map(({ spec }) => spec.versions[0].served);
  expect(await cluster.retiring("migrate", first.folder, "--retire", "v1alpha1")).toMatchObject(
    refusal("databases.old.io: v1alpha1 is not retired"),
  );
  expect(await served()).toEqual([true, true]);
  expect(await cluster.retiring("migrate", first.folder, "--retire", "v1alpha1", "--yes")).toMatchObject(ok);
  expect(await served()).toEqual([false, false]);
  expect((await read(group, "Database", "v1")).metadata.annotations).toBeUndefined();

  expect(await cluster.run("unwire", first.folder)).toMatchObject(ok);
  expect(await urlsOf(group)).toEqual([undefined, undefined]);
});

test("wire moves referenceable only once no composite would be left on a Composition of the old version", async () => {
  const group = "moved.io";
  const compositions = "/apis/apiextensions.crossplane.io/v1/compositions";
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await cluster.installCrd({
    ...{ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
    metadata: { name: "compositions.apiextensions.crossplane.io" },
    spec: {
      ...{
        group: "apiextensions.crossplane.io",
        scope: "Cluster",
        names: { kind: "Composition", plural: "compositions" },
      },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  const typed = (version) => ({ spec: { compositeTypeRef: { apiVersion: `${group}/${version}`, kind: "XDatabase" } } });
  const head = { apiVersion: "apiextensions.crossplane.io/v1", kind: "Composition", metadata: { name: "aws" } };
  await cluster.ok("POST", compositions, { ...head, ...typed("v1alpha1") });
  const old = await release(group, (xrd) => {
    for (const version of xrd.spec.versions) version.referenceable = version.name === "v1alpha1";
    return xrd;
  });
  expect(await cluster.run("wire", ...old.args)).toMatchObject(ok);
  const claimRef = { apiVersion: `${group}/v1alpha1`, kind: "Database", namespace: "default", name: "a" };
  await create(group, "XDatabase", "v1alpha1", { compositionRef: { name: "aws" }, claimRef });

  const moved = await release(group);
  expect(await cluster.run("wire", ...moved.args)).toMatchObject(
    refusal(/would stop.*compositions\/aws, for v1alpha1: 1 composite/s),
  );
  await cluster.ok("PATCH", `${compositions}/aws`, typed("v1"));
  expect(await cluster.run("doctor", old.folder)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("have stopped"),
  });
  expect(await cluster.run("wire", ...moved.args)).toMatchObject(ok);
  expect((await read(group, "XDatabase", "v1")).spec.claimRef.apiVersion).toBe(`${group}/v1`);
});

test("a namespaced v2 XRD is wired, and doctor notices when Crossplane does not follow it", async () => {
  const group = "new.io";
  const { args, folder } = await release(group, (xrd) => ({
    ...xrd,
    apiVersion: "apiextensions.crossplane.io/v2",
    spec: { ...xrd.spec, claimNames: undefined },
  }));
  expect(await cluster.run("wire", ...args)).toMatchObject(ok);
  const path = (version) => `/apis/${group}/${version}/namespaces/default/xdatabases`;
  const own = { crossplane: { compositionRef: { name: "aws" }, compositionUpdatePolicy: "Manual" } };
  await create(group, "XDatabase", "v1", { storage: { gigabytes: 1 }, ...own }, path("v1"));
  expect((await cluster.ok("GET", `${path("v1alpha1")}/a`)).spec).toEqual({ parameters: { storageGB: 1 }, ...own });

  crossplane.pause(true);
  onTestFinished(() => crossplane.pause(false));
  const moved = { spec: { conversion: { webhook: { clientConfig: { url: "https://127.0.0.1:1/convert" } } } } };
  await cluster.ok("PATCH", `${XRDS}/xdatabases.${group}`, moved);
  expect(await cluster.run("doctor", folder)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("conversion block of its XRD"),
  });
});
