import {
  codec,
  conversion,
  copy,
  custom,
  durationToSeconds,
  enumMap,
  exclusive,
  fill,
  fold,
  keep,
  link,
  listKey,
  mapToList,
  move,
  singleton,
  split,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import { anything, integer, list, listMap, map, object, pair, string, widget, widgetCrd } from "../widget.ts";

describe("a hidden field's parent", () => {
  const versions = [{ p: object({ v: string, h: string }) }, { p: object({ v: string, w: string }) }];
  const { edited, up } = pair(...versions);

  test("disappears when it holds nothing else, and merges with one that a client adds", () => {
    expect(up({ p: { h: "h" } }).spec).toEqual({});
    expect(edited({ p: { h: "h" } }, (b) => Object.assign(b, { p: { v: "v" } }))).toEqual({ p: { v: "v", h: "h" } });
  });

  test("keeps the field when a client empties it", () => {
    expect(edited({ p: { v: "v", h: "h" } }, (b) => delete b.p.v)).toEqual({ p: { h: "h" } });
  });

  test("keeps the field while it holds only what the first version cannot see", () => {
    expect(edited({ p: { v: "v", h: "h" } }, (b) => Object.assign(b, { p: { w: "w" } }))).toEqual({ p: { h: "h" } });
  });

  test("takes the field along when a client deletes it, unless keep names it", () => {
    expect(edited({ p: { v: "v", h: "h" } }, (b) => delete b.p)).toEqual({});
    for (const version of ["a", "b"]) {
      expect(pair(...versions, [keep(version, "spec.p")]).edited({ p: { v: "v", h: "h" } }, (b) => delete b.p)).toEqual(
        { p: { h: "h" } },
      );
    }
  });

  test("is not revived when it has moved and a client deletes what holds it there", () => {
    const { edited } = pair(
      { remediationTemplate: object({ name: string, namespace: string }) },
      { remediation: object({ templateRef: object({ name: string }) }) },
      [move("spec.remediationTemplate", "spec.remediation.templateRef")],
    );
    expect(edited({ remediationTemplate: { name: "t", namespace: "n" } }, (b) => delete b.remediation)).toEqual({});
  });

  test("stays when its last visible field was lifted out of it and is deleted there", () => {
    for (const others of [{}, { checks: object({ other: string }) }]) {
      const { edited } = pair({ checks: object({ t: string, h: string }) }, { t: string, ...others }, [
        move("spec.checks.t", "spec.t"),
      ]);
      expect(edited({ checks: { t: "t", h: "h" } }, (b) => delete b.t)).toEqual({ checks: { h: "h" } });
    }
  });

  test("comes back if it is spec, which server-side apply leaves absent or null", () => {
    expect(edited({ p: { h: "h" } }, (_, sent) => delete sent.spec)).toEqual({ p: { h: "h" } });
    expect(edited({ p: { h: "h" } }, (_, sent) => Object.assign(sent, { spec: null }))).toEqual({ p: { h: "h" } });
  });

  test("is not revived by a copy that the source never had", () => {
    const { converter, down } = pair(
      { t: string, join: object({ v: string }) },
      { t: string, join: object({ v: string, more: object({ t: string }) }) },
      [copy("spec.t", "spec.join.more.t")],
    );
    const old = down({ t: "t", join: {} });
    expect(converter.convert({ ...old, spec: { t: "t" } }, "b").spec).toEqual({ t: "t" });
  });

  test("is not revived where only the client's version declares it", () => {
    const { edited } = pair({ c: anything }, { c: object({ v: string, n: list(integer) }) });
    expect(edited({ c: { v: "v", n: [[], 0] } }, (b) => delete b.c.n)).toEqual({ c: { v: "v" } });
  });

  test("is not revived as an empty object", () => {
    const { edited } = pair({ p: object({ h: string }) }, { p: object({ w: string }) });
    expect(edited({ p: {} }, (b) => delete b.p)).toEqual({});
  });
});

describe("a list item's hidden field", () => {
  const [a, b] = [object({ n: string, v: string, h: string }), object({ n: string, v: string })];
  const keyless = pair({ l: list(a) }, { l: list(b) });
  const item = (n, h?) => (h ? { n, h } : { n });

  test("stays with the equal item that was not edited", () => {
    const { l } = keyless.edited({ l: [item("a", "1"), item("a", "2")] }, (b) => Object.assign(b.l[0], { n: "e" }));
    expect(l).toEqual([item("e"), item("a", "2")]);
  });

  test("does not move to an equal item when its own is deleted", () => {
    const { l } = keyless.edited({ l: [item("a", "1"), item("b"), item("a", "2")] }, (b) => b.l.shift());
    expect(l).toEqual([item("b"), item("a", "2")]);
    expect(keyless.edited({ l: [item("a", "1"), item("b"), item("a")] }, (b) => b.l.shift()).l).toEqual([
      item("b"),
      item("a"),
    ]);
  });

  test("follows its item when a list without keys is reordered", () => {
    const l = [item("a", "1"), item("b", "2"), item("c")];
    expect(keyless.edited({ l }, (b) => b.l.reverse()).l).toEqual(l.toReversed());
  });

  test("survives a default that the server adds to the item", () => {
    const { edited } = pair({ l: list(a) }, { l: list(object({ n: string, v: { ...string, default: "d" } })) });
    expect(edited({ l: [item("a", "1")] }, (b) => Object.assign(b.l[0], { v: "d" })).l).toEqual([
      { n: "a", v: "d", h: "1" },
    ]);
  });

  test("survives a default of a version further along the chain", () => {
    const crd = widgetCrd({
      a: { l: list(a) },
      b: { l: list(b) },
      c: { m: list(object({ n: string, x: { ...string, default: "d" } })) },
    });
    const chain = conversion(crd, [link("a", "b"), link("b", "c", [move("spec.l[].v", "spec.m[].x")])]);
    const stored = structuredClone(chain.convert(widget("a", { l: [item("a", "1")] }), "c"));
    stored.spec.m[0].x = "d";
    expect(chain.convert(stored, "a").spec.l).toEqual([{ n: "a", v: "d", h: "1" }]);
  });

  test.for([
    ["the schema's keys", pair({ l: listMap(["n"], a.properties) }, { l: list(b) })],
    ["the other version's keys", pair({ l: list(a) }, { l: listMap(["n"], b.properties) })],
    ["listKey", pair({ l: list(a) }, { l: list(b) }, [listKey("a", "spec.l", ["n"])])],
    ["listKey on the other version", pair({ l: list(a) }, { l: list(b) }, [listKey("b", "spec.l", ["n"])])],
  ])("follows an item that is moved and edited, by %s", ([, { edited }]) => {
    const { l } = edited({ l: [item("a", "1"), item("b", "2"), item("c", "3")] }, (b) => {
      b.l = [{ ...b.l[2], v: "new" }, b.l[0]];
    });
    expect(l).toEqual([{ n: "c", v: "new", h: "3" }, item("a", "1")]);
  });

  test("stays with its item when custom code sorts the list", () => {
    const sort = (_, draft) => draft.spec.l.sort((x, y) => x.n.localeCompare(y.n));
    const { edited } = pair({ l: list(a) }, { l: list(b) }, [custom({ up: sort })]);
    const l = [item("c", "3"), item("a", "1"), item("b", "2")];
    expect(edited({ l }, (b) => b.l.shift()).l).toEqual([item("c", "3"), item("b", "2")]);
  });
});

describe("items that the other version cannot hold", () => {
  test("a singleton's second item survives an edit, and goes with the list", () => {
    const { edited } = pair({ l: list(object({ v: string, h: string })) }, { l: object({ v: string }) }, [
      move("spec.l", "spec.l", singleton()),
    ]);
    const spec = { l: [{ v: "1", h: "h" }, { v: "2" }] };
    expect(edited(spec, (b) => Object.assign(b.l, { v: "new" }))).toEqual({ l: [{ v: "new", h: "h" }, { v: "2" }] });
    expect(edited(spec, (b) => delete b.l)).toEqual({});
  });

  test("a repeated key and the order of a list survive edits of its map", () => {
    const rules = [link("b", "a", [move("spec.l", "spec.l", mapToList({ key: "k", value: "v" }))])];
    const converter = conversion(
      widgetCrd({ a: { l: list(object({ k: string, v: integer })) }, b: { l: map(integer) } }),
      rules,
    );
    const items = (text) => text.split(" ").map((part) => ({ k: part[0], v: Number(part[2]) }));
    const restored = (text, l) =>
      converter.convert({ ...converter.convert(widget("a", { l: items(text) }), "b"), spec: { l } }, "a").spec.l;
    expect(restored("z=1 a=2 z=3", { z: 3, a: 9 })).toEqual(items("z=1 a=9 z=3"));
    expect(restored("z=1 a=2 z=3", { a: 2 })).toEqual(items("a=2"));
    expect(restored("z=1 a=2 z=3 a=4", { a: 4 })).toEqual(items("a=2 a=4"));
    expect(restored("z=1 m=2 a=3", { a: 3, b: 4, z: 5 })).toEqual(items("z=5 a=3 b=4"));
  });

  test("the only item of a list stays beside one that a client adds", () => {
    const { edited } = pair({ l: list(string) }, { l: list(integer) }, [
      move("spec.l[]", "spec.l[]", durationToSeconds()),
    ]);
    expect(edited({ l: ["never"] }, (b) => Object.assign(b, { l: [60] }))).toEqual({ l: ["never", "1m0s"] });
  });
});

describe("a fold", () => {
  const folded = (prefer) =>
    pair({ old: integer, new: integer }, { new: integer }, [fold("spec.old", "spec.new", { prefer })]);

  test.for(["old", "new"])("preferring %s leaves neither field when the successor is deleted", (prefer) => {
    expect(folded(prefer).edited({ old: 1 }, (b) => delete b.new)).toEqual({});
    expect(folded(prefer).edited({ old: 1, new: 2 }, (b) => delete b.new)).toEqual({});
  });

  test("drops the old field only where it would override the edit", () => {
    expect(folded("old").edited({ old: 1 }, (b) => Object.assign(b, { new: 2 }))).toEqual({ new: 2 });
    expect(folded("new").edited({ old: 1 }, (b) => Object.assign(b, { new: 2 }))).toEqual({ old: 1, new: 2 });
  });

  test("leaves the successor unset when a client sets a field beside it", () => {
    const scale = object({ min: integer, max: integer });
    const { edited } = pair({ max: integer, scale }, { scale }, [
      fold("spec.max", "spec.scale.max", { prefer: "new" }),
    ]);
    expect(edited({ max: 3 }, (b) => Object.assign(b.scale, { min: 1 }))).toEqual({ max: 3, scale: { min: 1 } });
  });

  test("keeps both of its fields when another fold beside it is edited", () => {
    const { edited } = pair(
      { old: integer, new: integer, first: string, second: string },
      { new: integer, second: string },
      [fold("spec.old", "spec.new", { prefer: "old" }), fold("spec.first", "spec.second", { prefer: "new" })],
    );
    expect(edited({ first: "a", old: 1, new: 0 }, (b) => delete b.second)).toEqual({ old: 1, new: 0 });
  });

  test("in each of many items is judged by itself", () => {
    const { edited } = pair(
      { l: listMap(["n"], { n: integer, old: integer, new: integer, h: integer }) },
      { l: listMap(["n"], { n: integer, new: integer }) },
      [fold("spec.l[].old", "spec.l[].new", { prefer: "old" })],
    );
    const l = Array.from({ length: 200 }, (_, n) => ({ n, old: 1, h: n }));
    const after = edited({ l }, (b) => {
      for (const item of b.l) if (item.n % 3 === 0) item.new = 2;
    });
    expect(after.l).toEqual(l.map(({ n }) => (n % 3 === 0 ? { n, new: 2, h: n } : { n, old: 1, h: n })));
  });
});

describe("a value that a codec changes or leaves out", () => {
  test("is not replaced by the server's default", () => {
    const { edited, up } = pair({ e: string }, { e: { ...string, enum: ["A", "B"], default: "A" } }, [
      move("spec.e", "spec.e", enumMap({ a: "A", b: "B" })),
    ]);
    expect(up({ e: "c" }).spec).toEqual({});
    expect(edited({ e: "c" }, (b) => Object.assign(b, { e: "A" }))).toEqual({ e: "c" });
    expect(edited({ e: "c" }, (b) => Object.assign(b, { e: "B" }))).toEqual({ e: "b" });
  });

  test("is not replaced by a default of another type", () => {
    const { edited } = pair({ x: anything }, { x: { ...string, default: "d" } });
    for (const x of [[[]], { k: 1 }]) expect(edited({ x }, (b) => Object.assign(b, { x: "d" }))).toEqual({ x });
  });

  test("is gone when a client writes another that the codec cannot express either", () => {
    const rules = [link("b", "a", [move("spec.s", "spec.s", split(" ", ["minute", "hour"], { absent: "*" }))])];
    const converter = conversion(
      widgetCrd({ a: { s: object({ minute: string, hour: string }), h: string }, b: { s: string } }),
      rules,
    );
    const b = converter.convert(widget("a", { s: { minute: "1 2", hour: "3" }, h: "h" }), "b");
    expect(converter.convert({ ...b, spec: { s: "@hourly" } }, "a").spec).toEqual({ h: "h" });
  });

  test("keeps its spelling until it is edited", () => {
    const { edited } = pair({ t: string }, { t: integer }, [move("spec.t", "spec.t", durationToSeconds())]);
    expect(edited({ t: "90m" }, () => {})).toEqual({ t: "90m" });
    expect(edited({ t: "90m" }, (b) => Object.assign(b, { t: 60 }))).toEqual({ t: "1m0s" });
    expect(edited({ t: "90m" }, (b) => delete b.t)).toEqual({});
  });

  test("keeps the comments of YAML text until its data is edited", () => {
    const { edited } = pair({ c: string, v: string }, { c: anything, v: string }, [
      move("spec.c", "spec.c", yamlText()),
    ]);
    expect(edited({ c: "# why\nx: 1\n" }, (b) => Object.assign(b, { v: "v" })).c).toBe("# why\nx: 1\n");
    expect(edited({ c: "# why\nx: 1\n" }, (b) => Object.assign(b.c, { x: 2 })).c).toBe("x: 2\n");
  });

  test("survives where the way there gives a value that the way back cannot read", () => {
    const lossy = codec({ up: (text) => text.length, down: () => undefined });
    const { edited } = pair({ t: string }, { t: integer }, [move("spec.t", "spec.t", lossy)]);
    expect(edited({ t: "abc" }, () => {})).toEqual({ t: "abc" });
    expect(edited({ t: "abc" }, (b) => Object.assign(b, { t: 9 }))).toEqual({});
  });
});

describe("fields that exclude each other", () => {
  const versions = [
    { content: string, contentFrom: object({ name: string }), v: string },
    { content: string, v: string },
  ];
  const rule = exclusive("a", "spec", ["content", "contentFrom"]);

  test.for([[[rule]], [[rule, fill("b", "spec.content", "")]]])(
    "are not restored beside one that a client set",
    ([rules]) => {
      const { edited } = pair(...versions, rules);
      expect(edited({ contentFrom: { name: "s" } }, (b) => Object.assign(b, { content: "c" }))).toEqual({
        content: "c",
      });
      expect(edited({ contentFrom: { name: "s" } }, (b) => Object.assign(b, { v: "v" }))).toEqual({
        contentFrom: { name: "s" },
        v: "v",
      });
    },
  );

  test("both come back if the object had both from the start", () => {
    const spec = { content: "c", contentFrom: { name: "s" } };
    expect(pair(...versions, [rule]).edited(spec, () => {})).toEqual(spec);
  });
});
