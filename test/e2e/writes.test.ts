import { randomBytes } from "node:crypto";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ours } from "../core/widget.ts";
import { APPLY, resourcePath, until } from "../support/cluster.ts";
import { chartOf, helm } from "../support/helm.ts";
import { makeCertificate } from "../support/tls.ts";
import { startWired } from "../support/wired.ts";
import { setups } from "./writes/index.ts";

let cluster: Awaited<ReturnType<typeof startWired>>;

beforeAll(async () => {
  cluster = await startWired("test/e2e/writes");
});

afterAll(() => cluster?.stop());

/** The ways to write and read one object. */
function client({ crd, converter }, name) {
  const path = (version, rest = "") => resourcePath(crd, version, name) + rest;
  const manifest = (version, spec, more = {}) => ({
    apiVersion: `${crd.spec.group}/${version}`,
    kind: "Widget",
    metadata: { name },
    spec,
    ...more,
  });
  const read = (version) => cluster.ok("GET", path(version));
  const send = (verb, content, ...flags) =>
    cluster.kubectl([verb, "--validate=false", ...flags, "-f", "-"], JSON.stringify(content));
  return {
    ...{ path, manifest, read, send, converter },
    spec: async () => (await read("v2")).spec,
    apply: (manager, version, spec, query = "") =>
      cluster.ok("PATCH", path(version, `?fieldManager=${manager}${query}`), manifest(version, spec), APPLY),
    patch: (version, content) => cluster.request("PATCH", path(version), content),
    create: (content) => cluster.request("POST", resourcePath(crd, content.apiVersion.split("/")[1]), content),
    async kubectl(verb, content, ...flags) {
      const outcome = await send(verb, content, ...flags);
      expect(outcome.status, outcome.stderr).toBe(0);
      return outcome;
    },
    async exported() {
      const { spec, metadata } = await read("v1");
      return manifest("v1", spec, { metadata: { name, annotations: ours({ metadata }) } });
    },
    claims: async (manager) =>
      (await read("v2")).metadata.managedFields.find((entry) => entry.manager === manager)?.fieldsV1,
    list: () => Promise.all(["v1", "v2"].map((version) => cluster.ok("GET", resourcePath(crd, version)))),
  };
}

describe.for(setups)("with $storage stored", ({ storage, plain, defaults, filled, code }) => {
  test("kubectl replace keeps a hidden field and its manager, who can then prune it", async () => {
    const one = client(plain, "replaced");
    await one.apply("new", "v2", { a: "1", h: 5 });
    const tried = await one.kubectl("replace", one.manifest("v1", { a: "2" }), "--dry-run=server", "-ojson");
    expect(one.converter.convert(JSON.parse(tried.stdout), "v2").spec).toEqual({ a: "2", h: 5 });
    expect((await one.kubectl("replace", one.manifest("v1", { a: "2" }))).stderr).toBe("");
    expect(await one.spec()).toEqual({ a: "2", h: 5 });
    expect(await one.claims("new")).toEqual({ "f:spec": { "f:h": {} } });
    await one.apply("new", "v2", { a: "2" });
    expect(await one.spec()).toEqual({ a: "2" });
  });

  test("a status update without our annotations keeps hidden fields and their managers", async () => {
    const one = client(plain, "status");
    const spec = { h: 5, entries: [{ name: "a", h: 1 }] };
    await one.apply("new", "v2", spec);
    const [claims, { metadata }] = [await one.claims("new"), await one.read("v1")];
    const bare = { metadata: { name: "status", resourceVersion: metadata.resourceVersion }, status: { phase: "Up" } };
    await cluster.ok("PUT", one.path("v1", "/status"), one.manifest("v1", { entries: [{ name: "a" }] }, bare));
    expect(await one.read("v2")).toMatchObject({ spec, status: { phase: "Up" } });
    expect(await one.claims("new")).toEqual(claims);
  });

  test.for(["false", "true"])("an applied export owns no hidden field, with --server-side=%s", async (side) => {
    const one = client(plain, `export-${side}`);
    const flags = side === "true" ? ["--server-side", "--force-conflicts"] : [];
    await one.apply("new", "v2", { a: "1", h: 5 });
    const stale = await one.exported();
    await one.kubectl("apply", stale, ...flags);
    await one.apply("new", "v2", { a: "1", h: 6 });
    await one.kubectl("apply", one.manifest("v1", { a: "1" }), ...flags);
    expect(await one.spec()).toEqual({ a: "1", h: 6 });
    expect((await one.kubectl("apply", stale, ...flags)).stderr).toContain("annotations of this write were ignored");
    expect(await one.spec()).toEqual({ a: "1", h: 6 });
    expect((await one.apply("new", "v2", { a: "1", h: 7 })).spec).toEqual({ a: "1", h: 7 });
  });

  test.for([
    ["item", { items: [{ url: "a", h: 1 }] }, { items: [{ url: "b" }] }, "spec.items[0].h", { items: [{ url: "b" }] }],
    ["parent", { a: "1", p: { v: false, h: 1 } }, { p: null }, "spec.p.h", { a: "1" }],
  ])("an ambiguous edit (%s) is refused, and admitted with the annotation", async ([name, spec, edit, path, rest]) => {
    const one = client(plain, `ambiguous-${name}`);
    await one.apply("new", "v2", spec);
    const refused = await one.patch("v1", { spec: edit });
    expect(refused.body.message).toContain(`${path} of v2 `);
    expect(refused.body.message).toMatch(/make the edit in a version that has them.*crdshift.dev\/ambiguous-edits/);
    expect(await one.spec()).toEqual(spec);
    await one.patch("v1", { metadata: { annotations: { "crdshift.dev/ambiguous-edits": "drop" } }, spec: edit });
    expect(await one.spec()).toEqual(rest);
  });

  test("forged annotations are ignored in an update, and in a create bring no status and no invalid value", async () => {
    const one = client(plain, "forged");
    const forged = (h) => one.converter.convert(one.manifest("v2", { a: "1", h }, { status: { ready: true } }), "v1");
    expect((await one.create(forged(99))).body.message).toContain("spec.h breaks maximum: 10 in v2");
    expect((await one.create(forged(5))).status).toBe(201);
    await cluster.ok("PATCH", one.path("v1", "/status"), { status: { phase: "Up" } });
    expect((await one.patch("v1", { metadata: forged(99).metadata })).status).toBe(200);
    const { spec, status } = await one.read("v2");
    expect([spec, status]).toEqual([{ a: "1", h: 5 }, { phase: "Up" }]);
  });

  test("what was deleted stays deleted, and what apply only pruned around stays", async () => {
    const one = client(plain, "deleted");
    await one.apply("new", "v2", { p: { v: true, h: 1 }, items: [{ url: "a", h: 2 }], entries: [{ name: "a", h: 3 }] });
    const { spec } = await one.read("v1");
    await one.patch("v1", { spec: { p: null, items: [], entries: null } });
    await one.patch("v1", { spec });
    expect(await one.spec()).toEqual(spec);

    const other = client(plain, "pruned");
    await other.apply("old", "v1", { a: "1", p: { v: true } });
    await other.apply("new", "v2", { p: { h: 1 } });
    await other.apply("old", "v1", { a: "1" });
    await other.patch("v1", { spec: { a: "2" } });
    expect(await other.spec()).toEqual({ a: "2", p: { h: 1 } });
  });

  test("an object that some version could not read is refused, and lists work", async () => {
    const large = client(plain, "large");
    const certs = (bytes) => large.manifest("v2", { certs: randomBytes(bytes).toString("base64") });
    expect((await large.send("apply", certs(115_500))).stderr).toMatch(
      /could not be read in every version.*spec\.certs/,
    );
    await large.kubectl("apply", certs(60_000));
    await large.list();
    const bad = client(code, "bad");
    const refused = await bad.create(bad.manifest("v1", { a: "unconvertible" }));
    expect(refused.body.message).toContain("this value has no meaning in v2");
    expect((await bad.list()).flatMap(({ items }) => items)).toEqual([]);
  });

  test.for(["false", "true"])("a manifest that goes back to v1 leaves nothing, with --server-side=%s", async (side) => {
    const one = client(plain, `back-${side}`);
    const old = { a: "1", items: [{ url: "a" }] };
    await one.kubectl("apply", one.manifest("v1", old), `--server-side=${side}`);
    await one.kubectl(
      "apply",
      one.manifest("v2", { a: "1", h: 5, items: [{ url: "a", h: 1 }] }),
      `--server-side=${side}`,
    );
    await one.apply("other", "v2", { certs: "theirs" });
    await one.kubectl("apply", one.manifest("v1", old), `--server-side=${side}`);
    expect(await one.spec()).toEqual({ ...old, certs: "theirs" });
    expect(JSON.stringify((await one.read("v2")).metadata.managedFields)).not.toContain("f:h");
  });

  test.for(["false", "true"])(
    "helm rollback on the client removes what an upgrade with --server-side=%s set",
    async (side) => {
      const one = client(plain, `helm-${side}`);
      const release = `${storage}-${side}`;
      for (const content of [one.manifest("v1", { a: "1" }), one.manifest("v2", { a: "1", h: 5 })]) {
        await helm(cluster, "upgrade", "--install", release, chartOf(content), `--server-side=${side}`);
      }
      await one.apply("other", "v2", { certs: "theirs" });
      expect(await helm(cluster, "rollback", release, "1", "--server-side=false")).toContain("spec.h was removed");
      expect(await one.spec()).toEqual({ a: "1", certs: "theirs" });
    },
  );

  test.for([
    ["v1", "before", "v2"],
    ["v2", "after", "v1"],
  ])("a moved field goes in the kubectl apply that leaves %s", async ([from, field, to]) => {
    const one = client(plain, `moved-${from}`);
    await one.kubectl("apply", one.manifest(from, { a: "1", [field]: "x" }));
    await one.kubectl("apply", one.manifest(to, { a: "1" }));
    expect(await one.spec()).toEqual({ a: "1" });
  });

  test("a client of v1 sees nothing of v2's defaults, and v2 reads them", async () => {
    const one = client(defaults, "defaults");
    const states = [["a"], ["a", "b"], ["c", "b"], ["b"], ["d"]].map((names) => ({
      items: names.map((url) => ({ url })),
      entries: names.map((name) => ({ name })),
      p: {},
    }));
    for (const [index, spec] of states.entries()) {
      const written =
        index % 2 ? (await one.patch("v1", { spec })).body : await one.apply("old", "v1", spec, "&force=true");
      await cluster.ok("PATCH", one.path("v2", "/status"), { status: { phase: String(index) } });
      for (const seen of [written, await one.read("v1")]) expect(seen.metadata.annotations).toBeUndefined();
      const { items, entries, p, h } = await one.spec();
      expect(items).toEqual(spec.items.map((item) => ({ ...item, h: 1 })));
      expect([...entries.map((entry) => entry.h), p.h, h].filter((value) => value !== 1)).toEqual([]);
    }
    const { generation } = (await one.read("v2")).metadata;
    expect((await one.patch("v2", { metadata: { labels: { a: "b" } } })).body.metadata.generation).toBe(generation);
    await one.apply("new", "v2", { a: "1", h: 5 });
    expect((await one.apply("new", "v2", { a: "1" })).spec.h).toBe(1);
  });

  test("a filled field gets its value back when its applier stops", async () => {
    const one = client(filled, "filled");
    await one.apply("old", "v1", { a: "1" });
    expect((await one.apply("new", "v2", { a: "1", h: 5 })).spec.h).toBe(5);
    await one.apply("new", "v2", { a: "1" });
    expect(await one.spec()).toEqual({ a: "1", h: 1 });
  });

  test("a hidden status field outlives migrate and its manager's next apply", async () => {
    const one = client(plain, "migrated");
    await one.apply("user", "v2", { a: "1" });
    const status = one.manifest("v1", undefined, { status: { phase: "Up", note: "kept" } });
    const apply = () => cluster.ok("PATCH", one.path("v1", "/status?fieldManager=controller"), status, APPLY);
    await apply();
    expect(await cluster.run("migrate")).toMatchObject({ status: 0 });
    await apply();
    expect((await one.read("v1")).status).toEqual(status.status);
  });

  test("an operator's own webhook can set a hidden field in a write of v1", async () => {
    const tls = makeCertificate();
    const server = createServer(tls, async (request, answer) => {
      const { request: review, ...head } = await json(request);
      const patch = btoa(JSON.stringify([{ op: "add", path: "/spec/h", value: review.object.spec.a.length }]));
      const response = { uid: review.uid, allowed: true, patchType: "JSONPatch", patch };
      answer.setHeader("content-type", "application/json").end(JSON.stringify({ ...head, response }));
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close(tls.remove).closeAllConnections());
    const name = `operator-${storage}.example.com`;
    const rule = {
      apiGroups: [plain.crd.spec.group],
      apiVersions: ["v2"],
      resources: ["widgets"],
      operations: ["UPDATE"],
    };
    const clientConfig = { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(tls.ca) };
    const objectSelector = { matchLabels: { operated: "true" } };
    await cluster.ok("POST", "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", {
      metadata: { name },
      webhooks: [
        { name, clientConfig, rules: [rule], objectSelector, sideEffects: "None", admissionReviewVersions: ["v1"] },
      ],
    });
    const one = client(plain, "operated");
    await one.apply("new", "v2", { a: "1", h: 9 });
    await until("the operator's webhook", async () => {
      await one.patch("v1", { metadata: { labels: { operated: "true" } } });
      return (await one.spec()).h === 1;
    });
    await one.patch("v1", { spec: { a: "123" } });
    expect(await one.spec()).toEqual({ a: "123", h: 3 });
  });
});
