import type { Codec } from "../core/rules/codecs/definition.ts";
import {
  apiGroup,
  codec,
  coerce,
  durationToSeconds,
  enumMap,
  invert,
  mapToList,
  singleton,
  split,
  yamlText,
} from "../index.ts";
import { literal } from "./literal.ts";

/** A codec as a value, with which a rule is tried, and as the source that is written for it. */
export interface CodecCall {
  readonly codec: Codec;
  readonly source: string;
  readonly imports: readonly string[];
}

function builtIn(name: string, value: Codec, ...args: Parameters<typeof literal>[0][]): CodecCall {
  return { codec: value, source: `${name}(${args.map(literal).join(", ")})`, imports: [name] };
}

/** Defining a conversion never runs an author's functions, so any pair stands for those that are yet to be written. */
function unfinished(): CodecCall {
  const nothing = (): undefined => undefined;
  const source = "codec({ up: (_old) => undefined, down: (_new) => undefined })";
  return { codec: codec({ up: nothing, down: nothing }), source, imports: ["codec"] };
}

export const calls = {
  apiGroup: (): CodecCall => builtIn("apiGroup", apiGroup()),
  coerce: (): CodecCall => builtIn("coerce", coerce()),
  duration: (): CodecCall => builtIn("durationToSeconds", durationToSeconds()),
  enumMap: (map: Record<string, string>): CodecCall => builtIn("enumMap", enumMap(map), map),
  mapToList: (fields: { key: string; value?: string }): CodecCall => builtIn("mapToList", mapToList(fields), fields),
  singleton: (): CodecCall => builtIn("singleton", singleton()),
  splitToList: (separator: string): CodecCall => builtIn("split", split(separator), separator),
  splitToFields: (separator: string, names: string[]): CodecCall =>
    builtIn("split", split(separator, names), separator, names),
  cron: (names: string[]): CodecCall =>
    builtIn("split", split(" ", names, { absent: "*" }), " ", names, { absent: "*" }),
  yamlText: (): CodecCall => builtIn("yamlText", yamlText()),
  unfinished,
};

export function inverted(call: CodecCall): CodecCall {
  // It takes its direction from the two schemas.
  if (call.source === "coerce()") return call;
  return { codec: invert(call.codec), source: `invert(${call.source})`, imports: ["invert", ...call.imports] };
}
