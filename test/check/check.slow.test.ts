import {
  consume,
  conversion,
  custom,
  discard,
  durationToSeconds,
  enumMap,
  fill,
  fold,
  invert,
  link,
  listKey,
  mapToList,
  move,
  scale,
  singleton,
} from "crdshift";
import { assertCheck, check, formatReport } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { compactCrd } from "../../src/core/crd/crd.ts";
import { pair } from "./conversions.ts";
import { boolean, int32, keyedBy, list, map, object, short, specs, string, widgetCrd } from "./schemas.ts";

const quick = { runs: 20 };
const digit = { ...int32, minimum: 0, maximum: 9 };
const choice = (...values) => ({ type: "string", enum: values });
const roots = (v1, v2, rules = []) => conversion(widgetCrd({ v1, v2 }), [link("v1", "v2", rules)]);

/** Each error and warning, as its code and path. */
async function findings(checked) {
  const { errors, warnings } = await check(checked, quick);
  return [...errors, ...warnings].map(({ code, path }) => `${code} ${path ?? ""}`.trim());
}

test("a link's table says what moves, what is hidden and what is discarded", async () => {
  const report = await check(
    pair(
      {
        timeout: { ...string, pattern: "^[0-9]s$" },
        pin: short,
        old: object({ a: boolean, b: boolean }),
        same: boolean,
      },
      { limits: object({ seconds: digit, soft: boolean }), same: boolean },
      [move("spec.timeout", "spec.limits.seconds", durationToSeconds()), discard("v1", "spec.pin")],
    ),
    quick,
  );
  expect(formatReport(report).split("\n").slice(0, 9)).toEqual([
    "Passed: 0 errors, 0 warnings.",
    "Widget: the laws hold on 80 generated objects, 80 of them edited in between (seed 1)",
    "",
    "Widget: v1 <-> v2",
    "  moved      v1  spec.timeout -> spec.limits.seconds  (durationToSeconds)",
    "  hidden     v1  spec.old",
    "  hidden     v2  spec.limits.soft",
    "  discarded  v1  spec.pin",
    "",
  ]);
  expect(report).toMatchObject({ ok: true, errors: [], warnings: [] });
});

describe("types that differ", () => {
  const convertPort = {
    up: ({ spec }, draft) =>
      /^port-\d{1,4}$/.test(spec?.port) && Object.assign(draft.spec ?? {}, { port: Number(spec.port.slice(5)) }),
  };

  test("are an error without a rule, also below a move", async () => {
    const checked = pair({ port: short, a: object({ n: short }) }, { port: int32, b: object({ n: boolean }) }, [
      move("spec.a", "spec.b"),
    ]);
    expect(await findings(checked)).toEqual(["types-differ spec.port", "types-differ spec.a.n"]);
  });

  test("are no error where the fields trade places or one is discarded", async () => {
    const rules = [move("spec.a", "spec.b"), move("spec.b", "spec.a"), discard("v1", "spec.c")];
    expect(await findings(pair({ a: short, b: int32, c: short }, { a: int32, b: short, c: int32 }, rules))).toEqual([]);
  });

  test("are no error where a custom function converts them, but are beside one that does not", async () => {
    const checked = pair({ port: short, other: short }, { port: int32, other: int32 }, [custom(convertPort)]);
    expect(await findings(checked)).toEqual(["types-differ spec.other"]);
  });

  test("are no error where a custom function converts them without naming them", async () => {
    const stringify = (source) =>
      Object.fromEntries(Object.entries(source).map(([key, value]) => [key, String(value)]));
    const up = ({ spec }, draft) => spec && Object.assign(draft, { spec: stringify(spec) });
    const report = await check(pair({ port: int32 }, { port: short }, [custom({ up })]), quick);
    expect(report.errors).toEqual([]);
    expect(report.kinds[0].links[0].rows).toContainEqual({ what: "code", version: "v1", path: "spec.port" });
  });

  test("are only a warning where some values fit both", async () => {
    const either = { "x-kubernetes-int-or-string": true };
    expect(await findings(pair({ port: { type: "integer" } }, { port: either }))).toEqual([
      "constraints-differ spec.port",
    ]);
  });
});

describe("a discarded value", () => {
  const copying = (change) =>
    custom({
      up({ spec }, draft) {
        if (spec?.pin !== undefined) draft.spec = { ...draft.spec, note: change(spec.pin) };
      },
    });
  const [withPin, withoutPin] = [{ pin: string, note: string }, { note: string }];

  test.each([
    ["as it is", (pin) => pin],
    ["encoded", (pin) => Buffer.from(pin).toString("base64")],
    ["in part", (pin) => pin.slice(-2)],
  ])("that custom code copies %s is an error", async (_, change) => {
    const { errors } = await check(pair(withPin, withoutPin, [discard("v1", "spec.pin"), copying(change)]), quick);
    expect(errors).toMatchObject([{ code: "discarded-value-copied", path: "spec.pin" }]);
    expect(errors[0].message).toContain("copied to spec.note");
  });

  test("that an earlier link's code copies is an error", async () => {
    const chain = conversion(specs(withPin, withPin, withoutPin), [
      link("v1", "v2", [copying((pin) => pin)]),
      link("v2", "v3", [discard("v2", "spec.pin")]),
    ]);
    expect((await check(chain, quick)).errors).toMatchObject([
      { code: "discarded-value-copied", from: "v1", to: "v3" },
    ]);
  });

  test("may be tested for presence, and a consumed one may be copied", async () => {
    expect(await findings(pair(withPin, withoutPin, [discard("v1", "spec.pin"), copying(() => "set")]))).toEqual([]);
    expect(await findings(pair(withPin, withoutPin, [consume("v1", "spec.pin"), copying(String)]))).toEqual([]);
  });
});

test("a module that is older than the CRD is an error", async () => {
  const stale = conversion({ ...compactCrd(specs({ a: short }, { a: short })), manifest: undefined }, [
    link("v1", "v2", []),
  ]);
  const report = await check(stale, { manifest: specs({ a: short }, { a: short, b: short }) });
  expect(report).toMatchObject({ ok: false, errors: [{ code: "stale-module" }] });
});

describe("each warning appears, and its remedy removes it:", () => {
  const needing = (name) => ({ spec: object({ a: short, [name]: short }, { required: [name] }) });
  const plain = { spec: object({ a: short }) };
  const items = (more, options) => ({ items: list(object({ host: short, ...more }), options) });
  const entries = (options) => ({
    env: list(object({ name: short, value: short }, { required: ["name", "value"] }), options),
  });
  const toMap = [move("spec.env", "spec.env", invert(mapToList({ key: "name", value: "value" })))];
  const seconds = [move("spec.wait", "spec.wait", durationToSeconds())];
  const first = [move("spec.one", "spec.one", singleton())];
  const supplying = custom({ up: (_, draft) => draft.spec && Object.assign(draft.spec, { b: "x" }) });

  test.each([
    [
      "required-field spec.b",
      "a fill",
      roots(plain, needing("b")),
      roots(plain, needing("b"), [fill("v2", "spec.b", "x")]),
    ],
    ["required-field spec.b", "custom code", roots(plain, needing("b")), roots(plain, needing("b"), [supplying])],
    ["required-field spec.a", "requiring it in both", roots(plain, needing("a")), roots(needing("a"), needing("a"))],
    [
      "enums-differ spec.mode",
      "the same values",
      pair({ mode: choice("a") }, { mode: choice("A", "B") }, [move("spec.mode", "spec.mode", enumMap({ a: "A" }))]),
      pair({ mode: choice("a", "b") }, { mode: choice("A", "B") }, [
        move("spec.mode", "spec.mode", enumMap({ a: "A", b: "B" })),
      ]),
    ],
    [
      "defaults-differ spec.n",
      "the same default",
      pair({ n: int32 }, { n: { ...int32, default: 1 } }),
      pair({ n: { ...int32, default: 1 } }, { n: { ...int32, default: 1 } }),
    ],
    [
      "constraints-differ spec.n",
      "the same bounds",
      pair({ n: int32 }, { n: { ...int32, minimum: 0 } }),
      pair({ n: int32 }, { n: int32 }),
    ],
    [
      "list-without-keys spec.items",
      "listKey",
      pair(items({ h: boolean }), items({})),
      pair(items({ h: boolean }), items({}), [listKey("v2", "spec.items", ["host"])]),
    ],
    [
      "list-without-keys spec.items",
      "keys in the schema",
      pair(items({ h: boolean }), items({})),
      pair(items({ h: boolean }, keyedBy("host")), items({}, keyedBy("host"))),
    ],
    [
      "list-without-keys spec.items",
      "a second visible value",
      pair(items({ h: boolean }), items({})),
      pair(items({ h: boolean, port: int32 }), items({ port: int32 })),
    ],
    [
      "list-without-keys spec.items",
      "a name",
      pair(items({ h: boolean }), items({})),
      pair({ items: list(object({ name: short, h: boolean })) }, { items: list(object({ name: short })) }),
    ],
    [
      "hidden-secret spec.auth.apiToken",
      "discard",
      pair({ auth: object({ apiToken: short, secretName: short, bypass: short }) }, {}),
      pair({ auth: object({ apiToken: short, secretName: short }) }, {}, [discard("v1", "spec.auth.apiToken")]),
    ],
    [
      "hidden-unbounded spec.logs",
      "a bound",
      pair({ logs: list(short) }, {}),
      pair({ logs: list(short, { maxItems: 9 }) }, {}),
    ],
    [
      "spec-status-move spec.p",
      "staying on one side",
      roots({ spec: object({ p: object({ a: short }) }) }, { status: object({ p: object({ a: short }) }) }, [
        move("spec.p", "status.p"),
      ]),
      pair({ p: short }, { q: short }, [move("spec.p", "spec.q")]),
    ],
    [
      "not-expressible spec.wait",
      "a pattern",
      pair({ wait: string }, { wait: int32 }, seconds),
      pair({ wait: { ...string, pattern: "^[0-9]s$" } }, { wait: digit }, seconds),
    ],
    [
      "not-expressible spec.one",
      "maxItems",
      pair({ one: list(object({ a: short })) }, { one: object({ a: short }) }, first),
      pair({ one: list(object({ a: short }), { maxItems: 1 }) }, { one: object({ a: short }) }, first),
    ],
    [
      "not-expressible spec.env",
      "unique keys",
      pair(entries(), { env: map(short) }, toMap),
      pair(entries(keyedBy("name")), { env: map(short) }, toMap),
    ],
  ])("%s, by %s", async (expected, _, before, after) => {
    expect(await findings(before)).toEqual([expected]);
    expect(await findings(after)).toEqual([]);
  });
});

test("hidden-secret flags secrets, and neither the names of Secrets nor URLs", async () => {
  const secrets = { password: short, clientSecret: short, apiToken: short, secretAccessKey: short };
  const others = {
    tlsSecret: short,
    imagePullSecrets: list(short, { maxItems: 3 }),
    existingSecretKey: short,
    passwordSecret: object({ name: short, key: short }),
    bearerToken: object({ name: short, key: short }),
    credentials: { ...short, description: "The name of the Secret that holds the credentials." },
    tokenURL: short,
    tokenEndpoint: short,
    oauthToken: { ...short, format: "uri" },
  };
  expect(await findings(pair({ ...secrets, ...others }, {}))).toEqual(
    Object.keys(secrets).map((name) => `hidden-secret spec.${name}`),
  );
});

test("a codec that loses values only on the way from storage gets no warning", async () => {
  const rules = [move("spec.wait", "spec.wait", invert(durationToSeconds()))];
  expect(await findings(pair({ wait: int32 }, { wait: string }, rules))).toEqual([]);
});

test("a folded field is not hidden", async () => {
  const rules = [fold("spec.old", "spec.new", { prefer: "new" })];
  const { kinds } = await check(pair({ old: short, new: short }, { new: short }, rules), quick);
  expect(kinds[0].links[0].rows.map(({ what }) => what)).toEqual(["folded"]);
});

test("notes point at the known limits, and fail no strict check", async () => {
  const rules = [move("spec.n", "spec.n", scale(1))];
  const report = await check(pair({ n: { ...int32, default: 1 } }, { n: { ...int32, default: 1 } }, rules), {
    ...quick,
    strict: true,
  });
  expect(report).toMatchObject({ ok: true, notes: [{ code: "default-is-unedited" }, { code: "default-is-unedited" }] });
});

test("assertCheck rejects with the report, on a warning only when strict", async () => {
  const checked = pair({ password: short }, {});
  await assertCheck([checked], quick);
  await expect(assertCheck([checked], { ...quick, strict: true })).rejects.toThrow(
    /warning: Widget: hidden-secret\n {2}spec\.password of v1 .*\n {2}remedy: .*discard/,
  );
});

test("something that is no conversion is refused", async () => {
  await expect(check([])).rejects.toThrow("There is nothing to check");
  await expect(check(undefined)).rejects.toThrow("There is nothing to check");
});
