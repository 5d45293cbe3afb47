import { expect, test } from "vitest";
import { judgeCacheFill } from "../../src/cluster/inspect/cache-fill.ts";
import { isOldVersion } from "../../src/cluster/inspect/versions.ts";
import { ignoredFeatures } from "../../src/cluster/wire/features.ts";
import { differences } from "../../src/core/json/diff.ts";
import { widgetCrd } from "../support/widgets.ts";

test("a cache fill of 30 s or more calls for pods", () => {
  expect(judgeCacheFill(1000, 20, false)).toMatchObject({
    cacheFillSeconds: 20,
    findings: [],
    verdict: expect.stringMatching(/near enough.* 1500 objects/),
  });
  expect(judgeCacheFill(1000, 70, false)).toMatchObject({
    verdict: "This cluster should run the function in its own pods.",
    findings: [{ severity: "warning" }],
  });
  expect(judgeCacheFill(100_000, 1, true).verdict).toContain("even for a function in its own pods");
});

test("without a dry run, the server's version tells which features it would ignore", () => {
  const rule = { rule: "true", messageExpression: "'no'", optionalOldSelf: true };
  const crd = widgetCrd("x.io", {
    fields: { v1: { selectableFields: { type: "string", "x-kubernetes-validations": [rule] } } },
  });
  expect(ignoredFeatures(crd, "v1.30.0")).toEqual([]);
  expect(ignoredFeatures(crd, "v1.29.4-eks-036c24b")).toEqual([
    "x-kubernetes-validations[].optionalOldSelf (needs 1.30)",
  ]);
  expect(ignoredFeatures(crd, "v1.24.0")).toHaveLength(3);
});

test("field managers stay at a served version that is newer than the storage version", () => {
  const names = ["v1alpha1", "v1", "v2beta1", "v2beta2", "v2", "v3", "v10"];
  const versions = names.map((name) => ({ name, served: name !== "v3", storage: name === "v2beta1" }));
  expect(names.filter((name) => isOldVersion({ spec: { versions } }, name))).toEqual(["v1alpha1", "v1", "v3"]);
});

test("a difference names a CRD's versions, and not their places in the list", () => {
  expect(
    differences(widgetCrd("x.io", { versions: ["v2"], storage: "v1" }), widgetCrd("x.io"), "byName").map(
      ({ place }) => place,
    ),
  ).toEqual(["spec.versions[v2].storage", "spec.versions[v1]"]);
});
