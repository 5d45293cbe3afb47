import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { runImage } from "../install/image.ts";
import { exportedCrd, widgetCrd, widgetFiles } from "../install/widgets.ts";
import { crdshift, ROOT, tempFolder } from "../support/cli.ts";
import { CRDS, resourcePath, startCluster, until } from "../support/cluster.ts";
import { corpusManifest, hasCorpus } from "../support/corpus.ts";
import { makeCertificate } from "../support/tls.ts";
import { shellBlock, workspace } from "./manual.ts";
import { renderersBin } from "./tools.ts";

// No object exists while a CRD has this URL, so it is never called.
const URL = "https://127.0.0.1:1/convert";
const documents = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const tls = makeCertificate({ names: ["IP:127.0.0.1", "DNS:crdshift-users.local-pods.svc"] });
let cluster: Awaited<ReturnType<typeof startCluster>>;
let work: ReturnType<typeof workspace>;

const write = (name: string, content: string) => writeFileSync(join(work.folder, name), content);

/** The objects, once the API server has accepted them with no unknown field and no warning. */
async function accepted(text: string, namespace = "operators") {
  const args = ["create", "--dry-run=server", "--validate=strict", "--namespace", namespace, "-f", "-"];
  expect(await cluster.kubectl(args, text)).toMatchObject({ status: 0, stderr: "" });
  return documents(text);
}

beforeAll(async () => {
  const [started, renderers] = await Promise.all([startCluster(), renderersBin()]);
  cluster = started;
  work = workspace([cluster.bin, renderers], { KUBECONFIG: cluster.kubeconfig });
  const labels = { "pod-security.kubernetes.io/warn": "restricted" };
  for (const name of ["operators", "local-pods"])
    await cluster.ok("POST", "/api/v1/namespaces", { metadata: { name, labels } });
  write("outputs.json", JSON.stringify({ "crdshift-users": { Url: URL, ReleaseUrl: URL, CaBundle: btoa(tls.ca) } }));
  mkdirSync(join(work.folder, "chart/templates"), { recursive: true });
  write("chart/Chart.yaml", stringify({ apiVersion: "v2", name: "crds", version: "1.0.0" }));
});

afterAll(async () => {
  await cluster?.stop();
  work?.remove();
});

describe("real kustomize and helm", () => {
  const CRD_FILES = widgetFiles({ crds: [exportedCrd(), widgetCrd("Gadget")] });
  const print = async (folder: string, flags: string[]) =>
    (await crdshift(["crds", join(folder, "widgets"), ...flags])).stdout;
  const SOURCES = [
    ["a URL without a CA", ["--url", URL]],
    ["a URL with a CA", ["--url", URL, "--ca-file", tls.caFile]],
    ["a service with an injected CA", ["--service", "ops/hook:8443", "--inject-ca-from", "ops/hook"]],
  ];

  test.each(SOURCES)(
    "render %s as crds prints it, over any earlier block and with braces in descriptions",
    async (_, flags) => {
      const folder = tempFolder(CRD_FILES);
      const [plain, patches, templates, admission] = await Promise.all(
        ["yaml", "kustomize", "helm", "admission"].map((format) => print(folder, [...flags, "--format", format])),
      );
      writeFileSync(join(folder, "patches.yaml"), patches);
      // These were printed for an earlier release.
      writeFileSync(join(folder, "admission.yaml"), admission.replaceAll("/admit", "/earlier/admit"));
      writeFileSync(
        join(folder, "kustomization.yaml"),
        stringify({ resources: ["widgets/crds/all.yaml", "admission.yaml"], patches: [{ path: "patches.yaml" }] }),
      );
      write("chart/templates/crds.yaml", templates);
      const essence = (crds, more = {}) =>
        Object.fromEntries(
          crds.map(({ kind, metadata, spec, webhooks }) => [
            `${kind} ${metadata.name}`,
            { spec, webhooks, annotations: { ...metadata.annotations, ...more } },
          ]),
        );
      const expected = await accepted(plain);
      expect(expected).toHaveLength(8);
      expect(essence(await accepted(await work.sh(`kustomize build ${folder}`)))).toEqual(essence(expected));
      const kept = essence(expected, { "helm.sh/resource-policy": "keep" });
      expect(essence(await accepted(await work.sh("helm template chart")))).toEqual(kept);

      const overridden = documents(
        await work.sh("helm template chart --set conversionUrl=https://127.0.0.1:2/convert"),
      );
      const { url, service } = overridden.find(({ spec }) => spec?.conversion).spec.conversion.webhook.clientConfig;
      expect([url, service]).toEqual(["https://127.0.0.1:2/convert", undefined]);
      expect(overridden.find(({ webhooks }) => webhooks).webhooks[0].clientConfig.url).toBe(
        "https://127.0.0.1:2/admit",
      );
      expect(documents(await work.sh("helm template chart --set conversionAdmission=false"))).toHaveLength(2);
    },
  );

  test("render an XRD once for both of its kinds, as crds prints it", async () => {
    const xrd = readFileSync(join(ROOT, "functions/databases/crds/xrd.yaml"), "utf8");
    const [plain, patches, templates] = await Promise.all(
      ["yaml", "kustomize", "helm"].map(
        async (format) =>
          (await crdshift(["crds", "functions/databases", "--url", URL, "--no-admission", "-o", format])).stdout,
      ),
    );
    const folder = tempFolder({
      "xrd.yaml": `${xrd}  conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: old}}}}\n`,
      "patches.yaml": patches,
      "kustomization.yaml": stringify({ resources: ["xrd.yaml"], patches: [{ path: "patches.yaml" }] }),
    });
    write("chart/templates/crds.yaml", templates);
    const [given] = documents(xrd);
    const webhook = { conversionReviewVersions: ["v1", "v1beta1"], clientConfig: { url: URL, caBundle: "" } };
    const wired = { ...given, spec: { ...given.spec, conversion: { strategy: "Webhook", webhook } } };
    expect(documents(plain)).toEqual([wired]);
    expect(documents(await work.sh(`kustomize build ${folder}`))).toEqual([wired]);
    expect(documents(await work.sh("helm template chart"))).toMatchObject([wired]);
  });

  test("follow the manual", async () => {
    const clientConfig = { url: URL, caBundle: btoa(tls.ca) };
    await work.sh("cat functions/users/crds/*.yaml > base.yaml && kustomize create --resources base.yaml");
    await work.sh(shellBlock("gitops.md", "--format kustomize"));
    const rendered = [
      await work.sh("kustomize build"),
      await work.sh(shellBlock("gitops.md", "--format helm"), { URL, CA_BUNDLE: clientConfig.caBundle }),
    ];
    for (const text of rendered)
      expect((await accepted(text)).find(({ spec }) => spec?.conversion).spec.conversion.webhook.clientConfig).toEqual(
        clientConfig,
      );
    await expect(work.sh("helm template chart")).rejects.toThrow("Set conversionUrl");
  });
});

test("the manual's CRDs for Git are applied", async () => {
  await work.sh(shellBlock("gitops.md", "kubectl apply --server-side -f"));
  const [{ metadata, spec }] = documents(work.read("crds.yaml"));
  expect((await cluster.ok("GET", `${CRDS}/${metadata.name}`)).spec.conversion).toEqual(spec.conversion);
});

test("the manual shows the command that the Cloud Run target prints", async () => {
  const printed = await work.sh(shellBlock("deploy.md", "--target cloudrun"));
  // The tag is a digest of the bundle.
  const anyTag = (text) => text.replace(/--tag r[0-9a-f]{12}$/m, "--tag");
  expect(anyTag(printed)).toBe(anyTag(shellBlock("deploy.md", "gcloud run deploy", "text")));
});

describe("the pod target", () => {
  let objects: { kind: string; apiVersion: string }[];
  const only = (wanted) =>
    objects
      .filter(wanted)
      .map((object) => stringify(object))
      .join("---\n");

  beforeAll(async () => {
    await work.sh(shellBlock("deploy.md", "--target kubernetes"));
    objects = documents(work.read("build/users/manifests.yaml"));
  });

  test("has manifests that the API server accepts under the restricted Pod Security Standard", async () => {
    const builtIn = await accepted(only(({ apiVersion }) => !apiVersion.startsWith("cert-manager")));
    expect(builtIn.map(({ kind }) => kind)).toEqual(["Deployment", "Service", "PodDisruptionBudget"]);
    await work.sh(shellBlock("deploy.md", "--service"));
    await work.sh("kubectl replace --dry-run=server -f crds.yaml || kubectl create --dry-run=server -f crds.yaml");
    const [{ metadata, spec }] = documents(work.read("crds.yaml"));
    const [{ metadata: service }, { metadata: certificate }] = [objects[1], objects.at(-1)];
    expect(spec.conversion.webhook.clientConfig.service).toMatchObject({
      namespace: service.namespace,
      name: service.name,
    });
    expect(metadata.annotations["cert-manager.io/inject-ca-from"]).toBe(`${certificate.namespace}/${certificate.name}`);
  });

  test("has Certificates that cert-manager's own schema accepts", async ({ skip }) => {
    skip(!hasCorpus, "It needs the corpus: set CORPUS_DIR.");
    await cluster.installCrd(corpusManifest("certmanager-certificate"));
    expect(await accepted(only(({ kind }) => kind === "Certificate"))).toHaveLength(2);
  });

  test("runs with its container's settings: probes, metrics, and conversion through a service reference", async () => {
    const [container] = objects[0].spec.template.spec.containers;
    const env = Object.fromEntries(container.env.map(({ name, value }) => [name, value]));
    const local = {
      PORT: "0",
      CRDSHIFT_METRICS_PORT: "0",
      CRDSHIFT_TLS_CERT: tls.certFile,
      CRDSHIFT_TLS_KEY: tls.keyFile,
    };
    expect(Object.keys(env)).toEqual(expect.arrayContaining(Object.keys(local)));
    const { port, metricsPort } = await runImage(join(work.folder, "build/users"), { ...env, ...local });
    const status = (path) =>
      new Promise((resolve, reject) =>
        get({ host: "127.0.0.1", port, path, ca: tls.ca }, (answer) => resolve(answer.resume().statusCode)).on(
          "error",
          reject,
        ),
      );
    expect([await status(container.readinessProbe.httpGet.path), await status("/metrics")]).toEqual([200, 404]);

    // Without nodes no Service has endpoints, so this one is an alias of the machine itself.
    const spec = { type: "ExternalName", externalName: "localhost" };
    await cluster.ok("POST", "/api/v1/namespaces/local-pods/services", { metadata: { name: "crdshift-users" }, spec });
    const crd = parse(
      await work.sh(
        `crdshift crds functions/users --service local-pods/crdshift-users:${port} --ca-file ${tls.caFile} --no-admission`,
      ),
    );
    await work.sh("kubectl delete mutatingwebhookconfigurations --all");
    await cluster.request("DELETE", `${CRDS}/${crd.metadata.name}`);
    await until(
      "the earlier CRD to go",
      async () => (await cluster.request("GET", `${CRDS}/${crd.metadata.name}`)).status === 404,
    );
    await cluster.installCrd(crd);
    const user = {
      apiVersion: `${crd.spec.group}/v1`,
      kind: "CustomUser",
      metadata: { name: "ada" },
      spec: { username: "ada", password: "a" },
    };
    await cluster.ok("POST", resourcePath(crd, "v1"), user);
    expect((await cluster.ok("GET", resourcePath(crd, "v3", "ada"))).spec).toEqual({ user: "ada" });
    expect(await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).toMatch(
      /^crdshift_conversions_total\{.*\} [1-9]/m,
    );
  });
});
