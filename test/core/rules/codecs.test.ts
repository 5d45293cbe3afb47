import { apiGroup, durationToSeconds, enumMap, invert, move, split, yamlText } from "crdshift";
import { expect, test } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";
import { anything, boolean, integer, list, object, pair, string } from "../widget.ts";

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

test.for([
  ["zod", z],
  ["zod/mini", mini],
])("a z.codec of %s works, and what it refuses is preserved", ([, zod]) => {
  const digits = zod.codec(zod.string().check(zod.regex(/^\d+$/)), zod.int(), { decode: Number, encode: String });
  const { up, down } = sides(string, integer, digits);
  expect([up("007"), up("seven"), down(7), down(-7)]).toEqual([7, undefined, "7", undefined]);
});
