// Changes the values in a YAML or JSON text, and keeps its comments and style. A document is read as an outline of
// entries (outline.ts), each place of the new value is paired with the entry that it came from (pairing.ts), and the
// places are written in the style of their entries (document.ts).

import type { Path } from "../../core/json/path.ts";
import { equal, type Json } from "../../core/json/value.ts";
import { lineFinder, parsing } from "../../files/faults.ts";
import { jsonDocuments } from "../../files/json-documents.ts";
import { yamlDocuments } from "../../files/yaml-documents.ts";
import { orderedValue, rewrite } from "./document.ts";
import { entryFinder } from "./entry.ts";
import { outline } from "./outline.ts";
import { type Follow, pairUp } from "./pairing.ts";
import { keepStrayComments } from "./stray-comments.ts";

/** Something about a place in a document that its author should hear of. It never holds a value. */
export interface Remark {
  /** A note tells what the conversion did, a warning is a likely mistake, and an error stops the file's conversion. */
  readonly level: "note" | "warning" | "error";
  readonly path: Path;
  readonly message: string;
}

/** What is to become of a value. Without `follow`, each place is taken to stay where it is. */
export interface Change {
  readonly value: Json;
  readonly remarks: readonly Remark[];
  readonly follow?: Follow;
}

/** A remark as it is printed, starting with the file and the line. */
export interface Message {
  readonly level: Remark["level"];
  readonly text: string;
}

export interface RewrittenText {
  readonly json: boolean;
  /** The whole file, changed only where the values changed. */
  readonly text: string;
  /** One for each document. */
  readonly values: readonly Json[];
  readonly messages: readonly Message[];
}

const UNWRITABLE = "the result cannot be written in this style. Simplify the YAML here.";

/** Gives each document of the text to `change`. It throws if the text is not YAML or JSON. */
export async function rewriteText(
  text: string,
  name: string,
  change: (value: Json) => Promise<Change>,
): Promise<RewrittenText> {
  const spans = parsing(text, name, () => jsonDocuments(text));
  // JSON is YAML too, so the same parser tells where its fields are. It takes one JSON value at a time.
  const documents = (function* () {
    for (const { start, end } of spans ?? [{ start: 0, end: text.length }]) {
      const stretch = text.slice(start, end);
      for (const document of yamlDocuments(stretch, true)) yield { document, stretch, base: start };
    }
  })();
  const next = () => parsing(text, name, () => documents.next().value);
  const lineOf = lineFinder(text);
  const result = { json: spans !== undefined, text: "", values: [] as Json[], messages: [] as Message[] };
  let copied = 0;
  for (let located = next(); located; located = next()) {
    const { document, stretch, base } = located;
    const { value, remarks: told, follow = (path: Path) => [path] } = await change(document.value);
    const remarks = [...told];
    const changed = !equal(value, document.value);
    if (!changed) result.values.push(document.value);
    if (!changed && remarks.length === 0) continue;

    const written = outline(stretch, document);
    if (changed) {
      const pairs = pairUp(written.root, value, follow);
      keepStrayComments(written.root, pairs);
      result.values.push(orderedValue(pairs.root));
      const rewritten = rewrite(written, pairs.root, result.json);
      if (rewritten === undefined) remarks.push({ level: "error", path: [], message: UNWRITABLE });
      result.text += text.slice(copied, base + written.start) + rewritten;
      copied = base + written.end;
    }
    const entryAt = entryFinder(written.root);
    const lines = remarks.map((remark) => ({ ...remark, line: lineOf(base + entryAt(remark.path).offset) }));
    for (const { level, line, message } of lines.sort((a, b) => a.line - b.line)) {
      result.messages.push({ level, text: `${name}:${line}: ${level === "warning" ? "warning: " : ""}${message}` });
    }
  }
  return { ...result, text: result.text + text.slice(copied) };
}
