import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { ConversionStack } from "crdshift/cdk";
import { expect, test } from "vitest";
import { widgetCrd } from "../install/widgets.ts";
import { crdshift, tempFolder } from "../support/cli.ts";

const URL = "https://127.0.0.1:1/convert";

/** A function with this custom code. Its commands have a cache of their own. */
function project(up: string) {
  const folder = tempFolder({
    "widgets/index.ts": `import { appendFileSync } from "node:fs";
      import { conversion, custom, link, move } from "crdshift";
      const rules = [move("spec.size", "spec.replicas"), custom({ up(source) { ${up} } })];
      export default [conversion(${JSON.stringify(widgetCrd())}, [link("v1", "v2", rules)])];`,
  });
  const options = { cwd: folder, env: { XDG_CACHE_HOME: join(folder, "cache"), KUBECONFIG: join(folder, "none") } };
  return { folder, run: (command: string, ...flags: string[]) => crdshift([command, "widgets", ...flags], options) };
}

const THROWING = 'if (source.spec?.size > 1) throw new Error("too large");';

test.each([
  ["crds", "--url", URL],
  ["wire", "--url", URL],
  ["bundle", "--target", "lambda", "--out", "out"],
])("%s refuses a function that fails its check, in a few lines", async (...args) => {
  const { folder, run } = project(THROWING);
  const { status, stdout, stderr } = await run(...args);
  const lines = stderr.slice(stderr.indexOf("crdshift: ")).trim().split("\n");
  expect([status, stdout, readdirSync(folder)]).toEqual([1, "", ["widgets"]]);
  expect(lines[0]).toBe("crdshift: widgets fails its check:");
  expect(lines.at(-1)).toContain("--skip-check");
  expect(lines.length).toBeLessThan(7);
  expect((await run(...args, "--skip-check")).stderr).not.toContain("fails its check");
});

test("the synth refuses it too, unless check is false", () => {
  const props = { function: join(project(THROWING).folder, "widgets") };
  const synth = (more) => new ConversionStack(new App({ outdir: tempFolder() }), "a", { ...props, ...more });
  expect(() => synth({})).toThrow(/fails its check:.*"check: false"/s);
  expect(() => synth({ check: false })).not.toThrow();
});

test("a function is checked again only once its code or its accepted.yaml has changed, and not after crdshift check", async () => {
  const { folder, run } = project('appendFileSync("calls", ".");');
  const [calls, index] = [join(folder, "calls"), join(folder, "widgets/index.ts")];
  async function checks() {
    const before = existsSync(calls) ? readFileSync(calls).length : 0;
    expect(await run("crds", "--url", URL)).toMatchObject({ status: 0 });
    return readFileSync(calls).length > before;
  }
  expect([await checks(), await checks()]).toEqual([true, false]);
  await run("check", "--accept", "--runs", "5");
  expect([await checks(), await checks()]).toEqual([true, false]);
  writeFileSync(index, readFileSync(index, "utf8").replace('"."', '":"'));
  await run("check");
  expect(await checks()).toBe(false);
  writeFileSync(index, readFileSync(index, "utf8").replace('move("spec.size", "spec.replicas"), ', ""));
  expect(await run("crds", "--url", URL)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("fails its check"),
  });
});
