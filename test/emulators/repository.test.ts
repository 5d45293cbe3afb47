import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { listFiles, parseDocuments } from "../../src/files/read.ts";
import { stringifyYaml } from "../../src/files/write.ts";
import reports from "../manifests/repository/function/index.ts";
import { crd, text } from "../scaffold/schemas.ts";
import { CLI, ROOT, run, tempFolder } from "../support/cli.ts";
import { renderersBin } from "./tools.ts";

let bin: string;
beforeAll(async () => {
  bin = await renderersBin();
});

function crdshift(cwd, args, PATH = bin + delimiter + process.env.PATH) {
  return run(process.execPath, [CLI, ...args.split(" ")], { cwd, env: { PATH } });
}

function add(folder, files) {
  for (const [name, content] of Object.entries<string>(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function repository(more = {}) {
  const folder = tempFolder();
  cpSync(join(ROOT, "test/manifests/repository"), folder, { recursive: true });
  mkdirSync(join(folder, ".git"));
  return add(folder, more);
}

const read = (...path) => readFileSync(join(...path), "utf8");
const contents = (folder) => listFiles([folder]).map((file) => read(file));
const VARIABLES = { TAG: "7", REPLICAS: "2", REGION: "north" };

/** What the real tool prints, with the variables put in as Flux would. */
async function render(cwd, command) {
  const [program, ...args] = command.split(" ");
  const { stdout, stderr, status } = await run(join(bin, program), args, { cwd });
  expect(status, stderr).toBe(0);
  const filled = stdout.replace(/\$\{(\w+)\}/g, (_, name) => VARIABLES[name]);
  return parseDocuments(filled, command).map(({ value }) => value);
}

describe("convert --write", () => {
  const WRITE = "convert function base overlays components --to v2 --write";

  test("leaves a repository that renders the conversion of what it rendered, and its encrypted file as it was", async () => {
    const folder = repository();
    const commands = ["base", "overlays/staging", "overlays/production"].map((path) => `kustomize build ${path}`);
    const renderAll = () => Promise.all([...commands, "helm template x chart"].map((one) => render(folder, one)));
    const [before, files, secret] = [await renderAll(), contents(folder), read(folder, "secrets/report.yaml")];

    const whole = await crdshift(folder, "convert function . --to v2 --write");
    expect(whole).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/secrets\/report.yaml:7: .*SOPS.*--skip-refused/s),
    });
    expect(contents(folder)).toEqual(files);

    const rest = await crdshift(folder, "convert function . --to v2 --write --skip-refused");
    expect(rest).toMatchObject({ status: 0, stderr: expect.stringContaining("Left alone: secrets/report.yaml\n") });
    const convert = (one) => (one.kind === "Report" ? reports[0].convert(one, "v2", { preserve: false }) : one);
    expect(await renderAll()).toEqual(before.map((objects) => objects.map(convert)));
    expect(before.flat().filter((one) => one.apiVersion === "example.com/v1")).toHaveLength(4);
    expect(read(folder, "secrets/report.yaml")).toBe(secret);
    expect(read(folder, "overlays/production/kustomization.yaml")).toContain("# The warehouse is slow at night.");
    expect((await crdshift(folder, WRITE)).stderr).toContain("No file needed a change.");
  });

  const overlay = (lines) => ({ "overlays/third/kustomization.yaml": `resources: [../../base]\n${lines}\n` });
  const operation = (one) => overlay(`patches:\n  - target: {kind: Report}\n    patch: '[${one}]'`);
  const flux =
    "kind: Kustomization\napiVersion: kustomize.toolkit.fluxcd.io/v1\nspec:\n  patches:\n    - target: {kind: Report, version: v1}\n      patch: '[]'\n";

  test.each([
    [
      "an overlay is not named",
      {},
      "convert function base --to v2 --write",
      /overlays\/staging\/quick.yaml:1: .*Name this file too/,
    ],
    [
      "a patch names a key of what becomes a list",
      operation("{op: remove, path: /spec/args/region}"),
      WRITE,
      /third\/kustomization.yaml:4: no single place of v2 stands for spec.args.region/,
    ],
    [
      "a patch sets what the version cannot hold",
      operation("{op: add, path: /spec/legacy, value: a}"),
      WRITE,
      /third\/kustomization.yaml:4: v2 cannot hold the value of spec.legacy/,
    ],
    [
      "a merged map would become a list that is replaced",
      overlay(
        "patches:\n  - patch: '{apiVersion: example.com/v1, kind: Report, metadata: {name: sales}, spec: {args: {v: x}}}'",
      ),
      WRITE,
      /third\/kustomization.yaml:2: this would no longer build the same: Report sales .* in spec.args/,
    ],
    [
      "Flux has a patch for the old version",
      { "overlays/flux.yaml": flux },
      WRITE,
      /overlays\/flux.yaml:4: these patches are written for the old version/,
    ],
  ])("writes nothing if %s", async (_, more, command, message) => {
    const folder = repository(more);
    const before = contents(folder);
    expect(await crdshift(folder, command)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    await crdshift(folder, `${command} --skip-refused`);
    expect(contents(folder)).toEqual(before);
  });

  test("without kustomize and kubectl, refuses patched objects and converts others", async () => {
    const folder = repository({ "plain/kustomization.yaml": "resources: [report.yaml]\n" });
    cpSync(join(folder, "base/report.yaml"), join(folder, "plain/report.yaml"));
    const empty = tempFolder();
    expect((await crdshift(folder, WRITE, empty)).stderr).toContain(
      "cannot be proved that it keeps its meaning, since kustomize is not installed",
    );
    expect((await crdshift(folder, "convert function plain --to v2 --write", empty)).stderr).toContain(
      "Wrote plain/report.yaml",
    );
  });
});

describe("CRDs as projects keep them", () => {
  const gadget = crd({ v1: { a: text() } });
  const second = { ...crd({ v2: { b: text() } }).spec.versions[0], storage: false };
  const part = (more) => stringifyYaml({ ...gadget, spec: undefined, ...more });
  const project = () =>
    add(tempFolder(), {
      "config/crd/bases/gadgets.yaml": stringifyYaml(gadget),
      "config/crd/patches/webhook.yaml": part({ spec: { conversion: { strategy: "None" } } }),
      "config/crd/patches/cainjection.yaml": part({ metadata: { ...gadget.metadata, annotations: { a: "b" } } }),
      "config/crd/patches/v2.yaml": stringifyYaml([{ op: "add", path: "/spec/versions/-", value: second }]),
      "config/crd/kustomization.yaml":
        "resources:\n- bases/gadgets.yaml\npatches:\n- path: patches/webhook.yaml\n- path: patches/cainjection.yaml\n" +
        "#- path: patches/unused.yaml\n- path: patches/v2.yaml\n  target: {kind: CustomResourceDefinition}\n",
      "chart/Chart.yaml": "apiVersion: v2\nname: gadgets\nversion: 0.1.0\n",
      "chart/templates/crd.yaml": `{{- if true }}\n# The CRD.\n${stringifyYaml(crd({ v1: {}, v2: {} }))}{{- end }}\n`,
    });

  test.each(["config/crd", "chart"])("%s is rendered by the real tool", async (path) => {
    const { stdout, status } = await crdshift(project(), `scaffold ${path} --out f --dry-run`);
    expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('link("v1", "v2"') });
  });

  test("without the tool, the bases are read and the patches named, and a chart gets the command to pipe in", async () => {
    const [folder, empty] = [project(), tempFolder()];
    const bases = await crdshift(folder, "scaffold config/crd --out f --dry-run", empty);
    expect(bases).toMatchObject({ status: 0, stdout: expect.stringContaining("This CRD has one version") });
    expect(bases.stderr).toContain(
      "its patches (patches/webhook.yaml, patches/cainjection.yaml, patches/v2.yaml) are not applied",
    );
    const chart = await crdshift(folder, "scaffold chart --out f --dry-run", empty);
    expect(chart).toMatchObject({ status: 1, stderr: expect.stringContaining("helm template --include-crds chart") });
  });

  test("two functions in one chart each have their own URL", async () => {
    const folder = add(tempFolder(), { "chart/Chart.yaml": "apiVersion: v2\nname: both\nversion: 0.1.0\n" });
    for (const name of ["users", "backups"]) {
      symlinkSync(join(ROOT, "functions", name), join(folder, name));
      const { stdout, stderr, status } = await crdshift(folder, `crds ${name} --format helm`);
      expect(status, stderr).toBe(0);
      add(folder, { [`chart/templates/${name}.yaml`]: stdout });
    }
    const values =
      "conversionUrl=https://a.example/convert,conversions.backups.conversionUrl=https://b.example/convert";
    const objects = await render(
      folder,
      `helm template chart --set ${values},conversions.backups.conversionAdmission=false`,
    );
    const urls = objects.map((one) => [
      one.metadata.name,
      (one.spec?.conversion?.webhook ?? one.webhooks?.[0])?.clientConfig.url,
    ]);
    expect(urls.filter(([name, url]) => url && name.includes("backups"))).toEqual([
      ["backups.example.com", "https://b.example/convert"],
    ]);
    expect(
      urls
        .filter(([name, url]) => url && !name.includes("backups"))
        .map(([, url]) => url)
        .sort(),
    ).toEqual(["https://a.example/admit", "https://a.example/convert"]);
  });
});
