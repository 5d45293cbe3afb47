import { coerce, conversion, copy, discard, fill, link, mapToList, move, under } from "crdshift";
import { expect, test } from "vitest";
import { formatPath, parsePath } from "../../../src/core/json/path.ts";
import { integer, list, listMap, lossless, map, object, pair, quietly, string, widget, widgetCrd } from "../widget.ts";

const params = list(object({ name: string, value: string }));
const richParams = list(object({ name: string, value: string, from: string }));
const [older, newer] = [{ dockerfile: string, params }, { params: richParams }];
const dockerfile = { name: "dockerfile", value: "D" };
const other = { name: "other", value: "o" };
const upward = pair(older, newer, [move("spec.dockerfile", "spec.params[name=dockerfile].value")]);
const downward = pair(newer, older, [move("spec.params[name=dockerfile].value", "spec.dockerfile")]);

test.for([
  "a[name=x].b",
  'a[name="x.y"]',
  'a[name="80"]',
  "a[port=80][on=true]",
  'a[k=""]',
  "a[k=x/y=z]",
  'a["[k=x]"]',
])("the path %s is written as it was read", (text) => expect(formatPath(parsePath(text))).toBe(text));

test.for([
  [upward.up, upward.down],
  [downward.down, downward.up],
])("a move into a selected item appends it, and a move out takes it from the list", ([into, outOf]) => {
  expect(quietly(into({ dockerfile: "D", params: [other] }))).toEqual({ params: [other, dockerfile] });
  expect(quietly(into({ dockerfile: "D" }))).toEqual({ params: [dockerfile] });
  expect(quietly(into({ params: [other] }))).toEqual({ params: [other] });
  expect(quietly(outOf({ params: [dockerfile] }))).toEqual({ dockerfile: "D" });
  expect(outOf({ params: [dockerfile, other] }).spec).toEqual({ dockerfile: "D", params: [other] });
});

test("an item that the list has already still shows, and is never doubled", () => {
  expect(upward.up({ params: [dockerfile, other] }).spec).toEqual({ params: [dockerfile, other] });
  expect(upward.up({ dockerfile: "new", params: [dockerfile] }).spec).toEqual({
    params: [{ ...dockerfile, value: "new" }],
  });
});

test("an item in which the move finds nothing stays, and of repeated ones the last counts", () => {
  expect(quietly(upward.down({ params: [{ name: "dockerfile" }] }))).toEqual({ params: [{ name: "dockerfile" }] });
  expect(upward.down({ params: [{ ...dockerfile, value: "first" }, dockerfile] }).spec).toEqual({ dockerfile: "D" });
});

test("the item keeps its place and its hidden fields when the field is edited, and goes when that is deleted", () => {
  const stored = {
    params: [
      { ...dockerfile, from: "d" },
      { ...other, from: "o" },
    ],
  };
  expect(downward.edited(stored, (spec) => (spec.dockerfile = "new"))).toEqual({
    params: [{ name: "dockerfile", value: "new", from: "d" }, stored.params[1]],
  });
  expect(downward.edited(stored, (spec) => (spec.params[0].value = "new")).params).toEqual([
    stored.params[0],
    { name: "other", value: "new", from: "o" },
  ]);
  expect(downward.edited(stored, (spec) => delete spec.dockerfile)).toEqual({ params: [stored.params[1]] });
  expect(downward.edited(stored, (spec) => delete spec.params)).toEqual({ params: [stored.params[0]] });
});

test("a version without the list hides its other items", () => {
  const { up, edited } = pair(newer, { dockerfile: string }, [
    move("spec.params[name=dockerfile].value", "spec.dockerfile"),
  ]);
  expect(up({ params: [dockerfile, other] }).spec).toEqual({ dockerfile: "D" });
  expect(edited({ params: [dockerfile, other] }, (spec) => delete spec.dockerfile)).toEqual({ params: [other] });
  expect(edited({ params: [other] }, (spec) => (spec.dockerfile = "D")).params).toEqual(
    expect.arrayContaining([other, dockerfile]),
  );
});

test("several moves fill one item, and items are appended in the order of the rules", () => {
  const { up } = pair({ z: string, zFrom: string, n: integer }, newer, [
    move("spec.z", "spec.params[name=z].value"),
    move("spec.n", 'spec.params[name="a.b"].value', coerce()),
    move("spec.zFrom", "spec.params[name=z].from"),
  ]);
  expect(quietly(up({ n: 1, z: "v", zFrom: "f" })).params).toEqual([
    { name: "z", value: "v", from: "f" },
    { name: "a.b", value: "1" },
  ]);
});

test("a whole item moves without its key, which may be a number", () => {
  const { up, down } = pair(
    { web: object({ path: string }) },
    { ports: listMap(["port"], { port: integer, path: string, tls: string }) },
    [move("spec.web", "spec.ports[port=80]"), fill("b", "spec.ports[port=80].tls", "off")],
  );
  expect(quietly(up({ web: { path: "/" } }))).toEqual({ ports: [{ port: 80, path: "/", tls: "off" }] });
  expect(down({ ports: [{ port: 80 }, { port: 81 }] }).spec).toEqual({ web: {} });
});

test("selectors work inside items, beside rules on the other items, and after a map becomes a list", () => {
  const { up } = pair({ l: list(object({ d: string, env: map(string) })) }, { l: list(object({ env: params })) }, [
    under("spec.l[]", [move("d", "env[name=D].value"), move("env", "env", mapToList({ key: "name", value: "value" }))]),
  ]);
  expect(quietly(up({ l: [{ d: "d", env: { X: "x" } }, { d: "e" }] })).l).toEqual([
    {
      env: [
        { name: "X", value: "x" },
        { name: "D", value: "d" },
      ],
    },
    { env: [{ name: "D", value: "e" }] },
  ]);
});

test("a copy leaves the item in its list", () => {
  const { up } = pair({ params }, older, [copy("spec.params[name=dockerfile].value", "spec.dockerfile")]);
  expect(quietly(up({ params: [dockerfile] }))).toEqual({ dockerfile: "D", params: [dockerfile] });
});

test("a discarded item reaches no annotation, also where an earlier link renames its key", () => {
  const converter = conversion(
    widgetCrd({
      a: { env: list(object({ id: string, value: string, h: string })) },
      b: { env: params },
      c: { env: params },
    }),
    [
      link("a", "b", [move("spec.env[].id", "spec.env[].name")]),
      link("b", "c", [discard("b", "spec.env[name=password]")]),
    ],
  );
  const converted = converter.convert(
    widget("a", {
      env: [
        { id: "password", value: "secret", h: "secret" },
        { id: "x", h: "h" },
      ],
    }),
    "c",
  );
  expect(JSON.stringify(converted)).not.toContain("secret");
  expect(converter.convert(converted, "a").spec).toEqual({ env: [{ id: "x", h: "h" }] });
});

test("a list that a later link discards still gives up its selected item first", () => {
  const converter = conversion(widgetCrd({ a: newer, b: older, c: { dockerfile: string } }), [
    link("a", "b", [move("spec.params[name=dockerfile].value", "spec.dockerfile")]),
    link("b", "c", [discard("b", "spec.params")]),
  ]);
  const converted = converter.convert(
    widget("a", { params: [{ name: "x", value: "secret", from: "secret" }, dockerfile] }),
    "c",
  );
  expect(converted.spec).toEqual({ dockerfile: "D" });
  expect(JSON.stringify(converted)).not.toContain("secret");
  expect(lossless(converter, widget("a", { params: [dockerfile] }), "c").spec).toEqual({ dockerfile: "D" });
});

test("a discard of all items but the selected one is refused", () => {
  const rules = [move("spec.dockerfile", "spec.params[name=dockerfile].value"), discard("a", "spec.params")];
  expect(() => pair(older, newer, rules)).toThrow("Discard the other items one by one");
});

test("tools can follow the selected item, and are given no index that may have shifted", () => {
  const follow = (from, to, path) =>
    upward.converter.translate(from, to, path).map((found) => [formatPath(found.path), found.exact]);
  expect(follow("a", "b", ["spec", "dockerfile"])).toEqual([["spec.params[name=dockerfile].value", true]]);
  expect(follow("b", "a", parsePath("spec.params[name=dockerfile].value"))).toEqual([["spec.dockerfile", true]]);
  expect(follow("b", "a", parsePath("spec.params[name=dockerfile].name"))).toEqual([]);
  expect(follow("b", "a", parsePath("spec.params[name=x].value"))).toEqual([["spec.params[name=x].value", true]]);
  expect(follow("a", "b", ["spec", "params", 0, "value"])).toEqual([["spec.params[].value", false]]);
});
