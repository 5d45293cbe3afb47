import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transform } from "esbuild";
import { describe, expect, test } from "vitest";
import { packConstraints } from "../../../src/core/crd/constraints.ts";
import { compactCrd } from "../../../src/core/crd/crd.ts";
import { loadFunction } from "../../../src/function/load.ts";
import { generateModule } from "../../../src/scaffold/generate/module.ts";
import { documentedCommand } from "../../function/fixtures.ts";
import { crdshift, ROOT, run, tempFolder } from "../../support/cli.ts";
import { corpusEntries, corpusManifest, hasCorpus } from "../../support/corpus.ts";

function crdWith(properties, { kind = "Widget", group = "test.crdshift.dev", versions = ["v1"] } = {}) {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", properties } } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    spec: { group, names: { kind, plural: "things" }, versions: versions.map((name) => ({ name, schema })) },
  };
}

async function exportsOf(source) {
  const { code } = await transform(source, { loader: "ts" });
  return import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`);
}

/** Checks files with the real compiler, against the built package. */
async function typeErrors(files) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noUnusedLocals: true,
    allowImportingTsExtensions: true,
    module: "preserve",
    lib: ["es2023"],
    types: [],
    skipLibCheck: true,
    paths: { crdshift: [join(ROOT, "dist/src/index.d.ts")] },
  };
  const folder = tempFolder({ ...files, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const { status, stdout } = await run(join(ROOT, "node_modules/.bin/tsc"), ["-p", folder]);
  return status === 0 ? "" : stdout || "the compiler failed";
}

const HOSTILE = [
  '"; throw 1; "',
  "'; throw 1; '",
  "*/ throw 1 /*",
  "a\nthrow 1",
  "\u2028",
  "\\",
  "`",
  "__proto__",
  "",
  "\ud800",
  "\u202e",
];
const hostileCrd = crdWith(
  Object.fromEntries(
    HOSTILE.map((text) => [text, { type: "object", properties: { a: { enum: [text], default: text }, b: {} } }]),
  ),
  { group: HOSTILE.join(""), versions: ["v1", "v-1", "versions"] },
);

test.each([
  ["MachineHealthCheck", "machinehealthcheck.gen.ts", "machineHealthCheck"],
  ["BGPPeer", "bgppeer.gen.ts", "bgpPeer"],
  ["DNS", "dns.gen.ts", "dns"],
  ["EC2NodeClass", "ec2nodeclass.gen.ts", "ec2NodeClass"],
  ["IPv6Pool", "ipv6pool.gen.ts", "ipv6Pool"],
  ["Issuer", "issuer.gen.ts", "issuer"],
  ["My-Kind", "my-kind.gen.ts", "myKind"],
  ["Function", "function.gen.ts", "functionCrd"],
  ["Package", "package.gen.ts", "packageCrd"],
])("the kind %s gives %s, which exports %s", async (kind, fileName, exportName) => {
  const module = generateModule(crdWith({}, { kind }));
  expect(module).toMatchObject({ fileName, exportName });
  expect((await exportsOf(module.source))[exportName].kind).toBe(kind);
});

test("a reserved word is exported under its own name too", async () => {
  const exported = await exportsOf(generateModule(crdWith({}, { kind: "Function" })).source);
  expect(exported.function).toBe(exported.functionCrd);
});

test("the value is the compact CRD with its constraints in place of its manifest, whatever text the CRD holds", async () => {
  const { source } = generateModule(hostileCrd);
  const constraints = packConstraints(hostileCrd);
  expect((await exportsOf(source)).widget).toEqual({ ...compactCrd(hostileCrd), manifest: undefined, constraints });
  expect(source).not.toMatch(/[\u2028\u202e]/);
});

test("descriptions and the order of fields change no byte", () => {
  const plain = generateModule(crdWith({ a: { type: "string" }, b: { type: "boolean" } }));
  expect(generateModule(crdWith({ b: { type: "boolean", description: "words" }, a: { type: "string" } }))).toEqual(
    plain,
  );
});

test("the types say what the schemas say", async () => {
  const fields = {
    small: [{ type: "integer", format: "int32" }, "number"],
    large: [{ type: "integer", format: "int64" }, "number | bigint"],
    either: [{ "x-kubernetes-int-or-string": true }, "number | bigint | string"],
    choices: [{ type: "array", items: { type: "string", enum: ["a", "b"], nullable: true } }, '("a" | "b" | null)[]'],
    map: [{ type: "object", additionalProperties: { type: "boolean" } }, "{ [key: string]: boolean }"],
    anything: [{ "x-kubernetes-preserve-unknown-fields": true }, "unknown"],
    open: [{ type: "object", "x-kubernetes-preserve-unknown-fields": true }, "{ [key: string]: unknown }"],
    nested: [
      { type: "object", required: ["a"], properties: { a: { type: "number" }, "b-c": { type: "string" } } },
      '{ a: number; "b-c"?: string }',
    ],
  };
  const crd = crdWith(Object.fromEntries(Object.entries(fields).map(([name, [schema]]) => [name, schema])), {
    versions: ["v1", "v2"],
  });
  const checks = Object.entries(fields).map(
    ([name, [, type]]) => `export const ${name}: Same<Spec["${name}"], ${type}> = true;`,
  );
  const files = {
    "hostile.gen.ts": generateModule(hostileCrd).source,
    "crd.gen.ts": generateModule(crdWith({}, { kind: "Crd" })).source,
    "widget.gen.ts": generateModule(crd).source,
    "use.ts": `import { conversion, custom, link } from "crdshift";
      import { type WidgetV1, widget } from "./widget.gen.ts";
      type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
      type Spec = Required<NonNullable<WidgetV1["spec"]>>;
      ${checks.join("\n")}
      conversion(widget, [link("v1", "v2", [custom({ up(source, draft) {
        draft.spec = { small: source.spec?.small };
        // @ts-expect-error: an int64 may be a bigint
        draft.spec.small = source.spec?.large;
        // @ts-expect-error: no such field
        source.spec?.absent;
      } })])]);`,
  };
  expect(await typeErrors(files)).toBe("");
});

test.skipIf(!hasCorpus)("the module of each real CRD is small and compiles", async () => {
  const modules = corpusEntries().map((entry) => [`${entry}.gen.ts`, generateModule(corpusManifest(entry)).source]);
  for (const [name, source] of modules) expect(source.length, name).toBeLessThan(64 * 1024);
  expect(await typeErrors(Object.fromEntries(modules))).toBe("");
});

test.each(["users", "backups", "databases"])("the module of the %s example is what generate writes", async (name) => {
  const folder = join(ROOT, "functions", name);
  const [{ fileName, source }] = (await loadFunction(folder)).manifests().map(generateModule);
  expect(readFileSync(join(folder, fileName), "utf8")).toBe(source);
});

describe("crdshift generate", () => {
  const generate = (cwd, ...paths) => crdshift(["generate", ...paths, "--out", "out"], { cwd });
  const json = (options) => JSON.stringify(crdWith({}, options));

  test("runs as the docs show it", async () => {
    const cwd = tempFolder({ "functions/widgets/crds/users.json": json({ kind: "CustomUser" }) });
    const { stdout } = await crdshift(documentedCommand("functions.md", "generate"), { cwd });
    expect(stdout).toBe("functions/widgets/customuser.gen.ts\n");
  });

  test("writes a module for each CRD of files and folders, and prints its path", async () => {
    const folder = tempFolder({ "crds/a.json": json(), "crds/b.json": json({ kind: "Gadget" }), "copy.json": json() });
    const stdout = "out/widget.gen.ts\nout/gadget.gen.ts\n";
    expect(await generate(folder, "crds", "copy.json")).toEqual({ status: 0, stdout, stderr: "" });
    expect(readFileSync(join(folder, "out/widget.gen.ts"), "utf8")).toBe(generateModule(crdWith({})).source);
  });

  test.each([
    [
      "two CRDs with one file name",
      { "a.json": json(), "b.json": json({ group: "other.dev" }) },
      /a.json.*b.json.*widget.gen.ts/,
    ],
    ["a kind that is a path", { "a.json": json(), "b.json": json({ kind: "../Escape" }) }, /b.json: spec.names.kind/],
    ["input without a CRD", { "a.yaml": "kind: ConfigMap" }, /no CustomResourceDefinition in a.yaml/],
  ])("refuses %s, and writes nothing", async (_, files, message) => {
    const folder = tempFolder(files);
    expect(await generate(folder, ...Object.keys(files))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(folder)).toEqual(Object.keys(files));
  });
});
