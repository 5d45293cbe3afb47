import {
  coerce,
  conversion,
  custom,
  discard,
  durationToSeconds,
  enumMap,
  exclusive,
  fill,
  fold,
  hide,
  invert,
  isDefinitionError,
  link,
  listKey,
  mapToList,
  move,
  normalize,
  quantity,
  scale,
  singleton,
  split,
  under,
  union,
} from "crdshift";
import { describe, expect, test } from "vitest";
import { customUser } from "../../../functions/users/customuser.gen.ts";
import { integer, list, map, object, string, widget, widgetCrd } from "../widget.ts";

const spec = { timeout: string, count: integer, items: list(object({ name: string })), args: map(string) };
const crd = widgetCrd({ v1: spec, v2: spec, v3: spec });
const withRules = (...rules) => [link("v1", "v2", rules), link("v2", "v3")];

test.for([
  [
    'Widget: link v1 -> v2: "spec.timeot" is not in v1. Did you mean "spec.timeout"?',
    withRules(move("spec.timeot", "spec.timeout")),
  ],
  ['"spec.items.nam" is not in v2. Did you mean "spec.items[].name"?', withRules(discard("v2", "spec.items.nam"))],
  ['"spec.items[].id" is not in v1', withRules(listKey("v1", "spec.items", ["id"]))],
  ['"spec.cont" is not in v1. Did you mean "spec.count"?', withRules(exclusive("v1", "spec", ["timeout", "cont"]))],
  [
    '"spec.items[].value" is not in v2',
    withRules(move("spec.args", "spec.items", mapToList({ key: "name", value: "value" }))),
  ],
  ['"spec..x" is not a path', withRules(move("spec..x", "spec.count"))],
  ["may name only one label or annotation", withRules(move("metadata.name", "spec.timeout"))],
  ['"ex.io/sub/tier" is no valid key for labels', withRules(move("spec.timeout", 'metadata.labels["ex.io/sub/tier"]'))],
  ['"Ex.io/tier" is no valid key for labels', withRules(fill("v2", 'metadata.labels["Ex.io/tier"]', "a"))],
  ['"a b" is no valid key for annotations', withRules(discard("v1", 'metadata.annotations["a b"]'))],
  ["is no valid key for annotations", withRules(move("spec.timeout", `metadata.annotations.${"a".repeat(64)}`))],
  ["Wrap it in invert(...)", withRules(move("spec.count", "spec.timeout", durationToSeconds()))],
  ["singleton() maps array", withRules(move("spec.timeout", "spec.count", singleton()))],
  ['"spec.items[].host" is not in v2', withRules(move("spec.items[].name", "spec.items[]", split(":", ["host"])))],
  ["needs a field for it", withRules(move("spec.args", "spec.items", mapToList({ key: "name" })))],
  ["End both paths with []", withRules(move("spec.items", "spec.items", enumMap({})))],
  ["is paired twice", withRules(move("spec.timeout", "spec.count"), move("spec.count", "spec.count"))],
  ["different numbers of lists", withRules(move("spec.items[].name", "spec.timeout"))],
  ["with mapToList", withRules(move("spec.items[].name", "spec.args.*"))],
  ["does not fit its schema", withRules(fill("v2", "spec.count", "one"))],
  ['needs { prefer: "old" }', withRules(fold("spec.timeout", "spec.count", {}))],
  ["not a version of this link", withRules(discard("v3", "spec.count"))],
  ["Use move with a codec", withRules(under("spec.count", [custom({ up() {} })]))],
  ["different numbers of lists", withRules(under([["spec.items[]", "spec"]], [custom({ up() {} })]))],
  ['"spec.items[].ref.name" is not in v1', withRules(listKey("v1", "spec.items", ["ref.name"]))],
  ['"name[]" is no key', withRules(listKey("v1", "spec.items", ["name[]"]))],
  ['"spec.items[].id" is not in v2', withRules(move("spec.timeout", "spec.items[id=a].name"))],
  ['"spec.args" is no list in v2', withRules(move("spec.timeout", "spec.args[name=a]"))],
  ['Write spec.items[name="80"]', withRules(discard("v1", "spec.items[name=80]"))],
  ['a[name="x.y"] for one item', withRules(discard("v1", "spec.items[name=x.y]"))],
  ["is the key that selects its item", withRules(move("spec.timeout", "spec.items[name=a].name"))],
  ["fill needs a field", withRules(fill("v1", "spec.items[name=a]", {}))],
  ["The test of hide must be a function", withRules(hide("v1", "spec.items", true))],
  ["union needs a discriminator and its members", withRules(union("v1", "spec", "timeout", {}))],
  ['"spec.git" is not in v1', withRules(union("v1", "spec", "timeout", { Git: "git" }))],
  ['"spec.count" is integer, and cannot hold "Args"', withRules(union("v1", "spec", "count", { Args: "args" }))],
  ["coerce() maps one value", withRules(move("spec.items", "spec.count", coerce()))],
  ["Wrap it in invert(...)", withRules(move("spec.count", "spec.timeout", quantity()))],
  ["scale() maps number to number", withRules(move("spec.timeout", "spec.count", scale(2)))],
  ["is not a rule", withRules("spec.count")],
  ["no link reaches version v3", [link("v1", "v2")]],
  ["closes a cycle with v3 -> v2 -> v1", [...withRules(), link("v3", "v1")]],
  ["linked twice", [...withRules(), link("v2", "v1")]],
  ['"other.io/v3" is of another group than example.com', [link("v1", "v2"), link("v2", "other.io/v3")]],
  ['"v22" is not a version of this CRD, which has v1, v2, v3. Did you mean "v2"?', [link("v1", "v22")]],
])("a wrong definition is refused: %s", ([message, links]) => {
  expect(() => conversion(crd, links)).toThrow(message);
  expect(() => conversion(crd, links)).toThrow(expect.toSatisfy(isDefinitionError));
});

test("a field cannot move between two lists that both versions have, nor fold into one that the left lacks", () => {
  const lists = { x: spec.items, y: spec.items, old: string };
  const define = (rule) => () =>
    conversion(widgetCrd({ v1: lists, v2: { ...lists, new: string } }), [link("v1", "v2", [rule])]);
  expect(define(move("spec.x[].name", "spec.y[].name"))).toThrow("both versions have both");
  expect(define(fold("spec.old", "spec.new", { prefer: "new" }))).toThrow("Use move instead");
});

describe("a value that the target's enum lacks is refused", () => {
  const [a, b] = [
    ["Old", "Slow"],
    ["Fast", "Slow"],
  ].map((values) => ({
    mode: { ...string, enum: values },
    modes: list(object({ mode: { ...string, enum: values } })),
  }));
  const define = (rule) => () => conversion(widgetCrd({ a, b }), [link("a", "b", [rule])]);

  test.for([
    ["of enumMap", move("spec.mode", "spec.mode", enumMap({ Old: "Turbo" })), "b"],
    ["of an inverted enumMap", move("spec.mode", "spec.mode", invert(enumMap({ Fast: "Turbo" }))), "a"],
    ["that enumMap gives on the way back", move("spec.mode", "spec.mode", enumMap({ Turbo: "Fast" })), "a"],
    ["of fill", fill("b", "spec.mode", "Turbo"), "b"],
    ["of a discriminator", union("b", "spec", "mode", { Turbo: "modes" }), "b"],
    ["of a selector", hide("a", "spec.modes[mode=Turbo]"), "a"],
  ])("%s", ([, rule, version]) => {
    expect(define(rule)).toThrow(new RegExp(`"Turbo" is not in the enum of .* in ${version}. Use one of "`));
  });

  test("unless an entry maps it to itself, or it is only a second key", () => {
    expect(define(move("spec.mode", "spec.mode", enumMap({ Turbo: "Turbo" })))).not.toThrow();
    expect(define(move("spec.mode", "spec.mode", enumMap({ Old: "Fast", Legacy: "Fast" })))).not.toThrow();
  });
});

test("a codec with wrong arguments is refused where it is made", () => {
  expect(() => quantity("MiB")).toThrow('"MiB" is no unit of a quantity');
  for (const factor of [0, Number.NaN, Number.POSITIVE_INFINITY, "2"])
    expect(() => scale(factor)).toThrow("scale needs");
  expect(() => normalize(singleton())).toThrow("no spellings to normalize");
});

test("the digest follows normalize, and the prefix of custom code", () => {
  const digest = (rule) => conversion(crd, withRules(rule)).digest;
  const timeout = (codec) => move("spec.timeout", "spec.count", codec);
  expect(digest(timeout(normalize(durationToSeconds())))).not.toBe(digest(timeout(durationToSeconds())));
  expect(digest(under("spec", [custom({ up() {} })]))).not.toBe(digest(custom({ up() {} })));
});

test("a module of a newer format and a thing that is no CRD are refused", () => {
  expect(() => conversion({ ...customUser, format: 2 }, [])).toThrow("Upgrade crdshift");
  expect(() => conversion(widget("v1", {}), [])).toThrow("lacks spec.group");
});

test("a version may be named with its own group", () => {
  const converter = conversion(crd, [
    link("example.com/v1", "v2", [discard("example.com/v1", "spec.count")]),
    link("v2", "v3"),
  ]);
  expect(converter.convert(widget("v1", { count: 1 }), "example.com/v3")).toEqual(widget("v3", {}));
});

test.for([
  ["example.com/v1", "v1"],
  ["v1", "example.com/v1"],
])("a rule under a pair of prefixes takes its own side where the link says %s and the rule %s", ([from, version]) => {
  const rules = [under([["spec.old", "spec.new"]], [discard(version, "x"), discard("v2", "x")])];
  const nested = widgetCrd({ v1: { old: object({ x: string }) }, v2: { new: object({ x: string }) } });
  const paths = conversion(nested, [link(from, "v2", rules)]).rules.map(({ description }) => description.path);
  expect(paths).toEqual(["spec.old.x", "spec.new.x"]);
});

test("an annotation's prefix may have capitals, as the API server allows", () => {
  const converter = conversion(crd, withRules(move("spec.timeout", 'metadata.annotations["Ex.io/Timeout"]')));
  expect(converter.convert(widget("v1", { timeout: "1s" }), "v2").metadata.annotations).toEqual({
    "Ex.io/Timeout": "1s",
  });
});

test("an object of an unknown version, group or kind fails by name", () => {
  const converter = conversion(crd, withRules());
  expect(() => converter.convert(widget("v9", {}), "v1")).toThrow(
    'Widget n/w: its apiVersion: "example.com/v9" is not a version',
  );
  expect(() => converter.convert(widget("v1", {}), "example.org/v2")).toThrow("another group");
  expect(() => converter.convert({ ...widget("v1", {}), kind: "Gadget" }, "v2")).toThrow("another kind");
});

test("the digest follows schemas and rules, but not their order or the served and storage flags", () => {
  const [one, two] = [move("spec.timeout", "spec.count", durationToSeconds()), discard("v1", "spec.args")];
  const digest = (source, ...rules) => conversion(source, withRules(...rules)).digest;
  const flipped = structuredClone(crd);
  for (const version of flipped.spec.versions.reverse()) version.storage = version.served = !version.storage;
  expect(digest(flipped, two, one)).toBe(digest(crd, one, two));
  expect(digest(crd, one)).not.toBe(digest(crd, one, two));
  expect(digest(widgetCrd({ v1: spec, v2: spec, v3: {} }), one)).not.toBe(digest(crd, one));
});
