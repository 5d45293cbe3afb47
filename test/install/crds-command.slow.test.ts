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
  expect(spec.conversion.webhook.clientConfig).toEqual({ url: URL });
});

test("crds prints each CRD whole, with only our block, and the same bytes from any folder", async () => {
  const files = widgetFiles({ crds: [exportedCrd(), widgetCrd("Gadget")] });
  const print = () => crdshift(["crds", join(tempFolder(files), "widgets"), "--url", URL]);
  const [first, second] = await Promise.all([print(), print()]);
  expect(first.status).toBe(0);
  expect(second.stdout).toBe(first.stdout);
  const clientConfig = { url: URL, caBundle: btoa(rootsOf("amazon")) };
  const conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1", "v1beta1"], clientConfig } };
  const [widget, gadget] = [widgetCrd(), widgetCrd("Gadget")].map((crd) => ({
    ...crd,
    spec: { ...crd.spec, conversion },
  }));
  widget.metadata.annotations = { "example.com/team": "a" };
  expect(documents(first.stdout)).toEqual([widget, gadget]);
  expect(first.stderr).toContain("cert-manager.io/inject-ca-from is left out");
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

test("an injector that is asked for replaces the CRD's own", () => {
  const crd = JSON.parse(printCrds([exportedCrd()], { endpoint: SERVICE, injectCaFrom: "ops/hook" }, "json"));
  expect(crd.metadata.annotations["cert-manager.io/inject-ca-from"]).toBe("ops/hook");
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

test("a guard adds a policy and a binding for each version that is not stored, in each format that holds whole objects", () => {
  const crd = widgetCrd();
  crd.spec.versions.push({ ...crd.spec.versions[0], name: "v3", served: false });
  const print = (format) => printCrds([crd], { endpoint: SERVICE, guard: true }, format);
  const [, ...guard] = documents(print("yaml"));
  expect(guard.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    "ValidatingAdmissionPolicy v1.widgets.example.com.guard.crdshift.dev",
    "ValidatingAdmissionPolicyBinding v1.widgets.example.com.guard.crdshift.dev",
    "ValidatingAdmissionPolicy v3.widgets.example.com.guard.crdshift.dev",
    "ValidatingAdmissionPolicyBinding v3.widgets.example.com.guard.crdshift.dev",
  ]);
  expect(JSON.parse(print("json")).items.slice(1)).toEqual(guard);
  expect(documents(print("helm").split(/^---$/m).slice(1).join("---"))).toEqual(guard);
});

test("a guard is refused among kustomize patches, which cannot add an object", async () => {
  const outcome = await crdshift(["crds", "functions/users", "--url", URL, "--guard", "--format", "kustomize"]);
  expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("default format") });
});
