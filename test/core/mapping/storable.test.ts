import { custom, move } from "crdshift";
import { describe, expect, test } from "vitest";
import { generateModule } from "../../../src/scaffold/generate/module.ts";
import { anything, integer, list, listMap, object, ours, pair, string, widgetCrd } from "../widget.ts";

describe("of repeated keys the last one shows and the others are preserved", () => {
  const item = { name: string, v: integer };
  const l = [
    { name: "a", v: 1 },
    { name: "b", v: 2 },
    { name: "a", v: 3 },
  ];

  test("in a list map, also through an edit", () => {
    const { up, edited } = pair({ l: list(object(item)) }, { l: listMap(["name"], item) });
    expect(up({ l }).spec.l).toEqual(l.slice(1));
    expect(edited({ l }, (spec) => Object.assign(spec.l[1], { v: 4 })).l).toEqual(l.with(2, { name: "a", v: 4 }));
    expect(edited({ l }, (spec) => spec.l.pop()).l).toEqual([l[1]]);
  });

  test("in a set", () => {
    const { up } = pair({ l: list(string) }, { l: list(string, { "x-kubernetes-list-type": "set" }) });
    expect(up({ l: ["a", "b", "a"] }).spec.l).toEqual(["b", "a"]);
  });

  test("where the target has fewer keys, a default supplies one, or code makes them equal", () => {
    const fewer = pair({ l: listMap(["name", "v"], item) }, { l: listMap(["name"], item) });
    expect(fewer.up({ l }).spec.l).toEqual(l.slice(1));
    const defaulted = pair(
      { l: list(object(item)) },
      { l: listMap(["name"], { ...item, name: { ...string, default: "a" } }) },
    );
    expect(defaulted.up({ l: [{ v: 1 }, l[2]] }).spec.l).toEqual([l[2]]);
    const up = (_, draft) => draft.spec.l.map((one) => Object.assign(one, { name: "same" }));
    const coded = pair({ l: listMap(["name"], item) }, { l: listMap(["name"], item) }, [custom({ up })]);
    expect(coded.up({ l: l.slice(1) }).spec.l).toEqual([{ name: "same", v: 3 }]);
  });

  test("but parts of items, which lack their keys, all show", () => {
    const { up } = pair({ l: list(object(item)) }, { l: listMap(["name"], item) });
    expect(ours(up({ l: [{ v: 1 }, { v: 2 }] }))).toEqual({});
  });
});

const open = { type: "object", ...anything };

test("nested objects under additionalProperties: true show as empty, and are preserved", () => {
  const { up, edited } = pair({ c: open }, { d: { type: "object", additionalProperties: true } }, [
    move("spec.c", "spec.d"),
  ]);
  const c = { flat: 1, nested: { x: 1 }, list: [{ y: 2 }, 3] };
  expect(up({ c }).spec.d).toEqual({ flat: 1, nested: {}, list: [{}, 3] });
  expect(edited({ c }, (spec) => Object.assign(spec.d, { flat: 2 })).c).toEqual({ ...c, flat: 2 });
  expect(edited({ c }, (spec) => delete spec.d.nested).c).toEqual({ flat: 1, list: c.list });
});

describe("the metadata of a resource that only the target embeds", () => {
  const embedded = { ...open, "x-kubernetes-embedded-resource": true };
  const { up } = pair({ l: list(open) }, { l: list(embedded) });
  const owner = { apiVersion: "v1", kind: "Pod", name: "p", uid: "u", controller: true };

  test.for([
    [{ name: "n", unknown: 1 }, { name: "n" }],
    [{ labels: {}, finalizers: [], name: "", generation: 0 }, {}],
    [{ labels: { a: 1, b: "2" }, annotations: "text" }, { labels: { b: "2" } }],
    [{ creationTimestamp: null, deletionTimestamp: "2030-01-01T01:00:00+01:00" }, {}],
    [{ ownerReferences: [owner, { name: "p" }] }, { ownerReferences: [owner] }],
    ["text", undefined],
  ])("shows %j as ObjectMeta, and preserves the rest", ([metadata, shown]) => {
    expect(up({ l: [{ kind: "Pod", metadata }] }).spec.l[0].metadata).toEqual(shown);
  });

  test("needs no annotation if it is ObjectMeta already", () => {
    const metadata = { name: "n", labels: { a: "" }, creationTimestamp: "2030-01-01T00:00:00Z", finalizers: ["f"] };
    expect(ours(up({ l: [{ metadata }] }))).toEqual({});
  });

  test("is known to a generated module, whose digest does not depend on it", () => {
    const declared = { ...open, properties: { apiVersion: string, kind: string, metadata: open } };
    const [plain, coerced] = [declared, embedded].map((r) => generateModule(widgetCrd({ a: { r } })).source);
    expect(coerced).toMatch(/coercions: .*embeddedResource/);
    expect(plain).not.toContain("coercions");
    expect(/digest: .*/.exec(coerced)[0]).toBe(/digest: .*/.exec(plain)[0]);
  });
});
