import { codec, conversion, exclusive, link, listKey, move, singleton } from "crdshift";
import { describe, expect, test } from "vitest";
import { boolean, integer, list, listMap, object, ours, pair, string, widget, widgetCrd } from "../widget.ts";

const quantity = { "x-kubernetes-int-or-string": true };
const visible = {
  name: string,
  type: string,
  k: string,
  host: string,
  port: integer,
  tls: boolean,
  timeout: string,
  cpu: quantity,
  args: list(string),
  resources: object({ limit: string }),
};
const versions = [{ l: list(object({ ...visible, h: string })) }, { l: list(object(visible)) }];

/** The hidden field of each item after a client has sent this list in place of the one that it read. */
function hiddenAfter(l, sent, rules = []) {
  const { edited } = pair(...versions, rules);
  return edited({ l }, (spec) => Object.assign(spec, { l: sent })).l.map(({ h }) => h);
}

test.for([
  ["shares only some words", [{ host: "https://a.example" }], [{ host: "https://b.example" }]],
  ["has the words in another field", [{ host: "eu-west-1-a" }], [{ k: "eu-west-1-a" }]],
  ["has a name, which changed", [{ name: "eu-west-1-a" }], [{ name: "eu-west-1-b" }]],
  [
    "is as like a sibling",
    [{ host: "eu-west-1-a" }, { host: "eu-west-1-b" }],
    [{ host: "eu-west-1-c" }, { host: "eu-west-1-b" }],
  ],
])("an item with one value gets no hidden field if it %s", ([, [first, ...others], sent]) => {
  expect(hiddenAfter([{ ...first, h: "h" }, ...others], sent)).toEqual(sent.map(() => undefined));
});

describe("an edited item of a list without keys keeps its hidden field", () => {
  test.for([
    ["by its name", { name: "a", port: 1 }, { name: "a", port: 2 }],
    ["by its name, when all else changes", { name: "a", port: 1, host: "x" }, { name: "a", timeout: "1s" }],
    ["by most of its values", { host: "x", port: 1, tls: true }, { host: "x", port: 2, tls: true }],
    ["by half of its values", { host: "x", port: 1 }, { host: "x", port: 2 }],
    ["by most words of its only value", { host: "https://a.example/hooks/1" }, { host: "https://a.example/hooks/2" }],
    ["when it gains a name", { type: "t", port: 1 }, { name: "a", type: "t", port: 1 }],
    ["when a Go client adds and omits zero values", { k: "a", tls: false }, { k: "a", resources: {}, name: "" }],
    ["when a Go client respells it", { timeout: "90m", cpu: 0.5e3 }, { timeout: "1h30m0s", cpu: "500" }],
    ["when it has only zero values", { tls: false }, {}],
  ])("%s", ([, before, after]) => {
    expect(hiddenAfter([{ ...before, h: "h" }], [after])).toEqual(["h"]);
  });

  test("when it is also moved, and others come and go", () => {
    const l = ["x", "y", "z"].map((host, port) => ({ host, port: port + 1, k: `k${port}`, h: host }));
    const sent = [
      { host: "z", port: 9, k: "k2" },
      { host: "new", port: 7 },
      { host: "x", port: 8, k: "k0" },
    ];
    expect(hiddenAfter(l, sent)).toEqual(["z", undefined, "x"]);
  });

  test("when it has many values", () => {
    const args = Array.from({ length: 100 }, (_, index) => `--flag-${index}`);
    for (const index of args.keys()) {
      expect(hiddenAfter([{ args, h: "h" }], [{ args: args.with(index, "--other") }])).toEqual(["h"]);
    }
  });

  test("when it was one of two equal items, or a Go client rewrites both", () => {
    const item = { host: "x", port: 1, k: "a" };
    const l = ["1", "2"].map((h) => ({ ...item, h }));
    expect(hiddenAfter(l, [{ ...item, port: 2 }, item])).toEqual(["1", "2"]);
    expect(hiddenAfter(l, Array(2).fill({ ...item, resources: {} }))).toEqual(["1", "2"]);
  });

  test("when every item of a long list is edited", () => {
    const l = Array.from({ length: 500 }, (_, n) => ({ host: `host-${n}`, k: `k${n}`, port: 80, h: `${n}` }));
    const sent = l.map(({ host, k }) => ({ host, k, port: 443 })).reverse();
    expect(hiddenAfter(l, sent)).toEqual(l.map(({ h }) => h).reverse());
  });

  test("when a list inside it grows", () => {
    const nested = (more) => ({ o: list(object({ l: list(object({ k: string, ...more })) })) });
    const { edited } = pair(nested({ h: string }), nested({}), [listKey("a", "spec.o[].l", ["k"])]);
    expect(edited({ o: [{ l: [{ k: "a", h: "h" }] }] }, (spec) => spec.o[0].l.push({ k: "b" }))).toEqual({
      o: [{ l: [{ k: "a", h: "h" }, { k: "b" }] }],
    });
  });

  test("in each version of a chain", () => {
    const item = (more) => ({ l: list(object({ name: string, port: integer, ...more })) });
    const crd = widgetCrd({ a: item({ h: string, g: string }), b: item({ g: string }), c: item({}) });
    const chain = conversion(crd, [link("a", "b"), link("b", "c")]);
    const read = chain.convert(widget("a", { l: [{ name: "n", port: 1, h: "h", g: "g" }] }), "c");
    expect(chain.convert({ ...read, spec: { l: [{ name: "n", port: 2 }] } }, "a").spec.l).toEqual([
      { name: "n", port: 2, h: "h", g: "g" },
    ]);
  });
});

describe("another item gets no hidden field", () => {
  const [x, y] = [
    { host: "x", port: 1, k: "a", tls: true },
    { host: "y", port: 2, k: "a", tls: true },
  ];

  test.for([
    ["if it replaces an unrelated one", [x], [{ host: "z", port: 3 }]],
    ["if it has another name", [{ name: "a", ...x }], [{ name: "b", ...x }]],
    ["if it shares no value", [{ host: "x" }], [{ host: "y" }]],
    ["if it was pasted from a sibling", [x, y], [{ ...y, port: 3 }, y]],
    ["if it is a sibling's copy", [x, y], [y, y]],
    ["if it only moves up", [x, y], [y]],
    ["if it moves up and is edited", [x, y], [{ ...y, port: 3 }]],
    ["if a second is as like the earlier one", [x], [2, 3].map((port) => ({ ...x, port }))],
    ["if it is empty, and comes beside an edited one", [{ tls: false }], [{}, { tls: true }]],
  ])("%s", ([, [first, ...others], sent]) => {
    expect(hiddenAfter([{ ...first, h: "h" }, ...others], sent)).toEqual(sent.map(() => undefined));
  });

  test("if it repeats the listKey of an item that is edited too", () => {
    const sent = [9, 2].map((port) => ({ k: "a", port }));
    expect(hiddenAfter([{ k: "a", port: 1, h: "h" }], sent, [listKey("a", "spec.l", ["k"])])[0]).toBeUndefined();
  });
});

describe("a declared key decides", () => {
  const rules = [listKey("a", "spec.l", ["k", "host"])];

  test("whatever the name and the other values say", () => {
    const l = [{ k: "a", name: "n", port: 1, tls: true, h: "h" }];
    expect(hiddenAfter(l, [{ k: "a", name: "other" }], rules)).toEqual(["h"]);
    expect(hiddenAfter(l, [{ k: "b", name: "n", port: 1, tls: true }], rules)).toEqual([undefined]);
  });

  test("also when a Go client writes its absent part as a zero value", () => {
    expect(hiddenAfter([{ k: "a", h: "h" }], [{ k: "a", host: "" }], rules)).toEqual(["h"]);
  });

  test("also in a version where a rule nests it", () => {
    const inner = { id: string, v: string, w: string };
    const converter = conversion(
      widgetCrd({ b: { items: list(object(inner)) }, a: { items: list(object({ inner: object(inner), h: string })) } }),
      [link("b", "a", [move("spec.items[]", "spec.items[].inner"), listKey("b", "spec.items", ["id"])])],
    );
    const read = converter.convert(widget("a", { items: [{ inner: { id: "1", v: "v", w: "w" }, h: "h" }] }), "b");
    const hidden = (item) => converter.convert({ ...read, spec: { items: [item] } }, "a").spec.items[0].h;
    expect(hidden({ id: "1", v: "x", w: "y" })).toBe("h");
    expect(hidden({ id: "2", v: "v", w: "w" })).toBeUndefined();
  });
});

test("an edit of a singleton leaves the further items of its list map as they are", () => {
  const fields = { i: integer, net: string };
  const { edited } = pair({ l: listMap(["i"], fields) }, { l: object(fields) }, [
    move("spec.l", "spec.l", singleton()),
  ]);
  const l = [
    { i: 0, net: "a" },
    { i: 1, net: "b" },
  ];
  expect(edited({ l }, (spec) => Object.assign(spec.l, { net: "c" })).l).toEqual([{ i: 0, net: "c" }, l[1]]);
  expect(edited({ l }, (spec) => delete spec.l.net).l).toEqual([{ i: 0 }, l[1]]);
});

describe("a field that excludes a hidden one", () => {
  const members = { address: string, port: integer, git: object({ url: string }), emptyDir: object({ size: string }) };
  const hiddenBeside = (offered, sent) => {
    const { edited } = pair({ ...members, h: string }, members, [exclusive("a", "spec", ["h", ...offered])]);
    return edited({ h: "h" }, (spec) => Object.assign(spec, sent)).h;
  };

  test("is not set by a Go client's zero value", () => {
    expect(hiddenBeside(["address", "port"], { address: "", port: 0 })).toBe("h");
    expect(hiddenBeside(["git"], { git: { url: "" } })).toBe("h");
  });

  test("is set by any other value, and by an empty object that is one of several choices", () => {
    expect(hiddenBeside(["address", "port"], { address: "", port: 1 })).toBeUndefined();
    expect(hiddenBeside(["git", "emptyDir"], { emptyDir: {} })).toBeUndefined();
  });
});

describe("a long list", () => {
  const bytes = (resource) => JSON.stringify(ours(resource)).length;
  const word = (n) => (Math.imul(n + 1, 0x9e3779b1) >>> 0).toString(36) + (Math.imul(n, 0x7feb352d) >>> 0).toString(36);

  test("that a codec regroups is stored whole, and an edit of it wins", () => {
    const regroup = codec({ up: (groups) => groups.flat(), down: (names) => names.map((name) => [name]) });
    const { up, edited } = pair({ l: list(list(string)) }, { l: list(string) }, [move("spec.l", "spec.l", regroup)]);
    const l = Array.from({ length: 5000 }, (_, n) => [word(2 * n), word(2 * n + 1)]);
    expect(bytes(up({ l }))).toBeLessThan(JSON.stringify(l).length);
    expect(edited({ l }, (spec) => spec.l.splice(1)).l).toEqual([[word(0)]]);
  });

  test("goes without its sketches rather than fail", () => {
    const { up } = pair(...versions);
    const args = (n) => Array.from({ length: 12 }, (_, index) => word(12 * n + index));
    const l = Array.from({ length: 2000 }, (_, n) => ({ args: args(n), ...(n === 0 && { h: "h" }) }));
    expect(bytes(up({ l }, { annotations: { other: "x".repeat(250_000) } }))).toBeLessThan(300);
  });
});
