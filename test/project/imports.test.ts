import { expect, test } from "vitest";
import { importsOf, read, sourceFiles } from "./sources.ts";

/** From the core outward. An area imports only those before it. */
const AREAS = [
  "core",
  "zod",
  "index",
  "files",
  "objects",
  "webhook",
  "hooks",
  "function",
  "install",
  "compare",
  "manifests",
  "scaffold",
  "check",
  "cluster",
  "infra",
  "cli",
];

const FILES = [...sourceFiles("src"), ...sourceFiles("infra")];
const areaOf = (path) => /^(?:src\/([\w-]+)|(infra))[/.]/.exec(path)?.slice(1).join("");
const layerOf = (path) => AREAS.indexOf(areaOf(path));
const packageOf = (name) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0];
const IMPORTS = FILES.flatMap((file) => importsOf(file).map((name) => ({ file, name })));

test("imports point toward the core", () => {
  expect(FILES.filter((file) => layerOf(file) === -1)).toEqual([]);
  const across = IMPORTS.filter(({ file, name }) => areaOf(name) && areaOf(name) !== areaOf(file));
  expect(across.length).toBeGreaterThan(100);
  expect(across.filter(({ file, name }) => layerOf(name) >= layerOf(file))).toEqual([]);
});

test("a folder of the core imports only from those before it, and its loose files import nothing", () => {
  const order = ["json", "crd", "rules", "mapping", "preserve", "convert"];
  const folderOf = (path) => /^src\/core\/(\w+)\//.exec(path)?.[1];
  const core = sourceFiles("src/core");
  expect([...new Set(core.flatMap((file) => folderOf(file) ?? []))].sort()).toEqual(order.toSorted());
  const inCore = IMPORTS.filter(({ file, name }) => core.includes(file) && core.includes(name));
  const rank = (path) => order.indexOf(folderOf(path));
  expect(inCore.filter(({ file, name }) => rank(name) > rank(file) || rank(file) === -1)).toEqual([]);
});

test("no module imports itself by way of others, not even for a type", () => {
  const cycles = [];
  const done = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!done.has(file) && areaOf(file)) {
      for (const name of importsOf(file)) visit(name, [...trail, file]);
      done.add(file);
    }
  }
  for (const file of FILES) visit(file, []);
  expect(cycles).toEqual([]);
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

test("the core imports none of Node's modules", () => {
  expect(IMPORTS.filter(({ file, name }) => areaOf(file) === "core" && name.startsWith("node:"))).toEqual([]);
});

test("the core uses no clock, no chance and no I/O", () => {
  const impure =
    /\b(?:Date\.now|new Date\(\)|Math\.random|setTimeout|setInterval|fetch\(|(?:console|performance|crypto)\.\w)/;
  expect(sourceFiles("src/core").filter((file) => impure.test(read(file)))).toEqual([]);
});
