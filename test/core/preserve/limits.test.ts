import { conversion, durationToSeconds, keep, link, move, yamlText } from "crdshift";
import { expect, test } from "vitest";
import { boolean, integer, list, object, pair, string, widget, widgetCrd } from "../widget.ts";

// The examples in the table of limits in docs/limits.md. One that fails here has been overcome: take it out of the table.

const item = { url: string, host: string, port: integer };
const lists = pair({ l: list(object({ ...item, h: string })) }, { l: list(object({ ...item, own: string })) });
const hiddenAfter = (l, sent) => lists.edited({ l }, (spec) => Object.assign(spec, { l: sent })).l.map(({ h }) => h);

test("an item whose only value is replaced is a new item", () => {
  expect(hiddenAfter([{ url: "a", h: "h" }], [{ url: "b" }])).toEqual([undefined]);
});

test("an edited item that is as like its sibling is a new item", () => {
  const [a, b, c] = ["a", "b", "c"].map((host) => ({ host, port: 1 }));
  expect(hiddenAfter([{ ...a, h: "h" }, b], [c, b])).toEqual([undefined, undefined]);
});

test("a replacement that shares half of its values is taken for an edit", () => {
  expect(hiddenAfter([{ host: "a", port: 1, h: "h" }], [{ host: "b", port: 1 }])).toEqual(["h"]);
});

test("items that differ only in the client's own fields look equal", () => {
  expect(hiddenAfter([{ h: "1" }, { h: "2" }], [{ own: "second" }, { own: "first" }])).toEqual(["1", "2"]);
});

test("a parent of zero values that is omitted is deleted, unless keep names it", () => {
  const omitted = (rules) =>
    pair({ p: object({ v: boolean, h: string }) }, { p: object({ v: boolean }) }, rules).edited(
      { p: { v: false, h: "h" } },
      (spec) => delete spec.p,
    );
  expect([omitted([]), omitted([keep("a", "spec.p")])]).toEqual([{}, { p: { h: "h" } }]);
});

test("over a value that the client cannot see, a zero is an edit and a default is none", () => {
  const { edited } = pair({ timeout: string }, { timeout: { ...integer, default: 60 } }, [
    move("spec.timeout", "spec.timeout", durationToSeconds()),
  ]);
  const after = (timeout) => edited({ timeout: "Never" }, (spec) => Object.assign(spec, { timeout })).timeout;
  expect([after(0), after(60)]).toEqual(["0s", "Never"]);
});

test("what a codec drops from inside a value goes when that value is edited", () => {
  const { edited } = pair({ c: string }, { c: object({ x: integer }) }, [move("spec.c", "spec.c", yamlText())]);
  expect(edited({ c: "x: 1\nz: 2\n" }, (spec) => Object.assign(spec.c, { x: 3 })).c).toBe("x: 3\n");
});

test("a parent whose field alone is moved outlives a deletion, but not if a further link moves it", () => {
  const [a, moved] = [{ p: object({ v: string, h: string }) }, { q: object({ v: string }) }];
  const rules = [move("spec.p.v", "spec.q.v")];
  const spec = { p: { v: "v", h: "h" } };
  expect(pair(a, moved, rules).edited(spec, (sent) => delete sent.q)).toEqual({ p: { h: "h" } });
  const chain = conversion(widgetCrd({ a, b: { p: object({ v: string }) }, c: moved }), [
    link("a", "b"),
    link("b", "c", rules),
  ]);
  expect(chain.convert({ ...chain.convert(widget("a", spec), "c"), spec: {} }, "a").spec).toEqual({});
});
