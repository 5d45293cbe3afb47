import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { conversion, link, move, withoutPreserved } from "crdshift";
import { hooks } from "crdshift/hooks";
import { createApp } from "crdshift/webhook";
import { describe, expect, test, vi } from "vitest";
import { bundleFunction } from "../../src/function/bundle.ts";
import { loadFunction } from "../../src/function/load.ts";
import { invoke, movedBundle } from "../function/fixtures.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { binding, configOf, crdOf, folderWithHooks, GROUP, nodeHook, shellHook, widget } from "./fixtures.ts";

vi.stubEnv("CRDSHIFT_HOOK_CONCURRENCY", "2");

const CRD = crdOf({ v1: ["a", "onlyInV1"], v2: ["b"], v3: ["c"] });
const RENAME = nodeHook(
  'object.spec = context.toVersion === "v2" ? { b: object.spec.a } : { a: object.spec.b }',
  configOf([binding(["v1>v2", "v2>v1"])]),
);
const linksOf = (crd, hook) => hooks(crd, folderWithHooks({ hook }));

describe("a conversion with hooks", () => {
  test("mixes them with TypeScript links, loses nothing, and lets edits win", async () => {
    const mixed = conversion(CRD, [...linksOf(CRD, RENAME), link("v2", "v3", [move("spec.b", "spec.c")])]);
    const original = widget("v1", { a: "x", onlyInV1: "hidden" });
    const v3 = await mixed.convertAsync(original, "v3");
    expect(withoutPreserved(v3)).toEqual(widget("v3", { c: "x" }));
    expect(await mixed.convertAsync(v3, "v1")).toEqual(original);
    const edited = await mixed.convertAsync({ ...v3, spec: { c: "edited" } }, "v1");
    expect(edited).toEqual(widget("v1", { a: "edited", onlyInV1: "hidden" }));
    expect(() => mixed.convert(original, "v3")).toThrow(/convertAsync/);
  });

  test("tells the way back its own desiredAPIVersion, and each hop forward the final one", async () => {
    const note =
      'fs.appendFileSync("log", context.toVersion + " for " + context.review.request.desiredAPIVersion + "\\n")';
    const [crd, dir] = [
      crdOf(["v1", "v2", "v3"]),
      folderWithHooks({ hook: nodeHook(note, configOf([binding(["v1>v2", "v2>v1"])])) }),
    ];
    await conversion(crd, [...hooks(crd, dir), link("v2", "v3", [])]).convertAsync(widget("v1"), "v3");
    expect(readFileSync(join(dir, "log"), "utf8")).toBe(`v2 for ${GROUP}/v3\nv1 for ${GROUP}/v1\n`);
  });

  test("takes the shortest way through a directed graph, with all objects in each run", async () => {
    const crd = crdOf(["v1", "v2", "v3", "v4"]);
    const note = 'object.spec.way.push(context.toVersion + "×" + objects.length)';
    const ring = conversion(
      crd,
      linksOf(crd, nodeHook(note, configOf([binding(["v1>v2", "v2>v3", "v3>v4", "v4>v1", "v2>v4"])]))),
    );
    const converted = await ring.convertAll([widget("v1", { way: [] }, "a"), widget("v1", { way: [] }, "b")], "v4");
    expect(converted).toEqual(["a", "b"].map((name) => widget("v4", { way: ["v2×2", "v4×2"] }, name)));
  });

  test("converts one way only, preserving nothing, where one direction has no hook", async () => {
    const crd = crdOf({ v1: ["a", "onlyInV1"], v2: ["a"] });
    const oneWay = conversion(crd, linksOf(crd, nodeHook("")));
    expect(await oneWay.convertAsync(widget("v1", { a: "x", onlyInV1: "lost" }), "v2")).toEqual(
      widget("v2", { a: "x" }),
    );
    await expect(oneWay.convertAsync(widget("v2"), "v1")).rejects.toThrow(/v2.*v1/);
  });
});

describe("the webhook", () => {
  function serving(hook) {
    const [crd, dir, lines] = [crdOf(["v1", "v2"]), folderWithHooks({ hook }), []];
    const app = createApp([conversion(crd, hooks(crd, dir))], { log: (line) => lines.push(line) });
    const request = { uid: "1", desiredAPIVersion: `${GROUP}/v2`, objects: [widget("v1")] };
    const body = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
    const post = (query = "") =>
      app.request(`/convert${query}`, { method: "POST", body, headers: { "content-type": "application/json" } });
    return { app, dir, lines, post };
  }

  test("gives a hook's words to the user and not to the log", async () => {
    const { post, lines } = serving(shellHook(`answer '{"failedMessage": "marker is no zone"}'`));
    const { result } = (await (await post()).json()).response;
    expect(result).toMatchObject({
      status: "Failure",
      message: expect.stringMatching(/Widget shop\/one.*v1 -> v2.*marker is no zone/),
    });
    expect(lines).toHaveLength(1);
    expect(JSON.stringify(lines)).not.toContain("marker");
  });

  test("stays responsive while hooks hang, and answers with Retry-After beyond their bound", async () => {
    const { app, dir, post } = serving(shellHook("echo >>started; until [ -e go ]; do sleep 0.05; done"));
    const hanging = [post(), post()];
    await expect.poll(() => readFileSync(join(dir, "started"), "utf8"), { timeout: 30_000 }).toBe("\n\n");
    expect((await app.request("/healthz")).status).toBe(200);
    const refused = await post("?timeout=1s");
    expect([[429, 503].includes(refused.status), refused.headers.get("retry-after")]).toEqual([true, "1"]);
    writeFileSync(join(dir, "go"), "");
    await Promise.all(hanging);
  });
});

describe("a function with hooks", () => {
  const TWO = crdOf({ v1: ["a"], v2: ["b"] });
  const plain = (files = {}) =>
    folderWithHooks({ "crds/widgets.json": JSON.stringify(TWO), "hooks/rename": RENAME, ...files });

  test("needs no TypeScript, asks each hook once, and says which CRDs it leaves out", async () => {
    const bindings = ["widgets", "gadgets", "absents"].map((plural) =>
      binding(["v1>v2"], { crdName: `${plural}.${GROUP}` }),
    );
    const folder = plain({
      "crds/gadgets.json": JSON.stringify(crdOf(["v1", "v2"], "Gadget")),
      "crds/others.json": JSON.stringify(crdOf(["v1", "v2"], "Other")),
      "hooks/rename": shellHook("", configOf(bindings)).replace("\n", "\necho asked >>../log\n"),
    });
    const loaded = await loadFunction(folder);
    expect(loaded.manifests().map(({ spec }) => spec.names.kind)).toEqual(["Gadget", "Widget"]);
    expect(loaded.warnings).toEqual([
      expect.stringMatching(/absents.* are ignored/),
      expect.stringMatching(/No hook converts others/),
    ]);
    expect(readFileSync(join(folder, "log"), "utf8")).toBe("asked\n");
  });

  test("is bundled with executable hooks, their libraries and snapshots, and asks nothing at a cold start", async () => {
    const config = configOf([binding(["v1>v2"], { includeSnapshotsFrom: ["maps"] })], {
      kubernetes: [{ name: "maps", jqFilter: ".data | ascii_upcase" }],
    });
    const body =
      'object.spec = { b: context.snapshots.maps[0].object.data + context.snapshots.maps[0].filterResult + fs.readFileSync("lib/data.txt") + fs.existsSync(process.env.FRAMEWORK_DIR + "/shell_lib.sh") }';
    const folder = plain({
      "hooks/rename": nodeHook(body, config).replace(
        "\n",
        '\n[ -z "$1" ] || [ -d ../crds ] || { touch ../asked; exit 1; }\n',
      ),
      "hooks/lib/data.txt": "library ",
      "snapshots/maps.json": JSON.stringify({ kind: "List", items: [{ data: "snapshot " }] }),
    });
    chmodSync(join(folder, "hooks/rename"), 0o700);
    chmodSync(join(folder, "hooks/lib/data.txt"), 0o600);
    const { dir } = await movedBundle(folder);
    rmSync(folder, { recursive: true });
    expect((await invoke(dir, [widget("v1")], "v2")).convertedObjects).toEqual([
      widget("v2", { b: "snapshot SNAPSHOT library true" }),
    ]);
    expect(existsSync(join(dir, "asked"))).toBe(false);
    expect(["hooks/rename", "hooks/lib/data.txt"].map((path) => statSync(join(dir, path)).mode & 0o777)).toEqual([
      0o755, 0o644,
    ]);
  });

  test("shows a change of mode in its manifest, and leaves no removed hook in the bundle", async () => {
    const [folder, outDir] = [plain({ "hooks/lib/tool": "" }), tempFolder({ "hooks/mine": "" })];
    const modes = async () => {
      await bundleFunction(await loadFunction(folder), { runtime: "node", outDir });
      return JSON.parse(readFileSync(join(outDir, "hooks-manifest.json"), "utf8")).modes;
    };
    expect(await modes()).toMatchObject({ "hooks/rename": "755", "hooks/lib/tool": "644" });
    chmodSync(join(folder, "hooks/lib/tool"), 0o755);
    expect(await modes()).toMatchObject({ "hooks/lib/tool": "755" });
    rmSync(join(folder, "hooks/lib/tool"));
    await modes();
    expect(["hooks/lib/tool", "hooks/mine"].map((path) => existsSync(join(outDir, path)))).toEqual([false, true]);
  });

  test("is not bundled into its own hooks", async () => {
    const folder = plain();
    const bundling = bundleFunction(await loadFunction(folder), { runtime: "node", outDir: join(folder, "hooks/out") });
    await expect(bundling).rejects.toThrow(/function's own files/);
  });

  test("finds its hooks by a relative path, a URL or import.meta, in a command and in a moved bundle", async () => {
    const step = (from, to) => nodeHook(`object.spec.way.push("${to}")`, configOf([binding([`${from}>${to}`])]));
    const crd = crdOf(["v1", "v2", "v3", "v4", "v5"]);
    const folder = folderWithHooks({
      "crd.json": JSON.stringify(crd),
      "a/hook": step("v1", "v2"),
      "b/hook": step("v2", "v3"),
      "c/hook": step("v3", "v4"),
      "parts/a/hook": step("v4", "v5"),
      "parts/last.ts": 'import { hooks } from "crdshift/hooks"; export const last = (crd) => hooks(crd, "./a");',
      "index.ts": `import { join } from "node:path"; import { conversion } from "crdshift"; import { hooks } from "crdshift/hooks";
        import crd from "./crd.json" with { type: "json" }; import { last } from "./parts/last.ts";
        const dirs = ["a", new URL(import.meta.resolve("./b")), join(import.meta.dirname, "c")];
        export default [conversion(crd, [...dirs.map((dir) => hooks(crd, dir)), last(crd)])];`,
    });
    const [source, expected] = [widget("v1", { way: [] }), widget("v5", { way: ["v2", "v3", "v4", "v5"] })];
    const { stdout } = await crdshift(["convert", folder, "-", "--to", "v5", "-o", "json"], {
      input: JSON.stringify(source),
    });
    expect(JSON.parse(stdout)).toEqual(expected);
    const { dir } = await movedBundle(folder);
    rmSync(folder, { recursive: true });
    expect((await invoke(dir, [source], "v5")).convertedObjects).toEqual([expected]);
  });
});
