import { conversion, custom, discard, fill, fold, invert, link, mapToList, move, yamlText } from "crdshift";
import { describe, expect, test } from "vitest";
import { anything, list, map, object, string, widget, widgetCrd } from "../widget.ts";

/** Versions a, b, c and so on in a chain, with the rules of each link. */
function chain(specs, ...rules) {
  const names = specs.map((_, index) => "abcd"[index]);
  const crd = widgetCrd(Object.fromEntries(names.map((name, index) => [name, specs[index]])));
  const converter = conversion(
    crd,
    names.slice(1).map((name, index) => link(names[index], name, rules[index])),
  );
  const far = (spec, metadata?) => converter.convert(widget("a", spec, metadata), names.at(-1));
  return { converter, far, edited: (spec, farSpec) => converter.convert({ ...far(spec), spec: farSpec }, "a").spec };
}

const items = (more) => ({ e: list(object({ name: string, value: string, ...more })) });

describe("a field that the first link hides", () => {
  test("stays on an item that a further link makes a map's value", () => {
    const asMap = move("spec.e", "spec.e", invert(mapToList({ key: "name", value: "value" })));
    const { edited } = chain([items({ h: string }), items({}), { e: map(string) }], [], [asMap]);
    expect(edited({ e: [{ name: "a", value: "1", h: "h" }] }, { e: { a: "2" } }).e).toEqual([
      { name: "a", value: "2", h: "h" },
    ]);
  });

  test("stays while its parent holds something in the client's version", () => {
    const { edited } = chain([
      { p: object({ v: string, h: string }) },
      { p: object({ v: string }) },
      { p: object({ v: string, k: string }) },
    ]);
    expect(edited({ p: { v: "v", h: "h" } }, { p: { k: "k" } })).toEqual({ p: { h: "h" } });
    expect(edited({ p: { v: "v", h: "h" } }, {})).toEqual({});
  });

  test("survives a default that a further version lifts out of an object", () => {
    const nested = { o: object({ d: string }) };
    const specs = [items({ ...nested, h: string }), items(nested), items({ d: { ...string, default: "d" } })];
    const { edited } = chain(specs, [], [move("spec.e[].o.d", "spec.e[].d")]);
    expect(edited({ e: [{ name: "a", h: "h" }] }, { e: [{ name: "a", d: "d" }] }).e).toEqual([
      { name: "a", o: { d: "d" }, h: "h" },
    ]);
  });

  test("survives a new version's default that the stored item had set already", () => {
    const own = { d: string, e: { ...string, default: "e" } };
    const specs = [
      items({ d: string, e: string, h: string }),
      items(own),
      items({ ...own, d: { ...string, default: "d" } }),
    ];
    const spec = { e: [{ name: "a", d: "d", e: "e", h: "h" }] };
    expect(chain(specs).converter.convert(chain(specs.slice(0, 2)).far(spec), "a").spec).toEqual(spec);
  });
});

describe("a discarded value leaves no trace", () => {
  const traceless = ({ far }, spec) => expect(far(spec("one-secret"))).toEqual(far(spec("two-secret")));

  test.for(["a", "b"])("if both versions have the field and the rule names %s", (version) => {
    const both = chain([{ p: string }, { p: string }], [discard(version, "spec.p")]);
    expect(both.far({ p: "secret" })).toEqual(widget("b", {}));
    expect(both.converter.convert(widget("b", { p: "secret" }), "a")).toEqual(widget("a", {}));
  });

  test("if the old version requires it and a rule fills it", () => {
    const { converter, far } = chain([{ p: string }, {}], [discard("a", "spec.p"), fill("a", "spec.p", "")]);
    expect(far({ p: "secret" })).toEqual(widget("b", {}));
    expect(converter.convert(far({ p: "" }), "a")).toEqual(widget("a", { p: "" }));
  });

  test("if it is in YAML text that an earlier link folds", () => {
    const specs = [{ old: string, c: string }, { c: string }, { c: anything }, { c: anything }];
    const rules = [
      [fold("spec.old", "spec.c", { prefer: "new" })],
      [move("spec.c", "spec.c", yamlText())],
      [discard("c", "spec.c.p")],
    ];
    traceless(chain(specs, ...rules), (secret) => ({ old: `u: a\np: ${secret}\n` }));
  });

  test("if custom code renames it in an item that an earlier link knows by its content", () => {
    const rename = (from, to) => (source, draft) => {
      for (const [index, item] of source.spec.e.entries()) draft.spec.e[index][to] = item[from];
    };
    const specs = [items({ pw: string, h: string }), items({ pw: string }), items({ p: string }), items({})];
    const long = chain(
      specs,
      [],
      [custom({ up: rename("pw", "p"), down: rename("p", "pw") })],
      [discard("c", "spec.e[].p")],
    );
    const spec = (pw) => ({ e: [{ name: "a", pw, h: "h" }] });
    traceless(long, spec);
    expect(long.edited(spec("secret"), { e: [{ name: "a" }] })).toEqual({ e: [{ name: "a", h: "h" }] });
  });

  test("if an exported manifest hides it in our annotations and kubectl keeps that manifest", () => {
    const crd = widgetCrd({ a: { p: string }, b: {}, c: {} });
    const converter = conversion(crd, [link("a", "b"), link("a", "c", [discard("a", "spec.p")])]);
    const exported = converter.convert(widget("a", { p: "secret" }), "b");
    const annotations = {
      ...exported.metadata.annotations,
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(exported),
    };
    expect(JSON.stringify(converter.convert(widget("b", {}, { annotations }), "c"))).not.toContain("secret");
  });
});
