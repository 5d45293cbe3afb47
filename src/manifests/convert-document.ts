import { isConversionError } from "../core/errors.ts";
import type { Path } from "../core/json/path.ts";
import { equal, getOwn, isObject, type Json, type JsonObject, withField } from "../core/json/value.ts";
import { listItems } from "../files/resources.ts";
import {
  type ConvertSettings,
  conversionOf,
  convertObject,
  misspeltKind,
  objectName,
  splitApiVersion,
} from "./convert-object.ts";
import type { Finding } from "./findings.ts";
import type { Follow } from "./pairing.ts";

export interface ConvertedDocument {
  readonly value: Json;
  /** Their paths start at the document. */
  readonly findings: readonly Finding[];
  readonly failures: readonly Omit<Finding, "warning">[];
  /** How many objects are of the function's kinds. */
  readonly matched: number;
  readonly follow: Follow;
}

function untouched(value: Json): ConvertedDocument {
  return { value, findings: [], failures: [], matched: 0, follow: (path) => [path] };
}

function otherKind(object: JsonObject, settings: ConvertSettings, at: Path): ConvertedDocument {
  const meant = misspeltKind(object, settings);
  if (!meant) return untouched(object);
  const message = `left as it is: the function knows it only as "kind: ${meant.kind}" with "apiVersion: ${meant.group}/VERSION", spelled exactly so.`;
  return {
    ...untouched(object),
    findings: [{ path: [...at, "kind"], message: `${objectName(object)}: ${message}`, warning: true }],
  };
}

async function convertItems(
  items: Json[],
  settings: ConvertSettings,
  at: Path,
  type?: JsonObject,
): Promise<ConvertedDocument> {
  const results: ConvertedDocument[] = [];
  for (const [index, item] of items.entries()) {
    // As in kubectl, the items of a typed list may leave their type out.
    const typed = type && isObject(item) && !item.kind && !item.apiVersion ? { ...type, ...item } : item;
    results.push(await convertDocument(typed, settings, [...at, index]));
  }
  return {
    value: results.map(({ value }) => value),
    findings: results.flatMap(({ findings }) => findings),
    failures: results.flatMap(({ failures }) => failures),
    matched: results.reduce((sum, { matched }) => sum + matched, 0),
    follow: ([index, ...rest]) => {
      const inner = rest.length === 0 ? [[]] : (results[index as number]?.follow(rest) ?? []);
      return inner.map((path) => [index as number, ...path]);
    },
  };
}

async function convertList(list: JsonObject, settings: ConvertSettings, at: Path): Promise<ConvertedDocument> {
  const type = { apiVersion: list.apiVersion ?? null, kind: String(list.kind).replace(/List$/, "") };
  const conversion = conversionOf(type, settings);
  const items = await convertItems(list.items as Json[], settings, [...at, "items"], conversion && type);
  const { version } = splitApiVersion(settings.to);
  const value = withField(list, "items", items.value);
  if (conversion?.versions.includes(version)) value.apiVersion = `${conversion.group}/${version}`;
  const follow: Follow = (path) =>
    path[0] === "items" && path.length > 1 ? items.follow(path.slice(1)).map((inner) => ["items", ...inner]) : [path];
  return { ...items, value, follow };
}

/** Converts the objects of the function's kinds in one document: the document itself, or the items of a list. */
export async function convertDocument(
  value: Json,
  settings: ConvertSettings,
  at: Path = [],
): Promise<ConvertedDocument> {
  if (Array.isArray(value)) return convertItems(value, settings, at);
  if (!isObject(value)) return untouched(value);
  const conversion = conversionOf(value, settings);
  if (!conversion) return listItems(value) ? convertList(value, settings, at) : otherKind(value, settings, at);
  try {
    const { object, findings, follow } = await convertObject(conversion, value, settings);
    const placed = findings.map(({ path, message, warning }) => ({
      path: [...at, ...path],
      message: `${objectName(value)}: ${message}`,
      warning,
    }));
    // A webhook's answer must have metadata, but a manifest that had none needs no empty one.
    const padded = getOwn(value, "metadata") === undefined && equal(object.metadata, {});
    return {
      value: padded ? withField(object, "metadata", undefined) : object,
      findings: placed,
      failures: [],
      matched: 1,
      follow,
    };
  } catch (error) {
    if (!isConversionError(error)) throw error;
    return { ...untouched(value), matched: 1, failures: [{ path: at, message: error.message }] };
  }
}
