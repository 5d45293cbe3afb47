import { conversion, link, mapToList, move } from "crdshift";
import type { Untyped } from "../src/core/crd/crd.ts";

export const GROUP = "bench.crdshift.dev";

export const text = { type: "string" };
export const object = (properties: object): object => ({ type: "object", properties });
export const mapOf = (additionalProperties: object): object => ({ type: "object", additionalProperties });
export const listOf = (items: object): object => ({ type: "array", items });
export const keyedList = (items: object): object => ({
  ...listOf(items),
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["name"],
});

function version(name: string, item: object, args: object, rest: object): object {
  const entry = object({ name: text, ...item });
  const spec = object({ keyed: keyedList(entry), plain: listOf(entry), args, ...rest });
  return { name, served: true, storage: name === "v2", schema: { openAPIV3Schema: object({ spec }) } };
}

const versions = [
  version("v1", { body: text, hidden: text }, mapOf(text), { files: mapOf(text), extra: mapOf(text), hidden: text }),
  version("v2", { text }, listOf(object({ name: text, value: text })), { documents: mapOf(text) }),
];

export const bulk = conversion({ spec: { group: GROUP, names: { kind: "Bulk", plural: "bulks" }, versions } }, [
  link("v1", "v2", [
    move("spec.files", "spec.documents"),
    move("spec.keyed[].body", "spec.keyed[].text"),
    move("spec.plain[].body", "spec.plain[].text"),
    move("spec.args", "spec.args", mapToList({ key: "name", value: "value" })),
  ]),
]);

export interface ScalingCase {
  readonly label: string;
  /** The spec in v1, of about this many bytes. */
  spec(bytes: number): Untyped;
  /** What a client does to the spec in v2 before it is converted back. */
  edit?(spec: Untyped): void;
}

/** As many entries as come to `bytes`, at `each` bytes apiece. */
function entries(bytes: number, each: number): { name: string; body: string }[] {
  return Array.from({ length: Math.round(bytes / each) }, (_, index) => {
    const name = `n${String(index).padStart(5, "0")}`;
    return { name, body: `${name} `.padEnd(each - 30, "lorem ipsum ") };
  });
}

const asMap = (bytes: number): Untyped => Object.fromEntries(entries(bytes, 166).map(({ name, body }) => [name, body]));
const hiding = (bytes: number, each: number): object[] =>
  entries(bytes, each).map((entry) => ({ ...entry, hidden: "h" }));

function editAll(list: Untyped[]): void {
  for (const item of list) item.text += "!";
}

// Each hidden field of a keyed list takes an annotation, and 256 KiB of those hold little more than a thousand.
const keyed = (bytes: number): Untyped => ({ keyed: hiding(bytes, 1500) });
const plain = (bytes: number): Untyped => ({ plain: hiding(bytes, 300) });

export const SCALING_CASES: readonly ScalingCase[] = [
  { label: "object size: a map that moves", spec: (bytes) => ({ files: asMap(bytes), hidden: "h" }) },
  { label: "list length: a field renamed in each item", spec: (bytes) => ({ plain: entries(bytes, 150) }) },
  { label: "list length: a map against a list", spec: (bytes) => ({ args: asMap(bytes) }) },
  { label: "the same, reordered", spec: (bytes) => ({ args: asMap(bytes) }), edit: (spec) => spec.args.reverse() },
  { label: "hidden fields: one in each item of a keyed list", spec: keyed },
  { label: "the same, every item edited", spec: keyed, edit: (spec) => editAll(spec.keyed) },
  { label: "the same, reordered", spec: keyed, edit: (spec) => spec.keyed.reverse() },
  { label: "hidden fields: one in each item of a list without keys", spec: plain },
  { label: "the same, every item edited", spec: plain, edit: (spec) => editAll(spec.plain) },
  { label: "the same, reordered", spec: plain, edit: (spec) => spec.plain.reverse() },
  {
    label: "hidden fields: a whole map",
    spec: (bytes) => ({ extra: Object.fromEntries(entries(bytes, 1500).map(({ name, body }) => [name, body])) }),
  },
];
