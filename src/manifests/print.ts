import { stringifyJson } from "../core/json/text.ts";
import { listItems } from "../files/resources.ts";
import { stringifyYaml } from "../files/write.ts";
import type { ConvertedText } from "./convert-text.ts";

const SEPARATOR = /^---(?=\s|$)/m;

function hasContent(text: string): boolean {
  return /^[ \t]*[^\s#]/m.test(text.replace(/^\.\.\.[ \t]*$/gm, ""));
}

/** Leaves out the separators of empty documents, which some readers take for null objects. Their comments stay. */
function withoutEmptyDocuments(text: string): string {
  const parts = text.split(SEPARATOR);
  if (parts.slice(1).every(hasContent)) return text;
  const documents: string[] = [];
  let comments = "";
  for (const part of parts.map((whole) => whole.replace(/^[ \t]*\n?/, (blank) => (whole === parts[0] ? blank : "")))) {
    if (hasContent(part)) documents.push(comments + part);
    comments = hasContent(part) ? "" : comments + (part.match(/^[ \t]*#.*\n/gm)?.join("") ?? "");
  }
  return documents.join("---\n") + comments;
}

/** The files as one stream of YAML documents. */
export function printYaml(files: readonly ConvertedText[]): string {
  let stream = "";
  for (const { json, text, values } of files.filter((file) => file.values.length > 0)) {
    const ended = text.endsWith("\n") ? text : `${text}\n`;
    const yaml = json ? values.map(stringifyYaml).join("---\n") : withoutEmptyDocuments(ended);
    const [first = ""] = yaml.split(SEPARATOR, 1);
    stream += stream !== "" && hasContent(first) ? `---\n${yaml}` : yaml;
  }
  return stream;
}

/** One document as it is, and several as one `List`, which is how kubectl prints them. */
export function printJson(files: readonly ConvertedText[]): string {
  const values = files.flatMap((file) => file.values);
  const items = values.flatMap((value) => listItems(value) ?? value);
  const single = values.length === 1 && !Array.isArray(values[0]);
  return `${stringifyJson(single ? values[0] : { apiVersion: "v1", kind: "List", items }, 2)}\n`;
}
