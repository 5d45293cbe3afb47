import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPreserved } from "crdshift";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApiProxy } from "../support/api-proxy.ts";
import { CLI } from "../support/cli.ts";
import { crdshiftInProcess as crdshift } from "../support/cli-in-process.ts";
import { until } from "../support/cluster.ts";
import { startDaemon } from "../support/daemon.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";

let cluster: ManagedCluster;

beforeAll(async () => {
  // Pages must come from etcd, so that compacting it expires a continue token.
  cluster = await startManagedCluster({ flags: ["--feature-gates=ListFromCacheSnapshot=false"] });
});
afterAll(() => cluster?.stop());

const managers = ({ metadata }) =>
  Object.fromEntries(metadata.managedFields.map(({ manager, apiVersion }) => [manager, apiVersion.split("/")[1]]));
const names = (count) => Array.from({ length: count }, (_, index) => `w${index}`);

/** A site whose objects, made by `populate`, are stored in v1, while v2 has become the storage version. */
async function dueForMigration(context, populate, options = {}) {
  const site = await widgetSite(cluster, context);
  const folder = await site.deploy(site.write(site.crd(options)));
  await site.install({ ...options, storage: "v1" });
  await populate(site);
  await site.install(options);
  const proxied = async (handle) => {
    const proxy = await startApiProxy(cluster, cluster.tokens.migrate, handle);
    context.onTestFinished(proxy.stop);
    return ["migrate", folder, "--kubeconfig", proxy.kubeconfig];
  };
  return Object.assign(site, {
    folder,
    proxied,
    storedVersions: async () => (await site.live()).status.storedVersions,
  });
}

describe.concurrent("migrate", () => {
  // It examines the whole cluster, in which the other tests break their webhooks. Those pass --force.
  test.sequential("the commands of docs/versions.md take a version through its whole life", async (context) => {
    const site = await widgetSite(cluster, context);
    const outputs = join(cluster.folder, "outputs.json");
    const { url, ca } = site.endpoint;
    writeFileSync(outputs, JSON.stringify({ "crdshift-widgets": { Url: url, ReleaseUrl: url, CaBundle: btoa(ca) } }));
    const lines = docBlocks("versions.md", "sh").join("").trim().split("\n");
    const next = (folder) => {
      const values = { "functions/widgets": folder, "outputs.json": outputs };
      const [, , command, ...args] = lines
        .shift()
        .split(" ")
        .map((word) => values[word] ?? word);
      return cluster.retiring(command, ...args, ...(command === "wire" ? ["--stack", "crdshift-widgets"] : []));
    };
    await cluster.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    await site.apply("gitops", "v1", "one", { size: 2, legacy: "marker" });
    const original = await site.get("v1", "one");

    expect(await next(await site.deploy(site.write(site.crd({ storage: "v1" }))))).toMatchObject({ status: 0 });
    const both = site.write();
    expect(await next(both)).toMatchObject({ status: 0 });
    expect(await next(both)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("1 object would be rewritten"),
    });
    expect(await site.get("v1", "one")).toEqual(original);
    expect(await next(both)).toMatchObject({ status: 0, stderr: expect.stringContaining("1 of 1 objects") });
    expect(managers(await site.get("v2", "one"))).toEqual({ gitops: "v1" });
    expect((await site.live()).status.storedVersions).toEqual(["v2"]);

    const unconfirmed = await next(both);
    expect(unconfirmed).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("spec.legacy: 1 object, such as default/one"),
    });
    expect(unconfirmed.stdout + unconfirmed.stderr).not.toContain("marker");
    expect((await site.get("v1", "one")).spec).toEqual(original.spec);
    expect(await next(both)).toMatchObject({ status: 0 });
    expect((await cluster.request("GET", site.path("v1", "one"))).status).toBe(404);
    expect(readPreserved(await site.stored("one"))).toEqual([]);

    const last = await site.deploy(site.write(site.crd({ versions: ["v2"] })));
    expect(await next(last)).toMatchObject({ status: 0 });
    expect(await next(last)).toMatchObject({ status: 0 });
    expect(lines).toEqual([]);
    expect(await site.get("v2", "one")).toMatchObject({ metadata: { generation: 1 }, spec: { replicas: 2 } });
    expect((await site.apply("gitops", "v2", "one", { replicas: 3 })).status).toBe(200);
  });

  test.for([true, false])(
    "killed and run again, it leaves every manager its fields (status subresource: %s)",
    async (status, context) => {
      const mine = {
        size: 1,
        timeout: "90m",
        enabled: true,
        legacy: "a",
        note: "b",
        env: { A: "1" },
        ports: [{ name: "http", port: 80 }],
      };
      const site = await dueForMigration(
        context,
        (site) =>
          Promise.all(
            names(3).map(async (name) => {
              await site.apply("gitops", "v1", name, mine);
              await site.apply("mesh", "v1", name, { env: { B: "2" }, ports: [{ name: "<proxy>", port: 15001 }] });
              await cluster.ok("PATCH", `${site.path("v1", name)}${status ? "/status" : ""}?fieldManager=controller`, {
                status: { phase: "Up" },
              });
            }),
          ),
        { status },
      );
      const before = await Promise.all(names(3).map((name) => site.get("v1", name)));

      // It dies after the second object.
      let writes = 0;
      const args = await site.proxied(async (request, forward) => {
        const answer = await forward();
        if (request.writes && ++writes === 2) await daemon.stop();
        return answer;
      });
      const daemon = startDaemon(process.execPath, [CLI, ...args, "--concurrency", "1"]);
      await until("migrate to be killed", () => !daemon.running());
      const states = (await Promise.all(names(3).map(site.stored))).map(
        (object) => `${object.apiVersion.slice(-2)} ${managers(object).gitops}`,
      );
      expect(states, daemon.output()).toEqual(["v2 v1", "v2 v1", "v1 v1"]);
      expect(await site.storedVersions()).toEqual(["v1", "v2"]);

      expect(await cluster.run("migrate", site.folder)).toMatchObject({ status: 0 });
      for (const { metadata, spec, status } of before) {
        const after = await site.get("v1", metadata.name);
        expect(after).toMatchObject({ spec, status, metadata: { generation: metadata.generation } });
        expect(managers(after)).toEqual({ gitops: "v1", mesh: "v1", controller: "v1" });
      }
      // While v1 is served, its client can still take a hidden field away, and nobody else can.
      expect((await site.apply("intruder", "v1", "w0", { note: "c" })).body.message).toContain(
        'conflict with "gitops"',
      );
      const { legacy: _, ...less } = mine;
      const { body } = await site.apply("gitops", "v1", "w0", less);
      expect([body.spec.legacy, body.spec.note, body.spec.timeout]).toEqual([undefined, "b", "90m"]);

      expect(await cluster.retiring("migrate", site.folder, "--retire", "v1", "--yes", "--force")).toMatchObject({
        status: 0,
      });
      expect(managers(await site.get("v2", "w1"))).toEqual({ gitops: "v2", mesh: "v2", controller: "v2" });
      await cluster.installCrd(site.crd({ status, versions: ["v2"] }));
      await until("v1 to be gone", async () => (await cluster.request("GET", site.path("v1", "w1"))).status === 404);
      const conflicts = async (spec) => (await site.apply("intruder", "v2", "w1", spec)).body.message;
      for (const spec of [
        { replicas: 9 },
        { timeoutSeconds: 9 },
        { suspend: true },
        { env: [{ name: "A", value: "9" }] },
      ]) {
        expect(await conflicts(spec)).toContain('1 conflict: conflict with "gitops"');
      }
      expect(await conflicts({ network: { ports: [{ name: "<proxy>", number: 9 }] } })).toContain(
        '1 conflict: conflict with "mesh"',
      );
      const applied = await site.apply("gitops", "v2", "w1", { replicas: 2 });
      expect(applied.body.spec).toEqual({
        replicas: 2,
        mode: "Auto",
        env: [{ name: "B", value: "2" }],
        network: { ports: [{ name: "<proxy>", number: 15001 }] },
      });
      expect(applied.body.status).toEqual({ state: "Up" });
    },
  );

  test("it gets through a 429, a conflict, a deletion and an expired continue token, a few objects at a time", async (context) => {
    const site = await dueForMigration(context, (site) =>
      Promise.all(names(9).map((name) => site.create("v1", name, { size: 9007199254740993n }))),
    );
    const seen = { statuses: new Set(), inFlight: 0, most: 0, throttledAt: 0, retriedAfter: 0 };
    const pending = new Set(["throttle", "conflict", "delete", "compact"]);
    const args = await site.proxied(async ({ url, writes }, forward) => {
      if (writes && url.includes("/w0")) {
        if (pending.delete("throttle")) {
          seen.throttledAt = Date.now();
          return { status: 429, text: "Too many requests", headers: { "retry-after": "2" } };
        }
        seen.retriedAfter ||= Date.now() - seen.throttledAt;
      }
      if (writes && url.includes("/w1") && pending.delete("conflict"))
        await cluster.ok("PATCH", site.path("v1", "w1"), { spec: { counter: 7 } });
      if (writes && url.includes("/w2") && pending.delete("delete")) await cluster.ok("DELETE", site.path("v1", "w2"));
      if (url.includes("continue=") && pending.delete("compact")) {
        const revision = (await site.get("v2", "w0")).metadata.resourceVersion;
        await fetch(`${cluster.etcdUrl}/v3/kv/compaction`, {
          method: "POST",
          body: JSON.stringify({ revision, physical: true }),
        });
        await until("the token to expire", async () => (await forward()).status === 410);
      }
      seen.most = Math.max(seen.most, ++seen.inFlight);
      const answer = await forward();
      seen.inFlight--;
      seen.statuses.add(answer.status);
      return answer;
    });
    const outcome = await crdshift([...args, "--page-size", "4", "--concurrency", "2", "--json"]);

    expect(outcome).toMatchObject({ status: 0 });
    expect(JSON.parse(outcome.stdout).crds).toMatchObject([
      { objects: 9, deleted: 1, failed: 0, storedVersions: ["v2"] },
    ]);
    expect([...seen.statuses].sort()).toEqual([200, 404, 409, 410]);
    expect(seen.retriedAfter).toBeGreaterThan(1900);
    expect(seen.most).toBe(2);
    for (const name of names(9).filter((name) => name !== "w2")) {
      expect(await cluster.stored(site.crd(), name)).toMatch(
        /^\{"apiVersion":"[^"]+\/v2".*"replicas":9007199254740993/,
      );
    }
    expect((await site.get("v2", "w1")).spec.counter).toBe(7);
  });

  test("storedVersions stays after drift, a failed object or a changed CRD", async (context) => {
    const site = await dueForMigration(context, (site) => Promise.all(names(3).map((name) => site.create("v1", name))));
    const drifted = await cluster.run("migrate", site.write(site.crd(), 'discard("v1", "spec.legacy")'));
    expect(drifted).toMatchObject({ status: 1, stderr: expect.stringMatching(/other rules.*--allow-drift/s) });

    const failure = (body) =>
      JSON.stringify({
        ...body,
        response: { uid: body.request.uid, result: { status: "Failure", message: "refused" } },
      });
    site.intercept = ({ body }) =>
      body?.includes('"name":"w1"')
        ? { statusCode: 200, headers: { "content-type": "application/json" }, body: failure(JSON.parse(body)) }
        : undefined;
    const failed = await cluster.retiring("migrate", site.folder, "--retire", "v1", "--yes");
    expect(failed).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/1 object failed.*default\/w1: .*refused/s),
    });
    const stored = await Promise.all(names(3).map(site.stored));
    expect(stored.map(({ apiVersion }) => apiVersion.slice(-2))).toEqual(["v2", "v1", "v2"]);
    expect(await site.live()).toMatchObject({
      spec: { versions: [{ served: true }, {}] },
      status: { storedVersions: ["v1", "v2"] },
    });

    site.intercept = undefined;
    const args = await site.proxied(async ({ writes }, forward) => {
      if (writes) await cluster.ok("PATCH", site.crdPath, { spec: { names: { categories: ["second"] } } });
      return forward();
    });
    expect(await crdshift(args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("The CRD changed during the migration"),
    });
    expect(await site.storedVersions()).toEqual(["v1", "v2"]);
  });

  test("field managers that the API server drops over a failed conversion are put back", async (context) => {
    const site = await dueForMigration(context, async (site) => {
      await site.apply("gitops", "v1", "one", { size: 1 });
      await cluster.ok("PATCH", `${site.path("v2", "one")}/status?fieldManager=controller`, {
        status: { state: "Up" },
      });
    });
    let dropped: boolean;
    const args = await site.proxied(async ({ writes }, forward) => {
      if (!writes || dropped !== undefined) return forward();
      // The field manager converts objects from which the server has taken managedFields.
      site.intercept = ({ body }) => {
        if (body.includes("managedFields")) return undefined;
        site.intercept = undefined;
        return { statusCode: 500 };
      };
      const answer = await forward();
      dropped = answer.status === 200 && !answer.body.metadata.managedFields;
      return answer;
    });
    expect(await crdshift(args)).toMatchObject({ status: 0 });
    expect(dropped).toBe(cluster.wipesManagers);
    expect(managers(await site.get("v2", "one"))).toEqual({ gitops: "v1", controller: "v2" });
  });

  test("field managers of a version that was removed too early are found by doctor, and repaired", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = await site.deploy(site.write());
    await cluster.installCrd(site.crd(), site.endpoint);
    await site.apply("gitops", "v1", "one", { size: 1 });
    await cluster.installCrd(site.crd({ versions: ["v2"] }), site.endpoint);
    await until(
      "apply to fail",
      async () => (await site.apply("intruder", "v2", "one", { replicas: 2 })).status === 500,
    );
    expect((await cluster.run("doctor", folder)).stdout).toMatch(
      /error: Field managers are left at v1 .*gitops.*it is gone/,
    );

    expect(await cluster.run("migrate", folder)).toMatchObject({ status: 0 });
    expect((await site.apply("intruder", "v2", "one", { replicas: 2 })).body.message).toContain(
      'conflict with "gitops"',
    );
  });

  test("an object whose generation no served version would leave alone fails, unless that is allowed", async (context) => {
    // The default of a field that only v2 has would be supplied by the conversion.
    const fields = { v1: { tier: { type: "string" } }, v2: { tier: { type: "string", default: "low" } } };
    const site = await dueForMigration(context, (site) => site.create("v1", "one"), { status: false, fields });
    await cluster.ok("PATCH", site.crdPath, [{ op: "replace", path: "/spec/versions/0/served", value: false }]);
    expect(await cluster.run("migrate", site.folder)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--allow-new-generation"),
    });
    expect(await site.stored("one")).toMatchObject({ apiVersion: `${site.group}/v1`, metadata: { generation: 1 } });
    const allowed = await cluster.run("migrate", site.folder, "--allow-new-generation");
    expect(allowed).toMatchObject({ status: 0, stdout: expect.stringContaining("the generation of 1 object rose") });
  });
});

test("the documented role grants nothing that migrate does not use", () => {
  expect(cluster.unusedRights("migrate")).toEqual([]);
});
