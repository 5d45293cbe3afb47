import { conversion, custom, discard, fill, link, move, yamlText } from "crdshift";
import { check } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { pair } from "./conversions.ts";
import { boolean, int32, list, object, short, specs, widgetCrd } from "./schemas.ts";

/** The messages of the errors and warnings that have this code. */
async function messages(checked, code) {
  const { errors, warnings } = await check(checked, { runs: 1 });
  return [...errors, ...warnings].filter((one) => one.code === code).map(({ message }) => message);
}

const offers = async (checked, code) => (await messages(checked, code)).map((text) => text.split("\ntry: ")[1]);

describe("a forgotten move", () => {
  const [v1, v2] = [{ team: short }, { teamName: short }];

  test("is offered, also inside a list that a rule moves", async () => {
    expect(await offers(pair(v1, v2), "missing-move")).toEqual(['move("spec.team", "spec.teamName")']);
    const moved = pair({ a: list(object(v1)) }, { b: list(object(v2)) }, [move("spec.a", "spec.b")]);
    expect(await offers(moved, "missing-move")).toEqual(['move("spec.a[].team", "spec.b[].teamName")']);
  });

  test.each([
    ["the move", move("spec.team", "spec.teamName")],
    ["a move elsewhere", move("spec.team", 'metadata.annotations["example.com/team"]')],
    ["a discard", discard("v1", "spec.team")],
    [
      "custom code",
      custom({ up: ({ spec }, draft) => spec?.team && Object.assign(draft, { spec: { teamName: spec.team } }) }),
    ],
  ])("is not offered beside %s", async (_, rule) => {
    expect(await messages(pair(v1, v2, [rule]), "missing-move")).toEqual([]);
  });

  test("is offered with the error that it would end", async () => {
    const checked = pair({ one: list(object({ a: short })) }, { one: object({ a: short }) });
    expect(await offers(checked, "types-differ")).toEqual(['move("spec.one", "spec.one", singleton())']);
  });
});

describe("a field that the middle of a chain lacks", () => {
  const [outer, inner] = [{ p: object({ a: short, tier: short }) }, { q: object({ a: short }) }];
  const crd = specs(outer, inner, { q: outer.p });

  test("is a warning, also below a move", async () => {
    const chain = conversion(crd, [link("v1", "v2", [move("spec.p", "spec.q")]), link("v2", "v3", [])]);
    const { warnings } = await check(chain, { runs: 1 });
    expect(warnings).toMatchObject([
      {
        message: expect.stringContaining("spec.p.tier is in v1 and in v3, but not in v2"),
        remedy: expect.stringMatching(/directly.*internal version/),
      },
    ]);
  });

  test("is none once the ends are linked, or if it is discarded on the way", async () => {
    const relinked = [link("v1", "v3", [move("spec.p", "spec.q")]), link("v2", "v3", [])];
    const discarding = [
      link("v1", "v2", [move("spec.p", "spec.q"), discard("v1", "spec.p.tier")]),
      link("v2", "v3", []),
    ];
    for (const links of [relinked, discarding]) {
      expect(await messages(conversion(crd, links), "field-skips-version")).toEqual([]);
    }
  });
});

test("a default inside an immutable spec is offered a fill, unless its version is stored or has one", async () => {
  const immutable = { "x-kubernetes-validations": [{ rule: "self == oldSelf" }] };
  const withDefault = { spec: object({ a: short, mode: { ...short, default: "fast" } }, immutable) };
  const without = { spec: object({ a: short, mode: short }, immutable) };
  const offered = (v1, v2, rules = []) =>
    offers(conversion(widgetCrd({ v1, v2 }), [link("v1", "v2", rules)]), "unfilled-default");
  expect(await offered(withDefault, without)).toEqual(['fill("v1", "spec.mode", "fast")']);
  expect(await offered(withDefault, without, [fill("v1", "spec.mode", "fast")])).toEqual([]);
  expect(await offered(without, withDefault)).toEqual([]);
  expect(await offered(withDefault, withDefault)).toEqual([]);
});

test.each([
  [{ "x-kubernetes-int-or-string": true }, { type: "string" }, "integers are hidden in v2"],
  [{ type: "integer" }, { "x-kubernetes-int-or-string": true }, "strings are hidden in v1"],
  [{ type: "number" }, { type: "integer" }, "fractions are hidden in v2"],
])("%j against %j says that %s, and offers coerce()", async (v1, v2, said) => {
  expect(await messages(pair({ cpu: v1 }, { cpu: v2 }), "constraints-differ")).toEqual([
    expect.stringContaining(`${said}\ntry: move("spec.cpu", "spec.cpu", coerce())`),
  ]);
});

test("text that may be dropped for its discarded part is a warning, which discarding the whole text ends", async () => {
  const crd = specs({ c: short }, { c: object({ a: short, pin: short }) }, { c: object({ a: short }) });
  const chain = (path) =>
    conversion(crd, [
      link("v1", "v2", [move("spec.c", "spec.c", yamlText())]),
      link("v2", "v3", [discard("v2", path)]),
    ]);
  const broken = { apiVersion: "example.com/v1", kind: "Widget", spec: { c: "pin: hunter2\n[" } };
  expect(JSON.stringify(chain("spec.c.pin").convert(broken, "v3"))).not.toContain("pin");
  expect(await messages(chain("spec.c.pin"), "discard-in-text")).toEqual([expect.stringContaining("spec.c of v1")]);
  expect(JSON.stringify(chain("spec.c").convert(broken, "v3"))).not.toContain("hunter2");
  expect(await messages(chain("spec.c"), "discard-in-text")).toEqual([]);
});

describe("a field that code reads only under a condition is converted by code,", () => {
  const rowsOf = async (fields, up) => {
    const checked = pair({ ...fields, old: int32, other: int32 }, { ...fields, size: int32 }, [custom({ up })]);
    const [{ rows }] = (await check(checked, { runs: 1 })).kinds[0].links;
    return rows.filter(({ version, path }) => version === "v1" && path).map(({ what, path }) => `${what} ${path}`);
  };
  const expected = ["code spec.old", "hidden spec.other"];

  test("where no generated object meets the condition", async () => {
    const up = ({ spec }, draft) => spec?.mode === "legacy-mode" && Object.assign(draft.spec, { size: spec.old });
    expect(await rowsOf({ mode: short }, up)).toEqual(expected);
  });

  test("where a helper reads it", async () => {
    const helper = (spec, draft) => spec?.mode === "c" && spec.on && Object.assign(draft.spec, { size: spec.old });
    const fields = { mode: { type: "string", enum: ["a", "b", "c"] }, on: boolean, x: short, y: short, z: short };
    expect(await rowsOf(fields, (source, draft) => helper(source.spec, draft))).toEqual(expected);
  });
});
