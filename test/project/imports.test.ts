import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { typeErrors } from "../support/typecheck.ts";
import { importsOf, read, sourceFiles } from "./sources.ts";

/** From the core outward. An area imports only those of earlier rows. */
const LAYERS = [
  ["core"],
  ["define-crd", "files", "validation", "webhook"],
  ["index"],
  ["runtimes", "hooks", "manifests"],
  ["build"],
  ["authoring", "deploy"],
  ["cluster", "infra"],
  ["cli"],
];

const FILES = [...sourceFiles("src"), ...sourceFiles("infra")];
const areaOf = (path) => /^(?:src\/([\w-]+)|(infra))[/.]/.exec(path)?.slice(1).join("");
const layerOf = (path) => LAYERS.findIndex((areas) => areas.includes(areaOf(path)));
const packageOf = (name) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0];
const IMPORTS = FILES.flatMap((file) => importsOf(file).map((name) => ({ file, name })));
const scratch = scratchFolder();

test("imports point toward the core", () => {
  expect(FILES.filter((file) => layerOf(file) === -1)).toEqual([]);
  const across = IMPORTS.filter(({ file, name }) => areaOf(name) && areaOf(name) !== areaOf(file));
  expect(across.length).toBeGreaterThan(100);
  expect(across.filter(({ file, name }) => layerOf(name) >= layerOf(file))).toEqual([]);
});

test("the source imports only what an installation has, and the CDK only in infra", () => {
  const { dependencies, peerDependencies } = JSON.parse(read("package.json"));
  const missing = IMPORTS.filter(({ name }) => !areaOf(name) && !name.startsWith("node:")).filter(
    ({ file, name }) =>
      !(
        packageOf(name) in { ...dependencies, ...(areaOf(file) === "infra" && { ...peerDependencies, crdshift: true }) }
      ),
  );
  expect(missing).toEqual([]);
});

test("the core compiles without Node's types", async () => {
  expect(IMPORTS.filter(({ file, name }) => areaOf(file) === "core" && name.startsWith("node:"))).toEqual([]);
  expect(await typeErrors(scratch, [join(ROOT, "src/core")], { types: [], lib: ["es2023", "webworker"] })).toBe("");
});

test("the core uses no clock, no chance and no I/O", () => {
  const impure =
    /\b(?:Date\.now|new Date\(\)|Math\.random|setTimeout|setInterval|fetch\(|(?:console|performance|crypto)\.\w)/;
  expect(sourceFiles("src/core").filter((file) => impure.test(read(file)))).toEqual([]);
});
