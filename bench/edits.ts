import { conversion, link } from "crdshift";
import type { Conversion } from "../src/core/convert/types.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { withDefaults } from "../src/core/crd/defaults.ts";
import type { Path } from "../src/core/json/path.ts";
import { eachLeaf, getAt } from "../src/core/json/tree.ts";
import { clone, equal, isObject, type Json, type JsonObject } from "../src/core/json/value.ts";
import { Random } from "../src/objects/random.ts";
import { corpusEntries, corpusManifest, corpusSamples } from "../test/support/corpus.ts";
import type { BenchOptions } from "./contestants.ts";
import { type Section, table } from "./report.ts";

// What becomes of the hidden fields that a client never touched, through admission, with no rule and no hint. Each corpus CRD gets a next version
// that adds the field `future` to every list item. Items are followed through the client's edit by object identity.

const NAMES = ["name", "id", "key", "path", "type"];

interface Subject {
  readonly kind: Conversion;
  /** A real sample, with a `future` of its own in each item. */
  readonly object: JsonObject;
}

function addFutureField(schema: Untyped | undefined): void {
  if (schema?.items?.properties) schema.items.properties.future = { type: "string" };
  for (const child of [schema?.items, ...Object.values(schema?.properties ?? {})]) if (child) addFutureField(child);
}

/** Each object that is an item of a list, with its path. */
function* itemsIn(value: Json | undefined, path: Path): Generator<[JsonObject, Path]> {
  if (isObject(value) && typeof path.at(-1) === "number") yield [value, path];
  const children = Array.isArray(value) ? value.entries() : Object.entries(isObject(value) ? value : {});
  for (const [step, child] of children) yield* itemsIn(child, [...path, step]);
}

function subjectsOf(entry: string): Subject[] {
  const { spec }: Untyped = corpusManifest(entry);
  return spec.versions.flatMap(({ name, schema }: Untyped) => {
    const next = clone(schema);
    addFutureField(next.openAPIV3Schema);
    const versions = [
      { name: "old", schema },
      { name: "new", schema: next },
    ];
    const kind = conversion({ spec: { ...spec, versions } }, [link("old", "new")]);
    const samples = corpusSamples(entry).filter(({ version }) => version === name);
    return samples.flatMap(({ object: sample }) => {
      const object = clone(
        withDefaults(kind.schema("new"), { ...sample, apiVersion: `${spec.group}/new` } as JsonObject),
      );
      const hidden = [...itemsIn(object.spec, ["spec"])].filter(
        ([, path]) => kind.translate("new", "old", [...path, "future"]).length === 0,
      );
      for (const [index, [item]] of hidden.entries()) item.future = `hidden-${index}`;
      return hidden.length > 0 ? [{ kind, object }] : [];
    });
  });
}

/** Changes one value of the item, other than a name; false if it has none. */
function changeValue(
  item: JsonObject,
  random: Random,
  newText: (old: string) => string = (old) => `${old}-edited`,
): boolean {
  const paths: Path[] = [];
  eachLeaf(item, (leaf, path) => {
    if (typeof leaf !== "object" && !NAMES.includes(path.at(-1) as string)) paths.push([...path]);
  });
  if (paths.length === 0) return false;
  const path = random.pick(paths);
  const [parent, step] = [getAt(item, path.slice(0, -1)) as Untyped, path.at(-1) as string];
  const old = parent[step];
  parent[step] = typeof old === "string" ? newText(old) : typeof old === "boolean" ? !old : Number(old) + 1;
  return true;
}

/** A copy of an item with another name, if it has one, and one new value. */
function pasted(model: JsonObject, random: Random): JsonObject | undefined {
  const item = clone(model);
  const name = NAMES.find((field) => typeof item[field] === "string");
  if (name) item[name] = `${item[name]}-copy`;
  return changeValue(item, random) || name ? item : undefined;
}

/** What a client does to a list, given the index of one item; false if that is impossible there. */
const CLIENTS: Record<string, (list: JsonObject[], index: number, random: Random) => boolean> = {
  "replaces one value of an item": (list, index, random) =>
    changeValue(list[index] as JsonObject, random, () => "unrelated"),
  "amends one value: a text gains a word": (list, index, random) => changeValue(list[index] as JsonObject, random),
  "renames an item": (list, index) => {
    const item = list[index] as JsonObject;
    const name = NAMES.find((field) => typeof item[field] === "string");
    if (name) item[name] = `${item[name]}-renamed`;
    return name !== undefined;
  },
  "deletes an item": (list, index) => list.splice(index, 1).length > 0,
  "reverses a list": (list) => list.reverse().length > 1,
  "pastes a changed copy of an item": (list, index, random) => {
    const item = pasted(list[index] as JsonObject, random);
    return item !== undefined && list.unshift(item) > 0;
  },
  "replaces an item by a changed copy of its neighbour": (list, index, random) => {
    const item = list.length > 1 ? pasted(list[(index + 1) % list.length] as JsonObject, random) : undefined;
    return item !== undefined && list.splice(index, 1, item).length > 0;
  },
};

const OUTCOMES = ["Kept", "Refused", "Changed key", "Silently lost", "On another item"] as const;
const CLUSTER = { supplyDefaults: true };

function runTrial(subject: Subject, client: string, random: Random): (typeof OUTCOMES)[number] | undefined {
  const oldObject = subject.kind.convert(subject.object, "old", CLUSTER);
  const sent = clone(oldObject);
  const futureAt = (object: JsonObject, path: Path): Json | undefined => getAt(object, [...path, "future"]);
  const items = [...itemsIn(sent.spec, ["spec"])];
  const owed = new Map(items.map(([item, path]) => [item, futureAt(subject.object, path)]));
  const [, path] = random.pick(items.filter(([item]) => owed.get(item) !== undefined));
  const list = getAt(sent, path.slice(0, -1)) as JsonObject[];
  // Equal items have no right answer.
  const hasTwins = list.some((item, index) => list.findIndex((other) => equal(item, other)) < index);
  if (hasTwins || !CLIENTS[client]?.(list, path.at(-1) as number, random)) return undefined;
  const admission = subject.kind.admit({ object: sent, oldObject });
  if (!admission.allowed) return "Refused";
  const result = subject.kind.convert(admission.object, "new", CLUSTER);
  const fields = [...itemsIn(sent.spec, ["spec"])].map(([item, at]) => [owed.get(item), futureAt(result, at)]);
  if (fields.some(([wanted, found]) => found !== undefined && found !== wanted)) return "On another item";
  if (fields.every(([wanted, found]) => found === wanted)) return "Kept";
  return admission.warnings.some((warning) => warning.includes("key was changed")) ? "Changed key" : "Silently lost";
}

export async function edits({ scaled }: BenchOptions): Promise<Section> {
  const kinds = corpusEntries()
    .map(subjectsOf)
    .filter((subjects) => subjects.length > 0);
  const random = new Random(1);
  const all: string[] = [];
  const counts = (trials: readonly string[]): number[] =>
    OUTCOMES.map((one) => trials.filter((trial) => trial === one).length);
  const rows = Object.keys(CLIENTS).map((client) => {
    const tries = kinds.flatMap((subjects) => Array.from({ length: scaled(200) }, () => random.pick(subjects)));
    const trials = tries.flatMap((subject) => runTrial(subject, client, random) ?? []);
    all.push(...trials);
    return [client, ...counts(trials).map(String)];
  });
  return {
    results: [{ measure: `Edits in lists: ${OUTCOMES.join("; ").toLowerCase()}`, figure: counts(all).join("; ") }],
    details: `${kinds.flat().length} samples of ${kinds.length} CRDs.\n\n${table(["A client", ...OUTCOMES], rows)}`,
  };
}
