import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringifyYaml } from "../../src/files/write.ts";
import { loadFunction } from "../../src/function/load.ts";
import { conversion, link, move } from "../../src/index.ts";
import { serve } from "../../src/webhook/adapters/node.ts";
import { crdshift, ROOT, run, tempFolder } from "../support/cli.ts";
import { linkPackages } from "./project.ts";
import { crd, flag, integer, list, map, object, text } from "./schemas.ts";

const [oldPeer, newPeer] = [
  object({ wait: text(), username: text(), a: text() }),
  object({ waitSeconds: integer(), user: text(), a: text() }),
];
const oldPeers = { peer: oldPeer, backup: list(oldPeer, { maxItems: 1 }) };
const gadget = crd({
  v1: {
    ...{ peer: newPeer, backup: newPeer },
    replicas: integer(),
    graceSeconds: integer(),
    port: integer(),
    on: text(),
    args: list(object({ name: text(), value: text() })),
  },
  v1alpha1: { ...oldPeers, size: integer(), grace: text(), port: text(), on: flag(), args: map(text()) },
  v1beta1: { ...oldPeers, replicas: integer(), grace: text(), port: text(), on: flag(), args: map(text()) },
});
const yaml = (...manifests) => manifests.map(stringifyYaml).join("---\n");
const scaffold = (cwd, ...args) => crdshift(["scaffold", ...args], { cwd });
const read = (...path) => readFileSync(join(...path), "utf8");

function uncomment(index: string) {
  writeFileSync(index, read(index).replace(/^( +)\/\/ (?=(?:move|fold|listKey)\()/gm, "$1"));
}

test("it writes a function that loads as it is, and whose types and tests hold with every suggestion uncommented", async () => {
  const folder = tempFolder({
    "in.yaml": yaml(gadget),
    "package.json": '{"type":"module"}',
    "tsconfig.json": read(ROOT, "assets/init/tsconfig.json"),
  });
  const { status, stdout } = await scaffold(folder, "in.yaml", "--out", "functions/g");
  expect(status).toBe(0);
  const names = ["crds/example.com_gadgets.yaml", "gadget.gen.ts", "index.ts", "index.test.ts"];
  expect(stdout.trim().split("\n")).toEqual(names.map((name) => `functions/g/${name}`));

  const old = {
    apiVersion: "example.com/v1alpha1",
    kind: "Gadget",
    spec: { size: 2, grace: "1m", port: "80", on: true, args: { a: "b" } },
  };
  const convert = async () =>
    (await loadFunction(join(folder, "functions/g"), { requireCrds: true })).conversions[0].convert(old, "v1").spec;
  const implied = { graceSeconds: 60, args: [{ name: "a", value: "b" }] };
  expect(await convert()).toEqual(implied);
  expect(read(folder, "functions/g/index.ts")).toContain('under([["spec.backup[]", "spec.backup"], "spec.peer"]');
  uncomment(join(folder, "functions/g/index.ts"));
  expect(await convert()).toEqual({ ...implied, replicas: 2, port: 80, on: "true" });

  linkPackages(folder);
  expect(await run(join(folder, "node_modules/.bin/tsc"), [], { cwd: folder })).toMatchObject({
    status: 0,
    stdout: "",
  });
  const tests = await run(join(folder, "node_modules/.bin/vitest"), ["run"], { cwd: folder, env: { NO_COLOR: "1" } });
  expect(tests.stdout, tests.stderr).toContain("3 passed (3)");
});

test("several CRDs make one function: one with a single version, namesakes, and kinds named like our imports", async () => {
  const versions = { v1: { a: text() }, v2: { a: text(), b: text() } };
  const folder = tempFolder({
    "in/a.yaml": yaml({ apiVersion: "v1", kind: "Namespace" }, crd({ v1: {} }, "Conversion"), crd(versions, "Link")),
    "in/b.json": JSON.stringify(crd(versions, "Link", "other.example.com")),
  });
  expect(await scaffold(folder, "in", "--out", "f")).toMatchObject({ status: 0 });
  const { conversions } = await loadFunction(join(folder, "f"), { requireCrds: true });
  expect(conversions.map(({ crd, links }) => [crd.name, links.length])).toEqual([
    ["conversions.example.com", 0],
    ["links.example.com", 1],
    ["links.other.example.com", 1],
  ]);
});

test("text from a CRD stays text in the code, in rules and comments alike", async () => {
  const odd = `a.b"\n\u2028*/\`\${x}\\`;
  const choice = (...values) => text({ enum: values });
  const manifest = crd({
    v1: { [odd]: choice(`${odd}x`, "__proto__"), [`${odd}Name`]: text(), [`${odd}gone`]: flag() },
    v2: { [odd]: choice(`${odd}X`, "__PROTO__"), [`${odd}Names`]: list(text()) },
  });
  const folder = tempFolder({ "in.json": JSON.stringify(manifest) });
  expect(await scaffold(folder, "in.json", "--out", "f")).toMatchObject({ status: 0 });
  uncomment(join(folder, "f/index.ts"));
  const [conversion] = (await loadFunction(join(folder, "f"))).conversions;
  const old = { apiVersion: "example.com/v1", kind: "Gadget", spec: { [odd]: "__proto__", [`${odd}Name`]: "n" } };
  expect(conversion.convert(old, "v2").spec).toEqual({ [odd]: "__PROTO__", [`${odd}Names`]: ["n"] });
});

test("a CRD that is already in the function's crds/ stays as it is, and a second run changes nothing", async () => {
  const mine = `# Mine.\n${yaml(gadget)}`;
  const folder = tempFolder({ "f/crds/mine.yaml": mine });
  expect(await scaffold(folder, "f/crds", "--out", "f")).toMatchObject({ status: 0 });
  expect(readdirSync(join(folder, "f/crds"))).toEqual(["mine.yaml"]);
  expect(read(folder, "f/crds/mine.yaml")).toBe(mine);
  expect(await scaffold(folder, "f/crds", "--out", "f")).toMatchObject({ status: 0, stdout: "" });
});

test("an author's files are never overwritten, each is named, and --dry-run still shows the rules", async () => {
  const mine = { "f/index.ts": "// Mine.", "f/gadget.gen.ts": "// Mine.", "f/crds/old.yaml": yaml(crd({ v1: {} })) };
  const folder = tempFolder({ "in.yaml": yaml(gadget), ...mine });
  symlinkSync("nowhere", join(folder, "f/index.test.ts"));
  const refused = await scaffold(folder, "in.yaml", "--out", "f");
  expect(refused).toMatchObject({ status: 1, stdout: "" });
  for (const name of [...Object.keys(mine), "f/index.test.ts"]) expect(refused.stderr).toContain(name);
  const shown = await scaffold(folder, "in.yaml", "--out", "f", "--dry-run");
  expect(shown).toMatchObject({ status: 0, stdout: expect.stringContaining('link("v1beta1", "v1", [') });
  for (const [name, content] of Object.entries(mine)) expect(read(folder, name)).toBe(content);
  expect(readdirSync(join(folder, "f/crds"))).toEqual(["old.yaml"]);
});

test("--dry-run reads the function's rules, also once its module has a version that no link names", async () => {
  const versions = { v1: { team: text(), tint: text() }, v2: { teamName: text(), colour: text() } };
  const folder = tempFolder({ "in.yaml": yaml(crd(versions)) });
  await scaffold(folder, "in.yaml", "--out", "f");
  writeFileSync(join(folder, "f/index.ts"), read(folder, "f/index.ts").replace("// move(", "move("));
  expect((await scaffold(folder, "in.yaml", "--out", "f", "--dry-run")).stderr).toMatch(/^Nothing to add: f has/m);
  writeFileSync(join(folder, "in.yaml"), yaml(crd({ ...versions, v3: { teamName: text(), colourName: text() } })));
  await crdshift(["generate", "in.yaml", "--out", "f"], { cwd: folder });
  const { stdout, status, stderr } = await scaffold(folder, "in.yaml", "--out", "f", "--dry-run");
  // A slow run shows its progress.
  expect([status, stderr.replace(/^comparing the versions .*\n/gm, "")]).toEqual([0, ""]);
  expect(stdout.match(/(?:link|move)\(.*?,.*?"/g)).toEqual(['link("v1", "', 'link("v2", "', 'move("spec.colour", "']);
});

test.each([
  ["no CRD", "kind: Namespace", "no CustomResourceDefinition in in.yaml"],
  ["a CRD without versions", yaml(crd({})), "in.yaml: gadgets.example.com: spec.versions lists no version"],
  ["two forms of one CRD", yaml(gadget, crd({ v1: {} })), "defined twice"],
])("a file with %s is refused, and nothing is written", async (_, content, message) => {
  const folder = tempFolder({ "in.yaml": content });
  expect(await scaffold(folder, "in.yaml", "--out", "f")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(folder, "f"))).toBe(false);
});

test("--against learns over HTTP, prints what an existing function lacks, and names a webhook that is not there", async () => {
  const renamed = crd({ v1: { a: text() }, v2: { b: text() } });
  const folder = tempFolder({ "in.yaml": yaml(renamed) });
  const served = conversion(renamed, [link("v1", "v2", [move("spec.a", "spec.b")])]);
  const server = await serve([served], { port: 0, host: "127.0.0.1", log: () => {} });
  const against = (out) => scaffold(folder, "in.yaml", "--against", server.convertUrl, "--out", out);
  try {
    const { stderr } = await against("my function");
    expect(stderr).toContain("agree with the webhook on 400 of 400 generated objects");
    expect(stderr).toContain(`crdshift check 'my function'`);
    expect(read(folder, "my function/index.ts")).toContain('\n      move("spec.a", "spec.b"),');
    expect((await against("my function")).stderr).toContain("Nothing to add");

    await scaffold(folder, "in.yaml", "--out", "bare");
    const before = read(folder, "bare/index.ts");
    expect((await against("bare")).stdout).toContain('move("spec.a", "spec.b"),');
    expect(read(folder, "bare/index.ts")).toBe(before);
  } finally {
    await server.close();
  }
  expect(await against("third")).toMatchObject({ status: 1, stderr: expect.stringContaining("connection refused") });
  expect(existsSync(join(folder, "third"))).toBe(false);
});
