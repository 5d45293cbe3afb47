import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crdshift, ROOT, tempFolder } from "../../support/cli.ts";

const EXAMPLE = join(ROOT, "functions/databases");
const XRD = readFileSync(join(EXAMPLE, "crds/xrd.yaml"), "utf8");
const URL = "https://example.com/convert";

test("the example passes a strict check, for its composite and its claim", async () => {
  expect(await crdshift(["check", EXAMPLE, "--strict", "--runs", "100"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^2 kinds: the laws hold on 800 generated.*^XDatabase: v1alpha1 <-> v1/ms),
  });
});

test("scaffold makes a function of an XRD, whose module is stale once the XRD gains a claim", async () => {
  const cwd = tempFolder({ "xrd.yaml": XRD.replace(/ {2}claimNames:\n.*\n.*\n/, "") });
  expect(await crdshift(["scaffold", "xrd.yaml", "--out", "f"], { cwd })).toMatchObject({ status: 0 });
  expect(readFileSync(join(cwd, "f/index.ts"), "utf8")).not.toMatch(/composition|conditions/);
  const crds = () => crdshift(["crds", "f", "--url", URL], { cwd });
  expect(await crds()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("kind: CompositeResourceDefinition"),
  });
  writeFileSync(join(cwd, "f/crds/example.com_xdatabases.yaml"), XRD);
  expect(await crds()).toMatchObject({ status: 1, stderr: expect.stringContaining("xdatabase.gen.ts is stale") });
});

test("convert takes claims and composites, and validates each against its own CRD", async () => {
  const spec = "spec:\n  parameters: {storageGB: 1}\n  writeConnectionSecretToRef: {name: a}\n";
  const input = ["Database", "XDatabase"]
    .map((kind) => `apiVersion: example.com/v1alpha1\nkind: ${kind}\n${spec}`)
    .join("---\n");
  const { stdout, stderr } = await crdshift(["convert", EXAMPLE, "-", "--to", "v1"], { input });
  expect(stdout.match(/gigabytes: 1/g)).toHaveLength(2);
  expect(stderr).toBe(
    "<stdin>:11: warning: XDatabase: spec.writeConnectionSecretToRef.namespace is required, so v1 would refuse the object.\n",
  );
});

test("crds refuses to have a CA injected into an XRD", async () => {
  expect(await crdshift(["crds", EXAMPLE, "--service", "ops/hook", "--inject-ca-from", "ops/hook"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Give the CA with --ca-file"),
  });
});
