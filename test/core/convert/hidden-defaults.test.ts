import { conversion, custom, fill, link, move, withoutPreserved } from "crdshift";
import { expect, test } from "vitest";
import { integer, list, listMap, object, ours, quietly, string, widget, widgetCrd } from "../widget.ts";

const cluster = { supplyDefaults: true };
const one = { ...integer, default: 1 };
const manager = (version, operation, fieldsV1) => ({
  managedFields: [{ manager: "m", apiVersion: `example.com/${version}`, operation, fieldsV1 }],
});
const two = (v1, v2, rules = []) => conversion(widgetCrd({ v1, v2 }), [link("v1", "v2", rules)]);

test("a hidden default gets no annotation, and is supplied wherever its parent exists", () => {
  const converter = two(
    { items: list(object({ url: string })), p: object({ v: string }) },
    { items: list(object({ url: string, d: one })), p: object({ v: string, d: one }), d: one },
  );
  const fresh = { items: [{ url: "a", d: 1 }], p: { d: 1 }, d: 1 };
  const old = { items: [{ url: "a" }], p: {} };
  expect(quietly(converter.convert(widget("v2", fresh), "v1", cluster))).toEqual(old);
  expect(quietly(converter.convert(widget("v1", old), "v2", cluster))).toEqual(fresh);
  expect(converter.convert(widget("v1", {}), "v2", cluster).spec).toEqual({ d: 1 });
  expect(converter.convert(widget("v1", old), "v2").spec).toEqual(old);
  expect(ours(converter.convert(widget("v2", fresh), "v1"))).not.toEqual({});
});

test("another value is preserved, and an object that is its default goes as a whole", () => {
  const converter = two({}, { q: object({ d: one }, { default: {} }) });
  expect(quietly(converter.convert(widget("v2", { q: { d: 1 } }), "v1", cluster))).toEqual({});
  expect(converter.convert(widget("v1", {}), "v2", cluster).spec).toEqual({ q: { d: 1 } });
  const hidden = converter.convert(widget("v2", { q: { d: 2 } }), "v1", cluster);
  expect(converter.convert(hidden, "v2", cluster).spec).toEqual({ q: { d: 2 } });
});

test.for([
  ["an apply of the field", manager("v2", "Apply", { "f:spec": { "f:d": {} } }), { d: 1 }],
  ["an update of the field", manager("v2", "Update", { "f:spec": { "f:d": {} } }), { d: 1 }],
  ["its atomic list", manager("v2", "Apply", { "f:spec": { "f:items": {} } }), { items: [{ url: "a", d: 1 }] }],
  ["a version that lacks it", manager("v1", "Apply", { "f:spec": { "f:items": {} } }), {}],
])("a default that is claimed through %s is kept as far as that claim goes", ([, metadata, kept]) => {
  const converter = two(
    { items: list(object({ url: string })) },
    { items: list(object({ url: string, d: one })), d: one },
  );
  const old = converter.convert(widget("v2", { items: [{ url: "a", d: 1 }], d: 1 }, metadata), "v1", cluster);
  expect(converter.convert(old, "v2").spec).toEqual({ items: [{ url: "a" }], ...kept });
});

test("in status only an apply's claim keeps a default", () => {
  const converter = conversion(widgetCrd({ v1: {}, v2: {} }, { v2: { d: one } }), [link("v1", "v2", [])]);
  const annotations = (operation) => {
    const metadata = manager("v2", operation, { "f:status": { "f:d": {} } });
    return Object.keys(ours(converter.convert({ ...widget("v2", {}, metadata), status: { d: 1 } }, "v1", cluster)));
  };
  expect([annotations("Update").length, annotations("Apply").length]).toEqual([0, 1]);
});

test("a field that an apply still claims is not supplied, so that it can be pruned", () => {
  const converter = two(
    { items: listMap(["name"], { name: string }) },
    { items: listMap(["name"], { name: string, d: one }) },
  );
  const claim = manager("v2", "Apply", { "f:spec": { "f:items": { 'k:{"name":"a"}': { "f:d": {} } } } });
  const { spec } = converter.convert(widget("v1", { items: [{ name: "a" }, { name: "b" }] }, claim), "v2", cluster);
  expect(spec).toEqual({ items: [{ name: "a" }, { name: "b", d: 1 }] });
});

test("defaults pass an internal hub, and one of a moved field is no hidden one", () => {
  const crd = widgetCrd({ v1: { a: integer }, v2: { d: one, b: one } });
  const hub = object({ spec: object({ d: integer, b: integer }) });
  const links = [link("v1", "hub", [move("spec.a", "spec.b")]), link("hub", "v2", [])];
  const converter = conversion(crd, links, { internal: { hub } });
  expect(quietly(converter.convert(widget("v2", { d: 1, b: 1 }), "v1", cluster))).toEqual({ a: 1 });
  expect(quietly(converter.convert(widget("v1", {}), "v2", cluster))).toEqual({ d: 1 });
});

test("a default that code or a fill carries is left alone, beside one that is hidden", () => {
  const converter = two({ x: integer }, { y: one, filled: one, d: one }, [
    fill("v2", "spec.filled", 1),
    custom({
      up: (source, draft) => void Object.assign(draft.spec ?? {}, { y: source.spec?.x }),
      down: (source, draft) => void Object.assign(draft.spec ?? {}, { x: source.spec?.y }),
    }),
  ]);
  expect(quietly(converter.convert(widget("v2", { y: 1, filled: 1, d: 1 }), "v1", cluster))).toEqual({ x: 1 });
  const fresh = converter.convert(widget("v1", {}), "v2", cluster);
  expect(quietly(fresh)).toEqual({ filled: 1, d: 1 });
  expect(withoutPreserved(converter.convert(fresh, "v1", cluster)).spec).toEqual({});
});

test("a default that code only reads is not left out", () => {
  const converter = two({ x: string }, { d: one }, [fill("v1", "spec.x", (source) => `d is ${source.spec?.d}`)]);
  expect(converter.convert(widget("v2", { d: 1 }), "v1", cluster).spec).toEqual({ x: "d is 1" });
});
