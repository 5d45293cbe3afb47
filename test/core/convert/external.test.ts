import { ConversionError, conversion, link, move } from "crdshift";
import { expect, test } from "vitest";
import { ours, string, widget, widgetCrd } from "../widget.ts";

const crd = widgetCrd({ a: { a: string, h: string }, b: { b: string }, c: { c: string } });

function external(from, to, calls = [], fail = () => {}) {
  const run = async (objects, { desiredAPIVersion }) => {
    calls.push(`${from}${to} ${objects.length} ${desiredAPIVersion}`);
    fail(calls.length);
    return objects.map((object) => ({ ...object, spec: { ...object.spec, [to]: object.spec[from] } }));
  };
  return { crdshift: "external-link", from, to, name: "the-hook", run };
}

const last = link("b", "c", [move("spec.b", "spec.c")]);

test("external links in both directions are lossless, and get all objects in one call", async () => {
  const calls = [];
  const converter = conversion(crd, [[external("a", "b", calls), external("b", "a", calls)], last]);
  const sources = [widget("a", { a: "1", h: "h" }), widget("b", { b: "2" }), widget("a", { a: "3" })];
  const converted = await converter.convertAll(sources, "c");
  expect(converted.map(({ spec }) => spec)).toEqual([{ c: "1" }, { c: "2" }, { c: "3" }]);
  expect(calls).toEqual(["ab 2 example.com/c", "ba 2 example.com/a"]);
  expect(await converter.convertAsync({ ...converted[0], spec: { c: "new" } }, "a")).toEqual(
    widget("a", { a: "new", h: "h" }),
  );
});

test("convert serves the routes that need no external link, and says what the others need", () => {
  const converter = conversion(crd, [external("a", "b"), last]);
  expect(converter.convert(widget("b", { b: "1" }), "c").spec).toEqual({ c: "1" });
  expect(() => converter.convert(widget("a", {}), "c")).toThrow("the-hook is an external converter. Use convertAsync");
});

test("a one-way link preserves nothing, and the missing way fails clearly", async () => {
  const converter = conversion(crd, [external("a", "b"), last]);
  expect(ours(await converter.convertAsync(widget("a", { h: "h" }), "b"))).toEqual({});
  await expect(converter.convertAsync(widget("c", {}), "a")).rejects.toThrow("no link leads from c to a");
});

test("a run that fails while restoring fails the conversion instead of costing a hidden field", async () => {
  const calls = [];
  const flaky = (count) => {
    if (count === 4) throw new ConversionError("it crashed");
  };
  const converter = conversion(crd, [external("a", "b", calls, flaky), external("b", "a", calls, flaky), last]);
  const converted = await converter.convertAsync(widget("a", { a: "1", h: "h" }), "b");
  await expect(converter.convertAsync(converted, "a")).rejects.toThrow("Widget n/w: link a -> b: it crashed");
});
