import { conversion, custom, link, readPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { boolean, map, ours, pair, string, widget, widgetCrd } from "../widget.ts";

const crd = widgetCrd(
  { a: { paused: boolean, tier: string }, b: {} },
  { a: { ready: boolean, note: string, many: map(string) }, b: { note: string } },
);
const widgets = conversion(crd, [link("a", "b")]);
const annotated = (object, ...sources) => ({
  ...object,
  metadata: { ...object.metadata, annotations: Object.assign({}, ours(object), ...sources.map(ours)) },
});

describe.for([
  ["kind", { names: { kind: "Gadget", plural: "gadgets" } }],
  ["group", { group: "example.org" }],
])("annotations that are copied from another %s", ([, other]) => {
  const parents = conversion({ ...crd, spec: { ...crd.spec, ...other } }, [link("a", "b")]);
  const given = {
    ...widget("a", { paused: true, tier: "gold" }),
    apiVersion: `${parents.group}/a`,
    kind: parents.kind,
  };
  const parent = parents.convert(given, "b");

  test("set nothing, displace nothing, and pass through", () => {
    const child = annotated(widgets.convert(widget("a", { paused: false }), "b"), parent);
    const restored = widgets.convert(child, "a", { onDropped: () => expect.unreachable() });
    expect(restored.spec).toEqual({ paused: false });
    expect(ours(restored)).toEqual(ours(parent));
    expect(widgets.convert(restored, "b")).toEqual(child);
  });

  test("are listed as another kind's", () => {
    const listed = readPreserved(annotated(widget("b", {}), parent));
    expect(listed).toEqual(Object.keys(ours(parent)).map((annotation) => ({ annotation, paths: [], otherKind: true })));
  });
});

test("an annotation that names no kind restores, and yields to the object's own", () => {
  const unnamed = (field, v) => ({
    [`${PRESERVED_PREFIX}zz${field}`]: JSON.stringify({ f: 1, l: "a>b", p: ["spec", field], v }),
  });
  const stored = widgets.convert(widget("a", { paused: false }), "b");
  const annotations = { ...ours(stored), ...unnamed("paused", true), ...unnamed("tier", "gold") };
  expect(widgets.convert({ ...stored, metadata: { annotations } }, "a").spec).toEqual({ paused: false, tier: "gold" });
});

describe.for([
  ["one by one", { ready: true }],
  ["packed", { many: Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`k${n}`, "v"])) }],
])("hidden status that is stored %s", ([, status]) => {
  const stored = widgets.convert({ ...widget("a", { paused: true }, { uid: "first" }), status }, "b");

  test("comes back to its own object", () => {
    expect(widgets.convert(stored, "a").status).toEqual(status);
  });

  test.for(["second", undefined])("does not come to an object with the uid %s, though hidden spec does", (uid) => {
    const outcomes = new Set();
    const onRestore = ({ path, outcome }) => outcomes.add(`${path.split(".")[0]} ${outcome}`);
    const anew = annotated(widget("b", stored.spec, uid && { uid }), stored);
    const restored = widgets.convert(anew, "a", { onRestore, onDropped: () => expect.unreachable() });
    expect([restored.spec, restored.status, ours(restored)]).toEqual([{ paused: true }, undefined, {}]);
    expect(outcomes).toEqual(new Set(["spec restored", "status otherObject"]));
  });

  test("does not displace that of an object onto which it is copied", () => {
    const child = widgets.convert({ ...widget("a", {}, { uid: "second" }), status: { ready: false } }, "b");
    expect(widgets.convert(annotated(child, stored), "a").status).toEqual({ ready: false });
  });
});

test.for([
  ["labels", "a b"],
  ["labels", "ex.io/sub/tier"],
  ["annotations", "-a"],
])("a forged annotation that restores among the %s the key %j is dropped and reported", ([where, key]) => {
  const { converter } = pair({}, {}, [custom({ up() {} })]);
  const forged = JSON.stringify({ f: 1, l: "a>b", p: ["metadata", where, key], v: "v", c: 1 });
  const dropped = [];
  const object = widget("b", {}, { annotations: { [`${PRESERVED_PREFIX}x`]: forged } });
  const { metadata } = converter.convert(object, "a", { onDropped: ({ annotation }) => dropped.push(annotation) });
  expect([metadata[where], dropped]).toEqual([undefined, [`${PRESERVED_PREFIX}x`]]);
});
