import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planProject } from "../../../src/scaffold/init/project.ts";
import { crdshift, tempFolder } from "../../support/cli.ts";

function planned(folder, options) {
  const files = planProject(folder, { cdk: true, ...options });
  return {
    names: [...files.keys()].map((path) => path.slice(folder.length + 1)),
    manifest: JSON.parse(files.get(join(folder, "package.json"))),
  };
}

test("a new project has this repository's shape, with its own copy of crdshift and on request no CDK", async () => {
  const project = join(tempFolder(), "My Conversions");
  expect(await crdshift(["init", project, "--no-cdk"])).toMatchObject({ status: 0 });
  const expected = ".gitignore README.md cdk.json functions infra package.json test tsconfig.json vendor";
  expect(readdirSync(project).sort()).toEqual(expected.split(" "));
  const manifest = JSON.parse(readFileSync(join(project, "package.json"), "utf8"));
  expect(manifest.name).toBe("my-conversions");
  expect(Object.keys(manifest.devDependencies)).toEqual(["@types/node", "typescript", "vitest"]);
  expect(existsSync(join(project, manifest.dependencies.crdshift.replace("file:", "")))).toBe(true);
  expect(await crdshift(["check", join(project, "functions/widgets"), "--strict", "--runs", "20"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Examples: 2 conversions compared"),
  });
});

test("--package names where crdshift comes from, and a path is spelled from the project", () => {
  const folder = tempFolder({ "crdshift-1.0.0.tgz": "" });
  const project = join(folder, "project");
  const { names, manifest } = planned(project, { package: join(folder, "crdshift-1.0.0.tgz") });
  expect(manifest.dependencies).toEqual({ crdshift: "file:../crdshift-1.0.0.tgz" });
  expect(manifest.devDependencies).toHaveProperty("aws-cdk-lib");
  expect(names.filter((name) => name.startsWith("vendor"))).toEqual([]);
  const url = "git+https://example.com/crdshift.git#v1";
  expect(planned(project, { package: url }).manifest.dependencies).toEqual({ crdshift: url });
  expect(() => planned(project, { package: "missing.tgz" })).toThrow("there is no package at missing.tgz");
});

test("a folder into which crdshift was just installed is completed, and keeps its README", () => {
  const stub = { name: "mine", type: "commonjs", dependencies: { crdshift: "file:../x.tgz", zod: "4" } };
  const { names, manifest } = planned(tempFolder({ "package.json": JSON.stringify(stub), "README.md": "Mine." }), {});
  expect(manifest).toMatchObject({ ...stub, type: "module", scripts: { test: "vitest run" } });
  expect(names).not.toContain("README.md");
});

test("a project of the author's is left alone", async () => {
  const mine = JSON.stringify({ scripts: { test: "jest" }, dependencies: { crdshift: "1" } });
  const folder = tempFolder({ "package.json": mine, "cdk.json": "{}" });
  const refused = await crdshift(["init", folder]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("already has cdk.json, package.json") });
  expect(readdirSync(folder).sort()).toEqual(["cdk.json", "package.json"]);
  expect(readFileSync(join(folder, "package.json"), "utf8")).toBe(mine);
});
