import { ITEM, type Path, startsWith } from "../core/json/path.ts";
import { getOwn, isObject, type Json, type JsonObject, withField } from "../core/json/value.ts";
import { toCodec } from "../core/rules/codecs/codec.ts";
import type { Pair } from "./alignment.ts";
import { type Field, isScalar } from "./field.ts";
import { holdsDuration } from "./translation.ts";

const SHOWN_FIELDS = 3;

function sample(field: Field, { translation }: Pair): Json | undefined {
  const { type, schema } = field;
  if (!isScalar(field)) return undefined;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  if (type !== "string") return type === "boolean" || 90;
  if ((translation && toCodec(translation.call.codec).types[1] === "integer") || holdsDuration(field)) return "1m30s";
  return schema.pattern || schema.format ? undefined : "example";
}

function put(parent: Json | undefined, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return value;
  if (step === ITEM) return [put(Array.isArray(parent) ? parent[0] : undefined, rest, value)];
  const key = typeof step === "string" ? step : "example";
  return withField(isObject(parent) ? parent : {}, key, put(getOwn(parent, key), rest, value));
}

/** A few fields of the older version that no suggestion touches, those that an implied rule translates first. */
export function exampleOf(pairs: readonly Pair[]): JsonObject {
  const sure = pairs.filter(({ certain, clash, translation }) => certain && !clash && translation?.certain !== false);
  const translated = sure.filter(({ translation }) => translation).map(({ left }) => left.path);
  const rank = ({ left }: Pair): number =>
    left.path.length +
    (left.path[0] === "spec" ? 0 : 50) +
    (translated.some((path) => startsWith(left.path, path)) ? 0 : 100);
  const shown = sure
    .filter((pair) => sample(pair.left, pair) !== undefined)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, SHOWN_FIELDS);
  return shown.reduce<Json>(
    (object, pair) => put(object, pair.left.path, sample(pair.left, pair) as Json),
    {},
  ) as JsonObject;
}
