import { custom, durationToSeconds, enumMap, exclusive, fill, invert, keep, listKey, mapToList, move } from "crdshift";
import { describe, expect, test } from "vitest";
import { integer, list, listMap, map, object, pair, string } from "../widget.ts";

const set = (changes) => (spec) => Object.assign(spec, changes);

describe("an item is still known", () => {
  const nested = (n, h) => ({ r: { n }, h });
  const hiding = { l: list(object({ r: object({ n: string }), h: string })) };

  test("when only a nested field comes back, and another item not at all", () => {
    const { edited } = pair(hiding, { l: list(string) }, [move("spec.l[].r.n", "spec.l[]")]);
    expect(edited({ l: [nested("a", "1"), nested("b", "2"), { h: "3" }] }, set({ l: ["b"] })).l).toEqual([
      nested("b", "2"),
      { h: "3" },
    ]);
  });

  test("when custom code sorts by a nested field", () => {
    const up = (_, draft) => draft.spec.l.sort((x, y) => x.r.n.localeCompare(y.r.n));
    const { edited } = pair(hiding, { l: list(object({ r: object({ n: string }) })) }, [custom({ up })]);
    expect(edited({ l: [nested("b", "2"), nested("a", "1")] }, (b) => b.l.shift()).l).toEqual([nested("b", "2")]);
  });

  test("when a codec respells it and drops another", () => {
    const { edited } = pair({ l: list(string) }, { l: list(integer) }, [
      move("spec.l[]", "spec.l[]", durationToSeconds()),
    ]);
    expect(edited({ l: ["1m", "2m", "Never"] }, (b) => b.l.shift()).l).toEqual(["2m", "Never"]);
  });

  test("by the other version's keys when its own are hidden", () => {
    const { edited } = pair(
      { l: listMap(["id"], { id: string, n: string, v: string }) },
      { l: listMap(["n"], { n: string, v: string }) },
    );
    expect(edited({ l: [{ id: "1", n: "a", v: "old" }] }, set({ l: [{ n: "a", v: "new" }] })).l).toEqual([
      { id: "1", n: "a", v: "new" },
    ]);
  });

  const versions = [
    { l: list(object({ n: string, v: string, h: string })) },
    { l: list(object({ n: string, v: string })) },
  ];

  test("when a client repeats its listKey before it", () => {
    const { edited } = pair(...versions, [listKey("a", "spec.l", ["n"])]);
    const added = { n: "a", v: "2" };
    expect(edited({ l: [{ n: "a", v: "1", h: "h" }] }, (b) => b.l.unshift(added)).l).toEqual([
      added,
      { n: "a", v: "1", h: "h" },
    ]);
  });

  test("when the server prunes a field of a newer CRD from it", () => {
    const { converter } = pair(...versions);
    const converted = converter.convert(
      { apiVersion: "example.com/a", spec: { l: [{ n: "a", h: "h", newer: 1 }] } },
      "b",
    );
    expect(converter.convert({ ...converted, spec: { l: [{ n: "a" }] } }, "a").spec.l).toEqual([{ n: "a", h: "h" }]);
  });

  test("when it is hidden whole and a client adds its key to the map", () => {
    const { edited } = pair({ e: list(object({ name: string, value: string, from: string })) }, { e: map(string) }, [
      move("spec.e", "spec.e", invert(mapToList({ key: "name", value: "value" }))),
      exclusive("a", "spec.e[]", ["value", "from"]),
    ]);
    expect(edited({ e: [{ name: "a", from: "s" }] }, set({ e: { a: "x" } })).e).toEqual([{ name: "a", value: "x" }]);
  });
});

describe("a deletion is known", () => {
  test("of a map's value that is a scalar in the client's version", () => {
    const { edited } = pair({ m: map(object({ n: string, h: string })) }, { m: map(string) }, [
      move("spec.m.*.n", "spec.m.*"),
    ]);
    expect(edited({ m: { x: { n: "x", h: "h" }, y: { n: "y" } } }, (b) => delete b.m.x)).toEqual({
      m: { y: { n: "y" } },
    });
  });

  test("of a parent that custom code moves, but not of one that it lifts a field out of", () => {
    const a = { t: object({ name: string, h: string }) };
    const moving = custom({
      up: ({ spec }, draft) => spec.t && Object.assign(draft.spec, { r: spec.t }),
      down: ({ spec }, draft) => spec.r && Object.assign(draft.spec, { t: spec.r }),
    });
    const lifting = custom({
      up: ({ spec }, draft) => Object.assign(draft.spec, { r: spec.t?.name }),
      down: ({ spec }, draft) => spec.r && Object.assign(draft.spec, { t: { name: spec.r } }),
    });
    const spec = { t: { name: "n", h: "h" } };
    expect(pair(a, { r: object({ name: string }) }, [moving]).edited(spec, (b) => delete b.r)).toEqual({});
    expect(pair(a, { r: string }, [lifting]).edited(spec, (b) => delete b.r)).toEqual({ t: { h: "h" } });
  });

  test("inside a kept object, which takes nothing along when it goes as a whole", () => {
    const parent = (fields) => ({ p: object({ w: string, q: object(fields) }) });
    const { edited } = pair(parent({ v: string, h: string }), parent({ v: string }), [keep("a", "spec.p")]);
    const spec = { p: { w: "w", q: { v: "v", h: "h" } } };
    expect(edited(spec, (b) => delete b.p.q)).toEqual({ p: { w: "w" } });
    expect(edited(spec, (b) => delete b.p)).toEqual({ p: { q: { h: "h" } } });
  });
});

describe("an edit is known", () => {
  test("where neither the old nor the new value can be expressed on the other side", () => {
    const { edited } = pair({ t: { ...string, enum: ["a", "b"] } }, { t: { ...string, enum: ["A", "C"] } }, [
      move("spec.t", "spec.t", enumMap({ a: "A" })),
    ]);
    expect(edited({ t: "b" }, set({ t: "C" }))).toEqual({});
  });

  test("from what a fill derives, which no client wrote", () => {
    const { edited } = pair({ n: string, h: string }, { n: string }, [fill("a", "spec.h", ({ spec }) => spec?.n)]);
    expect(edited({ n: "a", h: "mine" }, set({ n: "b" }))).toEqual({ n: "b", h: "mine" });
  });
});
