import { createHash } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { conversion, durationToSeconds, link, move, readPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { anything, integer, list, listMap, map, object, ours, pair, string, widget, widgetCrd } from "../widget.ts";

const noise = (bytes, seed = "") =>
  createHash("shake256", { outputLength: bytes }).update(seed).digest("base64").slice(0, bytes);

describe("there is one annotation for each thing that server-side apply can own", () => {
  const fields = { n: string, x: string, y: string };
  const { up } = pair(
    {
      p: object(fields),
      whole: object(fields, { "x-kubernetes-map-type": "atomic" }),
      atomic: list(object(fields)),
      keyed: listMap(["n"], fields),
      gone: listMap(["n"], fields),
      set: list(string, { "x-kubernetes-list-type": "set" }),
    },
    { atomic: list(object({ n: string })), keyed: listMap(["n"], { n: string }) },
  );
  const items = ["b", "a"].map((n) => ({ n, x: "x", y: "y" }));

  test.for([
    ["a leaf", { p: items[0] }, 3],
    ["an atomic map", { whole: items[0] }, 1],
    ["an atomic list", { atomic: items }, 1],
    ["a field of a list-map item", { keyed: items }, 4],
    ["a hidden list-map item and each of its fields", { gone: items }, 6],
    ["an item of a set", { set: ["b", "a"] }, 2],
  ])("%s", ([, spec, count]) => {
    expect(Object.keys(ours(up(spec)))).toHaveLength(count);
  });

  test("and its name does not depend on the values or the neighbours", () => {
    const names = Object.keys(ours(up({ gone: items, set: ["b", "a"] })));
    expect(names).toEqual(
      expect.arrayContaining(Object.keys(ours(up({ gone: [{ n: "a", y: "other" }], set: ["a"] })))),
    );
  });
});

describe("large hidden data", () => {
  const { up } = pair(
    { small: string, big: anything, l: list(object({ n: integer, h: string })) },
    { l: list(object({ n: integer })) },
  );
  const keys = (value) => Object.fromEntries(Array.from({ length: 8000 }, (_, n) => [`key-${n}`, value(n)]));

  test.for([
    ["one text", { big: "ありがとう".repeat(25_000) }],
    ["many keys", { big: keys(() => "the same forty bytes, over and over again") }],
    ["many items", { l: Array.from({ length: 8000 }, (_, n) => ({ n: n % 100, h: `the hidden part of item ${n}` })) }],
  ])("fits, compressed, if it is repetitive: %s", ([, spec]) => {
    expect(JSON.stringify(spec).length).toBeGreaterThan(100_000);
    expect(
      Buffer.byteLength(
        Object.entries(ours(up(spec)))
          .flat()
          .join(""),
      ),
    ).toBeLessThan(262_144 / 2);
  });

  test.for([[noise(300 * 1024)], [keys((n) => noise(40, String(n)))]])(
    "fails by object and path if it is random",
    ([big]) => {
      expect(() => up({ small: "s", big })).toThrow(/^Widget n\/w: link a -> b: at spec\.big: .*262144 bytes.*discard/);
    },
  );

  test("comes back if it nests deeply, and fails rather than be lost if it nests too deeply", () => {
    const { converter } = pair({ big: anything }, {});
    const nested = (depth) => widget("a", { big: JSON.parse("[".repeat(depth) + "]".repeat(depth)) });
    expect(JSON.stringify(converter.convert(converter.convert(nested(1500), "b"), "a"))).toBe(
      JSON.stringify(nested(1500)),
    );
    expect(() => converter.convert(nested(2100), "b")).toThrow("at spec.big: it nests more than 2000 deep");
  });

  test("counts the object's other annotations", () => {
    expect(() => up({ big: noise(5000) }, { annotations: { other: "x".repeat(260_000) } })).toThrow("do not fit");
  });

  test("fails rather than store what the way back would refuse to unpack", () => {
    expect(() => up({ big: "x".repeat(17 * 1024 * 1024) })).toThrow("before compression");
  });
});

describe("an annotation that anyone may have written", () => {
  const crd = widgetCrd({ a: { h: string, other: string, m: map(integer), l: list(string) }, b: {} });
  const converter = conversion(crd, [link("a", "b")]);
  const entry = (fields) => JSON.stringify({ f: 1, l: "a>b", ...fields });
  const name = `${PRESERVED_PREFIX}forged`;
  const genuine = converter.convert(widget("a", { h: "h" }), "b");

  function convertWith(text) {
    const dropped = [];
    const source = widget("b", {}, { annotations: { ...ours(genuine), [name]: text } });
    return { dropped, converted: converter.convert(source, "a", { onDropped: (report) => dropped.push(report) }) };
  }

  test.for([
    ["not JSON", "{", "malformed"],
    ["no object", "[]", "malformed"],
    ["no format", "{}", "malformed"],
    ["a wrong type", entry({ p: ["spec", "other"], v: 5 }), "wrong type"],
    ["a wrong type inside", entry({ p: ["spec", "m"], v: { k: "v" } }), "wrong type"],
    ["an unknown path", entry({ p: ["spec", "nope"], v: "x" }), "schema lacks"],
    ["an item of what is no list", entry({ p: ["spec", "m", 0], i: 0, v: 1 }), "schema lacks"],
    ["a name", entry({ p: ["metadata", "name"], v: "x" }), "metadata"],
    ["a label", entry({ p: ["metadata", "labels", "admin"], v: "x" }), "metadata"],
    ["all labels", entry({ p: ["metadata", "labels"], v: { admin: "x" } }), "metadata"],
    ["the kind", entry({ p: ["kind"], v: "x" }), "metadata"],
    ["the whole object", entry({ p: [], v: {} }), "malformed"],
    ["a bad step", entry({ p: ["spec", "l", -1], i: 0, v: "x" }), "malformed"],
    [
      "endless nesting",
      entry({ p: ["spec", "other"], v: 0 }).replace("0", "[".repeat(9000) + "]".repeat(9000)),
      "malformed",
    ],
    ["damaged compression", entry({ p: ["spec"], z: "AAAA" }), "malformed"],
    [
      "a compression bomb",
      entry({ p: ["spec"], z: deflateRawSync(Buffer.alloc(1e8, " ")).toString("base64") }),
      "past the limit",
    ],
  ])("is dropped and reported, and harms no other, if it has %s", ([, text, reason]) => {
    const { dropped, converted } = convertWith(text);
    expect(converted).toEqual(widget("a", { h: "h" }));
    expect(dropped).toEqual([{ annotation: name, reason: expect.stringContaining(reason) }]);
  });

  test.for([
    ["a newer format", '{"f":2,"anything":[1]}'],
    ["a link that this function lacks", entry({ l: "z>a", p: ["spec", "z"], v: 1 })],
  ])("passes untouched if it has %s", ([, text]) => {
    expect(convertWith(text)).toEqual({
      dropped: [],
      converted: widget("a", { h: "h" }, { annotations: { [name]: text } }),
    });
  });

  test("does not revive a field when it was copied into the version that has that field", () => {
    expect(converter.convert(widget("a", {}, { annotations: ours(genuine) }), "b")).toEqual(widget("b", {}));
  });

  test("can be listed without its values", () => {
    expect(readPreserved(genuine)).toEqual([
      { annotation: Object.keys(ours(genuine))[0], link: ["a", "b"], paths: ["spec.h"] },
    ]);
  });
});

test("a very long list whose every item is respelled is stored whole, and comes back", () => {
  const rule = move("spec.waits[]", "spec.waits[]", durationToSeconds());
  const { up } = pair({ waits: list(string) }, { waits: list(integer) }, [rule]);
  const there = up({ waits: Array(30_000).fill("1m") });
  expect([there.spec.waits.length, there.spec.waits[0]]).toEqual([30_000, 60]);
  expect(JSON.stringify(there.metadata.annotations).length).toBeLessThan(1000);
});
