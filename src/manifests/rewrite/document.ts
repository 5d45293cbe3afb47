import { equal, isObject, type Json, type JsonObject, setOwn } from "../../core/json/value.ts";
import { yamlDocuments } from "../../files/yaml-documents.ts";
import { KUBECTL_LAYOUT, type Layout } from "../../files/yaml-text.ts";
import { BlockWriter, staysInBrackets } from "./block-writer.ts";
import { descendants, type Entry, type Place } from "./entry.ts";
import { flowText } from "./flow-writer.ts";
import type { Outline } from "./outline.ts";
import { Anchors } from "./spelling.ts";

/** The indentation that the document uses, for the parts that are new. */
function layoutOf(root: Entry): Layout {
  const blocks = [...descendants(root)].filter(
    ({ form, name, alias, merges }) => form === "block" && typeof name === "string" && !alias && merges.length === 0,
  );
  const [indent = KUBECTL_LAYOUT.indent, listIndent] = [false, true].map((list) => {
    const entry = blocks.findLast(({ value }) => Array.isArray(value) === list);
    return entry?.children[0] && entry.children[0].column - entry.column;
  });
  return { indent: Math.max(1, indent), listIndent: Math.max(0, listIndent ?? KUBECTL_LAYOUT.listIndent) };
}

function readsAs(text: string, value: Json): boolean {
  try {
    const [document, ...others] = yamlDocuments(text);
    return others.length === 0 && equal(document?.value, value);
  } catch {
    return false;
  }
}

function yamlText(source: Entry, root: Place, careful: boolean): string {
  const writer = new BlockWriter(layoutOf(source), careful);
  if (!careful && staysInBrackets(root)) return writer.flow(root, 0);
  const column = source.form === "block" ? source.column : 0;
  const text =
    writer.comments(root.above, column) + writer.children(root, column) + writer.comments(root.below, column);
  // Brackets may have started on the line of a `---`, where fields cannot.
  return (source.column > column ? "\n" : "") + text.slice(0, -1);
}

/**
 * The text that replaces a document's own, in its author's style and without the last line feed.
 * It is read back first, so that a fault in the styling can never change what a cluster gets: the
 * result is undefined if even the plainest style reads as something else.
 */
export function rewrite({ root: source, tail }: Outline, root: Place, json: boolean): string | undefined {
  const indent = /\n([ \t]+)/.exec(source.text)?.[1] ?? "  ";
  for (const careful of [false, true]) {
    const text = json ? flowText(root, "", { json, indent, anchors: new Anchors() }) : yamlText(source, root, careful);
    if (readsAs(text + tail, root.value)) return text;
  }
  return undefined;
}

/** The value with its fields in the order of the source. */
export function orderedValue({ value, children }: Place): Json {
  if (Array.isArray(value)) return children.map(orderedValue);
  if (!isObject(value)) return value;
  const object: JsonObject = {};
  for (const child of children) setOwn(object, String(child.name), orderedValue(child));
  return object;
}
