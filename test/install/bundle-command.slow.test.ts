import { once } from "node:events";
import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { dockerfile, imageWarnings } from "../../src/function/targets/dockerfile.ts";
import { kubernetes } from "../../src/function/targets/kubernetes.ts";
import { crdshift, ROOT, tempFolder } from "../support/cli.ts";
import { freePorts, until } from "../support/daemon.ts";
import { runImage } from "./image.ts";
import { invokeBundle } from "./lambda-bundle.ts";
import { WIDGET_REVIEW, widgetCrd, widgetFiles } from "./widgets.ts";

const HEADERS = { "content-type": "application/json" };
const HOOK_CONFIG = {
  configVersion: "v1",
  kubernetesCustomResourceConversion: [
    { name: "up", crdName: "widgets.example.com", conversions: [{ fromVersion: "v1", toVersion: "v2" }] },
  ],
};

async function bundle(target, { files = widgetFiles(), flags = [], out = "out" } = {}) {
  const cwd = tempFolder(files);
  const outcome = await crdshift(["bundle", "widgets", "--target", target, "--out", out, ...flags], { cwd });
  return { ...outcome, out: join(cwd, out) };
}

test("the Lambda bundle exports a handler that converts", async () => {
  const { out, stdout } = await bundle("lambda");
  expect([stdout, readdirSync(out)]).toEqual(["", ["index.mjs", "index.mjs.map"]]);
  const event = { rawPath: "/convert", requestContext: { http: { method: "POST" } }, body: WIDGET_REVIEW };
  const [{ body }] = await invokeBundle(out, [event]);
  expect(JSON.parse(body).response.convertedObjects[0].spec).toEqual({ replicas: 3 });
});

test.each([
  ["bundle", "--target", "node", "--out", "out"],
  ["crds", "--url", "https://127.0.0.1:1/convert"],
])("%s refuses a function whose generated module is stale", async (name, ...flags) => {
  const cwd = tempFolder();
  cpSync(join(ROOT, "functions/users"), join(cwd, "users"), { recursive: true });
  const file = join(cwd, "users/crds", readdirSync(join(cwd, "users/crds"))[0]);
  writeFileSync(file, readFileSync(file, "utf8").replace("type: string", "type: integer"));
  const outcome = await crdshift([name, "users", ...flags], { cwd });
  expect(outcome).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("crdshift generate") });
  expect(readdirSync(cwd)).toEqual(["users"]);
});

test("the Cloud Run folder, copied elsewhere, serves on PORT and finishes a request in flight on SIGTERM", async () => {
  const { out, stdout } = await bundle("cloudrun", { out: "my out" });
  expect(stdout).toMatch(/^gcloud run deploy crdshift-widgets --source 'my out' --no-invoker-iam-check .*\n$/);
  const [port] = await freePorts(1);
  const { daemon } = await runImage(out, { PORT: String(port) });
  expect((await fetch(`http://127.0.0.1:${port}/metrics`)).status).toBe(404);

  // "100 Continue" shows that the server has taken the request before the signal comes.
  const headers = { ...HEADERS, expect: "100-continue", "content-length": WIDGET_REVIEW.length };
  const call = request(`http://127.0.0.1:${port}/convert`, { method: "POST", headers });
  await once(call, "continue");
  const exited = daemon.stop("SIGTERM");
  await until("the drain to begin", () => daemon.output().includes('"draining"'));
  const [answer] = await once(call.end(WIDGET_REVIEW), "response");
  expect((await json(answer)).response.convertedObjects[0].spec).toEqual({ replicas: 3 });
  await exited;
});

test("a bundle replaces its own earlier files, but no Dockerfile or package.json of the user's", async () => {
  const cwd = tempFolder({ ...widgetFiles(), "package.json": '{"name":"mine"}' });
  const into = (out) => crdshift(["bundle", "widgets", "--target", "cloudrun", "--out", out], { cwd });
  expect(await into(".")).toMatchObject({ status: 1, stderr: expect.stringContaining("package.json was not written") });
  expect(readdirSync(cwd)).toEqual(["package.json", "widgets"]);
  expect([(await into("out")).status, (await into("out")).status]).toEqual([0, 0]);
});

test("the image's tag follows the code, so that a change rolls the pods", async () => {
  const flags = ["--image", "localhost:5000/widgets"];
  const [first, changed] = await Promise.all(
    [[widgetCrd()], [widgetCrd("Gadget")]].map(async (crds) => {
      const { out } = await bundle("kubernetes", { flags, files: widgetFiles({ crds }) });
      return /image: (localhost:5000\/widgets:\w+)\n/.exec(readFileSync(join(out, "manifests.yaml"), "utf8"))[1];
    }),
  );
  expect(changed).not.toBe(first);
});

test.each([
  ["node", ["--image", "a"], "--image goes only with --target kubernetes"],
  ["kubernetes", ["--namespace", "Ops"], "--namespace takes"],
  ["kubernetes", ["--issuer", "Vault/a"], "--issuer takes"],
])("--target %s with %j is wrong usage", async (target, flags, message) => {
  expect(await bundle(target, { flags })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

describe("the Kubernetes manifests", () => {
  const built = {
    name: "crdshift-a",
    functionPath: "a",
    outDir: "out",
    files: ["index.mjs"],
    digest: "1",
    executables: [],
    programs: [],
  };
  const objects = (options) =>
    parseAllDocuments(kubernetes(built, options).files.get("manifests.yaml")).map((document) => document.toJS());

  test("run two probed replicas without root or a token, under a disruption budget", () => {
    const [deployment, service, budget, ...others] = objects({ image: "example.com/a:v1" });
    const probe = { httpGet: { path: "/healthz", scheme: "HTTPS" } };
    expect(deployment.spec).toMatchObject({ replicas: 2 });
    expect(deployment.spec.template.spec).toMatchObject({
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true },
      containers: [{ image: "example.com/a:v1", readinessProbe: probe, livenessProbe: probe }],
      volumes: [{ secret: { secretName: "crdshift-a-tls" } }, { emptyDir: {} }],
    });
    const { labels } = deployment.spec.template.metadata;
    expect(service.spec).toEqual({ selector: labels, ports: [{ name: "https", port: 443, targetPort: 8443 }] });
    expect(budget.spec).toEqual({ minAvailable: 1, selector: { matchLabels: labels } });
    expect(others).toEqual([]);
  });

  test("get a certificate for the Service's name from a CA of their own, or from the given issuer", () => {
    const [root, ca, issuer, certificate] = objects({ certManager: true, namespace: "ops" }).slice(3);
    expect(ca.spec).toMatchObject({ isCA: true, issuerRef: { name: root.metadata.name } });
    expect(issuer.spec.ca.secretName).toBe(ca.spec.secretName);
    const wanted = { secretName: "crdshift-a-tls", dnsNames: ["crdshift-a.ops.svc"] };
    expect(certificate.spec).toMatchObject({ ...wanted, issuerRef: { name: issuer.metadata.name } });
    const issuerRef = { kind: "ClusterIssuer", name: "vault" };
    expect(objects({ issuer: issuerRef, namespace: "ops" }).slice(3)).toMatchObject([
      { spec: { ...wanted, issuerRef } },
    ]);
  });
});

test("the image of a function with hooks has their tools, their modes and /shell_lib.sh, and no other image has", async () => {
  const out = tempFolder();
  const cwd = tempFolder({
    "widgets/crds/widget.json": JSON.stringify(widgetCrd()),
    "widgets/hooks/up.sh": `#!/bin/sh
if [ "$1" = --config ]; then echo '${JSON.stringify(HOOK_CONFIG)}'; exit; fi
echo '{"failedMessage": "the hook ran"}' > "$CONVERSION_RESPONSE_PATH"
`,
  });
  chmodSync(join(cwd, "widgets/hooks/up.sh"), 0o755);
  await crdshift(["bundle", "widgets", "--target", "kubernetes", "--out", out, "--skip-check"], { cwd });
  const text = readFileSync(join(out, "Dockerfile"), "utf8");
  expect(text).toMatch(/apt-get install .* bash jq .*python3 /);
  expect(text).toContain('RUN ["chmod","755","/app/hooks/up.sh"]');
  expect(dockerfile({ files: ["index.mjs"], executables: [], programs: [] })).not.toContain("RUN");

  const { root, port } = await runImage(out);
  expect(readFileSync(join(root, "shell_lib.sh"), "utf8")).toContain("hook::run");
  const answer = await fetch(`http://127.0.0.1:${port}/convert`, {
    method: "POST",
    headers: HEADERS,
    body: WIDGET_REVIEW,
  });
  expect((await answer.json()).response.result.message).toContain("the hook ran");
});

test("another interpreter is installed if Debian has it, and else is warned about", () => {
  const programs = ["bash", "ruby", "kubectl"];
  expect(dockerfile({ files: ["shell_lib.sh"], executables: [], programs })).toMatch(/apt-get install .* ruby /);
  expect(imageWarnings(programs)).toEqual([expect.stringContaining("kubectl")]);
});
