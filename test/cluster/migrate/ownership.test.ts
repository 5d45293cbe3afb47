import {
  conversion,
  custom,
  discard,
  fill,
  fold,
  hide,
  invert,
  link,
  move,
  normalize,
  quantity,
  readPreserved,
  singleton,
  split,
  union,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import { liveSchemas } from "../../../src/cluster/api/schemas.ts";
import { Remains } from "../../../src/cluster/inspect/remains.ts";
import { moveManagers } from "../../../src/cluster/migrate/ownership.ts";

const text = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items, more = {}) => ({ type: "array", items, ...more });
const keyed = (properties, key = "name") =>
  list(object(properties), { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key] });

function crdOf(...specs) {
  const versions = specs.map((spec, index) => ({
    ...{ name: `v${index + 1}`, served: true, storage: index === specs.length - 1 },
    schema: { openAPIV3Schema: object({ spec: object(spec) }) },
  }));
  return { metadata: {}, spec: { group: "x.io", names: { kind: "Thing", plural: "things" }, versions } };
}

const thing = (version, spec, metadata = {}) => ({
  apiVersion: `x.io/${version}`,
  kind: "Thing",
  metadata: { name: "t", ...metadata },
  spec,
});
const entry = (manager, spec, more = {}) => ({
  manager,
  operation: "Apply",
  apiVersion: "x.io/v1",
  fieldsV1: { "f:spec": spec },
  ...more,
});

async function moved(schemas, rules, source, entries) {
  const crd = crdOf(...schemas);
  const converter = conversion(crd, [link("v1", "v2", rules)]);
  const stored = converter.convert(source.apiVersion ? source : thing("v1", source), "v2");
  return moveManagers(
    { conversion: converter, schemas: liveSchemas(crd) },
    stored,
    entries,
    (version) => version !== "v2",
  );
}

/** What each manager owns of `spec` afterwards. */
async function specs(...args) {
  return Object.fromEntries((await moved(...args)).map(({ manager, fieldsV1 }) => [manager, fieldsV1["f:spec"]]));
}

describe("a field manager that moves to the storage version", () => {
  test("follows its field when two fields swap, also if their values are equal", async () => {
    const fields = { a: text, b: text };
    const rules = [move("spec.a", "spec.b"), move("spec.b", "spec.a")];
    const entries = [entry("one", { "f:a": {} }), entry("two", { "f:b": {} })];
    expect(await specs([fields, fields], rules, { a: "same", b: "same" }, entries)).toEqual({
      one: { "f:b": {} },
      two: { "f:a": {} },
    });
  });

  test("keeps its items, and its fields of shared items, when the key is renamed", async () => {
    const schemas = [
      { items: keyed({ name: text, a: text, b: text }) },
      { items: keyed({ id: text, a: text, b: text }, "id") },
    ];
    const item = (key, field) => ({ "f:items": { [`k:{"${key}":"x"}`]: { ".": {}, [`f:${key}`]: {}, [field]: {} } } });
    const source = { items: [{ name: "other" }, { name: "x", a: "1", b: "2" }] };
    const entries = [entry("one", item("name", "f:a")), entry("two", item("name", "f:b"))];
    expect(await specs(schemas, [move("spec.items[].name", "spec.items[].id")], source, entries)).toEqual({
      one: item("id", "f:a"),
      two: item("id", "f:b"),
    });
  });

  test("shares a value that is made of its part and another's", async () => {
    const schemas = [{ at: text }, { at: object({ minute: text, hour: text }) }];
    const entries = [entry("one", { "f:at": { "f:minute": {} } }), entry("two", { "f:at": { "f:hour": {} } })];
    const rules = [move("spec.at", "spec.at", invert(split(" ", ["minute", "hour"])))];
    expect(await specs(schemas.toReversed(), rules, { at: { minute: "5", hour: "3" } }, entries)).toEqual({
      one: { "f:at": {} },
      two: { "f:at": {} },
    });
  });

  test("owns each field of what was its atomic list, but not a field that only the new version has", async () => {
    const schemas = [{ to: list(object({ a: text, b: text })) }, { to: object({ a: text, b: text, fresh: text }) }];
    const source = thing("v2", { to: { a: "1", b: "2", fresh: "3" } });
    expect(
      await specs(schemas, [move("spec.to", "spec.to", singleton())], source, [entry("one", { "f:to": {} })]),
    ).toEqual({
      one: { "f:to": { "f:a": {}, "f:b": {} } },
    });
  });

  test("owns the maps inside what was its text, so that they go when it applies without them", async () => {
    const schemas = [{ config: text }, { config: { type: "object", "x-kubernetes-preserve-unknown-fields": true } }];
    const rules = [move("spec.config", "spec.config", yamlText())];
    expect(await specs(schemas, rules, { config: "outer:\n  inner: 1\n" }, [entry("one", { "f:config": {} })])).toEqual(
      {
        one: { "f:config": { "f:outer": { ".": {}, "f:inner": {} } } },
      },
    );
  });

  test("gets the successor of its folded field, and no filled field that it did not set", async () => {
    const schemas = [
      { old: text, next: text },
      { next: text, needed: text },
    ];
    const rules = [fold("spec.old", "spec.next", { prefer: "new" }), fill("v2", "spec.needed", "x")];
    expect(await specs(schemas, rules, { old: "1" }, [entry("one", { "f:old": {} })])).toEqual({
      one: { "f:next": {} },
    });
  });

  test("owns no annotation for its hidden fields, and loses a discarded field", async () => {
    const entries = [entry("one", { "f:a": {}, "f:b": {}, "f:secret": {} }), entry("two", { "f:a": {} })];
    const schemas = [{ a: text, b: text, secret: text }, { b: text }];
    const result = await moved(schemas, [discard("v1", "spec.secret")], { a: "1", b: "2", secret: "3" }, entries);
    expect(result.map(({ fieldsV1 }) => fieldsV1)).toEqual([{ "f:spec": { "f:b": {} } }]);
  });

  test("keeps its labels, finalizers and owner references", async () => {
    const metadata = {
      labels: { a: "1", b: "2" },
      finalizers: ["x.io/a", "x.io/b"],
      ownerReferences: [{ uid: "1", name: "o" }],
    };
    const fieldsV1 = {
      "f:metadata": {
        "f:labels": { ".": {}, "f:a": {} },
        "f:finalizers": { ".": {}, 'v:"x.io/b"': {} },
        "f:ownerReferences": { 'k:{"uid":"1"}': {} },
      },
    };
    const entries = [entry("one", {}, { operation: "Update", fieldsV1 })];
    expect(await moved([{}, {}], [], thing("v1", {}, metadata), entries)).toEqual([
      { ...entries[0], apiVersion: "x.io/v2" },
    ]);
  });

  test("is merged with its own update at the new version, but not with its apply or its status update", async () => {
    const fields = { a: text, b: text };
    const entries = [
      entry("one", { ".": {}, "f:a": {} }, { operation: "Update", time: "2026-01-02T00:00:00Z" }),
      entry("one", { "f:b": {} }, { operation: "Update", apiVersion: "x.io/v2", time: "2026-01-01T00:00:00Z" }),
      entry("one", { "f:a": {} }),
      entry("one", { "f:a": {} }, { operation: "Update", subresource: "status" }),
    ];
    expect(await moved([fields, fields], [], { a: "1", b: "2" }, entries)).toEqual([
      { ...entries[0], apiVersion: "x.io/v2", fieldsV1: { "f:spec": { ".": {}, "f:a": {}, "f:b": {} } } },
      ...entries.slice(2).map((each) => ({ ...each, apiVersion: "x.io/v2" })),
    ]);
  });

  test("loses nothing to custom code that fails on part of an object", async () => {
    const schemas = [
      { from: text, same: text },
      { to: text, same: text },
    ];
    const rule = custom({
      up: ({ spec }, draft) => void Object.assign(draft.spec, { to: spec.from.toUpperCase() }),
      down: ({ spec }, draft) => void Object.assign(draft.spec, { from: spec.to.toLowerCase() }),
    });
    const entries = [entry("one", { "f:from": {} }), entry("two", { "f:same": {} })];
    expect(await specs(schemas, [rule], { from: "a", same: "b" }, entries)).toEqual({
      one: { "f:to": {} },
      two: { "f:same": {} },
    });
  });

  test("keeps the paths that still exist if the function no longer has its version", async () => {
    const entries = [entry("one", { "f:a": {}, "f:gone": {} }, { apiVersion: "x.io/v1alpha1" })];
    expect(await specs([{ a: text }, { a: text }], [], { a: "1" }, entries)).toEqual({ one: { "f:a": {} } });
  });
});

test("retiring a version in the middle of a chain keeps what an older served version still reads", async () => {
  const crd = crdOf({ first: text, both: text }, { both: text, second: text }, {});
  const converter = conversion(crd, [link("v1", "v2", []), link("v2", "v3", [])]);
  const middle = converter.convert(thing("v1", { first: "1", both: "2" }), "v2");
  const stored = converter.convert({ ...middle, spec: { ...middle.spec, second: "3" } }, "v3");
  const removed = async () => {
    const names = await new Remains(crd, converter, "v2").removable(stored);
    return readPreserved(stored)
      .flatMap(({ annotation, paths }) => (names.includes(annotation) ? paths : []))
      .sort();
  };
  expect(await removed()).toEqual(["spec.second"]);
  crd.spec.versions[0].served = false;
  expect(await removed()).toEqual(["spec.both", "spec.second"]);
});

describe("where rules change the indexes of a list", () => {
  const params = keyed({ name: text, value: text });
  const item = (name) => ({ [`k:{"name":"${name}"}`]: { ".": {}, "f:name": {}, "f:value": {} } });
  const [theme, other] = ["theme", "other"].map((name) => ({ name, value: "same" }));

  test("a field's manager gets the selected item, and each other manager its own", async () => {
    const entries = [entry("a", { "f:theme": {} }), entry("b", { "f:params": item("other") })];
    const rules = [move("spec.theme", "spec.params[name=theme].value")];
    const result = await specs(
      [{ theme: text, params }, { params }],
      rules,
      thing("v2", { params: [theme, other] }),
      entries,
    );
    expect(result).toEqual({ a: { "f:params": item("theme") }, b: { "f:params": item("other") } });
  });

  test("the manager of a selected item gets the field", async () => {
    const entries = [entry("a", { "f:params": item("theme") }), entry("b", { "f:params": item("other") })];
    const rules = [move("spec.params[name=theme].value", "spec.theme")];
    const result = await specs([{ params }, { theme: text, params }], rules, { params: [theme, other] }, entries);
    expect(result).toEqual({ a: { "f:theme": {} }, b: { "f:params": item("other") } });
  });

  test("nobody gets an item that was hidden from them", async () => {
    const rules = [hide("v2", "spec.params", ({ name }) => name === "theme")];
    const entries = [entry("b", { "f:params": item("other") })];
    const result = await specs([{ params }, { params }], rules, thing("v2", { params: [theme, other] }), entries);
    expect(result).toEqual({ b: { "f:params": item("other") } });
  });
});

test("the manager of a union's member gets the discriminator too, by way of an internal version and a codec", async () => {
  const newer = { source: object({ type: text, git: text }), size: { type: "integer" } };
  const crd = crdOf({ source: object({ git: text }), size: text }, newer);
  const rules = [
    union("hub", "spec.source", "type", { Git: "git" }),
    move("spec.size", "spec.size", normalize(quantity("Mi"))),
  ];
  const converter = conversion(crd, [link("v1", "hub", rules), link("hub", "v2")], {
    internal: { hub: object({ spec: object(newer) }) },
  });
  const stored = converter.convert(thing("v1", { source: { git: "u" }, size: "0.5Gi" }), "v2");
  const entries = [entry("a", { "f:source": { "f:git": {} } }), entry("b", { "f:size": {} })];
  const result = await moveManagers(
    { conversion: converter, schemas: liveSchemas(crd) },
    stored,
    entries,
    (version) => version === "v1",
  );
  expect(result.map(({ fieldsV1 }) => fieldsV1["f:spec"])).toEqual([
    { "f:source": { "f:git": {}, "f:type": {} } },
    { "f:size": {} },
  ]);
});
