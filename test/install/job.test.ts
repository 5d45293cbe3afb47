import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { deriveCrds } from "../../src/core/crd/xrd.ts";
import { readCrds } from "../../src/files/crds.ts";
import { job } from "../../src/install/job.ts";
import { widgetCrd } from "./widgets.ts";

const BUNDLE = {
  name: "crdshift-a",
  functionPath: "a",
  outDir: "out",
  digest: "d",
  files: [],
  executables: [],
  programs: [],
};

function objectsOf(task, options = {}, bundle = BUNDLE) {
  const endpoint = { url: "https://example.com/convert" };
  const { files } = job(bundle, { endpoint, crds: [widgetCrd()], overrides: [], ...options });
  const [, role, , workload] = parseAllDocuments(files.get(`manifests/${task}/${task}.yaml`)).map((each) =>
    each.toJS(),
  );
  const rights = role.rules.flatMap(({ verbs, resources }) =>
    verbs.flatMap((verb) => resources.map((one) => `${verb} ${one}`)),
  );
  return { rights, workload };
}

test.each(["check", "doctor"])("%s may only read, and names each resource", (task) => {
  expect(objectsOf(task).rights.filter((right) => !/^(get|list) [a-z]+$/.test(right))).toEqual([]);
});

test("for an XRD, the jobs may read it and its Compositions, and migrate may update it and no CRD", () => {
  const crds = deriveCrds(readCrds(["functions/databases/crds"])[0].manifest);
  const reading = ["get compositeresourcedefinitions", "get compositions", "list xdatabases", "list databases"];
  expect(objectsOf("check", { crds }).rights).toEqual(expect.arrayContaining(reading));
  const updates = objectsOf("migrate", { crds }).rights.filter((right) => right.startsWith("update"));
  expect(updates).toEqual(["update compositeresourcedefinitions"]);
});

test("a Service is called under its own name, and the overrides reach only wire", () => {
  const endpoint = { service: { namespace: "ops", name: "hook", port: 443, path: "/convert" }, ca: "PEM" };
  const [check, migrate] = ["check", "migrate"].map((task) =>
    objectsOf(task, { endpoint, overrides: ["--allow-changes"] }).workload.spec.template.spec.containers[0].args.join(
      " ",
    ),
  );
  expect(check).toMatch(/wire \. --dry-run --service ops\/hook:443 .* --via hook\.ops\.svc:443 --allow-changes$/);
  expect(migrate).toBe("node crdshift.mjs migrate . --via hook.ops.svc:443");
});

test("the CronJob of the longest name stays within the limit of 52 characters", () => {
  const { workload } = objectsOf("doctor", {}, { ...BUNDLE, name: `crdshift-${"a".repeat(40)}` });
  expect(workload.metadata.name.length).toBeLessThanOrEqual(52);
});
