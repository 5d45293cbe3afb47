import type { Json } from "../core/json/value.ts";
import { formatScalar, isPrintable } from "./yaml-scalars.ts";

export interface Layout {
  /** The spaces by which a map's fields lie deeper than its key. */
  readonly indent: number;
  /** The same for a list's dashes. */
  readonly listIndent: number;
}

/** As kubectl and controller-gen print. */
export const KUBECTL_LAYOUT: Layout = { indent: 2, listIndent: 0 };

/** YAML allows a longer key only after a question mark. */
const MAX_PLAIN_KEY = 1000;

function literalBlock(text: string, margin: string): string | undefined {
  // Text that starts with a blank, or has blanks at a line's end, would not survive a reader's guess or an editor.
  if (!text.includes("\n") || !isPrintable(text) || /^\s|[ \t](?:\n|$)|\n\n$/.test(text)) return undefined;
  const lines = text.replace(/\n$/, "").split("\n");
  return `|${text.endsWith("\n") ? "" : "-"}\n${lines.map((line) => `${line && margin + line}\n`).join("")}`;
}

/** Whether the value is written as lines of fields or items. */
function isBlock(value: Json): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** A value that is not a block, up to and with its last line feed. `column` is that of the lines of a long text. */
export function leafText(value: Json, column: number): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "[]\n" : "{}\n";
  return (typeof value === "string" && literalBlock(value, " ".repeat(column))) || `${formatScalar(value)}\n`;
}

export function keyText(key: string, column: number): string {
  const text = formatScalar(key);
  return text.length > MAX_PLAIN_KEY ? `? ${text}\n${" ".repeat(column)}:` : `${text}:`;
}

/** The whole lines of a value whose keys or dashes stand at this column. */
export function blockText(value: Json, column: number, layout: Layout): string {
  const margin = " ".repeat(column);
  if (!isBlock(value)) return margin + leafText(value, column + layout.indent);
  if (Array.isArray(value)) {
    const itemText = (item: Json): string =>
      isBlock(item) ? blockText(item, column + 2, layout).slice(column + 2) : leafText(item, column + 2);
    return value.map((item) => `${margin}- ${itemText(item)}`).join("");
  }
  return Object.entries(value as object)
    .map(([key, field]: [string, Json]) => {
      const head = margin + keyText(key, column);
      if (!isBlock(field)) return `${head} ${leafText(field, column + layout.indent)}`;
      return `${head}\n${blockText(field, column + (Array.isArray(field) ? layout.listIndent : layout.indent), layout)}`;
    })
    .join("");
}
