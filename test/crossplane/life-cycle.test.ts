import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { startCluster, startGarbageCollector, until } from "../support/cluster.ts";
import { serveFunction } from "../support/webhook-process.ts";
import { FUNCTION, runCrossplane } from "./crossplane.ts";

const [{ manifest: example }] = readCrds(["functions/databases/crds"]);
const RULES = `link("v1alpha1", "v1", [
  move("spec.parameters.engine", "spec.engine", enumMap({ postgres: "PostgreSQL", mysql: "MySQL" })),
  move("spec.parameters.storageGB", "spec.storage.gigabytes"),
  move("status.address", "status.endpoint"),
])`;

/** A function of the example's XRD with these versions, and its running release. */
async function release(referenceable, names = ["v1alpha1", "v1"]) {
  const versions = example.spec.versions
    .filter(({ name }) => names.includes(name))
    .map((version) => ({ ...version, referenceable: version.name === referenceable }));
  const folder = tempFolder();
  writeFileSync(
    join(folder, "index.ts"),
    `import { conversion, enumMap, link, move } from "crdshift";
    export default conversion(${JSON.stringify({ ...example, spec: { ...example.spec, versions } })}, [${names.length > 1 ? RULES : ""}]);`,
  );
  const webhook = await serveFunction(folder);
  onTestFinished(() => webhook.stop());
  return { folder, args: [folder, "--url", webhook.url, "--ca-file", webhook.caFile] };
}

const composition = (version) =>
  JSON.stringify({
    ...{ apiVersion: "apiextensions.crossplane.io/v1", kind: "Composition", metadata: { name: "settings" } },
    spec: {
      compositeTypeRef: { apiVersion: `example.com/${version}`, kind: "XDatabase" },
      pipeline: [{ step: "render", functionRef: { name: FUNCTION } }],
    },
  });

test("claims and composites go from v1alpha1 to v1, and stay bound and synced", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  await runCrossplane(cluster);
  startGarbageCollector(cluster);
  const run = async (...args) => {
    const { status, stdout, stderr } = await crdshift(args, { env: { KUBECONFIG: cluster.kubeconfig } });
    return { status, output: stdout + stderr };
  };
  const succeeds = async (...args) => {
    const { status, output } = await run(...args);
    expect(status, output).toBe(0);
  };
  const claims = (version) => `/apis/example.com/${version}/namespaces/default/databases`;
  const composites = (version) => `/apis/example.com/${version}/xdatabases`;
  const list = async (path) => (await cluster.ok("GET", path)).items;
  const composed = () => list("/api/v1/namespaces/default/configmaps");

  /** A change of each claim reaches its composite, and Crossplane calls both synced at their new generations. */
  async function areSynced(gigabytes) {
    for (const { metadata } of await list(claims("v1"))) {
      await cluster.ok("PATCH", `${claims("v1")}/${metadata.name}`, { spec: { storage: { gigabytes } } });
    }
    const isSynced = ({ metadata, spec, status }) =>
      spec.storage?.gigabytes === gigabytes &&
      status?.conditions?.some(
        (one) => one.type === "Synced" && one.status === "True" && one.observedGeneration === metadata.generation,
      );
    let all = [];
    await until("Crossplane to sync", async () => {
      all = [...(await list(claims("v1"))), ...(await list(composites("v1")))];
      return all.length === 4 && all.every(isSynced);
    }).catch((error) => {
      throw new Error(
        `${error.message}\n${JSON.stringify(all.map(({ status }) => status?.conditions?.map(({ message }) => message)))}`,
      );
    });
  }
  const hidden = async () =>
    (await list(composites("v1"))).map(({ spec }) => [spec.claimRef.name, spec.highlyAvailable]).sort();

  await succeeds("wire", ...(await release("v1alpha1")).args);
  await cluster.kubectl(["create", "-f-"], composition("v1alpha1"));
  const claim = (version, name, spec) => ({
    apiVersion: `example.com/${version}`,
    kind: "Database",
    metadata: { name },
    spec,
  });
  await cluster.ok("POST", claims("v1alpha1"), claim("v1alpha1", "old", { parameters: { engine: "mysql" } }));
  await cluster.ok("POST", claims("v1"), claim("v1", "new", { engine: "MySQL", highlyAvailable: true }));
  await areSynced(1);
  expect(await hidden()).toEqual([
    ["new", true],
    ["old", undefined],
  ]);
  await cluster.ok("PATCH", `${claims("v1")}/new`, { spec: { highlyAvailable: null } });
  await cluster.ok("PATCH", `${claims("v1")}/old`, { spec: { highlyAvailable: true } });
  await areSynced(2);
  expect(await hidden()).toEqual([
    ["new", undefined],
    ["old", true],
  ]);

  const moved = await release("v1");
  expect(await run("wire", ...moved.args)).toMatchObject({
    status: 1,
    output: expect.stringMatching(
      /would stop.*compositions\/settings, for v1alpha1: 2 composites.*kubectl replace --force/s,
    ),
  });
  expect(await cluster.kubectl(["replace", "--force", "-f-"], composition("v1"))).toMatchObject({ status: 0 });
  await succeeds("wire", ...moved.args);
  await areSynced(3);
  await succeeds("migrate", moved.folder);
  await succeeds("migrate", moved.folder, "--retire", "v1alpha1", "--yes");
  const last = await release("v1", ["v1"]);
  await succeeds("wire", ...last.args);
  await areSynced(4);
  expect(await hidden()).toEqual([
    ["new", undefined],
    ["old", true],
  ]);
  await succeeds("doctor", last.folder);

  expect(await composed()).toHaveLength(2);
  await cluster.ok("DELETE", claims("v1"));
  await until(
    "all to be deleted",
    async () => [...(await list(claims("v1"))), ...(await list(composites("v1"))), ...(await composed())].length === 0,
  );
});
