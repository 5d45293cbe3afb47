import { equal, isObject, type Json } from "../../core/json/value.ts";
import { doubleQuoted, singleQuoted } from "../../files/yaml-scalars.ts";
import { descendants, type Entry, type Place } from "./entry.ts";

/** Moves the further lines of a value by as much as its entry moved. */
export function shiftLines(text: string, by: number): string {
  if (by === 0) return text;
  return by > 0
    ? text.replace(/\n(?=[^\n])/g, `\n${" ".repeat(by)}`)
    : text.replace(new RegExp(`\n {1,${-by}}`, "g"), "\n");
}

/** The entry that a place came from, if the value is unchanged and the entry's text can be copied as it is. */
export function unchangedSource({ source, value }: Place): Entry | undefined {
  if (!source || source.form === "block" || !equal(source.value, value)) return undefined;
  if (source.text === "" && (value !== null || source.alias)) return undefined;
  for (const inner of descendants(source)) if (inner.anchor || inner.alias || inner.merges.length > 0) return undefined;
  return source.merges.length > 0 ? undefined : source;
}

/** New text in the quotes of the text that it replaces. */
export function requoted({ source, value }: Place): string | undefined {
  if (typeof value !== "string" || value.includes("\n")) return undefined;
  return source?.text[0] === '"' ? doubleQuoted(value) : source?.text[0] === "'" ? singleQuoted(value) : undefined;
}

export function writtenKey({ name, source }: Place): string | undefined {
  return source?.name === name ? source.key : undefined;
}

/** The anchors written so far, with the values that they now have. An alias stays only where it is still true. */
export class Anchors {
  readonly #values = new Map<string, Json>();

  alias({ source, value }: Place): string | undefined {
    return source?.alias && equal(this.#values.get(source.alias), value) ? `*${source.alias}` : undefined;
  }

  /** Gives the anchor to write before the value, if it had one. */
  declare({ source, value }: Place): string | undefined {
    if (!source?.anchor) return undefined;
    this.#values.set(source.anchor, value);
    return `&${source.anchor}`;
  }

  /** The text of a `<<` entry's value and the fields that it would now bring in, if it names only known anchors. */
  merge(entry: Entry): { text: string; fields: Map<string, Json> } | undefined {
    const names = entry.alias
      ? [entry.alias]
      : Array.isArray(entry.value)
        ? entry.children.map(({ alias }) => alias)
        : [];
    const maps = names.map((name) => this.#values.get(name ?? "")).filter(isObject);
    if (names.length === 0 || maps.length < names.length) return undefined;
    const text = names.map((name) => `*${name}`).join(", ");
    return { text: entry.alias ? text : `[${text}]`, fields: new Map(maps.toReversed().flatMap(Object.entries)) };
  }
}
