import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { assertLaws } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { crdOf, folderWithHooks, nodeHook, shellHook } from "../hooks/fixtures.ts";
import { crdshift, ROOT, tempFolder } from "../support/cli.ts";
import { newProject } from "../support/new-project.ts";
import { object, short, specs } from "./schemas.ts";

function functionWith(crd, rules) {
  return tempFolder({
    "index.ts": `import { conversion, custom, link, move } from "crdshift";
      export default [conversion(${JSON.stringify(crd)}, [link("v1", "v2", [${rules}])])];`,
  });
}

test("the commands in the docs pass, and print the report that the docs show", async () => {
  const page = readFileSync(join(ROOT, "docs/checking.md"), "utf8");
  const lines = [...page.matchAll(/^npx crdshift (check .*--strict)$/gm)].map(([, line]) => line.split(" "));
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines) {
    const { status, stdout } = await crdshift(line, { cwd: newProject() });
    expect(status).toBe(0);
    expect(stdout).toContain(/```text\n([^`]*?)```/.exec(page)[1]);
  }
});

test("a warning fails only a strict check, and --json gives the same report as data", async () => {
  const folder = functionWith(specs({ password: short }, {}), "");
  const plain = await crdshift(["check", folder, "--runs", "5"]);
  expect(plain).toMatchObject({ status: 0, stdout: expect.stringContaining("Passed: 0 errors, 1 warning.") });
  const strict = await crdshift(["check", folder, "--runs", "5", "--strict", "--json"]);
  expect(strict.status).toBe(1);
  expect(JSON.parse(strict.stdout)).toMatchObject({
    ok: false,
    kinds: [{ kind: "Widget", laws: { objects: 20 }, links: [{ rows: [{ what: "hidden", path: "spec.password" }] }] }],
    warnings: [{ code: "hidden-secret", path: "spec.password", remedy: expect.stringContaining("discard") }],
  });
});

test("a broken law prints the smallest object and the seed, and what custom code logs stays out of the report", async () => {
  const fields = { p: object({ name: short }), other: short };
  const up = "({ spec }) => { console.log('noise'); spec?.p && spec.p.name.trim(); }";
  const { status, stdout } = await crdshift([
    "check",
    functionWith(specs(fields, fields), `custom({ up: ${up} })`),
    "--seed",
    "7",
  ]);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /law 3 \(Total\) is broken from v1 to v2: .*\n +smallest object: .*"spec":\{"p":\{\}\}\}\n +seed: 7\n/,
  );
  expect(stdout).not.toContain("noise");
});

test("--accept writes the file that a strict check then passes, and a rule that goes fails it", async () => {
  const folder = functionWith(specs({ password: short, a: short }, { b: short }), 'move("spec.a", "spec.b")');
  const run = (...flags) => crdshift(["check", folder, "--runs", "2", ...flags]);
  expect(await run("--accept")).toMatchObject({ status: 0, stderr: expect.stringContaining("accepted.yaml") });
  expect((await run("--strict")).status).toBe(0);
  const index = join(folder, "index.ts");
  writeFileSync(index, readFileSync(index, "utf8").replace('move("spec.a", "spec.b")', ""));
  expect(await run()).toMatchObject({ status: 1, stdout: expect.stringContaining("- moved: v1 spec.a -> spec.b") });
});

test("many kinds get a summary without tables, and the same findings as each gets alone", async () => {
  const kinds = [..."ABCDEFG"].map((letter, index) => {
    const crd = specs({ a: short, ...(index % 2 === 1 && { [`${letter}Token`]: short }) }, { a: short });
    const names = { kind: `Kind${letter}`, plural: `kind${letter.toLowerCase()}s` };
    return { ...crd, metadata: { name: `${names.plural}.example.com` }, spec: { ...crd.spec, names } };
  });
  const folder = tempFolder({
    "index.ts": `import { conversion, link } from "crdshift";
      export default ${JSON.stringify(kinds)}.map((crd) => conversion(crd, [link("v1", "v2", [])]));`,
  });
  const run = (...flags) => crdshift(["check", folder, ...flags]);
  const { stdout } = await run("--runs", "2");
  expect(stdout).toMatch(/^Passed: 0 errors, 3 warnings.\n7 kinds: the laws hold on 56 /);
  expect(stdout).not.toContain("v1 <-> v2");
  // Enough work that a second thread, where there is a processor for it, starts in time to get some.
  const [all, last] = [await run("--json"), await run("--json", "--kind", "KindF")].map((one) =>
    JSON.parse(one.stdout),
  );
  expect(all.kinds.map(({ kind }) => kind)).toEqual(kinds.map(({ spec }) => spec.names.kind));
  expect([all.kinds[5], all.warnings[2]]).toEqual([last.kinds[0], last.warnings[0]]);
});

test("a function that ends its own process fails the check, also on another thread", async () => {
  const crd = specs({ a: short }, { a: short });
  const folder = tempFolder({
    "index.ts": `import { conversion, custom, link } from "crdshift";
      const named = (plural, crd = ${JSON.stringify(crd)}) =>
        ({ ...crd, metadata: { name: plural + ".example.com" }, spec: { ...crd.spec, names: { kind: plural.toUpperCase(), plural } } });
      export default [..."abcdef"].map((plural) => conversion(named(plural), [link("v1", "v2", [custom({ up: () => process.exit(1) })])]));`,
  });
  expect(await crdshift(["check", folder, "--runs", "2"])).toMatchObject({ status: 1, stdout: "" });
});

test("a stale module is an error of the report", async () => {
  const folder = tempFolder();
  cpSync(join(ROOT, "functions/users"), folder, { recursive: true });
  const file = join(folder, "crds/customusers.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace(/^( +)username:$/m, "$1nickname: {type: string}\n$&"));
  const { status, stdout } = await crdshift(["check", folder, "--json"]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).errors).toMatchObject([
    { code: "stale-module", message: expect.stringContaining("crdshift generate") },
  ]);
});

test.each([
  ["--runs", "0"],
  ["--seed", "soon"],
])("%s %s is wrong usage", async (...flag) => {
  expect(await crdshift(["check", "functions/users", ...flag])).toMatchObject({ status: 2, stdout: "" });
});

test("crdshift/testing takes a function's folder as a file URL", async () => {
  await assertLaws(pathToFileURL(join(ROOT, "functions/users")), { runs: 10 });
  await expect(assertLaws(functionWith(specs({}, {}), "custom({ up() { throw new Error('no'); } })"))).rejects.toThrow(
    "law 3",
  );
});

describe("with hooks", () => {
  async function report(crd, hook) {
    const folder = folderWithHooks({ "crds/crd.json": JSON.stringify(crd), "hooks/hook": hook });
    const { status, stdout } = await crdshift(["check", folder, "--runs", "3", "--json"]);
    return { status, ...JSON.parse(stdout) };
  }

  test("a one-way hook that refuses some objects passes, and the missing direction is named", async () => {
    const crd = crdOf({ v1: ["cron", "note"], v2: ["cron"] });
    crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.cron = {
      type: "array",
      items: { type: "string" },
    };
    const found = await report(
      crd,
      nodeHook("if (object.spec.cron) object.spec.cron = object.spec.cron.join(' ');\nobject.metadata.name.trim();"),
    );
    expect(found).toMatchObject({ status: 0, errors: [] });
    expect(found.warnings.map(({ code }) => code)).toEqual(["one-way", "hook-refuses"]);
    expect(found.warnings[0].message).toContain("the direction v2 -> v1 is missing, and nothing is preserved");
    expect(found.kinds[0].links[0].rows.map(({ what, path }) => `${what} ${path}`)).toEqual([
      "code spec.cron",
      "lost spec.note",
    ]);
  });

  test.each([
    ["refuses every object", "exit 1"],
    ["breaks the protocol", "answer '{'"],
  ])("a hook that %s is an error", async (_, body) => {
    const found = await report(crdOf({ v1: ["a"], v2: ["a"] }), shellHook(body));
    expect(found).toMatchObject({ status: 1, errors: [{ code: "broken-law", violation: { law: 3 } }] });
  });
});
