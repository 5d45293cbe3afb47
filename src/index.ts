export type { Links } from "./core/convert/conversion.ts";
export { withoutDiscarded } from "./core/convert/discard/without-discarded.ts";
export type * from "./core/convert/types.ts";
export type { Crd, Untyped } from "./core/crd/crd.ts";
export type { Schema } from "./core/crd/schema.ts";
export { ConversionError, DefinitionError, isConversionError, isDefinitionError } from "./core/errors.ts";
export { parseJson, stringifyJson } from "./core/json/text.ts";
export type { Json, JsonObject } from "./core/json/value.ts";
export { type PreservedAnnotation, readPreserved, withoutPreserved } from "./core/preserve/stored/annotations.ts";
export {
  consume,
  copy,
  custom,
  discard,
  exclusive,
  fill,
  fold,
  hide,
  keep,
  link,
  listKey,
  move,
  under,
  union,
} from "./core/rules/builders.ts";
export { apiGroup } from "./core/rules/codecs/api-group.ts";
export { type AnyCodec, codec, invert, normalize } from "./core/rules/codecs/codec.ts";
export { coerce } from "./core/rules/codecs/coerce.ts";
export { mapToList, singleton } from "./core/rules/codecs/collections.ts";
export { durationToSeconds } from "./core/rules/codecs/duration.ts";
export { enumMap } from "./core/rules/codecs/enum-map.ts";
export { type QuantityUnit, quantity } from "./core/rules/codecs/quantity.ts";
export { scale } from "./core/rules/codecs/scale.ts";
export { split } from "./core/rules/codecs/split.ts";
export { yamlText } from "./core/rules/codecs/yaml-text.ts";
export { flattenRules } from "./core/rules/flatten.ts";
export type * from "./core/rules/types.ts";
export { type ConversionOptions, conversion } from "./zod/conversion.ts";
export { type DefinedCrd, defineCrd } from "./zod/define-crd.ts";
export type { CrdOptions, PrinterColumn, Subresources, VersionOptions } from "./zod/options.ts";
