import { conversion, custom, link, mapToList, move, singleton } from "crdshift";
import { describe, expect, test } from "vitest";
import { listMap, map, object, pair, string, widget, widgetCrd } from "../widget.ts";

describe("a parent that code ignores when it is empty", () => {
  const options = object({ x: string });
  const a = { t: object({ name: string, options, h: string }) };
  const spec = { t: { name: "n", h: "h" } };

  test("stays deleted if the code moves it", () => {
    const moving = custom({
      up: ({ spec }, draft) => spec.t?.name && Object.assign(draft.spec, { r: { ref: spec.t.name } }),
      down: ({ spec }, draft) => spec.r && Object.assign(draft.spec, { t: { name: spec.r.ref } }),
    });
    const { edited } = pair(a, { r: object({ ref: string }) }, [moving]);
    expect(edited(spec, (b) => delete b.r)).toEqual({});
    expect(edited(spec, (b) => Object.assign(b.r, { ref: "m" }))).toEqual({ t: { name: "m", h: "h" } });
  });

  test("stays if the code only lifts an object out of it", () => {
    const lifting = custom({
      up: ({ spec }, draft) => Object.assign(draft.spec, { o: spec.t?.options }),
      down: ({ spec }, draft) => spec.o && Object.assign(draft.spec, { t: { options: spec.o } }),
    });
    const { edited } = pair(a, { o: options }, [lifting]);
    expect(edited({ t: { options: { x: "x" }, h: "h" } }, (b) => delete b.o)).toEqual({ t: { h: "h" } });
  });
});

describe("a missing parent keeps its hidden fields while a field manager claims a field below it", () => {
  const [hiding, seen] = [object({ v: string, h: string }), object({ v: string })];
  const parent = { v: "v", h: "h" };
  const below = { "f:v": {} };

  /** The spec in `a`, after a client of the last version has sent `sent` while a manager claims `fields` of spec. */
  function restored(converter, spec, sent, version, fields) {
    const read = converter.convert(widget("a", spec), converter.versions.at(-1));
    const managedFields = [{ manager: "m", apiVersion: `example.com/${version}`, fieldsV1: { "f:spec": fields } }];
    return converter.convert({ ...read, metadata: { ...read.metadata, managedFields }, spec: sent }, "a").spec;
  }

  const chain = conversion(widgetCrd({ a: { p: hiding }, b: { q: seen }, c: { r: seen } }), [
    link("a", "b", [move("spec.p", "spec.q")]),
    link("b", "c", [move("spec.q", "spec.r")]),
  ]);

  test.for([
    ["a", "f:p"],
    ["b", "f:q"],
    ["c", "f:r"],
  ])("as version %s of a chain spells it", ([version, name]) => {
    expect(restored(chain, { p: parent }, {}, version, { [name]: below })).toEqual({ p: { h: "h" } });
  });

  test.for([
    ["only the parent itself", "a", { "f:p": { ".": {} } }],
    ["a field that its own version spells otherwise", "b", { "f:p": below }],
    ["a field of a version that is gone", "v0", { "f:p": below }],
    ["something malformed", "a", { "f:p": 7 }],
  ])("but not while it claims %s", ([, version, fields]) => {
    expect(restored(chain, { p: parent }, {}, version, fields)).toEqual({});
  });

  const l = ["x", "y"].map((n) => ({ n, p: parent }));
  const onlyInY = [{ n: "x" }, { n: "y", p: { h: "h" } }];

  test("in the list item that the claim names, and in no other", () => {
    const { converter } = pair(
      { l: listMap(["n"], { n: string, p: hiding }) },
      { m: listMap(["id"], { id: string, p: seen }) },
      [move("spec.l", "spec.m"), move("spec.l[].n", "spec.m[].id")],
    );
    const sent = { m: [{ id: "x" }, { id: "y" }] };
    expect(restored(converter, { l }, sent, "a", { "f:l": { 'k:{"n":"y"}': { "f:p": below } } }).l).toEqual(onlyInY);
    expect(restored(converter, { l }, sent, "b", { "f:m": { 'k:{"id":"y"}': { "f:p": below } } }).l).toEqual(onlyInY);
  });

  test("in an item that is a map's value for the manager", () => {
    const crd = widgetCrd({ a: { l: listMap(["n"], { n: string, p: hiding }) }, b: { l: map(object({ p: seen })) } });
    const converter = conversion(crd, [link("b", "a", [move("spec.l", "spec.l", mapToList({ key: "n" }))])]);
    const sent = { l: { x: {}, y: {} } };
    expect(restored(converter, { l }, sent, "b", { "f:l": { "f:y": { "f:p": below } } }).l).toEqual(onlyInY);
  });

  test("in an item that is a singleton for the manager", () => {
    const { converter } = pair({ l: listMap(["n"], { n: string, p: hiding }) }, { l: object({ n: string, p: seen }) }, [
      move("spec.l", "spec.l", singleton()),
    ]);
    expect(restored(converter, { l: [l[1]] }, { l: { n: "y" } }, "b", { "f:l": { "f:p": below } }).l).toEqual([
      onlyInY[1],
    ]);
  });
});
