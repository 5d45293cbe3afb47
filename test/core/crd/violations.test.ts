import { expect, test } from "vitest";
import { readOpenApi } from "../../../src/core/crd/openapi.ts";
import { violations } from "../../../src/core/crd/validation/violations.ts";
import { formatPath } from "../../../src/core/json/path.ts";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const ruled = (schema, rule) => ({ ...schema, "x-kubernetes-validations": [{ rule }] });
const found = (schema, value, onRule?) =>
  [...violations(readOpenApi(object({ a: schema })), { a: value }, onRule)].map(
    ({ path, reason }) => `${formatPath(path)} ${reason}`,
  );

test.for([
  [integer, 9007199254740993n, "1", "a is not of type integer"],
  [object({ b: string }, { required: ["b"] }), { b: "" }, {}, "a.b is required"],
  [{ ...string, enum: ["x"] }, "x", "y", 'a breaks enum: ["x"]'],
  [{ ...integer, minimum: 1, exclusiveMinimum: true }, 2, 1, "a breaks minimum: 1"],
  [{ type: "number", multipleOf: 0.1 }, 0.3, 0.35, "a breaks multipleOf: 0.1"],
  [{ ...string, maxLength: 1 }, "😀", "ab", "a breaks maxLength: 1"],
  [{ ...string, pattern: "(?i)^x" }, "Xy", "yx", 'a breaks pattern: "(?i)^x"'],
  [{ type: "array", items: string }, ["x"], ["x", null], "a[1] is null"],
  [{ type: "array", items: string, "x-kubernetes-list-type": "set" }, ["x"], ["x", "x"], "a repeats an item"],
  [object({ b: string }, { not: { required: ["b"] } }), {}, { b: "" }, "a breaks not"],
])("a value that breaks its schema is named with the keyword: %$", ([schema, valid, invalid, message]) => {
  expect([found(schema, valid), found(schema, invalid)]).toEqual([[], [message]]);
});

test.for([
  [object({ lo: integer, hi: integer }), "self.lo + 1 <= self.hi", { lo: 1, hi: 2 }, { lo: 2, hi: 2 }],
  [{ type: "number" }, "self / 2.0 > 0.5", 2, 1],
  [
    object({ "x-y": string, if: string }),
    "has(self.x__dash__y) == has(self.__if__)",
    { "x-y": "", if: "" },
    { if: "" },
  ],
  [{ ...string, format: "duration" }, "self >= duration('1h')", "90m", "5m"],
  [{ ...string, format: "date-time" }, "self.getFullYear() > 2020", "2024-01-02T03:04:05Z", "2001-01-02T03:04:05Z"],
  [string, "self.matches('(?i)^(a+)+$')", "A", `${"a".repeat(60)}!`],
  [{ type: "object", additionalProperties: string }, "self.all(k, self[k] != '')", { "x.y": "z" }, { "x.y": "" }],
])("a CEL rule sees the types that the API server gives it: %$", ([schema, rule, valid, invalid]) => {
  expect(found(ruled(schema, rule), valid)).toEqual([]);
  expect(found(ruled(schema, rule), invalid)).toEqual([`a breaks the rule ${JSON.stringify(rule)}`]);
});

test.for(["self == oldSelf", "isQuantity(self)"])("the rule %s is reported as not evaluated", (rule) => {
  const heard = [];
  expect(found(ruled(string, rule), "x", (...words) => heard.push(words))).toEqual([]);
  expect(heard).toEqual([[rule, false]]);
});

test("branches that differ only in their format are told apart", () => {
  expect(found({ ...string, oneOf: [{ format: "ipv4" }, { format: "ipv6" }] }, "::1")).toEqual([]);
});

test("a rule that fails as it runs is a violation, sets are equal in any order, and int32 has its bounds", () => {
  const range = ruled(object({ min: integer, max: integer }), "self.min <= self.max");
  expect(found(range, { min: 3, max: 4 })).toEqual([]);
  expect(found(range, { min: 3 })).toEqual([expect.stringContaining("self.min <= self.max")]);
  const set = { type: "array", items: string, "x-kubernetes-list-type": "set" };
  const same = ruled(object({ x: set, y: set }), "self.x == self.y");
  expect(found(same, { x: ["a", "b"], y: ["b", "a"] })).toEqual([]);
  expect(found(same, { x: ["a", "b"], y: ["b"] })).toHaveLength(1);
  const int32 = { ...integer, format: "int32" };
  expect([found(int32, 2147483647), found(int32, 2147483648)]).toEqual([[], ['a breaks format: "int32"']]);
});
