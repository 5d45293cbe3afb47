import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { conversion, custom, discard, durationToSeconds, enumMap, fill, link, listKey, move } from "crdshift";
import { check, formatReport } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { runCheck } from "../../src/check/check.ts";
import { tempFolder } from "../support/cli.ts";
import { pair } from "./conversions.ts";
import { boolean, int32, list, object, short, specs, string } from "./schemas.ts";

// What a check reads from a function's folder: accepted.yaml and examples/.

const loaded = (folder, ...conversions) => ({
  folder,
  conversions,
  manifestOf: ({ crd }) => crd.manifest,
});
const quick = { runs: 2 };

describe("accepted.yaml", () => {
  const choice = (...values) => ({ type: "string", enum: values });
  const items = list(object({ name: short }));
  const v1 = { a: short, note: string, mode: choice("a", "b"), items };
  const v2 = { b: short, mode: choice("A", "B", "C"), items };
  const rules = [
    move("spec.a", "spec.b"),
    move("spec.mode", "spec.mode", enumMap({ a: "A", b: "B" })),
    listKey("v1", "spec.items", ["name"]),
  ];

  async function accepting(...conversions) {
    const folder = tempFolder();
    await runCheck(loaded(folder, ...conversions), { ...quick, accept: true });
    return { folder, file: join(folder, "accepted.yaml") };
  }

  test("lists the rows and warnings, whatever the seed and the order of the rules", async () => {
    const { folder, file } = await accepting(pair(v1, v2, rules));
    const text = readFileSync(file, "utf8");
    expect(text.replace(/^#.*\n/, "")).toMatchInlineSnapshot(`
      "Widget.example.com:
        v1 <-> v2:
          hidden:
          - v1 spec.note
          keyed:
          - v1 spec.items (name)
          moved:
          - v1 spec.a -> spec.b
          - v1 spec.mode (enumMap {"a":"A","b":"B"})
          warning enums-differ:
          - v2 spec.mode (v2 allows "C", and v1 does not)
          warning hidden-unbounded:
          - v1 spec.note
      "
    `);
    await runCheck(loaded(folder, pair(v1, v2, rules.toReversed())), { runs: 5, seed: 9, accept: true });
    expect(readFileSync(file, "utf8")).toBe(text);
  });

  test("lets its warnings pass a strict check, which then prints only a summary", async () => {
    const { folder } = await accepting(pair(v1, v2, rules));
    const report = await check(loaded(folder, pair(v1, v2, rules)), { ...quick, strict: true });
    expect(report).toMatchObject({ ok: true, warnings: [] });
    expect(formatReport(report)).toMatch(
      /^Passed: .* 0 differences from accepted.yaml, which accepts 2 warnings.\n.*\n$/,
    );
  });

  test("keeps a line for each field of one cause, so that one more is a difference", async () => {
    const [plain, bounded] = [
      { a: short, b: short, c: short },
      { ...short, minLength: 1 },
    ];
    const { folder, file } = await accepting(pair(plain, { ...plain, a: bounded, b: bounded }));
    expect(readFileSync(file, "utf8")).toContain(
      "- v1 spec.a (minLength 1 only in v2)\n    - v1 spec.b (minLength 1 only in v2)",
    );
    const report = await check(loaded(folder, pair(plain, { a: bounded, b: bounded, c: bounded })), quick);
    expect(report).toMatchObject({ ok: false, warnings: [{ path: "spec.c" }], accepted: { warnings: 1 } });
  });

  test("of 0.1.0 still passes, and a warning that was not known then is shown", async () => {
    const folder = tempFolder();
    writeFileSync(
      join(folder, "accepted.yaml"),
      '# What was reviewed of this function. "crdshift check" fails on any difference, and --accept renews it.\n' +
        "Widget.example.com:\n  v1 <-> v2:\n    moved:\n    - v1 spec.a -> spec.one.a\n    - v1 spec.b -> spec.one.b\n",
    );
    const fields = { a: short, b: short };
    const crowded = pair(fields, { one: object(fields, { maxProperties: 1 }) }, [
      move("spec.a", "spec.one.a"),
      move("spec.b", "spec.one.b"),
    ]);
    expect(await check(loaded(folder, crowded), quick)).toMatchObject({
      ok: true,
      warnings: [{ code: "invalid-output" }],
    });
    expect((await check(loaded(folder, crowded), { ...quick, strict: true })).ok).toBe(false);
  });

  test.each([
    ["a new hidden field", pair(v1, { ...v2, paused: boolean }, rules), "+ hidden: v2 spec.paused"],
    ["a move that went", pair(v1, v2, rules.slice(1)), "- moved: v1 spec.a -> spec.b"],
    ["a key that went", pair(v1, v2, rules.slice(0, 2)), "- keyed: v1 spec.items (name)"],
    ["a new warning", pair(v1, { ...v2, b: { ...short, minLength: 1 } }, rules), "+ warning constraints-differ"],
    ["a warning that grew", pair(v1, { ...v2, mode: choice("A", "B", "C", "D") }, rules), "+ warning enums-differ: v2"],
    ["a warning that went", pair({ ...v1, note: short }, v2, rules), "- warning hidden-unbounded: v1 spec.note"],
  ])("fails on %s, and prints nothing that is unchanged", async (_, changed, line) => {
    const { folder } = await accepting(pair(v1, v2, rules));
    const report = await check(loaded(folder, changed), quick);
    expect(report.ok).toBe(false);
    expect(formatReport(report)).toContain(`\n  ${line}`);
    expect(formatReport(report)).not.toContain("enumMap {");
  });

  test("is not written beside an error, and a line in it accepts none", async () => {
    const { folder, file } = await accepting(pair({ a: short }, { a: int32 }));
    expect(existsSync(file)).toBe(false);
    const lines = { hidden: ["v1 spec.a", "v2 spec.a"], "warning types-differ": ["v1 spec.a"] };
    writeFileSync(file, JSON.stringify({ "Widget.example.com": { "v1 <-> v2": lines } }));
    const report = await check(loaded(folder, pair({ a: short }, { a: int32 })), quick);
    expect(report).toMatchObject({ ok: false, errors: [{ code: "types-differ" }] });
  });

  test("keeps the other kinds when only some are checked, and misses them otherwise", async () => {
    const crd = specs({ x: boolean }, {});
    const gadget = conversion({ ...crd, spec: { ...crd.spec, names: { kind: "Gadget", plural: "gadgets" } } }, [
      link("v1", "v2", []),
    ]);
    const widget = pair(v1, v2, rules);
    const { folder } = await accepting(widget, gadget);
    expect((await runCheck(loaded(folder, widget), { ...quick, someKinds: true, accept: true })).ok).toBe(true);
    expect((await runCheck(loaded(folder, gadget), { ...quick, someKinds: true })).ok).toBe(true);
    expect((await check(loaded(folder, widget), quick)).accepted.removed).toMatchObject([
      { kind: "Gadget.example.com" },
    ]);
  });

  test("of another form is refused with the remedy, which works", async () => {
    const folder = tempFolder({ "accepted.yaml": "Widget.example.com: [a]\n" });
    const target = loaded(folder, pair(v1, v2, rules));
    await expect(check(target, quick)).rejects.toThrow(/accepted.yaml: "Widget.example.com" must be a map.*--accept/);
    expect((await runCheck(target, { ...quick, accept: true })).ok).toBe(true);
  });
});

describe("examples", () => {
  const v1 = { team: short, wait: short, pin: short, n: int32 };
  const v2 = { owner: short, seconds: int32, paused: boolean, n: int32 };
  const rules = [
    move("spec.team", "spec.owner"),
    move("spec.wait", "spec.seconds", durationToSeconds()),
    discard("v1", "spec.pin"),
  ];
  const file = (version, ...contents) =>
    contents
      .map(
        (spec) =>
          `apiVersion: example.com/${version}\nkind: Widget\nmetadata: {name: a}\nspec: ${JSON.stringify(spec)}\n`,
      )
      .join("---\n");
  const checkFiles = (files, own = rules) => {
    const folder = tempFolder(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`examples/${name}`, text])),
    );
    return check(loaded(folder, pair(v1, v2, own)), quick);
  };
  const checkPair = (old, next, own) =>
    checkFiles({ "a.b.v1.yaml": file("v1", old), "a.b.v2.yml": file("v2", next) }, own);

  test("pass although one is spelled otherwise, has a discarded field or has a hidden one", async () => {
    const report = await checkPair({ team: "x", wait: "90m", pin: "1" }, { owner: "x", seconds: 5400, paused: true });
    expect(report).toMatchObject({ ok: true, examples: 2 });
  });

  const doubling = custom({
    down: ({ spec }, draft) => spec?.n && Object.assign(draft.spec, { n: (spec.n % 100) * 2 }),
  });

  test.each([
    ["a wrong value", { wait: "1m" }, { seconds: 90 }, rules, "spec.seconds: expected 90, got 60"],
    ["a forgotten move", { team: "x" }, { owner: "x" }, rules.slice(1), 'spec.owner: expected "x", got nothing'],
    ["a field that only one has", { n: 1 }, {}, rules, "spec.n: expected nothing, got 1"],
    ["a fault on the way back alone", { n: 1 }, { n: 1 }, [...rules, doubling], "spec.n: expected 1, got 2"],
    ["a discard that neither expects", { n: 1 }, { n: 1 }, [discard("v1", "spec.n")], "expected 1, got nothing"],
    ["a filled field", {}, {}, [fill("v2", "spec.paused", true)], "spec.paused: expected nothing, got true"],
  ])("fail on %s", async (_, old, next, own, said) => {
    const report = await checkPair(old, next, own);
    expect(report.errors[0].code).toBe("example-differs");
    expect(formatReport(report)).toContain(said);
  });

  test("with several objects are compared in order", async () => {
    const files = { "a.v1.yaml": file("v1", { n: 1 }, { n: 2 }), "a.v2.yaml": file("v2", { n: 1 }, { n: 2 }) };
    expect(await checkFiles(files)).toMatchObject({ ok: true, examples: 4 });
  });

  test.each([
    ["of another version than its name", file("v1", {}), "is named for v2"],
    ["of a misspelled kind", file("v2", {}).replace("Widget", "widget"), "a.v2.yaml holds no object with"],
    ["with a misspelled field", file("v2", { onwer: "x" }), "has spec.onwer"],
    ["with more objects than its namesake", file("v2", {}, {}), "has more objects"],
  ])("are refused if one is %s", async (_, text, said) => {
    const { errors } = await checkFiles({ "a.v1.yaml": file("v1", {}), "a.v2.yaml": text });
    expect(errors).toMatchObject([{ code: "bad-example", message: expect.stringContaining(said) }]);
  });

  test("without a namesake get a note", async () => {
    const report = await checkFiles({ "a.v1.yaml": file("v1", {}), "b.v2.yaml": file("v2", {}) });
    expect(report).toMatchObject({ ok: true, examples: 0 });
    expect(formatReport(report)).toContain("a.v1.yaml has no namesake");
  });
});
