import { codec, conversion, durationToSeconds, link, listKey, move, withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { integer, list, object, ours, string, widget, widgetCrd } from "../widget.ts";

// An object is stored in the old version `a` with fields that only `b` has, and then the author changes the function.

const a = { t: integer, l: list(object({ n: string, d: string })) };
const b = { t: string, h: string, g: string, l: list(object({ n: string, d: string, h: string })) };
const timeout = move("spec.t", "spec.t", durationToSeconds());
const spec = { t: "90m", h: "h", g: "g", l: [{ n: "n", h: "item" }] };
const first = conversion(widgetCrd({ a, b }), [link("b", "a", [timeout])]);
const stored = first.convert(widget("b", spec), "a");

describe("stored annotations", () => {
  test("restore after the author adds a link, also through the new version", () => {
    const later = conversion(widgetCrd({ a, b, c: b }), [link("b", "a", [timeout]), link("b", "c")]);
    expect(later.convert(stored, "b")).toEqual(widget("b", spec));
    expect(later.convert(stored, "c")).toEqual(widget("c", spec));
  });

  test("restore after the old version gains a formerly hidden field, which then needs no annotation", () => {
    const later = conversion(widgetCrd({ a: { ...a, h: string, l: b.l }, b }), [link("b", "a", [timeout])]);
    const restored = later.convert(stored, "b");
    expect(withoutPreserved(restored)).toEqual(widget("b", spec));
    expect(later.convert(withoutPreserved(restored), "a").spec).toEqual({ t: 5400, h: "h", l: spec.l });
  });

  test("give way to a value that a client has since put in that field", () => {
    const later = conversion(widgetCrd({ a: { ...a, h: string }, b }), [link("b", "a", [timeout])]);
    expect(later.convert({ ...stored, spec: { ...stored.spec, h: "set" } }, "b").spec).toEqual({ ...spec, h: "set" });
  });

  test("restore after the old version gains a field that the new one cannot hold", () => {
    const later = conversion(widgetCrd({ a: { ...a, extra: string }, b }), [link("b", "a", [timeout])]);
    expect(later.convert({ ...stored, spec: { ...stored.spec, extra: "x" } }, "b").spec).toEqual(spec);
  });

  test("count as edited where a rule has changed, and restore everywhere else", () => {
    const minutes = codec({ up: (text) => Number.parseInt(text, 10), down: (count) => `${count}m` });
    const later = conversion(widgetCrd({ a, b }), [
      link("b", "a", [move("spec.t", "spec.t", minutes), listKey("b", "spec.l", ["n"])]),
    ]);
    expect(later.convert(stored, "b")).toEqual(widget("b", { ...spec, t: "5400m" }));
  });

  test("restore after a list item gains a default, whether or not the item had that value", () => {
    const l = list(object({ n: string, d: { ...string, default: "d" } }));
    const later = conversion(widgetCrd({ a: { ...a, l }, b }), [link("b", "a", [timeout])]);
    const expected = [{ n: "n", d: "d", h: "item" }];
    const defaulted = { ...stored, spec: { ...stored.spec, l: [{ n: "n", d: "d" }] } };
    expect(later.convert(defaulted, "b").spec.l).toEqual(expected);
    expect(later.convert(first.convert(widget("b", { l: expected }), "a"), "b").spec.l).toEqual(expected);
  });

  test("restore after a field gains its present value as a default, which fingerprints then leave out", () => {
    const later = conversion(widgetCrd({ a: { ...a, t: { ...integer, default: 5400 } }, b }), [
      link("b", "a", [timeout]),
    ]);
    expect(later.convert(stored, "b")).toEqual(widget("b", spec));
  });

  test("restore after a further version gains such a default", () => {
    const c = { ...a, t: { ...integer, default: 5400 } };
    const later = conversion(widgetCrd({ a, b, c }), [link("b", "a", [timeout]), link("a", "c")]);
    expect(later.convert(stored, "b")).toEqual(widget("b", spec));
  });

  test("lose only the field that the author has removed", () => {
    const { g: _, ...fewer } = b;
    const dropped = [];
    const later = conversion(widgetCrd({ a, b: fewer }), [link("b", "a", [timeout])]);
    expect(later.convert(stored, "b", { onDropped: (report) => dropped.push(report) }).spec).toEqual({
      ...spec,
      g: undefined,
    });
    expect(dropped).toHaveLength(1);
  });

  test("pass through a function that lacks their link, and restore when it is back", () => {
    const other = conversion(widgetCrd({ z: a, a }), [link("z", "a")]);
    const passed = other.convert(other.convert(stored, "z"), "a");
    expect(ours(passed)).toEqual(ours(stored));
    expect(first.convert(passed, "b")).toEqual(widget("b", spec));
  });
});
