import { fold, under } from "crdshift";
import { expect, test } from "vitest";
import { boolean, list, object, pair, string, widget } from "../widget.ts";

const dex = object({ on: boolean, url: string });
const sso = object({ provider: { ...string, enum: ["dex", "other"] }, dex });
const options = { prefer: "new", when: (old) => old.on, set: { "spec.sso.provider": "dex" } };
const folding = (changed = {}) =>
  pair({ dex, sso }, { sso }, [fold("spec.dex", "spec.sso.dex", { ...options, ...changed })]);

test("only a value that passes the test is folded, and brings the constants", () => {
  const { up } = folding();
  expect(up({ dex: { on: true } }).spec).toEqual({ sso: { dex: { on: true }, provider: "dex" } });
  expect(up({ dex: { on: false, url: "u" } }).spec).toEqual({});
  expect(up({ dex: { on: true }, sso: { provider: "other" } }).spec.sso.provider).toBe("dex");
});

test("a value that yields to its successor brings no constants", () => {
  const both = { dex: { on: true }, sso: { dex: { url: "new" } } };
  expect(folding().up(both).spec).toEqual({ sso: both.sso });
  expect(folding({ prefer: "old" }).up(both).spec).toEqual({ sso: { dex: { on: true }, provider: "dex" } });
});

test.for(["old", "new"])("with prefer %s, an edit of a constant wins over the deprecated field", (prefer) => {
  const result = folding({ prefer }).edited({ dex: { on: true } }, (spec) => {
    spec.sso.provider = "other";
  });
  expect(result.sso).toEqual({ provider: "other", dex: { on: true } });
});

test("inside a list, the constants go to the item that was folded", () => {
  const rule = fold("dex", "sso.dex", { ...options, set: { "sso.provider": "dex" } });
  const { up } = pair({ x: list(object({ dex, sso })) }, { x: list(object({ sso })) }, [under("spec.x[]", [rule])]);
  expect(up({ x: [{ dex: { on: false } }, { dex: { on: true } }] }).spec.x).toEqual([
    {},
    { sso: { dex: { on: true }, provider: "dex" } },
  ]);
});

test("a test that throws fails the object, without its values", () => {
  const { converter } = folding({ when: (old) => JSON.parse(old.url) });
  expect(() => converter.convert(widget("a", { dex: { url: "hunter2" } }), "b")).toThrow(/^(?!.*hunter2).*fold threw/);
});

test.for([
  [{ set: { "spec.sso.provider": "nobody" } }, "is not in the enum"],
  [{ set: { "spec.sso.provder": "dex" } }, 'Did you mean "spec.sso.provider"?'],
  [{ set: { "spec.sso": {} } }, "would replace the folded value"],
  [{ set: ["spec.sso.provider"] }, "needs paths with their values"],
  [{ when: true }, "needs a function"],
])("the options %j are refused", ([changed, words]) => {
  expect(() => folding(changed)).toThrow(words);
});

test("a constant in another list than the folded value is refused", () => {
  const x = list(object({ tag: string }));
  const rule = fold("spec.dex", "spec.sso.dex", { prefer: "new", set: { "spec.x[].tag": "t" } });
  expect(() => pair({ dex, sso, x }, { sso, x }, [rule])).toThrow("not in the same lists and maps");
});
