import { stringifyJson } from "crdshift";
import { objects } from "crdshift/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compactCrd } from "../../src/core/crd/crd.ts";
import { boolean, everyKeyword, list, object, specs, string } from "../check/schemas.ts";

const sample = (crd, options, version = "v1") => fc.sample(objects(crd, version, options), { seed: 1, numRuns: 3000 });
const whole = sample(everyKeyword);
const seen = (pick) => whole.map(({ spec }) => spec && pick(spec)).filter((value) => value !== undefined);

/** Holds for every value that was generated, and there were some. */
function always(pick, holds) {
  const values = seen(pick);
  expect(values.length).toBeGreaterThan(5);
  expect(values.filter((value) => !holds(value))).toEqual([]);
}

describe("whole objects", () => {
  test("have their type, a name and every required field", () => {
    for (const one of whole) {
      expect(one).toMatchObject({ apiVersion: "example.com/v1", kind: "Widget" });
      expect(one.metadata.name).toBeTypeOf("string");
    }
    always(
      (spec) => spec,
      (spec) => [...spec.name].length >= 3 && [...spec.name].length <= 8,
    );
  });

  test("keep to bounds, enums and sizes", () => {
    always(
      (spec) => spec.stepped,
      (value) => value >= 10 && value < 100 && value % 5 === 0,
    );
    always(
      (spec) => spec.ratio,
      (value) => value > 0 && value <= 1,
    );
    always(
      (spec) => spec.small,
      (value) => value === (value | 0),
    );
    always(
      (spec) => spec.mode,
      (value) => value === "on" || value === "off",
    );
    always(
      (spec) => spec.pair,
      (value) => Object.keys(value).length === 2,
    );
    always(
      (spec) => spec.args,
      (value) => value.length <= 3,
    );
  });

  test("match patterns that only RE2 reads", () => {
    const inJavaScript = {
      folded: /^(mon|tues)day$/i,
      posix: /^[a-zA-Z]{3}-\d+$/,
      unicode: /^\p{Script=Greek}+\d$/u,
      named: /^\d+\.\d+$/,
      quoted: /^a\.b\[c\]A$/,
      digest: /^sha256:[a-f0-9]{64}$/,
    };
    for (const [name, pattern] of Object.entries(inJavaScript)) {
      always(
        (spec) => spec.patterns?.[name],
        (value) => pattern.test(value),
      );
    }
    always(
      (spec) => spec.long,
      (value) => /^[a-z]{30,32}$/.test(value),
    );
  });

  test("repeat no item of a set and no key of a list map, with defaults counted", () => {
    always(
      (spec) => spec.tags,
      (tags) => tags.length >= 2 && new Set(tags).size === tags.length,
    );
    always(
      (spec) => spec.ports,
      (ports) => new Set(ports.map(({ port, protocol = "TCP" }) => `${port} ${protocol}`)).size === ports.length,
    );
  });

  test("satisfy oneOf and not", () => {
    always(
      (spec) => spec.source,
      (source) => Object.keys(source).length === 1,
    );
    always(
      (spec) => spec.other,
      (value) => value !== "a" && value !== "b",
    );
  });

  test("give an embedded resource its apiVersion and kind", () => {
    always(
      (spec) => spec.template,
      ({ apiVersion, kind }) => apiVersion && kind,
    );
  });

  test("include the values that converters get wrong", () => {
    const text = sample(specs({ text: string, env: { type: "object", additionalProperties: string } }));
    for (const value of ["", "90m", "no", "a: 1\n", "日本語"])
      expect(text.map(({ spec }) => spec?.text)).toContain(value);
    expect(text.some(({ spec }) => Object.hasOwn(spec?.env ?? {}, "__proto__"))).toBe(true);
    expect(seen((spec) => spec.big)).toEqual(expect.arrayContaining([0, 2n ** 63n - 1n]));
    expect(new Set(seen((spec) => spec.port).map((port) => typeof port))).toEqual(
      new Set(["string", "number", "bigint"]),
    );
    expect(seen((spec) => spec.maybe)).toContain(null);
    expect(seen((spec) => spec.flag)).toContain(false);
    expect(seen((spec) => spec.env)).toContainEqual({});
    expect(seen((spec) => spec.args)).toContainEqual([]);
    expect(seen((spec) => spec.args).some((args) => new Set(args).size < args.length)).toBe(true);
    expect(seen((spec) => spec.open).some((open) => Object.keys(open).some((key) => key !== "known"))).toBe(true);
  });
});

test("partial objects lack required fields, list keys and metadata, and may have a null spec", () => {
  const parts = sample(everyKeyword, { partial: true });
  expect(parts.every(({ apiVersion, kind }) => apiVersion === "example.com/v1" && kind === "Widget")).toBe(true);
  expect(parts.some(({ metadata }) => metadata === undefined)).toBe(true);
  expect(parts.some(({ spec }) => spec === null)).toBe(true);
  expect(parts.some(({ spec }) => spec && spec.name === undefined)).toBe(true);
  expect(parts.some(({ spec }) => spec?.ports?.some(({ port }) => port === undefined))).toBe(true);
});

describe("in a schema of thousands of fields", () => {
  const wide = (depth, leaf) =>
    object(
      Object.fromEntries(
        Array.from({ length: 8 }, (_, i) => [`f${i}`, depth ? wide(depth - 1, i ? {} : leaf) : string]).concat(
          depth ? [] : Object.entries(leaf),
        ),
      ),
    );
  const crd = specs({ tree: list(wide(3, { rare: boolean })) }, { tree: list(wide(3, {})) });
  const share = (all, pick) =>
    all.filter(({ spec }) => spec?.tree?.some((item) => pick(item) !== undefined)).length / all.length;

  test("the one place where the versions differ is reached often, and objects stay small", () => {
    const all = sample(crd);
    expect(share(all, (item) => item.f0?.f0?.f0?.rare)).toBeGreaterThan(0.3);
    expect(stringifyJson(all).length / all.length).toBeLessThan(500);
  });

  test("a place that focus names is reached often", () => {
    const all = sample(crd, { focus: ["spec.tree[].f3.f2.f1.f7"] });
    expect(share(all, (item) => item.f3?.f2?.f1?.f7)).toBeGreaterThan(0.15);
  });
});

test("the same seed gives the same objects", () => {
  expect(stringifyJson(sample(everyKeyword))).toBe(stringifyJson(whole));
});

test("a failure shrinks to the smallest valid object", () => {
  const property = fc.property(objects(everyKeyword, "example.com/v1"), ({ spec }) => !(spec?.args?.length > 1));
  expect(fc.check(property, { seed: 1, numRuns: 3000 }).counterexample).toEqual([
    {
      apiVersion: "example.com/v1",
      kind: "Widget",
      metadata: { name: "a", namespace: "default" },
      spec: { name: "axx", args: ["a", "a"] },
    },
  ]);
});

test("a wrong version, a generated module and something that is no CRD are each refused with a remedy", () => {
  expect(() => objects(everyKeyword, "v2")).toThrow('The CRD has no version "v2". Did you mean "v1"?');
  expect(() => objects({ ...compactCrd(everyKeyword), manifest: undefined }, "v1")).toThrow("Pass the parsed CRD");
  expect(() => objects({}, "v1")).toThrow("not a CustomResourceDefinition");
});
