import { type Schema, schemaAt, walkSchema } from "../crd/schema.ts";
import type { Coercion } from "../crd/schema-table.ts";
import { pathReader } from "../json/many-paths.ts";
import { asPattern, beforeWildcard, ITEM, type Path, samePath, startsWith } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
import { updateAt } from "../json/tree.ts";
import { getOwn, isEmptyObject, isObject, type Json, type JsonObject, mapFields, mapItems } from "../json/value.ts";
import { isTwoWay } from "../rules/effects.ts";
import type { Pair } from "./pairs.ts";
import type { Table } from "./table.ts";
import { translate } from "./translate.ts";

// A converted object must be one that the API server stores as it is. What the server would drop or choke on is left out
// here, where preservation sees it go, and so keeps it.

interface Reduction {
  readonly path: Path;
  readonly reduce: (value: Json) => Json | undefined;
}

function emptyObjects(value: Json): Json {
  if (Array.isArray(value)) return mapItems(value, emptyObjects);
  return isObject(value) && !isEmptyObject(value) ? {} : value;
}

function coercionReduction(schema: Schema, { kind, path }: Coercion): Reduction {
  if (kind === "embeddedResource") return { path: [...path, "metadata"], reduce: toObjectMeta };
  const declared = schemaAt(schema, path)?.properties;
  const reduceField = (value: Json, key: string): Json => (declared?.has(key) ? value : emptyObjects(value));
  return { path, reduce: (object) => (isObject(object) ? mapFields(object, reduceField) : object) };
}

/** Repeated keys of a list map or a set break server-side apply, so only the last item with each stays. */
function withoutRepeats({ keys, items }: Schema, list: Json): Json {
  if (!Array.isArray(list) || list.length < 2) return list;
  // Most lists are told apart by their first key alone.
  const names = keys ? list.map((item) => getOwn(item, keys[0] as string)) : list;
  if (names.every((name) => typeof name === "string") && new Set(names).size === list.length) return list;
  const identities = list.map((item) => {
    const key = keys?.map((field) => getOwn(item, field) ?? items?.properties?.get(field)?.default);
    // Apply sends parts of items, and one without its key repeats nothing.
    return key?.includes(undefined) ? undefined : canonicalJson(key ?? item);
  });
  const last = new Map(identities.map((identity, index) => [identity, index]));
  const stays = (index: number): boolean => identities[index] === undefined || last.get(identities[index]) === index;
  return mapItems(list, (item, index) => (stays(index) ? item : undefined));
}

/** Whether a list of the target is a plain copy of one whose items the API server has kept just as unique. */
function staysUnique(table: Table, back: Table, list: Schema, path: Path): boolean {
  const origin = (below: Path): Path | undefined => {
    const [found] = translate(back, [...path, ...below]);
    return found?.exact && found.codecs.length === 0 ? found.path : undefined;
  };
  const from = origin([]);
  const source = from && schemaAt(table.source.schema, from);
  const feeds = (pair: Pair): boolean =>
    !isTwoWay(pair) && (startsWith(asPattern(pair.to), path) || startsWith(path, asPattern(pair.to)));
  if (!from || !source || table.opaque || table.pairs.some(feeds)) return false;
  if (!list.keys) return source === list && origin([ITEM]) !== undefined;
  const sameKey = (field: string): boolean =>
    samePath(origin([ITEM, field]) ?? [], [...from, ITEM, field]) &&
    schemaAt(source, [ITEM, field]) === schemaAt(list, [ITEM, field]);
  return (
    source.keys?.length === list.keys.length &&
    list.keys.every((field) => source.keys?.includes(field) && sameKey(field))
  );
}

/** Compiles what reduces an object of the table's target to what the API server stores. `back` is the other direction. */
export function compileStorable(
  table: Table,
  back: Table | undefined,
  coercions: readonly Coercion[],
): (object: JsonObject) => JsonObject {
  const { name, schema } = table.target;
  const reductions = coercions.filter(({ version }) => version === name).map((one) => coercionReduction(schema, one));
  const lists: Reduction[] = [];
  walkSchema(schema, (node, path) => {
    if ((node.keys || node.set) && !(back && staysUnique(table, back, node, path))) {
      lists.unshift({ path, reduce: (list) => withoutRepeats(node, list) });
    }
    return true;
  });
  const all = [...reductions, ...lists];
  if (all.length === 0) return (object) => object;
  // Most objects lack most of these places, which is quicker to find out by reading.
  const read = pathReader(all.map(({ path }) => beforeWildcard(path)));
  return (object) => {
    const starts = read(object);
    return all.reduce(
      (rest, { path, reduce }, index) =>
        starts[index] === undefined ? rest : (updateAt(rest, path, reduce) as JsonObject),
      object,
    );
  };
}

type Reducer = (value: Json) => Json | undefined;

const text: Reducer = (value) => (typeof value === "string" && value !== "" ? value : undefined);
const integer: Reducer = (value) => (Number.isSafeInteger(value) ? value : undefined);

/** The API server respells any other time. */
const time: Reducer = (value) =>
  typeof value === "string" && new Date(value).toJSON() === value.replace(/Z$/, ".000Z") && value.endsWith("Z")
    ? value
    : undefined;

const textMap: Reducer = (value) => {
  const texts = isObject(value) ? mapFields(value, (member) => (typeof member === "string" ? member : undefined)) : {};
  return isEmptyObject(texts) ? undefined : texts;
};

function listOf(fits: (item: Json) => boolean): Reducer {
  return (value) => {
    const items = Array.isArray(value) ? value.filter(fits) : [];
    return items.length > 0 ? items : undefined;
  };
}

function isOwnerReference(item: Json): boolean {
  const [required, flags] = [
    ["apiVersion", "kind", "name", "uid"],
    ["controller", "blockOwnerDeletion"],
  ];
  return (
    required.every((key) => typeof getOwn(item, key) === "string") &&
    Object.entries(item as JsonObject).every(
      ([key, value]) => required.includes(key) || (flags.includes(key) && typeof value === "boolean"),
    )
  );
}

const FIELDS: ReadonlyMap<string, Reducer> = new Map<string, Reducer>([
  ...["name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"].map((key) => [key, text] as const),
  ["generation", (value) => integer(value) || undefined],
  ["creationTimestamp", time],
  ["deletionTimestamp", time],
  ["deletionGracePeriodSeconds", integer],
  ["labels", textMap],
  ["annotations", textMap],
  ["finalizers", listOf((item) => typeof item === "string")],
  ["ownerReferences", listOf(isOwnerReference)],
]);

/**
 * The part of an embedded resource's metadata that the API server stores unchanged. It would drop unknown keys and empty
 * values, and a value of the wrong type would fail every read.
 */
function toObjectMeta(metadata: Json): Json | undefined {
  return isObject(metadata) ? mapFields(metadata, (value, key) => FIELDS.get(key)?.(value)) : undefined;
}
