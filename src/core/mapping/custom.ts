import { conformResource } from "../crd/conform.ts";
import { acceptsType, childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { asPattern, formatPath, type Path, type Step, samePath } from "../json/path.ts";
import { getAt, putAt, removeAt, stepInto } from "../json/tree.ts";
import {
  clone,
  equal,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  mapFields,
  setOwn,
  withField,
} from "../json/value.ts";
import { structureOf } from "../rules/codecs/definition.ts";
import { isMetadataKey, PRESERVED_PREFIX } from "../rules/metadata.ts";
import { runAuthorCode } from "./author-code.ts";
import { moveBetween, type Pair, wildcardDepths, withoutTakenItems } from "./pairs.ts";
import type { Custom, Table } from "./table.ts";

/** A copy for an author's code, which may change it at will. Field managers are large, and no converter's business. */
export function workingCopy(object: JsonObject): JsonObject {
  const metadata = object.metadata as JsonObject;
  return clone({ ...object, metadata: withField(metadata, "managedFields", undefined) });
}

/** Takes what foreign code made of `mapped`, as far as the schema and the API server would. */
export function acceptDraft(schema: Schema, draft: JsonObject, mapped: JsonObject): JsonObject {
  const accepted = (map: "labels" | "annotations"): Json => {
    const [given, own] = [getOwn(draft.metadata, map) as Json, getOwn(mapped.metadata, map)];
    const allowed = (key: string): boolean =>
      !(map === "annotations" && key.startsWith(PRESERVED_PREFIX)) &&
      (getOwn(own, key) !== undefined || isMetadataKey(map, key));
    return isObject(given) ? mapFields(given, (text, key) => (allowed(key) ? text : undefined)) : given;
  };
  const metadata = {
    ...(mapped.metadata as JsonObject),
    labels: accepted("labels"),
    annotations: accepted("annotations"),
  };
  return conformResource(
    schema,
    { ...draft, apiVersion: mapped.apiVersion as Json, kind: mapped.kind as Json, metadata },
    mapped,
  );
}

function call(run: Custom["run"], source: Json, draft: Json): void {
  const result: unknown = run(source, draft);
  const isResource = getOwn(draft, "apiVersion") !== undefined;
  if (
    isResource &&
    result !== draft &&
    ["apiVersion", "kind"].every((key) => getOwn(result, key) === getOwn(draft, key))
  ) {
    throw new Error("it returned a new object. A custom function must change its draft.");
  }
  if (!(result instanceof Promise)) return;
  result.catch(() => {});
  throw new Error("it is async. A custom function must be synchronous.");
}

/** Those of the paths that name whole items of this list, relative to it. */
function itemsAmong(paths: readonly Path[], list: Path): Path[] {
  return paths.flatMap((path) => (samePath(path.slice(0, -1), list) ? [path.slice(-1)] : []));
}

/** Each member of a list or map of the source, with the step to what the rules have made of it in `mapped`. */
function correspondingMembers(table: Table, collection: Pair, source: Json, mapped: Json): [Json, Step][] {
  const structure = structureOf(collection.codec);
  if (structure.kind === "mapToList" && Array.isArray(mapped)) {
    return mapped.map((item, index) => [getOwn(source, String(getOwn(item, structure.key))) ?? null, index]);
  }
  if (isObject(source)) return Object.entries(source).map(([key, value]) => [value, key]);
  const consumed = [
    ...itemsAmong(table.source.consumed, collection.from),
    ...itemsAmong(table.target.consumed, collection.to),
  ];
  const staying = withoutTakenItems(removeAt<Json>(source, consumed), collection.from, table.pairs);
  const items = Array.isArray(staying) ? staying : [];
  if (structure.kind === "listToMap") {
    const byKey = new Map(items.map((item) => [getOwn(item, structure.key), item]));
    return [...byKey].flatMap(([key, item]) => (typeof key === "string" ? [[item, key]] : []));
  }
  // The rules keep the order of items, and leave out only an item of a type that the target cannot hold.
  const itemSchema = childSchema(schemaAt(table.target.schema, collection.to) as Schema, 0) as Schema;
  const unconverted = (item: Json): boolean => typeof item !== "object" && !acceptsType(itemSchema, item);
  const kept =
    Array.isArray(mapped) && mapped.length < items.length ? items.filter((item) => !unconverted(item)) : items;
  return kept.map((item, index) => [item, index]);
}

/** Runs a function of `under` on each value at its prefix, and gives the changed draft. */
function runAtPrefix(
  table: Table,
  run: Custom["run"],
  prefix: Pair,
  object: JsonObject,
  whole: JsonObject,
): JsonObject {
  const [left, right] = [wildcardDepths(prefix.from), wildcardDepths(prefix.to)];
  /** The steps after one wildcard and before the next. */
  const stretch = (path: Path, depths: number[], level: number): Path =>
    path.slice((depths[level - 1] ?? -1) + 1, depths[level]);
  const emptyDraft = (): Json => (schemaAt(table.target.schema, prefix.to)?.type === "array" ? [] : {});

  function visit(level: number, sourceParent: Json, draftParent: Json): Json {
    const source = getAt(sourceParent, stretch(prefix.from, left, level)) ?? null;
    const path = stretch(prefix.to, right, level);
    const found = getAt(draftParent, path) ?? undefined;
    if (source === null) return draftParent;
    if (level === left.length) {
      // Where the rules have carried nothing over, the function may still have something to say.
      const draft = found ?? emptyDraft();
      call(run, clone(source), draft);
      return found !== undefined || equal(draft, emptyDraft()) ? draftParent : putAt(draftParent, path, draft);
    }
    if (typeof found !== "object") return draftParent;
    const collection = moveBetween(table.pairs, prefix.from.slice(0, left[level]), prefix.to.slice(0, right[level]));
    for (const [member, step] of correspondingMembers(table, collection as Pair, source, found)) {
      const mapped = stepInto(found, step);
      if (mapped === undefined) continue;
      const changed = visit(level + 1, member, mapped);
      if (changed !== mapped) setOwn(found as JsonObject, String(step), changed);
    }
    return draftParent;
  }
  return visit(0, object, whole) as JsonObject;
}

/** Runs a direction's custom functions, in their order, on one draft. */
export function applyCustoms(table: Table, source: JsonObject, mapped: JsonObject): JsonObject {
  let draft = workingCopy(mapped);
  for (const { run, prefix } of table.customs) {
    runAuthorCode("custom", prefix && formatPath(asPattern(prefix.from)), () => {
      if (prefix) draft = runAtPrefix(table, run, prefix, source, draft);
      else call(run, workingCopy(source), draft);
    });
  }
  return runAuthorCode("custom", undefined, () => acceptDraft(table.target.schema, draft, mapped));
}
