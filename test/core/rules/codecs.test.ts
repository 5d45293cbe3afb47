import {
  apiGroup,
  coerce,
  durationToSeconds,
  enumMap,
  invert,
  move,
  negate,
  normalize,
  quantity,
  scale,
  split,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";
import { anything, boolean, integer, list, object, pair, quietly, string } from "../widget.ts";

/** What each side of a codec makes of a value. Every call also checks that the value comes back exactly. */
function sides(left, right, codec) {
  const { up, down } = pair({ x: left }, { x: right }, [move("spec.x", "spec.x", codec)]);
  return { up: (x) => up({ x }).spec.x, down: (x) => down({ x }).spec.x };
}

test("durations are read and written as Go does", () => {
  const { up, down } = sides(string, integer, durationToSeconds());
  expect(["0", "90m", "1h2m3s", "1.5h", ".5m", "1500ms", "-2s", "+1s", "2000000µs"].map(up)).toEqual([
    0, 5400, 3723, 5400, 30, 1, -2, 1, 2,
  ]);
  for (const text of ["", "5", "1d", "Never", "s", "-", "1 s", "9999999h"]) expect(up(text)).toBeUndefined();
  expect([0, 59, 60, 3600, 3661, -90].map(down)).toEqual(["0s", "59s", "1m0s", "1h0m0s", "1h1m1s", "-1m30s"]);
  expect(down(2n ** 62n)).toBeUndefined();
  expect(sides(string, { ...integer, format: "int32" }, durationToSeconds()).up("1000000h")).toBe(2 ** 31 - 1);
});

test("negate gives the opposite, and nothing for an absent field", () => {
  const { up, down } = sides(boolean, boolean, negate());
  expect([up(true), up(false), down(true), down(false)]).toEqual([false, true, false, true]);
  expect(quietly(pair({ x: boolean }, { y: boolean }, [move("spec.x", "spec.y", negate())]).up({}))).toEqual({});
  expect(() => sides(string, boolean, negate())).toThrow("negate() maps boolean to boolean");
});

test("an enum value that the table lacks passes only if the target allows it", () => {
  const { up, down } = sides(string, { ...string, enum: ["A", "same"] }, enumMap({ a: "A", alias: "A" }));
  expect(["a", "alias", "same", "other", "constructor"].map(up)).toEqual(["A", "A", "same", undefined, undefined]);
  expect(down("A")).toBe("a");
  const flags = sides(boolean, string, enumMap({ true: "On" }));
  expect([flags.up(true), flags.up(false), flags.down("On"), flags.down("Off")]).toEqual([
    "On",
    undefined,
    true,
    undefined,
  ]);
});

test("a value that both enums have comes back as itself, and its deprecated name only by preservation", () => {
  const [both, newer] = [
    { ...string, enum: ["Old", "Fast"] },
    { ...string, enum: ["Fast"] },
  ];
  const { up, down } = sides(both, newer, enumMap({ Old: "Fast" }));
  expect([up("Old"), up("Fast"), down("Fast")]).toEqual(["Fast", "Fast", "Fast"]);
  expect(sides(newer, both, invert(enumMap({ Old: "Fast" }))).up("Fast")).toBe("Fast");
  expect(sides(both, both, enumMap({ Old: "Fast", Fast: "Old" })).down("Fast")).toBe("Old");
});

const number = { type: "number" };
const intOrString = { "x-kubernetes-int-or-string": true };
const int32 = { ...integer, format: "int32" };

test.for([
  ["text", "integer", string, integer, ["80", "-0", "007", "1e3", "1.9", "", "0x10", " 1"], [80, 0, 7, 1000, 1]],
  ["long text", "integer", string, integer, ["-9223372036854775808", "9223372036854775808"], [-(2n ** 63n)]],
  ["text", "int32", string, int32, ["2147483647", "2147483648"], [2 ** 31 - 1]],
  ["text", "number", string, number, ["0.1", "9007199254740993", "1e-7", "NaN"], [0.1, 2n ** 53n + 1n, 1e-7]],
  ["text", "boolean", string, boolean, ["true", "False", "1", "yes"], [true, false, true]],
  ["text", "int-or-string", string, intOrString, ["80", "080", "50%", "1.5"], [80, "080", "50%", "1.5"]],
  [
    "int-or-string",
    "text",
    intOrString,
    string,
    [2, "2", "500m", 2n ** 63n - 1n],
    ["2", "2", "500m", "9223372036854775807"],
  ],
  ["int-or-string", "integer", intOrString, integer, [2, "2", "50%"], [2, 2]],
  ["number", "integer", number, integer, [2, 1.5, -1.5, 1e300], [2, 1, -1]],
  ["number", "int-or-string", number, intOrString, [2, 1.5], [2, "1.5"]],
  ["boolean", "integer", boolean, integer, [true, false], [1, 0]],
  ["integer", "boolean", integer, boolean, [1, 0, 2], [true, false]],
  ["boolean", "text", boolean, string, [true, false], ["true", "false"]],
])("coerce takes %s to %s in either direction, and leaves out the rest", ([, , from, to, values, results]) => {
  const expected = values.map((_, index) => results[index]);
  expect(values.map(sides(from, to, coerce()).up)).toEqual(expected);
  expect(values.map(sides(to, from, coerce()).down)).toEqual(expected);
});

test("quantities are read, rounded up and written as Kubernetes does", () => {
  const memory = sides(intOrString, integer, quantity("Mi"));
  expect(["512Mi", "1.5Gi", "1G", 1, "1e9", "-1Gi", "0"].map(memory.up)).toEqual([512, 1536, 954, 1, 954, -1024, 0]);
  for (const text of ["", "Mi", "1MB", "1K", "1.2.3", "1 Gi", "1e3Ki", "1e99"]) expect(memory.up(text)).toBeUndefined();
  expect([0, 512, 1536, 2048].map(memory.down)).toEqual(["0", "512Mi", "1536Mi", "2Gi"]);
  const cpu = sides(string, int32, quantity("m"));
  expect([...["0.5", "2", "100u", "1E"].map(cpu.up), cpu.down(250), cpu.down(2000)]).toEqual([
    500,
    2000,
    1,
    undefined,
    "250m",
    "2",
  ]);
  const bytes = sides(string, integer, quantity());
  expect([bytes.up("7Ei"), bytes.up("1E"), bytes.down(2n ** 63n - 1n)]).toEqual([
    7n * 2n ** 60n,
    10n ** 18n,
    "9223372036854775807",
  ]);
  const cores = sides(string, number, quantity());
  expect([cores.up("100m"), cores.down(0.3)]).toEqual([0.1, "300m"]);
});

test("scale multiplies exactly, and truncates where only integers fit", () => {
  const millis = sides(integer, integer, scale(1000));
  expect([millis.up(2), millis.up(2 ** 53 - 1), millis.up(2n ** 62n), millis.down(2999)]).toEqual([
    2000,
    (2n ** 53n - 1n) * 1000n,
    undefined,
    2,
  ]);
  const percent = sides(number, number, scale(100));
  expect([percent.up(0.07), percent.up(1e-30), percent.down(57)]).toEqual([7, 1e-28, 0.57]);
  const minutes = sides(integer, integer, scale(1 / 60));
  expect([minutes.up(120), minutes.down(3)]).toEqual([2, 180]);
});

test("split gives a list, or named parts if their number is right", () => {
  const parts = sides(list(string), string, invert(split(",")));
  expect([parts.up(["a", "b,c"]), parts.up([""]), parts.down(""), parts.down("a,")]).toEqual([
    "a,b,c",
    "",
    [],
    ["a", ""],
  ]);
  const named = sides(string, object({ m: string, h: string }), split(" ", ["m", "h"], { absent: "*" }));
  expect([named.up("5 *"), named.up("@daily"), named.down({ h: "1" })]).toEqual([{ m: "5" }, undefined, "* 1"]);
});

test("split gives a number where the field wants one", () => {
  const { up, down } = sides(string, object({ host: string, port: integer }), split(":", ["host", "port"]));
  expect([up("10:080"), up("db:http"), down({ host: "db", port: 80 })]).toEqual([
    { host: "10", port: 80 },
    { host: "db" },
    "db:80",
  ]);
});

test("apiGroup keeps the group, and gives a version back only if told one", () => {
  const { up, down } = sides(string, string, apiGroup());
  expect([up("apps/v1"), up("v1"), down("apps")]).toEqual(["apps", "", undefined]);
  expect(["apps", ""].map(sides(string, string, apiGroup("v1")).down)).toEqual(["apps/v1", "v1"]);
});

test("YAML text keeps int64, nulls and merges, and text that is not data is preserved instead", () => {
  const { up, down } = sides(string, { type: "object", ...anything }, yamlText());
  expect(up("a: &x {n: 9007199254740993, m: 1}\nb: {<<: *x}\ndebug:\n")).toEqual({
    a: { n: 9007199254740993n, m: 1 },
    b: { n: 9007199254740993n, m: 1 },
    debug: null,
  });
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  for (const text of ["a: [", "just text", "", `a0: &a0 x\n${bomb}`, "a: &a [*a]", `a: ${"[".repeat(5000)}`])
    expect(up(text)).toBeUndefined();
  expect(down({ b: "no", a: "1" })).toBe('a: "1"\nb: "no"\n');
});

describe("yamlText bounds what a text can cost", () => {
  const { up, down } = sides(string, { type: "object", ...anything }, yamlText());
  const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");
  const nested = (depth, inner) => (depth === 0 ? inner : { a: nested(depth - 1, inner) });

  test.each([
    ["too many tokens", () => `a: [${Array(60_000).fill(0)}]`],
    ["thousands of aliases", () => lines(2500, (n) => `a${n}: &a${n} x\nb${n}: *a${n}`)],
    ["aliases of a long string", () => `a: &a ${"x".repeat(50_000)}\nb: [${Array(9).fill("*a")}]`],
    [
      "aliases of nothing that double",
      () => `a0: &a0 []\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
    ],
    ["an integer of a thousand digits", () => `a: ${"9".repeat(1000)}`],
  ])("a text with %s is preserved, and not read", (_, text) => expect(up(text())).toBeUndefined());

  describe("in a list, which shares those limits", () => {
    const lists = pair({ l: list(string) }, { l: list(anything) }, [move("spec.l[]", "spec.l[]", yamlText())]);

    test("hundreds of texts are read and written, also with an alias each", () => {
      const { l } = lists.up({ l: Array(300).fill("a: &a 1\nb: *a\n") }).spec;
      expect(l).toEqual(Array(300).fill({ a: 1, b: 1 }));
      expect(lists.down({ l }).spec.l).toEqual(Array(300).fill("a: 1\nb: 1\n"));
    });

    test.each([
      ["too many lines together", Array(30).fill(lines(1000, (n) => `key${n}: a value`))],
      ["too much growth together", Array(20).fill(`a: &a ${"x".repeat(1000)}\nb: [${Array(90).fill("*a")}]`)],
    ])("texts with %s are preserved, and not read", (_, l) => expect(lists.up({ l }).spec).toEqual({}));

    test("data with too many values together is written as JSON, which is read back", () => {
      const l = Array(30).fill({ numbers: Array(1000).fill(0) });
      expect(quietly(lists.down({ l }))).toEqual({ l: l.map((data) => JSON.stringify(data)) });
    });
  });

  test("a few hundred aliases are read", () => {
    expect(Object.values(up(`a: &a {x: 1}\n${lines(300, (n) => `b${n}: *a`)}`))).toEqual(Array(301).fill({ x: 1 }));
  });

  test.each([
    ["many numbers, deeply nested", () => nested(90, Array(100_000).fill(0))],
    ["many lines, deeply nested", () => nested(90, "x\n".repeat(10_000))],
  ])("data with %s is written as JSON, which is read back", (_, make) => {
    const text = JSON.stringify(make());
    expect(down(make()) === text).toBe(true);
    expect(JSON.stringify(up(text)) === text).toBe(true);
  });
});

test.for([
  ["zod", z],
  ["zod/mini", mini],
])("a z.codec of %s works, and what it refuses is preserved", ([, zod]) => {
  const digits = zod.codec(zod.string().check(zod.regex(/^\d+$/)), zod.int(), { decode: Number, encode: String });
  const { up, down } = sides(string, integer, digits);
  expect([up("007"), up("seven"), down(7), down(-7)]).toEqual([7, undefined, "7", undefined]);
});

describe("values at the edge of a type come back unchanged, and no output is beyond its type (case 94)", () => {
  const [number, intOrString] = [{ type: "number" }, { "x-kubernetes-int-or-string": true }];
  const largest = 2n ** 63n - 1n;

  test("normalize keeps a part that holds the separator", () => {
    const { down } = sides(string, list(string), normalize(split(",")));
    expect([["a,b"], [""], ["a", "b"]].map(down)).toEqual(["a,b", "", "a,b"]);
    const named = sides(string, object({ a: string, b: string }), normalize(split("::", ["a", "b"])));
    expect(named.down({ a: "x:", b: "y" })).toBe("x:::y");
  });

  test.for([
    [string, number, coerce(), "1e400", undefined],
    [string, integer, coerce(), "1e400", undefined],
    [string, number, coerce(), "1e300", 1e300],
    [string, intOrString, coerce(), "3000000000", "3000000000"],
    [integer, intOrString, coerce(), 3000000000, "3000000000"],
    [integer, integer, scale(100), largest, undefined],
    [integer, number, scale(1000), largest, 9.223372036854776e21],
    [integer, intOrString, scale(100), 30000000, undefined],
    [string, number, quantity(), "1e99", 1e99],
    [string, list({ ...integer, format: "int32" }), split(","), "3000000000", undefined],
  ])("value %#", ([left, right, codec, value, result]) => {
    expect(sides(left, right, codec).up(value)).toEqual(result);
  });

  test("a double that JSON writes as digits is sent as such", () => {
    expect(Number(sides(integer, number, scale(100)).up(largest))).toBe(Number(largest) * 100);
  });
});

test("a field of format: duration may have days and weeks (case 96)", () => {
  const duration = { ...string, format: "duration" };
  const { up } = sides(duration, integer, durationToSeconds());
  expect(["1d", "1w 2 Days", "90m", "1 fortnight"].map(up)).toEqual([86_400, 777_600, 5400, undefined]);
  expect(sides(integer, duration, invert(durationToSeconds())).down("1d")).toBe(86_400);
});

test("numbers in YAML text are read as Go reads them (case 96)", () => {
  const { up, down } = sides(string, anything, yamlText());
  expect(up("[0644, 0o644, -0x1F, 0b11, 1_000, 089, 0.5, 0x, '0644']")).toEqual([
    420,
    420,
    -31,
    3,
    1000,
    89,
    0.5,
    "0x",
    "0644",
  ]);
  const texts = ["0644", "1_000", "0b11", "0X1F", "0o_7"];
  expect(yamlText().up(down(texts))).toEqual(texts);
});
