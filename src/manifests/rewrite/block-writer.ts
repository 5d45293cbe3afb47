import { equal, isObject } from "../../core/json/value.ts";
import { formatScalar } from "../../files/yaml-scalars.ts";
import { keyText, type Layout, leafText } from "../../files/yaml-text.ts";
import { type CommentLine, type Comments, descendants, type Entry, hasComments, type Place } from "./entry.ts";
import { flowText } from "./flow-writer.ts";
import { Anchors, requoted, shiftLines, unchangedSource, writtenKey } from "./spelling.ts";
import { commentLines } from "./stray-comments.ts";

function spaces(count: number): string {
  return " ".repeat(Math.max(0, count));
}

function firstWritten(entry: Entry): Entry | undefined {
  return entry.merges[0] ?? entry.children[0];
}

/** Whether the collection was in brackets and can stay there: brackets have no room for the comments of its fields. */
export function staysInBrackets(place: Place): boolean {
  if (place.source?.form !== "flow" || place.source.children.length === 0) return false;
  for (const inner of descendants(place)) if (hasComments(inner)) return false;
  return true;
}

/** Writes places as indented YAML. Each line ends in a line feed. */
export class BlockWriter {
  readonly #layout: Layout;
  /** Whether to write the plainest style. A block scalar can take in a blank line or a comment that comes to follow it. */
  readonly #careful: boolean;
  readonly #anchors = new Anchors();

  constructor(layout: Layout, careful: boolean) {
    this.#layout = layout;
    this.#careful = careful;
  }

  flow(place: Place, column: number): string {
    return flowText(place, spaces(column), {
      json: false,
      indent: spaces(this.#layout.indent),
      anchors: this.#anchors,
    });
  }

  comments(lines: readonly CommentLine[], column: number): string {
    const line = ({ shift, text }: CommentLine): string => {
      if (text.trim() === "") return this.#careful ? "" : `${text}\n`;
      return `${spaces(column + (this.#careful ? 0 : shift))}${text}\n`;
    };
    return lines.map(line).join("");
  }

  children(parent: Place, column: number): string {
    const merges = [...(parent.source?.merges ?? [])];
    const merged = new Set<Place>();
    let text = "";
    for (const [index, child] of parent.children.entries()) {
      while (merges[0] && merges[0].offset <= (child.source?.offset ?? Number.POSITIVE_INFINITY)) {
        text += this.#merge(merges.shift() as Entry, parent, index, merged, column);
      }
      if (!merged.has(child)) text += this.#entry(child, column);
    }
    return text + this.comments(merges.flatMap(commentLines), column);
  }

  /** Keeps a `<<` if it adds no field and overrides none above it. `merged` gains the fields that it stands for. */
  #merge(entry: Entry, parent: Place, index: number, merged: Set<Place>, column: number): string {
    const merge = this.#careful || !isObject(parent.value) ? undefined : this.#anchors.merge(entry);
    const later = parent.children.slice(index).filter(({ name }) => merge?.fields.has(String(name)));
    if (!merge || later.length < merge.fields.size || later.some((field) => merged.has(field))) {
      return this.comments(commentLines(entry), column);
    }
    for (const field of later) {
      const same = equal(merge.fields.get(String(field.name)), field.value);
      if (same && (field.source?.inherited ?? true) && !hasComments(field)) merged.add(field);
    }
    return this.#framed(entry, column, `${spaces(column)}<<: ${merge.text}${entry.beside}\n`);
  }

  #framed({ above, below }: Comments, column: number, text: string): string {
    return this.comments(above, column) + text + this.comments(below, column);
  }

  #entry(place: Place, column: number): string {
    const written = writtenKey(place);
    const key = typeof place.name === "number" ? "-" : written ? `${written}:` : keyText(place.name, column);
    const head = spaces(column) + key;
    const leaf = this.#leaf(place, column);
    if (leaf === undefined) return this.#framed(place, column, this.#block(place, head, column));
    // The comment of a block scalar follows its header.
    const end = /^\s*(?:[&!]\S* )*[|>]/.test(leaf) ? `${leaf}\n`.indexOf("\n", leaf.search(/\S/)) : leaf.length;
    return this.#framed(place, column, `${head}${leaf.slice(0, end)}${place.beside}${leaf.slice(end)}\n`);
  }

  /** What follows the colon or dash, unless the value takes lines of fields or items. */
  #leaf(place: Place, column: number): string | undefined {
    const alias = this.#anchors.alias(place);
    if (alias) return ` ${alias}`;
    const source = unchangedSource(place);
    const kept = source && !(this.#careful && source.text.includes("\n")) ? source : undefined;
    if (!kept && place.children.length > 0) {
      return !this.#careful && staysInBrackets(place) ? ` ${this.flow(place, column)}` : undefined;
    }
    const fresh =
      this.#careful && typeof place.value === "string"
        ? formatScalar(place.value)
        : leafText(place.value, column + this.#layout.indent).slice(0, -1);
    const text = kept?.text ?? requoted(place) ?? fresh;
    const words = [this.#anchors.declare(place), kept?.tag, text].filter(Boolean).join(" ");
    if (!kept) return ` ${words}`;
    return words && shiftLines((this.#careful ? " " : kept.gap) + words, column - kept.column);
  }

  #block(place: Place, head: string, column: number): string {
    const { source, name, beside } = place;
    const isItem = typeof name === "number";
    const isList = Array.isArray(place.value);
    const alike =
      source?.form === "block" && Array.isArray(source.value) === isList && typeof source.name === typeof name;
    const first = alike && !source.alias && !this.#careful ? firstWritten(source) : undefined;
    const usual = isItem ? 2 : isList ? this.#layout.listIndent : this.#layout.indent;
    const own = first && source && !first.inherited ? first.column - source.column : -1;
    const inner = column + (own >= (isList && !isItem ? 0 : 1) ? own : usual);
    const anchor = this.#anchors.declare(place);
    const body = this.children(place, inner);
    if (!isItem || anchor || beside.includes("#") || (first && source?.gap === "\n") || inner < column + 2) {
      return `${head}${anchor ? ` ${anchor}` : ""}${beside}\n${body}`;
    }
    // The first field shares the dash's line, so its comments go above the dash.
    const [lines = ""] = /^(?:[ \t]*(?:#[^\n]*)?\n)*/.exec(body) ?? [];
    return shiftLines(`\n${lines}`, column - inner).slice(1) + head + body.slice(lines.length + head.length);
  }
}
