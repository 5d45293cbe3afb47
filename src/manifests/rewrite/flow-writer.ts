import { stringifyJson } from "../../core/json/text.ts";
import { doubleQuoted, formatScalar, type ScalarValue } from "../../files/yaml-scalars.ts";
import type { Place } from "./entry.ts";
import { type Anchors, requoted, shiftLines, unchangedSource, writtenKey } from "./spelling.ts";

export interface FlowStyle {
  readonly json: boolean;
  /** One level of indentation. */
  readonly indent: string;
  readonly anchors: Anchors;
}

function scalarText(value: ScalarValue, written: string | undefined, { json }: FlowStyle): string {
  if (json) return written ?? stringifyJson(value);
  const text = written && !/\n|^[|>]/.test(written) ? written : formatScalar(value);
  return /^["']/.test(text) || !/[,[\]{}?]|^:|^-$/.test(text) ? text : doubleQuoted(String(value));
}

function collectionText(place: Place, margin: string, style: FlowStyle, around: string): string {
  const [open, close] = Array.isArray(place.value) ? "[]" : "{}";
  if (place.children.length === 0) return `${open}${close}`;
  // A new collection looks like the one around it.
  const model = place.source?.form === "flow" && place.source.children.length > 0 ? place.source.text : around;
  const broken = model.includes("\n");
  const inner = broken ? margin + style.indent : margin;
  const space = style.json && !broken && !/^[^:,]*[:,] /.test(model) ? "" : " ";
  const parts = place.children.map((child) => {
    const key = typeof child.name === "string" ? `${scalarText(child.name, writtenKey(child), style)}:${space}` : "";
    return key + flowText(child, inner, style, model);
  });
  if (broken) return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
  const padding = model[1] === " " ? " " : "";
  return `${open}${padding}${parts.join(`,${space}`)}${padding}${close}`;
}

/** A value in brackets or on one line, as YAML or as JSON. `margin` is the indentation of the line it starts on. */
export function flowText(place: Place, margin: string, style: FlowStyle, around: string = ""): string {
  const alias = style.anchors.alias(place);
  if (alias) return alias;
  const anchor = style.anchors.declare(place);
  const source = unchangedSource(place);
  let text: string;
  if (typeof place.value !== "object" || place.value === null) {
    text = scalarText(place.value, source && !source.tag ? source.text : requoted(place), style);
  } else if (source) {
    const moved = margin.length - source.column;
    text =
      style.indent === "\t" && moved !== 0
        ? collectionText(place, margin, style, around)
        : shiftLines(source.text, moved);
  } else text = collectionText(place, margin, style, around);
  return anchor ? `${anchor} ${text}` : text;
}
