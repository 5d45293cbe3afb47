import { conversion, copy, custom, derive, discard, durationToSeconds, fill, fold, link, move } from "crdshift";
import { check, formatReport } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { missingLinks } from "../../src/scaffold/draft.ts";
import { pair } from "./conversions.ts";
import { boolean, int32, list, object, short, specs, widgetCrd } from "./schemas.ts";

const quick = { runs: 5 };

describe("a value that moved to its successor is not lost (case 98)", () => {
  const a = object({ on: boolean, url: short, more: object({ x: short, y: list(short) }) });
  const k = object({ x: short, y: short });
  const v1 = { a, s: object({ provider: short, a, x: short, k }) };
  const v2 = { s: object({ provider: short, a, k }) };
  const ifOn = (merge) =>
    custom({ up: ({ spec }, draft) => spec?.a?.on && Object.assign(draft.spec, { s: merge(spec.a, draft.spec.s) }) });

  test.each([
    ...["old", "new"].map((prefer) => [
      `two folds that prefer the ${prefer}`,
      [fold("spec.a", "spec.s.a", { prefer }), fold("spec.s.x", "spec.s.k.x", { prefer })],
    ]),
    [
      "a fold with a test",
      [fold("spec.a", "spec.s.a", { prefer: "old", when: ({ on }) => on, set: { "spec.s.provider": "a" } })],
    ],
    ["code that overrides the successor", [ifOn((a, s) => ({ ...s, a, provider: "a" }))]],
    ["code that yields to the successor", [ifOn((a, s) => ({ a, ...s }))]],
  ])("with %s", async (_, rules) => {
    const { errors } = await check(pair(v1, v2, rules), { runs: Number(process.env.LAW_RUNS || 500) });
    expect(errors.map(({ message }) => message)).toEqual([]);
  });
});

describe("an output that its version refuses", () => {
  test("is shown on the smallest object, although each field fits by itself (case 99)", async () => {
    const checked = pair(
      { a: short, b: short, c: short },
      { one: object({ a: short, b: short }, { maxProperties: 1 }), c: short },
      [move("spec.a", "spec.one.a"), move("spec.b", "spec.one.b")],
    );
    const { warnings } = await check(checked, quick);
    expect(warnings).toMatchObject([{ code: "invalid-output", path: "spec.one", detail: "breaks maxProperties: 1" }]);
    expect(warnings[0].example.spec).toEqual({ a: "a", b: "a" });
    expect(warnings[0].message).toContain('"spec":{"a":"a","b":"a"}');
  });

  test("is found behind a codec and in a CEL rule, but not for an object that its own version refuses", async () => {
    const rule = (text) => ({ "x-kubernetes-validations": [{ rule: text }] });
    const define = (wait) =>
      pair({ wait }, { limits: object({ seconds: int32 }, rule("!has(self.seconds) || self.seconds >= 0")) }, [
        move("spec.wait", "spec.limits.seconds", durationToSeconds()),
      ]);
    const signed = { type: "string", pattern: "^-?[1-9]s$" };
    expect((await check(define(signed), quick)).warnings).toContainEqual(
      expect.objectContaining({ code: "invalid-output", path: "spec.limits" }),
    );
    const { warnings } = await check(define({ ...signed, ...rule("!self.startsWith('-')") }), quick);
    expect(warnings.filter(({ path }) => path === "spec.limits")).toEqual([]);
  });

  test("is the example of a difference that the schemas show, and no second finding", async () => {
    const { warnings } = await check(pair({ n: int32 }, { n: { ...int32, minimum: 0 } }), quick);
    expect(warnings).toMatchObject([{ code: "constraints-differ", example: { spec: { n: expect.any(Number) } } }]);
  });
});

describe("a path beside the schema that a rule left behind (case 100)", () => {
  const conditions = list(object({ type: short, status: short }));
  async function errorsWith(members) {
    const crd = widgetCrd({
      v1: { spec: object({ size: int32, color: short }), status: object({ size: int32, conditions }) },
      v2: {
        spec: object({ scale: object({ size: int32 }), "a.b": short }),
        status: object({ size: int32, old: object({ conditions }) }),
      },
    });
    Object.assign(crd.spec.versions[1], members);
    const rules = [
      move("spec.size", "spec.scale.size"),
      move("spec.color", 'spec["a.b"]'),
      move("status.conditions", "status.old.conditions"),
    ];
    const { errors } = await check(conversion(crd, [link("v1", "v2", rules)]), quick);
    return errors.map(({ code, message }) => `${code} ${message.split("\ntry: ")[1]}`);
  }
  const members = (size, color, conditions) => ({
    subresources: { scale: { specReplicasPath: size, statusReplicasPath: ".status.size" } },
    additionalPrinterColumns: [
      { name: "Ready", type: "string", jsonPath: `${conditions}[?(@.type=="Ready")].status` },
      { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
    ],
    selectableFields: [{ jsonPath: color }],
  });

  test("is an error that offers the new path", async () => {
    expect(await errorsWith(members(".spec.size", ".spec.color", ".status.conditions"))).toEqual([
      "stale-path .spec.scale.size",
      'stale-path .status.old.conditions[?(@.type=="Ready")].status',
      "stale-path .spec.a\\.b",
    ]);
  });

  test("is none with the paths that were offered", async () => {
    expect(await errorsWith(members(".spec.scale.size", ".spec.a\\.b", ".status.old.conditions"))).toEqual([]);
  });
});

test("150 fields that differ in two ways give two findings, after those that matter more (case 101)", async () => {
  const fields = (number, text) =>
    Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`f${index}`, index < 100 ? number : text]));
  const checked = pair(
    { ...fields({ type: "integer" }, short), n: int32, password: short },
    { ...fields(int32, { ...short, minLength: 1 }), n: { ...int32, maximum: 9 } },
  );
  const report = await check(checked, quick);
  expect(report.warnings.map(({ code, count, cause }) => [code, count, cause?.split(" ")[0]])).toEqual([
    ["hidden-secret", undefined, undefined],
    ["constraints-differ", undefined, "maximum"],
    ["constraints-differ", 50, "minLength"],
    ["constraints-differ", 100, "format"],
  ]);
  expect(report.warnings[3].places).toHaveLength(100);
  expect(formatReport(report)).toMatch(
    /100 fields: format differs between v1 and v2\n(?: {4}.*\n){3,4} {4}and 97 more/,
  );
});

test("a fill that follows other fields is offered derive, which ends the warning (case 103)", async () => {
  const conditions = list(object({ type: short, status: short }));
  const crd = widgetCrd({
    v1: { status: object({ ready: boolean, conditions }) },
    v2: { status: object({ conditions }) },
  });
  const isReady = ({ status }) =>
    status?.conditions?.some((one) => one.type === "Ready" && one.status === "True") ?? false;
  const findings = async (rule) => {
    const { errors, warnings } = await check(conversion(crd, [link("v1", "v2", [rule])]), quick);
    return [...errors, ...warnings].map(({ message }) => message);
  };
  expect(await findings(fill("v1", "status.ready", isReady))).toEqual([
    expect.stringContaining('try: derive("v1", "status.ready"'),
  ]);
  expect(await findings(derive("v1", "status.ready", isReady))).toEqual([]);
  expect(await findings(fill("v1", "status.ready", (source) => source.metadata?.namespace === "default"))).toEqual([]);
});

test("a copy of a discarded value is an error only if it ends in an annotation", async () => {
  const errorsWith = async (last) => {
    const links = [link("v1", "v2", [copy("spec.pin", "spec.code")]), link("v2", "v3", [discard("v2", "spec.pin")])];
    return (await check(conversion(specs({ pin: short }, { pin: short, code: short }, last), links), quick)).errors;
  };
  expect(await errorsWith({ code: short })).toEqual([]);
  expect(await errorsWith({})).toMatchObject([{ code: "discarded-value-copied" }]);
});

test("a new version is offered the link that scaffold writes", () => {
  const [crd, links] = [specs({}, {}, {}), [link("v1", "v2")]];
  expect(missingLinks(crd, links)).toMatchObject([{ from: "v2", to: "v3" }]);
  expect(() => conversion(crd, links)).toThrow('link("v2", "v3")');
});
