import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { rootsOf } from "../../src/install/certificates.ts";
import { printCrds, wiringWarnings } from "../../src/install/crds/print.ts";
import { conversionBlock } from "../../src/install/endpoint.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { exportedCrd, widgetCrd, widgetFiles } from "./widgets.ts";

const URL = "https://abc.lambda-url.eu-west-1.on.aws/convert";
const SERVICE = { service: { namespace: "ops", name: "hook", port: 443, path: "/convert" } };
const documents = (text) => parseAllDocuments(text).map((document) => document.toJS());

test("crds --trust system writes no CA, not even for a Function URL", async () => {
  const args = ["crds", join(tempFolder(widgetFiles({ crds: [widgetCrd()] })), "widgets"), "--url", URL];
  const [{ spec }] = documents((await crdshift([...args, "--trust", "system"])).stdout);
  expect(spec.conversion.webhook.clientConfig).toEqual({ url: URL, caBundle: "" });
});

test("crds prints each CRD whole, with only our block, and the same bytes from any folder", async () => {
  const files = widgetFiles({ crds: [exportedCrd(), widgetCrd("Gadget")] });
  const print = () => crdshift(["crds", join(tempFolder(files), "widgets"), "--url", URL, "--no-admission"]);
  const [first, second] = await Promise.all([print(), print()]);
  expect(first.status).toBe(0);
  expect(second.stdout).toBe(first.stdout);
  const clientConfig = { url: URL, caBundle: btoa(rootsOf("amazon")) };
  const conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1", "v1beta1"], clientConfig } };
  const [widget, gadget] = [widgetCrd(), widgetCrd("Gadget")].map((crd) => ({
    ...crd,
    spec: { ...crd.spec, conversion },
  }));
  widget.metadata.annotations = { "example.com/team": "a", "cert-manager.io/inject-ca-from": "" };
  expect(documents(first.stdout)).toEqual([widget, gadget]);
  expect(first.stderr).toContain("cert-manager.io/inject-ca-from is emptied");
});

test("crds prints nothing for a URL that the API server would refuse", async () => {
  const outcome = await crdshift(["crds", "widgets", "--url", "http://a/convert"], { cwd: tempFolder(widgetFiles()) });
  expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("must start with https://") });
});

test("a service without a CA keeps the CRD's injector, and is warned about if there is none", () => {
  const [crd] = documents(printCrds([exportedCrd()], { endpoint: SERVICE }, "yaml"));
  expect(crd.metadata.annotations).toEqual(exportedCrd().metadata.annotations);
  expect(crd.spec.conversion).toEqual(conversionBlock(SERVICE));
  expect(wiringWarnings([exportedCrd()], { endpoint: SERVICE })).toEqual([]);
  expect(wiringWarnings([widgetCrd()], { endpoint: SERVICE })).toEqual([expect.stringContaining("--ca-file")]);
});

test("an injector that is asked for replaces the CRD's own, and serves the webhook configuration too", () => {
  const { items } = JSON.parse(printCrds([exportedCrd()], { endpoint: SERVICE, injectCaFrom: "ops/hook" }, "json"));
  const injected = items.map(({ metadata }) => metadata.annotations?.["cert-manager.io/inject-ca-from"]);
  expect(injected).toEqual(["ops/hook", "ops/hook", undefined, undefined]);
});

test("an int64 bound in a schema is printed exactly in every whole format", () => {
  const crd = widgetCrd();
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.maximum = 9223372036854775807n;
  for (const format of ["yaml", "json", "helm"]) {
    expect(printCrds([crd], { endpoint: { url: URL } }, format)).toContain("9223372036854775807");
  }
});

test("a CRD that preserves all unknown fields is refused, as the API server would", () => {
  const crd = widgetCrd();
  crd.spec.preserveUnknownFields = true;
  expect(() => printCrds([crd], { endpoint: { url: URL } }, "yaml")).toThrow("spec.preserveUnknownFields");
});

test("every format has the same admission, under the endpoint's secret path and cluster name", () => {
  const endpoint = { url: "https://example.com/s3cret/convert/prod" };
  const print = (format) => printCrds([widgetCrd()], { endpoint, guard: true }, format);
  const admission = documents(print("admission"));
  expect(admission.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    "MutatingWebhookConfiguration 00-crdshift.widgets.example.com",
    "ValidatingAdmissionPolicy 00-crdshift.widgets.example.com",
    "ValidatingAdmissionPolicyBinding 00-crdshift.widgets.example.com",
  ]);
  const entry = { clientConfig: { url: "https://example.com/s3cret/admit/prod" }, failurePolicy: "Fail" };
  expect(admission[0].webhooks).toMatchObject([entry, entry]);
  for (const objects of [documents(print("yaml")), documents(print("kustomize")), JSON.parse(print("json")).items]) {
    expect(objects.slice(1)).toEqual(admission);
  }
});

test.each([
  [["--url", URL, "--guard", "--no-admission"], "Leave out --no-admission"],
  [["--url", "https://example.com/hook"], "or pass --no-admission"],
])("crds %j is refused", async (flags, remedy) => {
  const outcome = await crdshift(["crds", "functions/users", ...flags]);
  expect(outcome).toMatchObject({ stdout: "", stderr: expect.stringContaining(remedy) });
});
