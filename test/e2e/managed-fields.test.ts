import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHandler } from "crdshift/lambda";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Untyped } from "../../src/core/crd/crd.ts";
import { loadFunction } from "../../src/function/load.ts";
import { APPLY, type Cluster, resourcePath, startCluster } from "../support/cluster.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { type LambdaHandler, objectsOf, sendingManagedFieldsBack } from "../support/managed-fields.ts";
import { widget, widgetCrd, writeWidgets } from "../support/widgets.ts";

// The webhook leaves `managedFields` out of its answers, because the API server ignores them there. To show that, the same
// writes go to two kinds: one has our webhook as it is, and the webhook of the other also sends `managedFields` back.

const folder = mkdtempSync(join(tmpdir(), "crdshift-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Serves a CRD's function, and counts the objects that come and go with `managedFields`. */
async function serve(crd: Untyped, sendsThemBack: boolean) {
  const { conversions } = await loadFunction(writeWidgets(join(folder, crd.spec.group), [crd]));
  const ours = createHandler(conversions, { log: () => {} }) as LambdaHandler;
  const handler = sendsThemBack ? sendingManagedFieldsBack(ours) : ours;
  const count = (objects: Untyped[]) => objects.filter(({ metadata }) => metadata.managedFields).length;
  const withManagers = { asked: 0, answered: 0 };
  const endpoint = await startFunctionUrl(async (event) => {
    const result = await handler(event);
    withManagers.asked += count(objectsOf(event));
    withManagers.answered += count(JSON.parse(result.body as string).response.convertedObjects);
    return result;
  });
  onTestFinished(endpoint.stop);
  return { endpoint, withManagers };
}

/** What each manager owns, without the kind's group and the time, in which the two kinds differ. */
function ownership({ metadata }: Untyped) {
  return Object.fromEntries(
    metadata.managedFields.map(({ time: _, manager, apiVersion, ...entry }) => [
      manager,
      { ...entry, version: apiVersion.split("/")[1] },
    ]),
  );
}

/** Has managers of both versions write one object. Gives each write's outcome, and the object after it. */
async function writeInTurns(cluster: Cluster, crd: Untyped) {
  const path = (version: string) => resourcePath(crd, version, "shared");
  const apply = (version: string, query: string, spec: object) =>
    cluster.request("PATCH", `${path(version)}?${query}`, widget(crd.spec.group, version, "shared", spec), APPLY);
  const writes = {
    create: () => apply("v1", "fieldManager=old", { size: 1, note: "only in v1", ports: [{ name: "web", port: 80 }] }),
    add: () => apply("v2", "fieldManager=new", { timeoutSeconds: 5, network: { ports: [{ name: "dns" }] } }),
    conflictInV2: () => apply("v2", "fieldManager=rival", { replicas: 2 }),
    conflictInV1: () => apply("v1", "fieldManager=rival", { timeout: "9s" }),
    force: () => apply("v2", "fieldManager=rival&force=true", { replicas: 2 }),
    patch: () => cluster.request("PATCH", `${path("v1")}?fieldManager=editor`, { spec: { counter: 1 } }),
    status: () => cluster.request("PATCH", `${path("v2")}/status?fieldManager=controller`, { status: { state: "Up" } }),
    prune: () => apply("v1", "fieldManager=old", { note: "only in v1" }),
  };
  const steps: Untyped = {};
  for (const [name, write] of Object.entries(writes)) {
    const { status, body } = await write();
    const [v1, v2] = [await cluster.ok("GET", path("v1")), await cluster.ok("GET", path("v2"))];
    const stored = JSON.parse(await cluster.stored(crd, "shared"));
    for (const view of [v1, v2]) expect(view.metadata.managedFields, name).toEqual(stored.metadata.managedFields);
    const conflicts = body.details?.causes.map(({ message, field }) => `${message} at ${field}`);
    steps[name] = { status, conflicts, owners: ownership(stored), v1: v1.spec, v2: v2.spec };
  }
  return steps;
}

describe.each(["1.34", "1.29"] as const)("kube-apiserver %s", (version) => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ version });
  });
  afterAll(() => cluster?.stop());

  async function run(storage: string, sendsThemBack: boolean) {
    const crd = widgetCrd(`${sendsThemBack ? "with" : "without"}-${storage}.example.com`, { storage });
    const { endpoint, withManagers } = await serve(crd, sendsThemBack);
    await cluster.installCrd(crd, endpoint);
    return { steps: await writeInTurns(cluster, crd), ...withManagers };
  }

  test.for(["v1", "v2"])(
    "with %s stored, managers, conflicts and ownership are the same without managedFields in the answers",
    async (storage) => {
      const [ours, sentBack] = await Promise.all([run(storage, false), run(storage, true)]);
      expect(ours.asked).toBeGreaterThan(0);
      expect(ours.answered).toBe(0);
      expect(sentBack.answered).toBeGreaterThan(0);
      expect(ours.steps).toEqual(sentBack.steps);

      const { conflictInV1, conflictInV2, force, prune } = ours.steps;
      expect(conflictInV2).toMatchObject({ status: 409, conflicts: ['conflict with "old" at .spec.size'] });
      expect(conflictInV1).toMatchObject({ status: 409, conflicts: ['conflict with "new" at .spec.timeoutSeconds'] });
      expect(conflictInV1.owners.old.fieldsV1["f:spec"]).toHaveProperty("f:size");
      expect(force.owners.old.fieldsV1["f:spec"]).not.toHaveProperty("f:size");
      expect(force.owners.rival.fieldsV1).toEqual({ "f:spec": { "f:replicas": {} } });
      expect(Object.keys(prune.owners).sort()).toEqual(["controller", "editor", "new", "old", "rival"]);
      expect(prune.v1).toEqual({ size: 2, note: "only in v1", timeout: "5s", counter: 1, ports: [{ name: "dns" }] });
    },
  );
});
