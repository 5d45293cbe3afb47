import { conform } from "../crd/conform.ts";
import { ANY, type Schema, schemaAt } from "../crd/schema.ts";
import { asPattern, formatPath } from "../json/path.ts";
import { keysOf, updateAt } from "../json/tree.ts";
import { equal, getOwn, type Json, type JsonObject } from "../json/value.ts";
import type { CodecDefinition } from "../rules/codecs/definition.ts";
import { structureOf } from "../rules/codecs/definition.ts";
import { compileExcess } from "./allowance.ts";
import { reportingAuthorCode, runAuthorCode } from "./author-code.ts";
import { movesAmong, type Pair } from "./pairs.ts";
import type { Table } from "./table.ts";

/** What the way back writes, provided that the target holds all of the value and that this is only another spelling. */
function rewritten(codec: CodecDefinition, value: Json, source: Schema, target: Schema): Json {
  const translated = codec.up(value, target);
  const held = conform(target, translated);
  if (held === undefined || (typeof held === "object" && !equal(held, conform(ANY, translated)))) return value;
  const back = conform(source, codec.down(held, source));
  if (back === undefined || !equal(conform(target, codec.up(back, target)), held)) return value;
  return (codec.sameValue?.(value, back) ?? true) ? back : value;
}

/** A map has no order, so its list comes back sorted. Items with one key stay in their order, since the last counts. */
function sortedBy(key: string, list: Json): Json {
  if (!Array.isArray(list) || list.some((item) => typeof getOwn(item, key) !== "string")) return list;
  const nameOf = (item: Json): string => getOwn(item, key) as string;
  return list.toSorted((a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)));
}

/** A value at the start of a pair, in the spelling that the way back gives it. */
export function normalSpelling(table: Table, { from, to, codec }: Pair, value: Json): Json {
  if (codec === undefined || value === null) return value;
  const [source, target] = [schemaAt(table.source.schema, from), schemaAt(table.target.schema, to)] as [Schema, Schema];
  const structure = structureOf(codec);
  switch (structure.kind) {
    case "listToMap":
      return sortedBy(structure.key, value);
    case "mapToList":
    case "listToItem":
    case "itemToList":
      return value;
    case "fieldsToText": {
      const hasOthers = keysOf(value).some((key) => !structure.fields.includes(key));
      return hasOthers ? value : rewritten(codec, value, source, target);
    }
    case "textToFields":
    case "value":
    case "code":
      return runAuthorCode("the codec", formatPath(asPattern(from)), () => rewritten(codec, value, source, target));
  }
}

/** The moves whose codec is wrapped in `normalize`. */
export function normalizingPairs(table: Table): Pair[] {
  return movesAmong(table.pairs).filter(({ codec }) => codec?.normalizes);
}

/** Compiles what respells each value under `normalize` in an object of the source version, so that no spelling is preserved. */
export function compileNormalizing(table: Table): (object: JsonObject) => JsonObject {
  const pairs = normalizingPairs(table);
  if (pairs.length === 0) return (object) => object;
  const respell = (object: JsonObject, pair: Pair): JsonObject =>
    updateAt(object, pair.from, (value) => normalSpelling(table, pair, value)) as JsonObject;
  const isExcessive = compileExcess(table.pairs);
  return (object) => (isExcessive(object) ? object : reportingAuthorCode(object, () => pairs.reduce(respell, object)));
}
