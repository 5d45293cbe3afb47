import type { Path } from "../core/json/path.ts";
import { equal, type Json } from "../core/json/value.ts";
import { parsing } from "../files/faults.ts";
import { jsonDocuments } from "../files/json-documents.ts";
import { lineFinder } from "../files/lines.ts";
import { type YamlDocument, yamlDocuments } from "../files/yaml-documents.ts";
import { convertDocument } from "./convert-document.ts";
import type { ConvertSettings } from "./convert-object.ts";
import { entryFinder } from "./entry.ts";
import { outline } from "./outline.ts";
import { pairUp } from "./pairing.ts";
import { orderedValue, rewrite } from "./rewrite.ts";
import { keepStrayComments } from "./stray-comments.ts";

export interface Message {
  readonly level: "note" | "warning" | "error";
  /** It starts with the file and the line. */
  readonly text: string;
}

export interface ConvertedText {
  readonly json: boolean;
  /** The whole file, changed only where the objects changed. */
  readonly text: string;
  /** One for each document. */
  readonly values: readonly Json[];
  readonly messages: readonly Message[];
  /** How many objects are of the function's kinds. */
  readonly matched: number;
}

/** A document in the stretch of text that its ranges count from. */
interface Located {
  readonly document: YamlDocument;
  readonly stretch: string;
  readonly base: number;
}

/** JSON is YAML too, so the same parser tells where its fields are. */
function* locate(text: string, spans: readonly { start: number; end: number }[]): Generator<Located> {
  for (const { start, end } of spans) {
    const stretch = text.slice(start, end);
    for (const document of yamlDocuments(stretch, true)) yield { document, stretch, base: start };
  }
}

/** Converts the text of one file. It throws if that is not YAML or JSON; an object that fails is a message. */
export async function convertText(text: string, name: string, settings: ConvertSettings): Promise<ConvertedText> {
  const spans = parsing(text, name, () => jsonDocuments(text));
  const documents = locate(text, spans ?? [{ start: 0, end: text.length }]);
  const next = (): Located | undefined => parsing(text, name, () => documents.next().value);
  const lineOf = lineFinder(text);
  const result = { json: spans !== undefined, text: "", values: [] as Json[], messages: [] as Message[], matched: 0 };
  let copied = 0;
  for (let located = next(); located; located = next()) {
    const { document, stretch, base } = located;
    const converted = await convertDocument(document.value, settings);
    const changed = !equal(converted.value, document.value);
    result.matched += converted.matched;
    if (!changed) result.values.push(document.value);
    if (!changed && converted.findings.length + converted.failures.length === 0) continue;

    const written = outline(stretch, document);
    const { root, start, end } = written;
    const entryAt = entryFinder(root);
    const lineAt = (path: Path): number => lineOf(base + entryAt(path).offset);
    const say = (level: Message["level"], path: Path, message: string): void => {
      result.messages.push({
        level,
        text: `${name}:${lineAt(path)}: ${level === "warning" ? "warning: " : ""}${message}`,
      });
    };
    for (const { path, message, warning } of converted.findings.toSorted((a, b) => lineAt(a.path) - lineAt(b.path))) {
      say(warning ? "warning" : "note", path, message);
    }
    for (const { path, message } of converted.failures) say("error", path, message);
    if (!changed) continue;

    const pairs = pairUp(root, converted.value, converted.follow);
    keepStrayComments(root, pairs);
    result.values.push(orderedValue(pairs.root));
    const rewritten = rewrite(written, pairs.root, result.json);
    if (rewritten === undefined)
      say("error", [], "the result cannot be written in this style. Simplify the YAML here.");
    result.text += text.slice(copied, base + start) + rewritten;
    copied = base + end;
  }
  return { ...result, text: result.text + text.slice(copied) };
}
