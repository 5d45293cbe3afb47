import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApiProxy } from "../support/api-proxy.ts";
import { CLI, crdshift, ROOT } from "../support/cli.ts";
import { CRDS, until } from "../support/cluster.ts";
import { freePorts, startDaemon } from "../support/daemon.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { makeCertificate } from "../support/tls.ts";
import { serveFunction } from "../support/webhook-process.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widgetCrd } from "../support/widgets.ts";

const PROBE = `${CRDS}/probes.probe.crdshift.dev`;
const USERS = join(ROOT, "functions/users");
const user = (version, spec) => ({
  apiVersion: `example.com/${version}`,
  kind: "CustomUser",
  metadata: { name: "ada" },
  spec,
});
const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) });

let cluster: ManagedCluster;
let old: ManagedCluster;

beforeAll(async () => {
  [cluster, old] = await Promise.all([startManagedCluster(), startManagedCluster({ version: "1.29" })]);
});
afterAll(() => Promise.all([cluster?.stop(), old?.stop()]));

describe.concurrent("wire", () => {
  test("clusters of 1.34 and 1.29 share one function, and a client with only a namespaced Role uses every version", async (context) => {
    const server = await serveFunction(USERS);
    context.onTestFinished(() => server.stop());
    await Promise.all([cluster, old].map((each) => each.grant("customusers", "example.com")));
    const outputs = [];
    for (const line of docBlocks("clusters.md", "sh")[0].trim().split("\n")) {
      const values = { '"$URL"': server.url, "ca.crt": server.caFile, "functions/widgets": USERS };
      const [, , command, ...args] = line.split(" ").map((word) => values[word] ?? word);
      outputs.push(await cluster.spawn(command, ...args));
    }
    expect(outputs).toMatchObject([
      { status: 0, stdout: expect.stringMatching(/would be created\n.*\+ +url: https/s) },
      { status: 0, stdout: "customusers.example.com created\n" },
      { status: 0, stdout: expect.stringMatching(/no object to time.*Healthy/s) },
    ]);
    expect(await old.run("wire", USERS, "--url", server.url, "--ca-file", server.caFile)).toMatchObject({ status: 0 });

    for (const each of [cluster, old]) {
      const role = docBlocks("security.md", "yaml")[1].replace("widgets", "customusers");
      for (const [command, input] of [
        ["create namespace team-a"],
        ["create serviceaccount operator -n team-a"],
        ["create --validate=false -f -", role],
        ["create rolebinding operator -n team-a --role operator --serviceaccount team-a:operator"],
      ])
        expect(await each.kubectl(command.split(" "), input)).toMatchObject({ status: 0 });
      const operator = { authorization: `Bearer ${await each.tokenOf("team-a", "operator")}` };
      const path = (version, namespace = "team-a") =>
        `/apis/example.com/${version}/namespaces/${namespace}/customusers`;
      await until(
        "the Role to apply",
        async () => (await each.request("GET", path("v3"), undefined, operator)).status === 200,
      );
      await each.ok("POST", path("v1"), user("v1", { username: each.server }), operator);
      expect((await each.ok("GET", `${path("v2")}/ada`, undefined, operator)).spec).toEqual({ user: each.server });
      await each.ok("PATCH", `${path("v3")}/ada`, { spec: { user: "lovelace" } }, operator);
      expect((await each.ok("GET", path("v1"), undefined, operator)).items).toMatchObject([
        { spec: { username: "lovelace" } },
      ]);
      for (const forbidden of [CRDS, path("v1", "default")]) {
        expect((await each.request("GET", forbidden, undefined, operator)).status).toBe(403);
      }
    }
  });

  test.for(["1.34", "1.29"])(
    "on %s only our block remains, and a second run changes nothing",
    async (version, context) => {
      const target = version === "1.34" ? cluster : old;
      const site = await widgetSite(target, context);
      const folder = await site.deploy(site.write());
      const theirs = site.crd();
      const clientConfig = { service: { namespace: "system", name: "webhook" }, caBundle: "Cg==" };
      theirs.metadata.labels = { owner: "helm" };
      theirs.metadata.annotations = { note: "theirs", "cert-manager.io/inject-ca-from": "system/webhook" };
      theirs.spec.conversion = {
        strategy: "Webhook",
        webhook: { conversionReviewVersions: ["v1beta1"], clientConfig },
      };
      await target.ok("PATCH", `${site.crdPath}?fieldManager=helm`, theirs, {
        "content-type": "application/apply-patch+yaml",
      });

      expect(await target.run("wire", folder, ...site.flags)).toMatchObject({
        status: 0,
        stdout: `widgets.${site.group} updated\n`,
      });
      const wired = await site.live();
      expect(wired.metadata).toMatchObject({ generation: 2, labels: { owner: "helm" } });
      expect(wired.metadata.annotations).toEqual({
        note: "theirs",
        "crdshift.dev/replaced-conversion": expect.any(String),
      });
      expect(wired.spec.conversion.webhook).toEqual({
        conversionReviewVersions: ["v1", "v1beta1"],
        clientConfig: { url: site.endpoint.url, caBundle: btoa(site.endpoint.ca) },
      });
      await site.create("v1", "one", { size: 1 });

      expect(await target.run("wire", folder, ...site.flags)).toMatchObject({
        status: 0,
        stdout: `widgets.${site.group} unchanged\n`,
      });
      expect(await site.live()).toEqual(wired);
    },
  );

  test("an endpoint that is down, has another CA, lacks the kind or has drifted is refused, and the CRD is untouched", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = site.write();
    await cluster.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    const before = await site.live();
    const [closed] = await freePorts(1);
    const stranger = makeCertificate();
    context.onTestFinished(stranger.remove);

    const down = await cluster.run(
      "wire",
      folder,
      "--url",
      `https://127.0.0.1:${closed}/s3cret/convert`,
      "--ca-file",
      stranger.caFile,
    );
    expect(down).toMatchObject(refusal(/Cannot reach https:.*connection refused/));
    expect(down.stderr).not.toContain("s3cret");
    await site.deploy(folder);
    expect(await cluster.run("wire", folder, "--url", site.endpoint.url, "--ca-file", stranger.caFile)).toMatchObject(
      refusal(/TLS certificate/),
    );
    await site.deploy(site.write(widgetCrd("other.example.com")));
    expect(await cluster.run("wire", folder, ...site.flags, "--allow-drift")).toMatchObject(
      refusal(/does not convert the kind Widget/),
    );
    // The digest does not cover what custom code does.
    const counting = (step) => `custom({ up(_, draft) { if (draft.spec) draft.spec.counter = ${step}; } })`;
    await site.deploy(site.write(site.crd(), counting(1)));
    expect(await cluster.run("wire", site.write(site.crd(), counting(2)), ...site.flags)).toMatchObject(
      refusal(/drifted.*--allow-drift/s),
    );
    expect(await site.live()).toEqual(before);
  });

  test("the function goes first for a new version, and the CRD goes first for a formerly hidden field", async (context) => {
    const site = await widgetSite(cluster, context);
    const single = site.crd({ storage: "v1", versions: ["v1"] });
    await site.deploy(site.write(single));
    await cluster.installCrd(single);
    await site.create("v1", "one", { size: 1, legacy: "kept" });

    const both = site.write();
    expect(await cluster.run("wire", both, ...site.flags, "--allow-drift")).toMatchObject(refusal(/lacks version v2/));
    await site.deploy(both);
    expect(await cluster.run("wire", both, ...site.flags)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("1 existing object"),
    });
    let counter = 0;
    const touch = () =>
      cluster.ok("PATCH", site.path("v1", "one"), { spec: { counter: ++counter } }).then(() => site.stored("one"));
    await until("v2 to be stored", async () => (await touch()).apiVersion.endsWith("v2"));

    const gained = site.write(site.crd({ fields: { v2: { legacy: { type: "string" } } } }));
    expect(await cluster.run("wire", gained, ...site.flags)).toMatchObject(refusal(/other schemas.*--allow-drift/s));
    expect(await cluster.run("wire", gained, ...site.flags, "--allow-drift")).toMatchObject({ status: 0 });
    expect((await touch()).spec.legacy).toBeUndefined();
    expect((await site.get("v1", "one")).spec.legacy).toBe("kept");
    await site.deploy(gained);
    expect((await touch()).spec.legacy).toBe("kept");

    const dropped = site.write(site.crd({ versions: ["v2"] }));
    expect(await cluster.run("wire", dropped, ...site.flags, "--allow-drift")).toMatchObject(
      refusal(/drop v1.*storedVersions.*migrate/s),
    );
    await cluster.ok("PATCH", `${site.crdPath}/status`, { status: { storedVersions: ["v2"] } });
    expect(await cluster.run("wire", dropped, ...site.flags, "--allow-drift")).toMatchObject(
      refusal(/drop v1.*field managers/s),
    );
  });

  test("an existing object that does not convert is named, without its values", async (context) => {
    const site = await widgetSite(cluster, context);
    await cluster.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    await Promise.all([site.create("v1", "good"), site.create("v1", "bad", { note: "poison", legacy: "marker" })]);
    const outcome = await cluster.run("wire", await site.deploy(site.write()), ...site.flags);
    expect(outcome).toMatchObject(refusal(/1 of 2 existing objects.*default\/bad/s));
    expect(outcome.stderr).not.toContain("marker");
    expect((await site.live()).metadata.generation).toBe(1);
  });

  test("values that only preserveUnknownFields has kept are not pruned without --allow-loss", async (context) => {
    const site = await widgetSite(cluster, context);
    await cluster.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    // Only v1beta1, which is no longer served, could create such a CRD.
    const key = btoa(`/registry/apiextensions.k8s.io/customresourcedefinitions/widgets.${site.group}`);
    const etcd = async (verb, body) =>
      (await fetch(`${cluster.etcdUrl}/v3/kv/${verb}`, { method: "POST", body: JSON.stringify(body) })).json();
    const legacy = JSON.parse(atob((await etcd("range", { key })).kvs[0].value));
    legacy.spec.preserveUnknownFields = true;
    await etcd("put", { key, value: btoa(JSON.stringify(legacy)) });
    const write = () => site.create("v1", `w${randomUUID()}`, { undeclared: 1 });
    await until("the field to be kept", async () => (await write()).spec.undeclared);

    const args = [await site.deploy(site.write()), ...site.flags];
    expect(await cluster.run("wire", ...args)).toMatchObject(refusal(/pruned.*v1 spec.undeclared.*--allow-loss/s));
    const allowed = await cluster.run("wire", ...args, "--allow-loss", "--dry-run");
    expect(allowed).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/proved: (no value|they read)/) });
  });

  test("a cluster that would ignore a feature is refused by that feature's name, unless that is allowed", async (context) => {
    const site = await widgetSite(old, context);
    await cluster.grant("widgets", site.group);
    const crd = site.crd();
    crd.spec.versions[1].selectableFields = [{ jsonPath: ".spec.mode" }];
    const args = [await site.deploy(site.write(crd)), ...site.flags, "--dry-run"];
    expect(await old.run("wire", ...args)).toMatchObject(
      refusal(/v1\.29.* too old .* would ignore selectableFields \(needs 1\.31\)/),
    );
    expect(await old.run("wire", ...args, "--allow-ignored-features")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("selectableFields"),
    });
    expect(await cluster.run("wire", ...args)).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining("selectableFields"),
    });
    expect((await old.request("GET", site.crdPath)).status).toBe(404);
  });

  test("--conversion-only changes only the block, and a CRD that someone changes meanwhile is left alone", async (context) => {
    const site = await widgetSite(old, context);
    const args = [await site.deploy(site.write()), ...site.flags, "--conversion-only"];
    await old.installCrd(site.crd({ storage: "v1", fields: { v1: { helm: { type: "string" } } } }));
    site.intercept = async ({ body }) => {
      if (body?.includes("Probe")) await old.ok("PATCH", site.crdPath, { spec: { names: { shortNames: ["wd"] } } });
    };
    expect(await old.run("wire", ...args)).toMatchObject(refusal(/changed by someone else/));

    const before = await site.live();
    expect(before.spec.conversion).toEqual({ strategy: "None" });
    expect(await old.run("wire", ...args)).toMatchObject({ status: 0 });
    const { spec } = await site.live();
    expect(spec.conversion.webhook.clientConfig.url).toBe(site.endpoint.url);
    expect({ ...spec, conversion: before.spec.conversion }).toEqual(before.spec);
  });

  test("for a Service it says what it could not prove from here, and proves all with --via", async (context) => {
    const site = await widgetSite(old, context);
    const folder = site.write();
    const certificate = makeCertificate({ names: ["DNS:widgets.default.svc"] });
    const server = await serveFunction(folder, { certificate });
    context.onTestFinished(() => server.stop().finally(certificate.remove));
    await old.ok("POST", "/api/v1/namespaces/default/services", {
      metadata: { name: "widgets" },
      spec: { type: "ExternalName", externalName: "127.0.0.1" },
    });
    const args = [folder, "--service", `default/widgets:${server.port}`, "--ca-file", certificate.caFile, "--json"];

    const blind = await old.run("wire", ...args);
    expect(blind).toMatchObject({ status: 0 });
    expect(JSON.parse(blind.stdout)).toMatchObject({
      proved: [expect.stringContaining("the API server reaches")],
      unproved: [expect.stringContaining("from here")],
    });
    await site.create("v1", "one", { size: 3 });
    expect((await site.stored("one")).spec.replicas).toBe(3);

    const forwarded = await old.run("wire", ...args, "--via", `127.0.0.1:${server.port}`, "--dry-run");
    expect(JSON.parse(forwarded.stdout).proved).toContain("it converts Widget in 2 directions");
  });

  test("unwire and uninstall refuse what would lose data, unless forced", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = await site.deploy(site.write());
    await site.install();
    await site.create("v1", "one");
    const before = await site.live();
    expect(await cluster.run("unwire", folder)).toMatchObject(refusal(/serves v1, v2.*--force/s));
    expect(await cluster.run("uninstall", folder)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/kept. It has .*default\/one/),
    });
    for (const command of ["unwire", "uninstall"]) {
      expect(await cluster.run(command, folder, "--force", "--dry-run")).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("would be"),
      });
    }
    expect(await site.live()).toEqual(before);

    expect(await cluster.run("unwire", folder, "--force")).toMatchObject({ status: 0 });
    expect((await site.live()).spec).toEqual({ ...before.spec, conversion: { strategy: "None" } });
    expect(await cluster.run("uninstall", folder, "--force")).toMatchObject({ status: 0 });
    expect((await cluster.request("GET", site.crdPath)).status).toBe(404);

    await cluster.installCrd(site.crd(), site.endpoint);
    expect(await cluster.run("uninstall", folder)).toMatchObject({
      status: 0,
      stdout: `widgets.${site.group} is deleted\n`,
    });
  });
});

describe("the temporary CRD", () => {
  test("is deleted when only the API server cannot get through, and nothing is installed", async (context) => {
    const site = await widgetSite(cluster, context);
    site.intercept = ({ headers }) =>
      headers["user-agent"]?.includes("kube-apiserver")
        ? { statusCode: 403, body: "Not an allowed caller." }
        : undefined;
    expect(await cluster.run("wire", await site.deploy(site.write()), ...site.flags)).toMatchObject(
      refusal(/API server cannot convert.*egress/s),
    );
    for (const path of [PROBE, site.crdPath]) expect((await cluster.request("GET", path)).status).toBe(404);
  });

  test("is deleted on SIGTERM, and replaced after a run that was killed", async (context) => {
    const site = await widgetSite(cluster, context);
    const folder = await site.deploy(site.write());
    for (const [signal, status] of [
      ["SIGTERM", 404],
      ["SIGKILL", 200],
    ]) {
      let signalled = false;
      const proxy = await startApiProxy(cluster, cluster.tokens.wire, async ({ url }, forward) => {
        signalled ||= url.includes("/v1/probes");
        if (url.includes("/v1/probes")) await daemon.stop(signal);
        return forward();
      });
      context.onTestFinished(proxy.stop);
      const daemon = startDaemon(process.execPath, [
        CLI,
        "wire",
        folder,
        ...site.flags,
        "--skip-check",
        "--kubeconfig",
        proxy.kubeconfig,
      ]);
      await until("wire to end", () => !daemon.running());
      expect(signalled, daemon.output()).toBe(true);
      expect((await cluster.request("GET", PROBE)).status).toBe(status);
      expect((await cluster.request("GET", site.crdPath)).status).toBe(404);
    }
    expect(await cluster.run("wire", folder, ...site.flags)).toMatchObject({ status: 0 });
    expect((await cluster.request("GET", PROBE)).status).toBe(404);
  });
});

test("a missing right is named, and a credential plugin is used", async () => {
  const plugin = `console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token: process.env.TOKEN } }))`;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    command: process.execPath,
    args: ["-e", plugin],
    env: [{ name: "TOKEN", value: cluster.tokens.unwire }],
  };
  const outcome = await crdshift([
    "uninstall",
    join(ROOT, "functions/backups"),
    "--kubeconfig",
    cluster.kubeconfigFor({ exec }),
  ]);
  expect(outcome).toMatchObject(
    refusal(/lacks an RBAC permission: .*default:unwire" cannot get resource "customresourcedefinitions".*ClusterRole/),
  );
});
