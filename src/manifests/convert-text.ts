import type { Conversion } from "../core/convert/types.ts";
import { isConversionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";
import { getAt } from "../core/json/tree.ts";
import { isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { lineFinder } from "../files/faults.ts";
import { listItems } from "../files/resources.ts";
import {
  type ConvertSettings,
  conversionOf,
  convertObject,
  misspeltKind,
  objectName,
  splitApiVersion,
} from "./convert-object.ts";
import { requotedPlaceholder } from "./placeholders.ts";
import type { Follow } from "./rewrite/pairing.ts";
import { type Change, type Remark, type RewrittenText, rewriteText } from "./rewrite/text.ts";
import { encryptionIn, mayNeedConverting, templateIn } from "./whole-file.ts";

export interface ConvertedText extends RewrittenText {
  /** How many objects are of the function's kinds. */
  readonly matched: number;
  /** Those of them that change their version. */
  readonly moved: readonly { readonly conversion: Conversion; readonly from: string; readonly name: string }[];
}

/** Converts the objects of the function's kinds in one document: the document itself, or the items of a list. */
async function convertDocument(
  document: Json,
  settings: ConvertSettings,
  onMatch: (object: JsonObject, conversion: Conversion) => void,
): Promise<Change> {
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
    if (conversion) onMatch(value, conversion);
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

/**
 * Converts the text of one file. It throws if that is not YAML or JSON; an object that fails is a message. A file that
 * was `found` in a folder may be a template of other kinds, and is then passed over.
 */
export async function convertText(
  text: string,
  name: string,
  settings: ConvertSettings,
  found: boolean = false,
): Promise<ConvertedText> {
  const { version } = splitApiVersion(settings.to);
  const objects: ConvertedText["moved"][number][] = [];
  const onMatch = (object: JsonObject, conversion: Conversion): void => {
    const from = splitApiVersion(String(object.apiVersion)).version;
    objects.push({ conversion, from, name: String(getAt(object, ["metadata", "name"])) });
  };
  const untouched = { json: false, text, values: [], messages: [], matched: 0, moved: [] };
  const isOtherTemplate = found && text.includes("{{") && !mayNeedConverting(text, settings.conversions, version);
  const rewritten = await rewriteText(text, name, (document) => convertDocument(document, settings, onMatch)).catch(
    (error) => {
      if (!isOtherTemplate) throw error;
    },
  );
  if (!rewritten) return untouched;
  const moved = objects.filter(({ conversion, from }) => from !== version && conversion.versions.includes(version));
  const result = { ...rewritten, matched: objects.length, moved };
  const encryption = encryptionIn(text);
  const obstacle = encryption ?? (settings.rendered ? undefined : templateIn(text));
  if (obstacle && (moved.length > 0 || rewritten.text !== text)) {
    return { ...untouched, messages: [{ level: "error", text: `${name}:${obstacle.line}: ${obstacle.cause}` }] };
  }
  const requoted = settings.rendered || rewritten.text === text ? undefined : requotedPlaceholder(text, rewritten.text);
  if (requoted !== undefined) {
    const cause = "this placeholder would gain or lose its quotes, and with them its type. Convert this file by hand.";
    return { ...untouched, messages: [{ level: "error", text: `${name}:${lineFinder(text)(requoted)}: ${cause}` }] };
  }
  if (!encryption) return result;
  // Nothing can be said of encrypted values, and the kind may be one of them.
  const hidesKind = /^\s*"?kind"?: *"?ENC\[/m.test(text);
  const warning = `${name}:${encryption.line}: warning: left as it is, since its kind is encrypted. Decrypt it to see whether it needs converting.`;
  return { ...result, messages: hidesKind ? [{ level: "warning", text: warning }] : [] };
}
