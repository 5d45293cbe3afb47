import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseAllDocuments, stringify } from "yaml";
import { renderersBin } from "../emulators/tools.ts";
import { unpackImage } from "../install/image.ts";
import { run } from "../support/cli.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { until } from "../support/cluster.ts";
import { type ManagedCluster, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";

const OK = { status: 0 };
const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) });
const TIER = { fields: { v1: { tier: { type: "string" } }, v2: { tier: { type: "string" } } } };

let cluster: ManagedCluster;

beforeAll(async () => {
  cluster = await startManagedCluster();
  const labels = { "pod-security.kubernetes.io/warn": "restricted" };
  await cluster.ok("POST", "/api/v1/namespaces", { metadata: { name: "operators", labels } });
});
afterAll(() => cluster?.stop());

/** Runs a Job's container as the kubelet would: in the image's files alone, and as the pod's service account. */
async function runPod({ serviceAccountName, containers: [{ args }] }, workdir: string) {
  const token = await cluster.tokenOf("operators", serviceAccountName);
  return run(args[0], args.slice(1), { cwd: workdir, env: { KUBECONFIG: cluster.kubeconfigFor({ token }) } });
}

/** What a commit holds for a release with a URL of its own. Its source is gone afterwards. */
async function commit(site, crd, ...more: string[]) {
  const release = await site.release(crd);
  const out = mkdtempSync(join(cluster.folder, "job-"));
  const args = [...release.args, "--skip-check"];
  const crds = (await crdshiftInProcess(["crds", ...args])).stdout;
  const flags = ["--target", "job", "--out", out, "--namespace", "operators", ...more];
  expect(await crdshiftInProcess(["bundle", ...args, ...flags])).toMatchObject(OK);
  rmSync(release.folder, { recursive: true });
  const { workdir } = unpackImage(out, mkdtempSync(join(cluster.folder, "image-")));

  async function task(name: string) {
    const text = readFileSync(join(out, `manifests/${name}/${name}.yaml`), "utf8");
    const [, role, , { spec }] = parseAllDocuments(text).map((document) => document.toJS());
    await cluster.kubectl(["delete", "--ignore-not-found", "-f", "-"], text);
    expect(await cluster.kubectl(["create", "--validate=strict", "-f", "-"], text)).toMatchObject({
      ...OK,
      stderr: "",
    });
    const as = `--as=system:serviceaccount:operators:${role.metadata.name}`;
    await until(
      "the role to apply",
      async () => !(await cluster.kubectl(["get", as, "--raw", site.crdPath])).stderr.includes("Forbidden"),
    );
    return runPod((spec.jobTemplate?.spec ?? spec).template.spec, workdir);
  }
  async function sync() {
    const outcome = await task("check");
    if (outcome.status !== 0) return outcome;
    expect(await cluster.kubectl(["apply", "--server-side", "-f", "-"], crds)).toMatchObject(OK);
    await cluster.served(crd);
    return outcome;
  }
  return { ...release, out, crds, workdir, task, sync };
}

test.concurrent("releases and reverts go through crds and the Job alone, which stops each harmful one", async (context) => {
  const site = await widgetSite(cluster, context);
  const crd = site.crd({ storage: "v1" });
  // The API server stores none of these.
  Object.assign(crd.spec.versions[0], { deprecated: false, additionalPrinterColumns: [] });
  const first = await commit(site, crd);
  const second = await commit(site, site.crd({ ...TIER, storage: "v1" }));
  const url = async () => (await site.live()).spec.conversion.webhook.clientConfig.url;

  expect(await first.sync()).toMatchObject(OK);
  await site.create("v1", "one", { size: 1, legacy: "kept" });
  expect(await first.task("check")).toMatchObject({ ...OK, stdout: `widgets.${site.group} would be unchanged\n` });
  expect(await second.sync()).toMatchObject({
    ...OK,
    stderr: expect.stringContaining("proved: they read as they do today"),
  });
  expect([await url(), (await first.sync()).status, await url()]).toEqual([second.url, 0, first.url]);

  await second.sync();
  await until(
    "the new field",
    async () => (await cluster.ok("PATCH", site.path("v1", "one"), { spec: { tier: "gold" } })).spec.tier,
  );
  expect(await first.sync()).toMatchObject(refusal(/would be pruned.*spec\.tier/s));
  const early = await commit(site, site.crd({ ...TIER, versions: ["v2"] }));
  expect(await early.sync()).toMatchObject(refusal(/would drop v1/));

  const moved = await commit(site, site.crd(TIER));
  expect(await moved.sync()).toMatchObject(OK);
  expect(await moved.task("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("storedVersions") });
  expect(await moved.task("migrate")).toMatchObject({ ...OK, stdout: expect.stringContaining("storedVersions: v2") });
  expect(await moved.task("doctor")).toMatchObject({ ...OK, stdout: expect.stringContaining("Healthy") });
  expect((await site.get("v1", "one")).spec).toEqual({ size: 1, legacy: "kept", tier: "gold" });

  const ending = site.crd(TIER);
  ending.spec.versions[0].served = false;
  expect(await (await commit(site, ending)).task("check")).toMatchObject(refusal(/--force/));
  expect(await (await commit(site, ending, "--may-list-all")).task("check")).toMatchObject(OK);

  await second.stop();
  expect(await second.sync()).toMatchObject(refusal(/Cannot reach/));
  expect(await url()).toBe(moved.url);
});

test.concurrent("Helm runs the Job before it writes the CRDs, and cannot take their block away", async (context) => {
  const site = await widgetSite(cluster, context);
  const release = await commit(site, site.crd());
  const chart = mkdtempSync(join(cluster.folder, "chart-"));
  mkdirSync(join(chart, "templates"));
  writeFileSync(join(chart, "Chart.yaml"), stringify({ apiVersion: "v2", name: "widgets", version: "1.0.0" }));
  writeFileSync(join(chart, "templates/crds.yaml"), release.crds);
  cpSync(join(release.out, "manifests/check"), join(chart, "templates"), { recursive: true });
  const program = join(await renderersBin(), "helm");
  const env = { KUBECONFIG: cluster.kubeconfig, HOME: chart };
  const helm = (...flags) =>
    run(program, ["upgrade", "--install", "widgets", chart, "--namespace", "operators", ...flags], { env });

  const installing = helm();
  const [{ metadata }] = parseAllDocuments(readFileSync(join(chart, "templates/check.yaml"), "utf8")).map((each) =>
    each.toJS(),
  );
  const path = `/apis/batch/v1/namespaces/operators/jobs/${metadata.name}`;
  const spec = await until("the hook", async () => (await cluster.request("GET", path)).body.spec);
  expect(await runPod(spec.template.spec, release.workdir)).toMatchObject(OK);
  expect((await cluster.request("GET", site.crdPath)).status).toBe(404);
  const now = new Date().toISOString().replace(/\.\d+/, "");
  const conditions = ["SuccessCriteriaMet", "Complete"].map((type) => ({ type, status: "True" }));
  await cluster.ok("PATCH", `${path}/status`, {
    status: { startTime: now, completionTime: now, succeeded: 1, conditions },
  });
  expect(await installing).toMatchObject(OK);

  const other = await site.release();
  expect((await cluster.run("wire", ...other.args, "--dry-run")).stderr).toContain("the Helm release widgets. Give");
  const [, ...admission] = release.crds.split(/^---$/m);
  writeFileSync(join(chart, "templates/crds.yaml"), [stringify(site.crd()), ...admission].join("---"));
  expect(await helm("--no-hooks")).toMatchObject(refusal(/would take the conversion webhook/));
});
