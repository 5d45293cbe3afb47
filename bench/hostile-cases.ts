import { createHash } from "node:crypto";
import { conversion, durationToSeconds, link, mapToList, move, singleton, split, yamlText } from "crdshift";
import type { Untyped } from "../src/core/crd/crd.ts";
import { GROUP, keyedList, listOf, mapOf, object, text } from "./scaling-cases.ts";

/** What etcd stores by default, less room for the metadata. */
const STORABLE = 1_570_000;

const integer = { type: "integer" };
const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

function version(name: string, fields: object): object {
  const schema = { openAPIV3Schema: object({ spec: object({ free: anything, ...fields }) }) };
  return { name, served: true, storage: name === "v2", schema };
}

const versions = [
  version("v1", {
    config: text,
    configs: listOf(text),
    hidden: anything,
    renamed: listOf(object({ a: integer })),
    plain: listOf(object({ v: integer, h: integer })),
    keyed: keyedList(object({ name: text, h: integer })),
    args: mapOf(text),
    words: text,
    waits: listOf(text),
    first: listOf(object({ v: integer })),
  }),
  version("v2", {
    config: anything,
    configs: listOf(anything),
    renamed: listOf(object({ b: integer })),
    plain: listOf(object({ v: integer })),
    keyed: keyedList(object({ name: text })),
    args: listOf(object({ name: text, value: text })),
    words: listOf(text),
    waits: listOf(integer),
    first: object({ v: integer }),
  }),
];

export const hostile = conversion({ spec: { group: GROUP, names: { kind: "Hostile" }, versions } }, [
  link("v1", "v2", [
    move("spec.config", "spec.config", yamlText()),
    move("spec.configs[]", "spec.configs[]", yamlText()),
    move("spec.renamed[].a", "spec.renamed[].b"),
    move("spec.args", "spec.args", mapToList({ key: "name", value: "value" })),
    move("spec.words", "spec.words", split(" ")),
    move("spec.waits[]", "spec.waits[]", durationToSeconds()),
    move("spec.first", "spec.first", singleton()),
  ]),
]);

/** As many items as fit in etcd, or in `bytes`. */
function fill<Item>(item: (index: number) => Item, bytes: number = STORABLE): Item[] {
  const items: Item[] = [];
  for (let size = 0; size < bytes; size += JSON.stringify(items.at(-1)).length + 1) items.push(item(items.length));
  return items;
}

const times = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));
const key = (index: number): string => index.toString(36);
const nested = (depth: number, inner: unknown): unknown => (depth === 0 ? inner : { a: nested(depth - 1, inner) });
const lines = (count: number): string => times(count, (index) => `key${index}: a value\n`).join("");
const noise = (index: number): string => createHash("sha512").update(key(index)).digest("base64");

/** Objects that etcd can store and that aim at the cost of each built-in rule and codec: the version, and the spec. */
export const HOSTILE_CASES: Readonly<Record<string, () => [string, Untyped]>> = {
  "numbers that are only copied": () => ["v1", { free: { a: fill(() => 0) } }],
  "empty objects that are only copied": () => ["v1", { free: { a: fill(() => ({})) } }],
  "empty objects that are hidden": () => ["v1", { hidden: { a: fill(() => ({})) } }],
  "random text that is hidden": () => ["v1", { hidden: { a: fill(noise) } }],
  "a field renamed in each item": () => ["v1", { renamed: fill(() => ({ a: 0 })) }],
  "one field hidden in a list of equal items": () => ["v1", { plain: [{ h: 0 }, ...fill(() => ({}))] }],
  "a field hidden in each item": () => ["v1", { plain: fill((v) => ({ v, h: 0 })) }],
  "a field hidden in each keyed item": () => ["v1", { keyed: fill((index) => ({ name: key(index), h: 0 })) }],
  "mapToList: a map": () => ["v1", { args: Object.fromEntries(times(150_000, (index) => [key(index), ""])) }],
  "mapToList: a list out of order": () => ["v2", { args: fill((index) => ({ name: key(index), value: "" })) }],
  "split: separators only": () => ["v1", { words: " ".repeat(STORABLE) }],
  "split: items that hold the separator": () => ["v2", { words: fill(() => " ") }],
  "split: one such item among many": () => ["v2", { words: ["a b", ...fill(() => "a")] }],
  "durationToSeconds: each item respelled": () => ["v1", { waits: fill(() => "1m") }],
  "singleton: a long list": () => ["v1", { first: fill((v) => ({ v })) }],
  "yamlText: data, 350,000 numbers 90 deep": () => ["v2", { config: nested(90, Array(350_000).fill(0)) }],
  "yamlText: data, lines of text 90 deep": () => ["v2", { config: nested(90, "x\n".repeat(500_000)) }],
  "yamlText: 350,000 numbers 90 deep": () => [
    "v1",
    { config: `a: ${"[".repeat(89)}${Array(350_000).fill(0)}${"]".repeat(89)}` },
  ],
  "yamlText: 650 KB of anchors": () => [
    "v1",
    { config: times(24_000, (index) => `a${key(index)}: &${key(index)} x\nb${key(index)}: *${key(index)}\n`).join("") },
  ],
  "yamlText: 99 aliases of a long string": () => [
    "v1",
    { config: `a: &a ${"x".repeat(STORABLE)}\nb: [${Array(99).fill("*a")}]` },
  ],
  "yamlText: the most lines that it reads": () => ["v1", { config: `# A comment.\n${lines(19_900)}` }],
  "yamlText: a list of texts": () => ["v1", { configs: fill(() => lines(100)) }],
  "yamlText: the most texts that it reads": () => ["v1", { configs: times(4500, () => "a:  1") }],
  "yamlText: a list of tiny texts": () => ["v1", { configs: fill(() => "a") }],
  "yamlText: a list of texts of aliases": () => [
    "v1",
    { configs: times(8, () => `a: &a 1\nb: [${Array(1900).fill("*a")}]`) },
  ],
  "yamlText: a list of short texts": () => ["v1", { configs: fill(() => "a".repeat(32)) }],
  "yamlText: a list of texts that grow": () => [
    "v1",
    { configs: times(300, () => `a: &a ${"x".repeat(1000)}\nb: [${Array(90).fill("*a")}]`) },
  ],
  "yamlText: a list of data, lines of text 90 deep": () => [
    "v2",
    { configs: times(200, () => nested(90, "x\n".repeat(500))) },
  ],
  "yamlText: a list of tiny data": () => ["v2", { configs: fill(() => ({})) }],
};
