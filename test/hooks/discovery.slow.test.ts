import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { conversion, parseJson, stringifyJson } from "crdshift";
import { hooks } from "crdshift/hooks";
import { afterEach, describe, expect, test, vi } from "vitest";
import { binding, configOf, crdOf, folderWithHooks, GROUP, nodeHook, oneHook, shellHook, widget } from "./fixtures.ts";

afterEach(() => vi.restoreAllMocks());

const declaring = (...conversions) => shellHook("", configOf([binding(conversions)]));
const printing = (text) => `#!/bin/sh\ncat <<'END'\n${text}\nEND\n`;

function discover(files, crd = crdOf(["v1beta1", "v1", "v2"]), prepare = () => {}) {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const folder = folderWithHooks(files);
  prepare(folder);
  const links = hooks(crd, folder).map(({ from, to, name }) => `${from}>${to} ${name}`);
  return { links, warnings: warn.mock.calls.flat().join("\n") };
}

test("hooks are the executables at any depth, less dot-names, lib folders and data files", () => {
  const never = "#!/bin/sh\nexit 1\n";
  const skipped = [".hidden", ".cache/a", "lib/a.sh", "sub/lib/a.sh", "a.yaml", "a.json", "a.md", "a.txt"];
  const files = { "up.sh": declaring("v1>v2"), "sub/stdlib/down": declaring("v2>v1"), "filter.jq": "." };
  expect(discover({ ...files, ...Object.fromEntries(skipped.map((name) => [name, never])) })).toEqual({
    links: ["v1>v2 up.sh", "v2>v1 sub/stdlib/down"],
    warnings: "",
  });
});

test("symbolic links are followed, but not in circles", () => {
  const { links } = discover({ "..data/up.sh": declaring("v1>v2") }, undefined, (folder) => {
    symlinkSync("..data/up.sh", join(folder, "up.sh"));
    symlinkSync(".", join(folder, "loop"));
    symlinkSync("nowhere", join(folder, "dangling"));
  });
  expect(links).toEqual(["v1>v2 up.sh"]);
});

test("one hook may hold several bindings and CRDs, in YAML", () => {
  const hook = printing(`configVersion: v1
kubernetesCustomResourceConversion:
- name: up
  crdName: widgets.${GROUP}
  conversions:
  - fromVersion: v1beta1
    toVersion: ${GROUP}/v1
- name: down
  crdName: widgets.${GROUP}
  conversions: [{ fromVersion: v1, toVersion: v1beta1 }]
- name: other
  crdName: gadgets.${GROUP}
  conversions: [{ fromVersion: v1, toVersion: v2 }]`);
  expect(discover({ hook }).links).toEqual(["v1beta1>v1 hook", "v1>v1beta1 hook"]);
  expect(discover({ hook }, crdOf(["v1", "v2"], "Gadget")).links).toEqual(["v1>v2 hook"]);
});

test("versions match exactly: v1 is not v1beta1, and another group's version is not ours", () => {
  const { links, warnings } = discover({ hook: declaring("v1>v2", "other.example/v1beta1>v1") });
  expect(links).toEqual(["v1>v2 hook"]);
  expect(warnings).toMatch(/other.example\/v1beta1 -> v1 is ignored/);
});

test("a route may pass a version that the CRD no longer has, and the desired version stays the last", async () => {
  const note = 'object.spec.seen.push(context.toVersion + " for " + context.review.request.desiredAPIVersion)';
  const hook = oneHook(nodeHook(note, configOf([binding(["v1>v2beta1", "v2beta1>v2"])])));
  const seen = [`v2beta1 for ${GROUP}/v2`, `v2 for ${GROUP}/v2`];
  expect(await hook.run([widget("v1", { seen: [] })])).toEqual([widget("v2", { seen })]);
});

test("what is ignored gets a warning: other bindings, a second declaration, a hook that is not executable", () => {
  const others = {
    onStartup: 10,
    schedule: [{ crontab: "0 0 1 1 1" }],
    kubernetes: [{ name: "pods", jqFilter: ".a" }],
  };
  const files = {
    a: shellHook("", configOf([binding(["v1>v2"])], others)),
    b: declaring(`${GROUP}/v1>v2`),
    c: declaring("v2>v1"),
    d: "#!/bin/sh\n",
  };
  const { links, warnings } = discover(files, undefined, (folder) => chmodSync(join(folder, "c"), 0o644));
  expect(links).toEqual(["v1>v2 a"]);
  expect(warnings).toContain(
    'hook a: only conversion bindings run. Ignored: onStartup, schedule, kubernetes binding "pods".',
  );
  expect(warnings).toMatch(/hook b: .* is ignored: a declares it first/);
  expect(warnings).toMatch(/hook c is not executable.*chmod \+x/);
  expect(warnings).toMatch(/hook d declares no conversion/);
});

test.each([
  [
    "fails",
    "#!/bin/sh\necho no module named yaml >&2; exit 4",
    /^hook h: --config failed with exit status 4: no module named yaml/,
  ],
  ["prints no YAML", printing("a: [\n"), /^hook h: the output of --config/],
  ["prints text", printing("hello"), /^hook h: --config must print a YAML or JSON object/],
  ["prints without end", "#!/bin/sh\nyes", /too much output/],
  [
    "has another configVersion",
    printing(configOf([binding(["v1>v2"])], { configVersion: "v2" })),
    /configVersion must be v1/,
  ],
  ["names no CRD", printing(configOf([binding(["v1>v2"], { crdName: undefined })])), /\[0\].crdName is required/],
  ["lacks a version", declaring("v1"), /conversions\[0\].toVersion is required/],
  [
    "names another CRD",
    printing(configOf([binding(["v1>v2"], { crdName: "widget" })])),
    /No hook .* converts widgets.* crdName widget\./,
  ],
  ["names unknown versions", declaring("v7>v8"), /v7 -> v8 is ignored.*v1beta1, v1, v2/],
  ["has no interpreter", "#!/no/such/python\n", /is its interpreter or a tool not installed/],
  ["has CRLF line ends", declaring("v1>v2").replaceAll("\n", "\r\n"), /CRLF/],
])("a hook that %s is refused when it is defined", (_, h, message) => {
  expect(() => discover({ h })).toThrow(message);
});

test("the folder may be a URL, or a path from the calling module or from the working directory", () => {
  const folder = folderWithHooks({ "my hooks/up": declaring("v1>v2") });
  const dir = join(folder, "my hooks");
  const url = pathToFileURL(dir);
  for (const given of [url, url.href, url.pathname, relative(import.meta.dirname, dir), relative(".", dir)]) {
    expect(hooks(crdOf(["v1", "v2"]), given)).toHaveLength(1);
  }
  expect(() => hooks(crdOf(["v1", "v2"]), "absent")).toThrow(`${join(import.meta.dirname, "absent")} is not a folder`);
});

describe("snapshots", () => {
  const map = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
  const using = (rest, kubernetes) =>
    nodeHook("object.spec = context.snapshots", configOf([binding(["v1>v2"], rest)], { kubernetes }));

  test("come from files, for the bindings that are named and those of the group", async () => {
    const watches = [{ name: "maps" }, { name: "zone", group: "main" }, { name: "none", group: "main" }];
    const hook = oneHook(using({ includeSnapshotsFrom: ["maps"], group: "main" }, watches), undefined, {
      "snapshots/maps.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [map("a"), map("b")] }),
      "snapshots/zone.json": Buffer.from(`\uFEFF${JSON.stringify(map("c"))}`, "utf16le"),
      "snapshots/none.json": JSON.stringify({ kind: "ConfigMapList", items: [] }),
    });
    const [{ spec }] = await hook.run();
    expect(spec).toEqual({
      maps: [{ object: map("a") }, { object: map("b") }],
      zone: [{ object: map("c") }],
      none: [],
    });
  });

  test("have the results of their jqFilter: one, none or several, with or without the objects", async () => {
    const watches = [
      { name: "one", jqFilter: "{name: .metadata.name, big} # a comment" },
      { name: "none", jqFilter: "empty", keepFullObjectsInMemory: false },
      { name: "several", jqFilter: ".kind, .apiVersion", keepFullObjectsInMemory: false },
    ];
    const object = { ...map("a"), big: 9007199254740993n };
    const files = Object.fromEntries(watches.map(({ name }) => [`snapshots/${name}.json`, stringifyJson(object)]));
    const copyContext = 'cp "$BINDING_CONTEXT_PATH" ../context.json; exit 1';
    const config = configOf([binding(["v1>v2"], { includeSnapshotsFrom: ["one", "none", "several"] })], {
      kubernetes: watches,
    });
    const folder = folderWithHooks({ "hooks/hook": shellHook(copyContext, config), ...files });
    const crd = crdOf(["v1", "v2"]);
    await expect(conversion(crd, hooks(crd, join(folder, "hooks"))).convertAsync(widget("v1"), "v2")).rejects.toThrow();
    expect(parseJson(readFileSync(join(folder, "context.json"), "utf8"))[0].snapshots).toEqual({
      one: [{ object, filterResult: { name: "a", big: object.big } }],
      none: [{ filterResult: null }],
      several: [{ filterResult: ["ConfigMap", "v1"] }],
    });
  });

  test.each([
    ["is missing", [{ name: "maps" }], {}, /snapshots\/maps.json is missing.*kubectl get KIND -o json/],
    [
      "has a jqFilter that jq refuses",
      [{ name: "maps", jqFilter: ".data |" }],
      { "snapshots/maps.json": "{}" },
      /jqFilter of the binding "maps" cannot be applied: .*syntax error/,
    ],
    ["holds no objects", [{ name: "maps" }], { "snapshots/maps.json": "7" }, /neither a List nor an object/],
    ["is empty", [{ name: "maps" }], { "snapshots/maps.json": "" }, /neither a List nor an object/],
  ])("fail the build if one %s", (_, watches, files, message) => {
    expect(() => oneHook(using({ includeSnapshotsFrom: ["maps"] }, watches), undefined, files)).toThrow(message);
  });

  test("cannot name a file outside their folder", () => {
    expect(() => oneHook(using({ includeSnapshotsFrom: ["../a"] }), undefined, { "a.json": "{}" })).toThrow(
      /without a slash/,
    );
  });
});
