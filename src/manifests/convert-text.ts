import { isConversionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";
import { isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { listItems } from "../files/resources.ts";
import {
  type ConvertSettings,
  conversionOf,
  convertObject,
  misspeltKind,
  objectName,
  splitApiVersion,
} from "./convert-object.ts";
import type { Follow } from "./rewrite/pairing.ts";
import { type Change, type Remark, type RewrittenText, rewriteText } from "./rewrite/text.ts";

export interface ConvertedText extends RewrittenText {
  /** How many objects are of the function's kinds. */
  readonly matched: number;
}

/** Converts the objects of the function's kinds in one document: the document itself, or the items of a list. */
async function convertDocument(document: Json, settings: ConvertSettings, onMatch: () => void): Promise<Change> {
  const remarks: Remark[] = [];
  const follows = new Map<string, Follow | undefined>();

  async function visitList(list: JsonObject, at: Path): Promise<Json> {
    const type = { apiVersion: list.apiVersion ?? null, kind: String(list.kind).replace(/List$/, "") };
    const conversion = conversionOf(type, settings);
    // As in kubectl, the items of a typed list may leave their type out.
    const typed = (item: Json): Json =>
      conversion && isObject(item) && !item.kind && !item.apiVersion ? { ...type, ...item } : item;
    const items = await visit((list.items as Json[]).map(typed), [...at, "items"]);
    const { version } = splitApiVersion(settings.to);
    const converts = conversion?.versions.includes(version);
    return { ...list, items, ...(converts && { apiVersion: `${conversion?.group}/${version}` }) };
  }

  async function visit(value: Json, at: Path): Promise<Json> {
    if (Array.isArray(value)) {
      const items: Json[] = [];
      for (const [index, item] of value.entries()) items.push(await visit(item, [...at, index]));
      return items;
    }
    if (!isObject(value)) return value;
    const conversion = conversionOf(value, settings);
    if (!conversion && listItems(value)) return visitList(value, at);
    if (conversion) onMatch();
    try {
      const change = conversion ? await convertObject(conversion, value, settings) : misspeltKind(value, settings);
      for (const { level, path, message } of change.remarks)
        remarks.push({ level, path: [...at, ...path], message: `${objectName(value)}: ${message}` });
      follows.set(formatPath(at), change.follow);
      return change.value;
    } catch (error) {
      if (!isConversionError(error)) throw error;
      remarks.push({ level: "error", path: at, message: error.message });
      return value;
    }
  }

  const follow: Follow = (path) => {
    const depth = path.findIndex((_, length) => follows.has(formatPath(path.slice(0, length))));
    const at = path.slice(0, Math.max(0, depth));
    const inner = follows.get(formatPath(at))?.(path.slice(at.length));
    return inner?.map((rest) => [...at, ...rest]) ?? [path];
  };
  return { value: await visit(document, []), remarks, follow };
}

/** Converts the text of one file. It throws if that is not YAML or JSON; an object that fails is a message. */
export async function convertText(text: string, name: string, settings: ConvertSettings): Promise<ConvertedText> {
  let matched = 0;
  const rewritten = await rewriteText(text, name, (document) => convertDocument(document, settings, () => matched++));
  return { ...rewritten, matched };
}
