import { consume, custom, fill, hide, invert, mapToList, move, scale, singleton, under } from "crdshift";
import { expect, test } from "vitest";
import { boolean, integer, list, map, object, pair, quietly, string, widget } from "../widget.ts";

const [older, newer] = [object({ name: string, on: boolean }), object({ name: string, off: boolean })];
const negate = custom({
  up(source, draft) {
    if (source.on !== undefined) draft.off = !source.on;
  },
  down(source, draft) {
    if (source.off !== undefined) draft.on = !source.off;
  },
});

test("custom code runs on the value at each prefix, in both directions", () => {
  const { up, down } = pair(
    { p: older, l: list(older), m: map(list(older)) },
    { p: newer, k: list(newer), m: map(list(newer)) },
    [under("spec", [under(["p", ["l[]", "k[]"], "m.*[]"], [negate])])],
  );
  const a = { p: { name: "p", on: true }, l: [{ on: false }, { name: "l" }], m: { x: [{ on: true }] } };
  const b = { p: { name: "p", off: false }, k: [{ off: true }, { name: "l" }], m: { x: [{ off: false }] } };
  expect([quietly(up(a)), quietly(down(b))]).toEqual([b, a]);
});

test("it does not run where the source has nothing, and gets an empty draft where the rules carried nothing", () => {
  const seen = [];
  const { up } = pair({ p: older }, { p: newer }, [
    under("spec.p", [negate, custom({ up: (source) => seen.push(source) })]),
  ]);
  expect([quietly(up({})), seen]).toEqual([{}, []]);
  expect(quietly(up({ p: { on: true } }))).toEqual({ p: { off: false } });
});

test("it runs after the other rules, and may read what is consumed", () => {
  const { converter } = pair({ p: older }, { p: newer }, [
    under("spec.p", [
      custom({ up: (source, draft) => (draft.name += `-${source.on}`) }),
      fill("b", "name", "filled"),
      fill("b", "", {}),
      consume("a", "on"),
    ]),
  ]);
  const source = { apiVersion: "example.com/a", spec: { p: { on: true } } };
  expect(converter.convert(source, "b").spec).toEqual({ p: { name: "filled-true" } });
});

test("each item meets its own draft where other items are hidden or taken out", () => {
  const { up } = pair({ l: list(older) }, { l: list(newer), main: boolean }, [
    hide("a", "spec.l[name=hidden]"),
    move("spec.l[name=main].on", "spec.main"),
    under("spec.l[]", [negate]),
  ]);
  const l = [
    { name: "hidden", on: true },
    { name: "main", on: true },
    { name: "x", on: false },
  ];
  expect(up({ l }).spec).toEqual({ main: true, l: [{ name: "x", off: true }] });
});

test("each item meets its own draft where another is consumed", () => {
  const { converter } = pair({ l: list(older) }, { l: list(newer) }, [
    consume("a", "spec.l[name=old]"),
    under("spec.l[]", [negate]),
  ]);
  const l = [
    { name: "old", on: true },
    { name: "x", on: false },
  ];
  expect(converter.convert(widget("a", { l }), "b").spec).toEqual({ l: [{ name: "x", off: true }] });
});

test("items that a codec makes equal keep their own values beside custom code", () => {
  const items = { l: list(object({ n: integer })) };
  const { edited } = pair(items, items, [under("spec.l[]", [move("n", "n", scale(0.01)), custom({ up() {} })])]);
  expect(edited({ l: [{ n: 0 }, { n: 1 }] }, (spec) => spec.l.pop())).toEqual({ l: [{ n: 0 }] });
});

test("it follows a map that becomes a list, a singleton and a selected item", () => {
  const [flag, flags] = [object({ on: boolean }), list(newer)];
  const { up, down } = pair({ m: map(flag), one: flag, main: flag }, { m: flags, one: flags, l: flags }, [
    move("spec.m", "spec.m", mapToList({ key: "name" })),
    move("spec.one", "spec.one", invert(singleton())),
    move("spec.main", "spec.l[name=main]"),
    under("spec", [
      under(
        [
          ["m.*", "m[]"],
          ["one", "one[]"],
          ["main", "l[name=main]"],
        ],
        [negate],
      ),
    ]),
  ]);
  const a = { m: { z: { on: true }, y: { on: false } }, one: { on: true }, main: { on: false } };
  const b = {
    m: [
      { name: "y", off: true },
      { name: "z", off: false },
    ],
    one: [{ off: false }],
    l: [{ name: "main", off: true }],
  };
  expect([quietly(up(a)), quietly(down(b))]).toEqual([b, a]);
});

test("it may change a list in place, cannot change the input, and fails the object by its prefix", () => {
  const fields = { l: list(string) };
  const define = (up) => pair(fields, fields, [under("spec.l", [custom({ up })])]).up({ l: ["b", "a"] });
  expect(define((source, draft) => draft.sort().push(source.pop(), 1)).spec).toEqual({ l: ["a", "b", "a"] });
  expect(() => define(async () => {})).toThrow("at spec.l: custom threw: it is async");
});
