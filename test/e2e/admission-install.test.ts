import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { startApiProxy } from "../support/api-proxy.ts";
import { ROOT } from "../support/cli.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { APPLY, until } from "../support/cluster.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widget } from "../support/widgets.ts";

const API = "/apis/admissionregistration.k8s.io/v1";
const PLURALS = ["mutatingwebhookconfigurations", "validatingadmissionpolicies", "validatingadmissionpolicybindings"];
const OK = { status: 0 };
const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) });

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
});
afterAll(() => cluster?.stop());

/** A site with a deployed function, in which v1 hides `notes`. */
async function deployedSite(context) {
  const site = await widgetSite(cluster, context);
  const crd = site.crd({ fields: { v2: { notes: { type: "string" } } } });
  const folder = await site.deploy(site.write(crd));
  const paths = PLURALS.map((plural) => `${API}/${plural}/00-crdshift.widgets.${site.group}`);
  const asAdmin = (...args: string[]) => crdshiftInProcess([...args, "--kubeconfig", cluster.kubeconfig]);
  return Object.assign(site, {
    ...{ manifest: crd, folder, paths, asAdmin, args: [folder, ...site.flags, "--skip-check"] },
    wire: (...more: string[]) => cluster.run("wire", folder, ...site.flags, ...more),
    /** The webhook configuration, the policy and the binding, as far as they exist. */
    installed: async () =>
      (await Promise.all(paths.map((path) => cluster.request("GET", path)))).flatMap(({ status, body }) =>
        status === 200 ? [body] : [],
      ),
    async findings() {
      const [{ findings }] = JSON.parse((await cluster.run("doctor", folder, "--json")).stdout).crds;
      return findings.flatMap(({ check, severity, message }) =>
        check === "admission" ? `${severity}: ${message}` : [],
      );
    },
    post: (name, spec) => cluster.request("POST", site.path("v2"), widget(site.group, "v2", name, spec)),
  });
}

async function wiredSite(context, ...flags: string[]) {
  const site = await deployedSite(context);
  expect(await site.wire(...flags)).toMatchObject(OK);
  return site;
}

const failurePolicies = ([{ webhooks }]) => webhooks.map(({ failurePolicy }) => failurePolicy);

describe.concurrent("admission", () => {
  test("comes with a plain wire, refuses an object that would not convert, and is not written twice", async (context) => {
    const site = await deployedSite(context);
    expect((await site.wire("--dry-run")).stderr).toMatch(/admission of \S+ would be installed/);
    expect(await site.installed()).toEqual([]);
    expect((await site.wire()).stderr).toContain("converts and admits through it");
    const bad = widget(site.group, "v2", "bad", { notes: randomBytes(270_000).toString("base64") });
    // On a busy machine the function can miss the short timeout, after which such a write is admitted.
    const reason = async () => (await cluster.request("POST", `${site.path("v2")}?dryRun=All`, bad)).body.message;
    expect(await until("a refusal", reason)).toMatch(/denied the request.*annotations/s);

    // AKS does this to every webhook.
    const selector = { matchExpressions: [{ key: "control-plane", operator: "DoesNotExist" }] };
    await cluster.ok("PATCH", site.paths[0], [{ op: "add", path: "/webhooks/0/namespaceSelector", value: selector }], {
      "content-type": "application/json-patch+json",
    });
    const before = await site.installed();
    expect(before).toHaveLength(3);
    expect((await site.wire()).stderr).not.toContain("admission of");
    expect([await site.installed(), await site.findings()]).toEqual([before, []]);
  });

  test("that crds prints is the one that wire wants", async (context) => {
    const site = await deployedSite(context);
    const { stdout } = await crdshiftInProcess(["crds", ...site.args, "--guard"]);
    expect(await cluster.kubectl(["apply", "--server-side", "-f", "-"], stdout)).toMatchObject(OK);
    await cluster.served(site.manifest);
    expect(await site.findings()).toEqual([]);
    expect(await site.wire()).toMatchObject({ ...OK, stderr: expect.not.stringContaining("admission of") });
  });

  test("keeps --guard until --no-guard, and goes with --no-admission", async (context) => {
    const site = await wiredSite(context, "--guard");
    await site.wire();
    expect(failurePolicies(await site.installed())).toEqual(["Fail", "Fail"]);
    await site.wire("--no-guard");
    expect(failurePolicies(await site.installed())).toEqual(["Fail", "Ignore"]);
    expect(await site.wire("--no-admission")).toMatchObject(OK);
    expect(await site.installed()).toEqual([]);
    expect(await site.findings()).toEqual([expect.stringMatching(/^note: .*lose, forge or revive/)]);
  });

  test("takes the place of the policies of an earlier --guard", async (context) => {
    const site = await deployedSite(context);
    const metadata = { name: `v1.widgets.${site.group}.guard.crdshift.dev`, labels: { "crdshift.dev/guard": "true" } };
    const resourceRules = [{ apiGroups: [site.group], apiVersions: ["v1"], resources: ["*"], operations: ["CREATE"] }];
    const specs = [
      { matchConstraints: { resourceRules }, validations: [{ expression: "true" }] },
      { policyName: metadata.name, validationActions: ["Deny"] },
    ];
    for (const [index, spec] of specs.entries())
      await cluster.ok("POST", `${API}/${PLURALS[index + 1]}`, { metadata, spec });
    expect(await site.asAdmin("wire", ...site.args)).toMatchObject(OK);
    expect(failurePolicies(await site.installed())).toEqual(["Fail", "Fail"]);
    for (const plural of PLURALS)
      expect((await cluster.request("GET", `${API}/${plural}/${metadata.name}`)).status).toBe(404);
  });

  test("is refused against a function without the route, seen from here or from the API server", async (context) => {
    const site = await deployedSite(context);
    site.intercept = ({ rawPath }) => (rawPath === "/admit" ? { statusCode: 404, body: "No such route." } : undefined);
    expect(await site.wire("--dry-run")).toMatchObject(refusal(/lacks the route \/admit.*--no-admission/s));
    expect(await site.wire("--skip-direct")).toMatchObject(refusal(/cannot call its \/admit.*--no-admission/s));
    expect([await site.installed(), (await cluster.request("GET", site.crdPath)).status]).toEqual([[], 404]);
    expect(await site.wire("--no-admission")).toMatchObject(OK);
  });

  test("is refused without the rights, which --no-admission does not need", async (context) => {
    const site = await deployedSite(context);
    const role = `/apis/rbac.authorization.k8s.io/v1/clusterroles/wire.${site.group}`;
    const { rules } = await cluster.ok("GET", role);
    await cluster.ok("PATCH", role, { rules: rules.filter(({ apiGroups }) => !API.includes(apiGroups[0])) });
    await until("the role to apply", async () => (await site.wire("--dry-run")).status === 1);
    expect(await site.wire()).toMatchObject(refusal(/lacks an RBAC permission.*crdshift-wire.*--no-admission/s));
    expect((await cluster.request("GET", site.crdPath)).status).toBe(404);
    expect(await site.wire("--no-admission")).toMatchObject({
      ...OK,
      stderr: expect.stringContaining("left as they are"),
    });
  });

  test("is examined by doctor: a missing part, another address, changed rules, a function without the route", async (context) => {
    const site = await wiredSite(context);
    const [{ webhooks }] = await site.installed();
    const change = (fields) =>
      cluster.ok("PATCH", site.paths[0], { webhooks: [{ ...webhooks[0], ...fields }, webhooks[1]] });
    await change({ failurePolicy: "Ignore" });
    expect(await site.findings()).toEqual([expect.stringMatching(/^warning: .*drifted at .*failurePolicy/)]);
    await change({ clientConfig: { ...webhooks[0].clientConfig, url: `${site.endpoint.origin}/other/admit` } });
    await cluster.ok("DELETE", site.paths[2]);
    expect(await site.findings()).toEqual([
      expect.stringMatching(/^error: .*another address/),
      expect.stringMatching(/^warning: .*Binding .* is missing/),
    ]);
    await site.wire();
    site.intercept = ({ rawPath }) => (rawPath === "/admit" ? { statusCode: 404 } : undefined);
    expect(await site.findings()).toEqual([expect.stringMatching(/^error: .*lacks the route/)]);
  });

  test.for(["unwire", "uninstall"] as const)(
    "goes last in %s, and a second run finishes the first",
    async (command, context) => {
      const site = await wiredSite(context);
      expect(await cluster.run(command, site.folder, "--force", "--dry-run")).toMatchObject(OK);
      const proxy = await startApiProxy(cluster, cluster.tokens[command], async ({ method, url }, forward) =>
        method === "DELETE" && url.startsWith(API) ? { status: 500, text: "{}" } : forward(),
      );
      context.onTestFinished(proxy.stop);
      expect(
        (await crdshiftInProcess([command, site.folder, "--force", "--kubeconfig", proxy.kubeconfig])).status,
      ).toBe(1);
      expect((await cluster.request("GET", site.crdPath)).body.spec?.conversion.webhook).toBeUndefined();
      expect(await site.installed()).toHaveLength(3);
      expect(await cluster.run(command, site.folder, "--force")).toMatchObject(OK);
      expect(await site.installed()).toEqual([]);
    },
  );

  test("stays with a CRD that uninstall keeps", async (context) => {
    const site = await wiredSite(context);
    await site.create("v2", "one");
    expect((await cluster.run("uninstall", site.folder)).status).toBe(1);
    expect(await site.installed()).toHaveLength(3);
  });

  test("follows the CRD to another release, and back with unwire --restore", async (context) => {
    const site = await wiredSite(context);
    const next = await site.release(site.manifest);
    const url = async () => (await site.installed())[0].webhooks[0].clientConfig.url;
    expect(await cluster.run("wire", ...next.args, "--cluster-name", "eu")).toMatchObject(OK);
    expect(await url()).toBe(`${next.origin}/admit/eu`);
    expect(await cluster.run("unwire", site.folder, "--restore")).toMatchObject(OK);
    expect([await url(), await site.findings()]).toEqual([`${site.endpoint.origin}/admit`, []]);
  });

  test.for([false, true])(
    "with guard %s and the function down, refuses only what it must, and no field manager is wiped",
    async (guard, context) => {
      const site = await wiredSite(context, ...(guard ? ["--guard"] : []));
      const patch = (name, body) => cluster.request("PATCH", site.path("v2", name), body);
      await site.create("v2", "plain", { replicas: 1 });
      for (const name of ["managed", "doomed"]) await site.apply("gitops", "v1", name, { size: 1 });
      await patch("doomed", { metadata: { finalizers: ["example.com/hold"] } });
      await site.create("v1", "hiding", { legacy: "kept" });
      const { managedFields } = (await site.get("v2", "managed")).metadata;
      site.intercept = () => ({ statusCode: 502 });

      const unchecked = [await site.post("new", {}), await patch("plain", { spec: { replicas: 2 } })];
      expect(unchecked.map(({ status }) => status)).toEqual(guard ? [500, 500] : [201, 200]);
      await cluster.ok("DELETE", site.path("v2", "doomed"));
      expect((await patch("doomed", { metadata: { finalizers: null } })).status).toBe(200);
      expect((await cluster.request("GET", site.path("v2", "doomed"))).status).toBe(404);
      const refuser = async (name, body) =>
        /calling webhook "(\w+)\./.exec((await patch(name, body)).body.message)?.[1];
      const ofLabel = cluster.wipesManagers ? "keep" : guard ? "check" : undefined;
      expect(await refuser("managed", { metadata: { labels: { a: "b" } } })).toBe(ofLabel);
      expect(await refuser("hiding", { metadata: { annotations: null } })).toBe("keep");
      expect((await site.get("v2", "managed")).metadata.managedFields).toEqual(managedFields);

      // The alerts select series that this outage has made.
      const series = (await cluster.request("GET", "/metrics")).text.split("\n");
      const rules = readFileSync(join(ROOT, "assets/prometheus-rules.yaml"), "utf8");
      for (const [selector, name, labels = ""] of guard ? [] : rules.matchAll(/(apiserver_\w+)(?:\{(.*?)\})?/g)) {
        const wanted = [name, ...labels.split(", ")].map((part) => new RegExp(part.replace("=~", "=")));
        expect(
          series.some((line) => wanted.every((part) => part.test(line))),
          selector,
        ).toBe(true);
      }
    },
  );
});

describe.concurrent("the conversion block", () => {
  test.for([
    ["kubectl-create", ["create"], ["replace"]],
    ["kubectl-client-side-apply", ["apply"], ["apply"]],
    ["kubectl", ["apply", "--server-side"], ["apply", "--server-side"]],
  ])("is not taken away by %s, which wire has named", async ([manager, first, second], context) => {
    const site = await deployedSite(context);
    const bare = stringify(site.manifest);
    expect(await cluster.kubectl([...first, "-f", "-"], bare)).toMatchObject(OK);
    expect((await site.wire("--dry-run")).stderr).toContain(`by the field manager ${manager}. Give that installer`);
    const { stdout: printed } = await crdshiftInProcess(["crds", ...site.args, "--no-admission"]);
    expect(await cluster.kubectl([...second, "-f", "-"], printed)).toMatchObject(OK);
    expect(await site.wire()).toMatchObject(OK);

    expect((await cluster.kubectl([...second, "-f", "-"], bare)).stderr).toContain("would take the conversion webhook");
    expect((await site.live()).spec.conversion.webhook.clientConfig.url).toBe(site.endpoint.url);
  });

  test("goes with the annotation of the present generation, and from a CRD with one version in use", async (context) => {
    const site = await wiredSite(context);
    const drop = async (generation, versions = site.manifest.spec.versions) => {
      const metadata = { annotations: { "crdshift.dev/allow-unwire": String(generation) } };
      const spec = { versions, conversion: { strategy: "None", webhook: null } };
      return (await cluster.request("PATCH", `${site.crdPath}?dryRun=All`, { metadata, spec })).status;
    };
    const [v1, v2] = site.manifest.spec.versions;
    expect([await drop(0), await drop(1), await drop(0, [{ ...v1, served: false }, v2])]).toEqual([422, 200, 200]);
  });

  test("that crds prints for a URL under system roots ends an injector's CA", async (context) => {
    const site = await widgetSite(cluster, context);
    const crd = site.crd();
    crd.metadata.annotations = { "cert-manager.io/inject-ca-from": "system/webhook" };
    const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url: site.endpoint.url } };
    const apply = (manager, spec, metadata = crd.metadata) =>
      cluster.ok("PATCH", `${site.crdPath}?fieldManager=${manager}`, { ...crd, metadata, spec }, APPLY);
    await apply("helm", { ...crd.spec, conversion: { strategy: "Webhook", webhook } });
    const injected = { conversion: { webhook: { clientConfig: { caBundle: btoa(site.endpoint.ca) } } } };
    await apply("cainjector", injected, { name: crd.metadata.name });

    const { stdout } = await crdshiftInProcess(["crds", site.write(crd), "--skip-check", "--url", site.endpoint.url]);
    expect(await cluster.kubectl(["apply", "--server-side", "--force-conflicts", "-f", "-"], stdout)).toMatchObject(OK);
    const { metadata, spec } = await site.live();
    expect(spec.conversion.webhook.clientConfig).toEqual({ url: site.endpoint.url });
    expect(metadata.annotations["cert-manager.io/inject-ca-from"]).toBe("");
  });
});

test("the probe leaves no webhook configuration, and the documented roles grant nothing that is not used", async () => {
  const { items } = await cluster.ok("GET", `${API}/${PLURALS[0]}`);
  expect(items.filter(({ metadata }) => metadata.name.includes("probe"))).toEqual([]);
  expect(["wire", "uninstall", "unwire"].flatMap(cluster.unusedRights)).toEqual([]);
});
