import { appendFileSync, cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateModule } from "../../src/scaffold/generate/module.ts";
import { CRD, functionFiles } from "../function/fixtures.ts";
import { widget } from "../hooks/fixtures.ts";
import { CLI, ROOT, run, tempFolder } from "../support/cli.ts";

const CONVERT = ["convert", ".", "widget.json", "--to", "v2"];

/** A function whose CRD is large enough to be cached, and a manifest. */
function project() {
  const crd = { ...CRD, metadata: { ...CRD.metadata, annotations: { note: "word ".repeat(20_000) } } };
  const cwd = tempFolder({
    ...functionFiles({ "crds/widgets.json": JSON.stringify(crd), "widget.gen.ts": generateModule(crd).source }),
    "widget.json": JSON.stringify(widget("v1", { old: "x" })),
  });
  return { cwd, env: { XDG_CACHE_HOME: join(cwd, "cache") } };
}

test.each([
  [["--help"], "commander"],
  [CONVERT, "@exodus/bytes @marcbachmann/cel-js commander esbuild fflate hono re2js yaml zod"],
])("%j loads these packages and no others, since each one delays it", async (args, expected) => {
  const { cwd, env } = project();
  // Node's loader names each module that it imports.
  const { status, stderr } = await run(process.execPath, [CLI, ...args], { cwd, env: { ...env, NODE_DEBUG: "esm" } });
  const packages = new Set(stderr.match(/(?<=Translating \w+ file:\S*\/node_modules\/)(?:@[^/]+\/)?[^/]+/g));
  expect([status, [...packages].sort().join(" ")]).toEqual([0, expected]);
});

test("another build of crdshift, of the same version, does not use the CRDs that this one has cached", async () => {
  const [options, copy] = [project(), tempFolder()];
  for (const name of ["bin", "dist/src", "package.json"])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  async function entriesAfter(cli: string) {
    const outcome = await run(process.execPath, [cli, ...CONVERT], options);
    expect(outcome).toEqual({ status: 0, stdout: expect.stringContaining("renamed"), stderr: "" });
    return readdirSync(join(options.cwd, "cache/crdshift/crds")).length;
  }
  const other = join(copy, "bin/crdshift.js");
  expect([await entriesAfter(CLI), await entriesAfter(other)]).toEqual([1, 1]);
  appendFileSync(join(copy, "dist/src/files/yaml-scalars.js"), "\n// changed");
  expect(await entriesAfter(other)).toBe(2);
});
