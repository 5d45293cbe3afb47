import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { webhookConfiguration } from "../../src/install/admission.ts";
import { APPLY, type Cluster, resourcePath, startCluster, until } from "../support/cluster.ts";
import { type FunctionUrl, startFunctionUrl } from "../support/function-url.ts";
import { widget, widgetCrd } from "../support/widgets.ts";

// Which entry of the webhook configuration a write matches. The endpoint admits everything unchanged, and tells the
// entries apart by their timeouts.

const GROUP = "conditions.example.com";
const CRD = widgetCrd(GROUP, { versions: ["v2"] });
const OURS = "preserved.crdshift.dev/abc";
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const path = (name = "") => resourcePath(CRD, "v2", name);
const annotated = (annotations) => ({ metadata: { annotations } });

describe.each(["1.34", "1.29"] as const)("on Kubernetes %s", (version) => {
  let cluster: Cluster;
  let endpoint: FunctionUrl;
  let called: string[] = [];
  let count = 0;

  async function entriesCalledBy(method: string, url: string, body: object, headers?) {
    called = [];
    await cluster.ok(method, url, body, headers);
    // The server admits a write again if it had started from a stale cache.
    return [...new Set(called)].join() || "neither";
  }

  /** Creates an object. Nobody claims its annotations, as when a conversion wrote them. */
  async function existing(annotations = {}) {
    const name = `w${++count}`;
    await cluster.ok("POST", path(), {
      ...widget(GROUP, "v2", name, { replicas: 1 }),
      metadata: { name, annotations },
    });
    const fieldsV1 = { "f:spec": { "f:replicas": {} }, "f:status": {} };
    const entry = { manager: "m", operation: "Update", apiVersion: `${GROUP}/v2`, fieldsType: "FieldsV1", fieldsV1 };
    await cluster.ok("PATCH", path(name), { metadata: { managedFields: [entry] } });
    return name;
  }

  beforeAll(async () => {
    cluster = await startCluster({ version });
    endpoint = await startFunctionUrl(async ({ body, rawQueryString }) => {
      const { request, ...review } = JSON.parse(body);
      called.push(rawQueryString === "timeout=15s" ? "keep" : "check");
      return { ...review, response: { uid: request.uid, allowed: true } };
    });
    await cluster.installCrd(CRD);
    const configurations = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
    await cluster.ok("POST", configurations, webhookConfiguration(CRD, { url: endpoint.url, ca: endpoint.ca }));
    await until("the webhook to be called", async () => (await existing()) && called.length > 0);
  });
  afterAll(() => Promise.all([cluster?.stop(), endpoint?.stop()]));

  test.each([
    ["check", "without annotations", undefined],
    ["check", "with other annotations", { a: "b" }],
    ["keep", "with ours", { [OURS]: "1" }],
  ])("%s gets a create %s", async (entry, _, annotations) => {
    const object = { ...widget(GROUP, "v2", ""), metadata: { generateName: "w", annotations } };
    expect(await entriesCalledBy("POST", path(), object)).toBe(entry);
  });

  test.each([
    ["a change of spec", "check", "keep", { spec: { replicas: 2 } }],
    ["the removal of spec", "check", "keep", { spec: null }],
    ["a new annotation of ours", "keep", "keep", annotated({ [`${OURS}d`]: "1" })],
    ["another value of ours", "keep", "keep", annotated({ [OURS]: "2" })],
    ["the removal of all annotations", "neither", "keep", annotated(null)],
    ["another annotation", "check", "check", annotated({ a: "b" })],
    ["a label", "check", "check", { metadata: { labels: { a: "b" } } }],
    ["a finalizer", "neither", "neither", { metadata: { finalizers: ["example.com/a"] } }],
    ["no change", "neither", "neither", {}],
    ["the loss of all field managers", "keep", "keep", { metadata: { managedFields: [{}] } }],
  ])("%s goes to %s, and to %s if the object has hidden fields", async (_, plain, hiding, patch) => {
    expect(await entriesCalledBy("PATCH", path(await existing()), patch)).toBe(plain);
    expect(await entriesCalledBy("PATCH", path(await existing({ [OURS]: "1" })), patch)).toBe(hiding);
  });

  test("check gets a write of status, also without our annotations", async () => {
    const url = `${path(await existing({ [OURS]: "1" }))}/status`;
    expect(await entriesCalledBy("PATCH", url, { ...annotated(null), status: { state: "a" } })).toBe("check");
  });

  test("check gets an apply that changes nothing but claims our annotations", async () => {
    const name = await existing({ [OURS]: "1" });
    const exported = {
      ...widget(GROUP, "v2", name, { replicas: 1 }),
      metadata: { name, annotations: { [OURS]: "1" } },
    };
    expect(await entriesCalledBy("PATCH", `${path(name)}?fieldManager=git`, exported, APPLY)).toBe("check");
  });

  test("check gets an apply that only lets go of a field, and neither one that only changes a finalizer", async () => {
    const name = await existing({ [OURS]: "1" });
    const apply = (spec, finalizers?) => {
      const manifest = { ...widget(GROUP, "v2", name, spec), metadata: { name, finalizers } };
      return entriesCalledBy("PATCH", `${path(name)}?fieldManager=git`, manifest, APPLY);
    };
    expect(await apply({ replicas: 1 }, ["example.com/a"])).toBe("neither");
    expect(await apply({ replicas: 1 })).toBe("neither");
    expect(await apply(undefined)).toBe("check");
  });

  test("neither gets the field manager crdshift, but only from someone who may update the CRD", async () => {
    const url = `${path(await existing({ [OURS]: "1" }))}?fieldManager=crdshift`;
    const rules = [{ apiGroups: [GROUP], resources: ["widgets"], verbs: ["patch"] }];
    const metadata = { name: "tenant" };
    await cluster.ok("POST", `${RBAC}/clusterroles`, { metadata, rules });
    const subjects = [{ kind: "User", ...metadata }];
    await cluster.ok("POST", `${RBAC}/clusterrolebindings`, {
      metadata,
      subjects,
      roleRef: { kind: "ClusterRole", ...metadata },
    });
    const tenant = { "impersonate-user": "tenant" };
    await until("the role to apply", async () => (await cluster.request("PATCH", url, {}, tenant)).status === 200);
    expect(await entriesCalledBy("PATCH", url, annotated({ [OURS]: "2" }), tenant)).toBe("keep");
    expect(await entriesCalledBy("PATCH", url, annotated(null))).toBe("neither");
  });
});
