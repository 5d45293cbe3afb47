import { coerce, conversion, custom, hide, link, move, normalize, quantity, under, union } from "crdshift";
import { check, formatReport } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { pair } from "./conversions.ts";
import { boolean, int32, list, object, short, specs } from "./schemas.ts";

const choice = (...values) => ({ type: "string", enum: values });

/** The printed rows of all links, and each error and warning as its code and path. */
async function summary(checked) {
  const report = await check(checked, { runs: 2 });
  const tables = formatReport(report)
    .split("\n\n")
    .filter((section) => /^Widget: \w+ <->/.test(section));
  return {
    rows: tables.flatMap((table) => table.trim().split("\n").slice(1)).map((row) => row.trim().replace(/ +/g, " ")),
    findings: [...report.errors, ...report.warnings].map(({ code, path }) => `${code} ${path}`),
    report,
  };
}

test("a union's discriminator is derived, not hidden", async () => {
  const members = { git: short, oci: short };
  const checked = pair({ from: object(members) }, { from: object({ ...members, type: choice("Git", "Oci") }) }, [
    union("v2", "spec.from", "type", { Git: "git", Oci: "oci" }),
  ]);
  expect(await summary(checked)).toMatchObject({
    rows: ["union v2 spec.from (type: Git is git, Oci is oci)"],
    findings: [],
  });
});

test("a list from which one item is moved is hidden apart from that", async () => {
  const params = list(object({ name: short, value: short }), { maxItems: 5 });
  const checked = pair({ params }, { file: short }, [move("spec.params[name=file].value", "spec.file")]);
  expect(await summary(checked)).toMatchObject({
    rows: ["moved v1 spec.params[name=file].value -> spec.file", "hidden v1 spec.params (apart from what is moved)"],
    findings: [],
  });
});

test("hide ends the findings about the types and enum values that it keeps apart", async () => {
  const modes = (...values) => list(object({ mode: choice(...values) }));
  const fields = [
    { a: short, items: modes("x") },
    { a: int32, items: modes("x", "y") },
  ];
  expect((await summary(pair(...fields))).findings).toEqual(["types-differ spec.a", "enums-differ spec.items[].mode"]);
  const rules = [hide("v1", "spec.a"), hide("v2", "spec.items", (item) => item.mode === "y")];
  expect(await summary(pair(...fields, rules))).toMatchObject({
    rows: ["hidden v1 spec.a (by a rule)", "hidden v2 spec.items (by a test)", "hidden v2 spec.a"],
    findings: [],
  });
});

test("a codec's row has its arguments, and coerce ends the warning about hidden values", async () => {
  const size = { ...short, pattern: "^[1-9][0-9]{0,2}Mi$" };
  const checked = pair(
    { size, n: { type: "integer" } },
    { size: { ...int32, minimum: 1, maximum: 999 }, n: { type: "number" } },
    [move("spec.size", "spec.size", normalize(quantity("Mi"))), move("spec.n", "spec.n", coerce())],
  );
  expect(await summary(checked)).toMatchObject({
    rows: ['moved v1 spec.size (normalize(quantity) "Mi")', "moved v1 spec.n (coerce)"],
    findings: [],
  });
});

test("custom inside under converts the fields below its prefix alone", async () => {
  const item = object({ mode: short, on: boolean });
  const up = (source, draft) => source.mode === "legacy-mode" && Object.assign(draft, { off: !source.on });
  const checked = pair({ a: item, b: item }, { a: object({ mode: short, off: boolean }), b: object({ mode: short }) }, [
    under("spec.a", [custom({ up })]),
  ]);
  expect((await summary(checked)).rows).toEqual([
    ...["custom v1 spec.a (up)", "by code v1 spec.a.on", "hidden v1 spec.b.on", "hidden v2 spec.a.off"],
  ]);
});

describe("with an internal version", () => {
  const loose = { type: "string" };
  const hubbed = (v1, v2, hub, rules = []) =>
    conversion(specs(v1, v2), [link("v1", "hub", rules), link("hub", "v2", [])], {
      internal: { hub: object({ spec: object(hub) }) },
    });

  test("each link has a table, the laws are tried between the CRD's versions, and only their schemas are compared", async () => {
    const mode = { ...choice("a"), default: "a" };
    const checked = hubbed({ mode, n: short }, { mode, name: short }, { mode: loose, name: loose }, [
      move("spec.n", "spec.name"),
    ]);
    const { rows, findings, report } = await summary(checked);
    expect({ rows, findings }).toEqual({
      rows: ["moved v1 spec.n -> spec.name", "every field keeps its path"],
      findings: [],
    });
    expect(report.kinds[0].laws.objects).toBe(8);
  });

  test("what differs between the two ends is found through it", async () => {
    const checked = hubbed(
      { mode: choice("a", "b"), password: short },
      { mode: choice("a") },
      { mode: loose, password: loose },
    );
    expect((await summary(checked)).findings).toEqual(["hidden-secret spec.password", "enums-differ spec.mode"]);
  });

  test("a field of both ends that it lacks is a warning", async () => {
    const checked = hubbed({ a: short, b: short }, { a: short, b: short }, { a: short });
    expect((await summary(checked)).findings).toEqual(["field-skips-version spec.b"]);
  });
});
