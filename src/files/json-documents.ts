import { parseJson } from "../core/json/text.ts";
import { type Json, MAX_DEPTH } from "../core/json/value.ts";
import { duplicateKey, TextFault, TOO_DEEP } from "./faults.ts";

export interface JsonDocument {
  readonly value: Json;
  readonly start: number;
  readonly end: number;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at + 1;
}

/** Finds where each value starts and ends, and the duplicate keys that `JSON.parse` would pass over. */
function scan(text: string): JsonDocument[] | undefined {
  const documents: JsonDocument[] = [];
  const open: Set<string>[] = [];
  let fault: TextFault | undefined;
  let start = 0;
  let lastString = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === "{" || character === "[") {
      if (open.length === 0) start = at;
      if (open.push(new Set()) > MAX_DEPTH) throw new TextFault(at, TOO_DEEP);
    } else if (open.length === 0) {
      if (character.trim() !== "") return undefined;
    } else if (character === '"') {
      lastString = at;
      at = endOfString(text, at) - 1;
    } else if (character === ":") {
      const key: string = JSON.parse(text.slice(lastString, at));
      if (open.at(-1)?.has(key)) fault ??= new TextFault(lastString, duplicateKey(key));
      open.at(-1)?.add(key);
    } else if (character === "}" || character === "]") {
      open.pop();
      if (open.length === 0) documents.push({ value: parseJson(text.slice(start, at + 1)), start, end: at + 1 });
    }
  }
  if (open.length > 0 || documents.length === 0) return undefined;
  if (fault) throw fault;
  return documents;
}

/** The values of a JSON file, which may hold several as `jq` prints them. Undefined if the text is not JSON. */
export function jsonDocuments(text: string): JsonDocument[] | undefined {
  try {
    return scan(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
