import { readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildAsset } from "../../infra/build.ts";
import { bundleFunction } from "../../src/function/bundle.ts";
import { loadFunction } from "../../src/function/load.ts";
import { releaseOf } from "../../src/function/release.ts";
import { crdOf, widget } from "../hooks/fixtures.ts";
import { crdshift, ROOT, run, tempFolder } from "../support/cli.ts";
import { CONVERSION, functionFiles, IMPORTS, invoke, movedBundle } from "./fixtures.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("the bytes depend on the place of neither the function, the output nor the command", async () => {
  const files = functionFiles({
    "index.ts": `${IMPORTS}globalThis.place = import.meta.url; export default [${CONVERSION}];`,
  });
  const deep = tempFolder(Object.fromEntries(Object.entries(files).map(([name, text]) => [`a/b c/${name}`, text])));
  const [flat, out] = [tempFolder(files), tempFolder()];
  await crdshift(["bundle", ".", "--target", "lambda", "--out", "out"], { cwd: flat });
  await crdshift(["bundle", join(deep, "a/b c"), "--target", "lambda", "--out", out]);
  for (const name of ["index.mjs", "index.mjs.map"]) {
    expect(read(out, name) === read(flat, "out", name), name).toBe(true);
    expect(read(out, name)).not.toContain(ROOT);
  }
});

test("a moved bundle works with zod, a CommonJS dependency and the CRD file that the function parses", async () => {
  const folder = tempFolder(
    functionFiles({
      "lib/crd.ts": `import fs from "node:fs"; import { parse } from "yaml";
        export const widget = parse(fs.readFileSync(new URL("../crds/widgets.json", import.meta.url), "utf8"));`,
      "suffix.txt": "!",
      "index.ts": `import { readFile } from "node:fs/promises"; import { join } from "node:path"; import * as z from "zod/mini";
        import { conversion, link, move } from "crdshift"; import { widget } from "./lib/crd.ts";
        const suffix = await readFile(join(import.meta.dirname, "suffix.txt"), "utf8");
        const shout = z.codec(z.string(), z.string(), { decode: (text) => text + suffix, encode: (text) => text.slice(0, -1) });
        export default conversion(widget, [link("v1", "v2", [move("spec.old", "spec.renamed", shout)])]);`,
    }),
  );
  const { dir, warnings } = await movedBundle(folder);
  rmSync(folder, { recursive: true });
  expect(warnings).toEqual([]);
  expect((await invoke(dir, [widget("v1", { old: "x" })], "v2")).convertedObjects).toEqual([
    widget("v2", { renamed: "x!" }),
  ]);
});

test("a bundle carries the data files, also one that is first read during a conversion, and nothing else", async () => {
  const index = `${IMPORTS}import { custom } from "crdshift"; import { existsSync, readFileSync } from "node:fs";
    const word = (name) => readFileSync(new URL(\`words/\${name}.txt\`, import.meta.url), "utf8");
    const up = ({ spec }, draft) => { draft.spec = { renamed: word(spec.old) }; };
    globalThis.optional = existsSync("/etc/no-such-settings") || new URL("./ca.pem", import.meta.url);
    export default conversion(widget, [link("v1", "v2", [custom({ up })])]);`;
  const others = [".env", ".git/config", "words/.token", "node_modules/a/b.txt", "index.test.ts", "words/a.spec.js"];
  others.push("test/case.yaml", "examples/a.v1.yaml", "README.md", "tls.key", "outputs.json", "cdk.out/a.json");
  const data = { "words/a.txt": "lazy", "ca.pem": "" };
  const unwanted = Object.fromEntries(others.map((name) => [name, ""]));
  const folder = tempFolder(functionFiles({ "index.ts": index, ...data, ...unwanted }));
  await bundleFunction(await loadFunction(folder), { runtime: "node", outDir: join(folder, "build/earlier") });
  const { dir, files } = await movedBundle(folder);
  rmSync(folder, { recursive: true });
  expect(files.sort()).toEqual(["ca.pem", "index.mjs", "index.mjs.map", "words/a.txt"]);
  expect((await invoke(dir, [widget("v1", { old: "a" })], "v2")).convertedObjects[0].spec).toEqual({ renamed: "lazy" });
});

test("a folder with too much in it is refused, with its largest file", async () => {
  const folder = tempFolder(functionFiles({ "dump.bin": "" }));
  truncateSync(join(folder, "dump.bin"), 101 * 2 ** 20);
  await expect(movedBundle(folder)).rejects.toThrow("holds over 100 MiB of files, such as dump.bin");
});

test.each([
  ["outside its folder", (outside) => `fs.readFileSync(${JSON.stringify(outside)})`, /reads \S+outside.txt, which/],
  ["from the working directory", () => 'fs.readFileSync("package.json")', /reads package.json, which/],
  ["though it is hidden", () => 'fs.readFileSync(new URL(".env", import.meta.url))', /reads \S+\/\.env, which/],
])("a file that the function reads %s fails the build, and nothing is written", async (_, call, message) => {
  const [outside, outDir] = [join(tempFolder({ "outside.txt": "" }), "outside.txt"), tempFolder()];
  const index = `${IMPORTS}import fs from "fs"; ${call(outside)}; export default [${CONVERSION}];`;
  const loaded = await loadFunction(tempFolder(functionFiles({ "index.ts": index, ".env": "" })));
  await expect(bundleFunction(loaded, { runtime: "lambda", outDir })).rejects.toThrow(message);
  expect(readdirSync(outDir)).toEqual([]);
});

test("a rule whose path differs between the build and the run is checked: on Lambda at its first use, in a server at the start", async () => {
  const index = `import { conversion, discard, link } from "crdshift"; import { widget } from "./widget.gen.ts";
    export default conversion(widget, [link("v1", "v2", [discard("v1", process.env.SECRET_FIELD ?? "spec.old")])]);`;
  const [folder, outDir] = [tempFolder(functionFiles({ "index.ts": index })), tempFolder()];
  const { dir } = await movedBundle(folder);
  await bundleFunction(await loadFunction(folder), { runtime: "node", outDir });
  const convert = () => invoke(dir, [widget("v1", { old: "hunter2" })], "v2");
  expect(JSON.stringify(await convert())).toMatch(/^(?!.*hunter2).*Success/);

  vi.stubEnv("SECRET_FIELD", "spec.olt");
  onTestFinished(() => void vi.unstubAllEnvs());
  const message = expect.stringMatching(/^Widget shop\/one: .*Did you mean "spec.old"/);
  expect(await convert()).toEqual({ uid: "1", result: { status: "Failure", message } });
  const server = await run(process.execPath, [join(outDir, "index.mjs")], { env: { HOST: "127.0.0.1", PORT: "0" } });
  expect([server.status, server.stderr.includes('Did you mean "spec.old"')]).toEqual([1, true]);
});

test("the release is the same for every runtime and place, and changes with custom code or a data file", async () => {
  const files = (text, data) =>
    functionFiles({
      "data.txt": data,
      "index.ts": `${IMPORTS}import { custom } from "crdshift"; import { readFileSync } from "node:fs";
        const data = readFileSync(new URL("data.txt", import.meta.url), "utf8");
        const up = (_, draft) => { draft.spec = { renamed: data + "${text}" }; };
        export default conversion(widget, [link("v1", "v2", [custom({ up })])]);`,
    });
  const idOf = async (...args) => releaseOf(await loadFunction(tempFolder(files(...args))));
  const release = await idOf("a", "x");
  const [folder, outDir] = [tempFolder(files("a", "x")), tempFolder()];
  await bundleFunction(await loadFunction(folder), { runtime: "node", outDir });
  expect(read(outDir, "index.mjs")).toContain(release);
  const { handler } = await import(join((await movedBundle(folder)).dir, "index.mjs"));
  const info = await handler({ rawPath: "/info", requestContext: { http: { method: "GET" } } });
  expect(JSON.parse(info.body).release).toBe(release);
  expect(new Set([release, await idOf("b", "x"), await idOf("a", "y")]).size).toBe(3);
});

test("the source map leads a stack to the author's line", async () => {
  const index = `${IMPORTS}if (process.env.FAIL_NOW && import.meta.url) {\n  throw new Error("here");\n}\nexport default [${CONVERSION}];`;
  const { dir } = await movedBundle(tempFolder(functionFiles({ "index.ts": index })));
  const { stderr } = await run(process.execPath, ["--enable-source-maps", join(dir, "index.mjs")], {
    env: { FAIL_NOW: "1" },
  });
  expect(stderr).toMatch(/at .*\/index.ts:4:9/);
});

test("the build of a synth refuses a stale module with the same message, and writes nothing", () => {
  const folder = tempFolder(functionFiles({ "crds/widgets.json": JSON.stringify(crdOf(["v1", "v2"])) }));
  const outDir = tempFolder();
  expect(() => buildAsset({ path: folder, outDir })).toThrow(/^\S+widget.gen.ts is stale/);
  expect(readdirSync(outDir)).toEqual([]);
});

test("a bundle is not written over the function itself", async () => {
  const outDir = tempFolder(functionFiles());
  await expect(bundleFunction(await loadFunction(outDir), { runtime: "node", outDir })).rejects.toThrow(
    /function's own files/,
  );
});
