import { parseJson, stringifyJson } from "crdshift";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPath, parsePath } from "../../../src/core/json/path.ts";

test("integers outside the safe range become bigints, and nothing else does", () => {
  const text =
    '{"a":[9007199254740991,9007199254740993,-9223372036854775808,1.2345678901234567e+30,0.12345678901234568],"\\"9007199254740993":"x\\\\"}';
  expect(parseJson(text).a).toEqual([
    9007199254740991,
    9007199254740993n,
    -(2n ** 63n),
    1.2345678901234567e30,
    0.12345678901234568,
  ]);
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(parseJson("9007199254740993")).toBe(9007199254740993n);
});

test("any JSON beside a bigint is written as JSON.stringify writes it, and read back", () => {
  const property = fc.property(fc.jsonValue(), fc.constantFrom(0, 2), (value, indent) => {
    const text = stringifyJson([value, 2n ** 62n], indent);
    expect(text).toBe(JSON.stringify([value, "BIG"], null, indent).replace(/"BIG"(\s*\])$/, `${2n ** 62n}$1`));
    expect(stringifyJson(parseJson(text), indent)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("toJSON and values without a JSON form are treated alike with and without a bigint", () => {
  const value = { at: new Date(0), own: { toJSON: (key) => `key ${key}` }, run() {}, list: [undefined, () => {}] };
  expect(stringifyJson({ value, big: 1n })).toBe(JSON.stringify({ value, big: 1 }));
  expect(stringifyJson({ toJSON: () => [2n ** 62n] })).toBe(`[${2n ** 62n}]`);
});

test("any key can be spelled in a path", () => {
  const step = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.constantFrom(...parsePath("*[]"), "*", "[]", "a.b/c"),
  );
  fc.assert(
    fc.property(fc.array(step), (path) => void expect(parsePath(formatPath(path))).toEqual(path)),
    { seed: 1, numRuns: 1000 },
  );
});
