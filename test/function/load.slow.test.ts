import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { crdOf, widget } from "../hooks/fixtures.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { CONVERSION, CRD, functionFiles, IMPORTS } from "./fixtures.ts";

const load = (changes, options) => loadFunction(tempFolder(functionFiles(changes)), options);
const index = (text) => ({ "index.ts": IMPORTS + text });

test("a function anywhere loads without node_modules, from its folder or its index file", async () => {
  const files = Object.entries(functionFiles()).map(([name, text]) => [`my #1 100% função/${name}`, text]);
  const folder = join(tempFolder(Object.fromEntries(files)), "my #1 100% função");
  for (const path of [folder, join(folder, "index.ts")]) {
    const loaded = await loadFunction(path);
    expect(loaded).toMatchObject({ name: "my #1 100% função", warnings: [] });
    expect(loaded.conversions[0].convert(widget("v1", { old: "x" }), "v2")).toEqual(widget("v2", { renamed: "x" }));
    expect(loaded.manifests()).toEqual([CRD]);
  }
});

test("the core is not compiled into it, and a CommonJS module of its own can require crdshift too", async () => {
  const loaded = await load({
    ...index(`import { rules } from "./rules.cjs"; export default conversion(widget, [link("v1", "v2", rules)]);`),
    "rules.cjs": 'exports.rules = [require("crdshift").move("spec.old", "spec.renamed")];',
  });
  const [one, other] = [loaded, await load()].map(({ conversions }) => conversions[0]);
  expect(one.convert(widget("v1", { old: "x" }), "v2")).toEqual(widget("v2", { renamed: "x" }));
  const failureOf = (converter) => converter.convertAsync({}, "v2").catch((error) => error.constructor);
  expect((await failureOf(one)).name).toBe("ConversionError");
  expect(await failureOf(one)).toBe(await failureOf(other));
});

test("a misspelt import from crdshift is named with its line", async () => {
  await expect(load(index('import { mvoe } from "crdshift"; mvoe();'))).rejects.toThrow(/index\.ts:3:10: .*"mvoe"/);
});

test("it gets the running crdshift, and its own zod where it has one", async () => {
  const loading = load({
    ...index(`import { own } from "zod"; if (own !== 1) throw new Error("another zod"); export default ${CONVERSION};`),
    "node_modules/zod/index.js": "exports.own = 1;",
    "node_modules/crdshift/index.js": "throw new Error('another release');",
  });
  expect((await loading).conversions).toHaveLength(1);
});

test.each([
  ["a syntax error", index("export default [;"), /index.ts:3:17: Unexpected ";"/],
  ["a syntax error beside import.meta", index("import.meta.url;\nexport default [;"), /index.ts:4:17: Unexpected ";"/],
  [
    "no default export",
    index(`export const list = [${CONVERSION}];`),
    /has no default export. Write: export default \[/,
  ],
  ["an empty list", index("export default [];"), /lists no conversion/],
  ["a link for a conversion", index('export default [link("v1", "v2", [])];'), /list of conversions, but holds a link/],
  ["a function for the list", index("export default () => [];"), /list of conversions, but is a function/],
  [
    "one kind twice",
    index(`export default [${CONVERSION}, ${CONVERSION}];`),
    /Widget.test.crdshift.dev has two conversions/,
  ],
  [
    "a wrong path",
    index(`\nexport default [${CONVERSION.replace("old", "olt")}];`),
    /index.ts:4: .*Did you mean "spec.old"/,
  ],
  [
    "an exception",
    { ...index('import "./lib/a.ts";'), "lib/a.ts": "import.meta.url;\n\nthrow new Error('no');" },
    /lib\/a.ts:3: .*loading: no$/,
  ],
  ["no generated module", { "widget.gen.ts": undefined }, /index.ts:2:\d+: .*Write it with "crdshift generate /],
  ["a missing package", index('import "left-out";'), /"left-out". Install that package/],
  ["an unknown entry point", index('import "crdshift/hook";'), /no "crdshift\/hook". Use .*crdshift\/hooks/],
  ["no index", { "index.ts": undefined }, /not a function: it has neither index.ts nor hooks/],
])("%s is named with its place", async (_, changes, message) => {
  await expect(load(changes)).rejects.toThrow(message);
});

test("a command prints such a mistake in one line, and keeps what the function prints out of its results", async () => {
  const args = ["convert", ".", "-", "--to", "v2", "-o", "json"];
  const run = (text) =>
    crdshift(args, { cwd: tempFolder(functionFiles(index(text))), input: JSON.stringify(widget("v1")) });
  expect(await run("export default [;")).toEqual({
    status: 1,
    stdout: "",
    stderr: 'crdshift: index.ts:3:17: Unexpected ";".\n',
  });
  const { stdout, stderr } = await run(`console.log("noise"); export default [${CONVERSION}];`);
  expect([JSON.parse(stdout), stderr]).toEqual([widget("v2"), expect.stringContaining("noise")]);
});

describe("the full CRDs", () => {
  const NEWER = { "crds/widgets.json": JSON.stringify(crdOf({ v1: ["old"], v2: ["renamed", "added"] })) };

  test("show a stale module, with the command that renews it, but only to those who ask", async () => {
    const stale = /widget.gen.ts is stale.*"crdshift generate \S+widgets.json --out \S+"/;
    expect((await load(NEWER)).manifests).toThrow(stale);
    await expect(load(NEWER, { requireCrds: true })).rejects.toThrow(stale);
  });

  test("explain a rule that names a field which the stale module lacks", async () => {
    const rule = index(`export default [${CONVERSION.replace("renamed", "added")}];`);
    await expect(load({ ...NEWER, ...rule })).rejects.toThrow(/spec.added.*\n.*widget.gen.ts is stale/);
  });

  test("make the module stale by their validation too, unless it is older than constraints, which gets a warning", async () => {
    const stricter = structuredClone(CRD);
    stricter.spec.versions[1].schema.openAPIV3Schema.required = ["spec"];
    const files = { "crds/widgets.json": JSON.stringify(stricter) };
    expect((await load(files)).manifests).toThrow(/widget.gen.ts is stale/);
    const module = functionFiles()["widget.gen.ts"].replace(/^ +constraints: .*\n/m, "");
    const older = await load({ ...files, "widget.gen.ts": module });
    expect(older.manifests()).toEqual([stricter]);
    expect(older.warnings).toEqual([expect.stringMatching(/has no validation.*"crdshift generate \S+crds --out \S+"/)]);
  });

  test("may change in descriptions and storage flags without making the module stale", async () => {
    const changed = structuredClone(CRD);
    for (const version of changed.spec.versions) {
      version.storage = !version.storage;
      version.schema.openAPIV3Schema.description = "words";
    }
    expect((await load({ "crds/widgets.json": JSON.stringify(changed) })).manifests()).toEqual([changed]);
  });

  test("are matched by name in the paths that are given instead", async () => {
    const crds = [tempFolder({ "a.json": JSON.stringify(crdOf(["v1"], "Gadget")), "b.json": JSON.stringify(CRD) })];
    expect((await load(NEWER, { crds })).manifests()).toEqual([CRD]);
  });

  test("are refused if missing or given twice with a difference", async () => {
    expect((await load({ "crds/widgets.json": undefined })).manifests).toThrow(
      /widgets.test.crdshift.dev is not in .*--crds/,
    );
    expect((await load({ "crds/copy.json": NEWER["crds/widgets.json"] })).manifests).toThrow(/defined twice/);
  });

  test("need no file where the conversion was given a parsed CRD", async () => {
    const text = `import { conversion, link, move } from "crdshift"; const widget = ${JSON.stringify(CRD)}; export default [${CONVERSION}];`;
    expect((await loadFunction(tempFolder({ "index.mjs": text }))).manifests()).toEqual([CRD]);
  });
});
