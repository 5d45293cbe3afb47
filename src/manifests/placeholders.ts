import { effectsOf, namedByCode } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { acceptsType, type Schema, schemaAt } from "../core/crd/schema.ts";
import { differences } from "../core/json/diff.ts";
import { formatPath, matchesPrefix, type Path } from "../core/json/path.ts";
import { stringifyJson } from "../core/json/text.ts";
import { eachLeaf, getAt, putAt } from "../core/json/tree.ts";
import { equal, type Json, type JsonObject } from "../core/json/value.ts";
import { withoutPreserved } from "../core/preserve/stored/annotations.ts";
import { type CodecDefinition, mapsMembers } from "../core/rules/codecs/definition.ts";
import type { Place } from "../core/rules/effects.ts";
import type { Remark } from "./rewrite/text.ts";

// A placeholder stands for a value that Helm, envsubst, Flux or the like put in later. It may be moved, and no more.

const PLACEHOLDER =
  /\{\{.*\}\}|\$\{[A-Za-z_][\w.]*(?:(?::?[-=?+]|[#%/^,]|:\d)[^}]*)?\}|^\$\(?[A-Z_][A-Z\d_]*\)?$|<path:[^>]+>/s;
/** Texts that the codecs and common code treat in different ways. */
const TEXTS = ["stand-in", "90m", "4711", "a b,c:d/v1", "true"];

/** An object in which the rules can run, and the way from its result to that of the real one. */
export interface StandIns {
  readonly object: JsonObject;
  readonly remarks: readonly Remark[];
  /** The places of the source, and of the result, that hold a placeholder. Nothing is known of their values. */
  readonly inSource: readonly Path[];
  readonly inResult: readonly Path[];
  putBack(result: JsonObject): JsonObject;
}

/** Values that the placeholder may stand for; none where that is a list or an object. */
function standInsFor(schema: Schema | undefined, text: string): Json[] {
  if (schema?.enum) return schema.enum.length > 1 ? [...schema.enum] : [...schema.enum, text];
  const all = [text, ...TEXTS, 7, 53, 0, true, false];
  return all.filter((value) =>
    schema && schema.type !== "any" ? acceptsType(schema, value) : typeof value === "string",
  );
}

function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

function placesWith(object: JsonObject, test: (value: Json) => boolean): Path[] {
  const found: Path[] = [];
  eachLeaf(object, (value, path) => test(value) && found.push([...path]));
  return found;
}

function codecsOn(conversion: Conversion, from: string, to: string, path: Path): CodecDefinition[] {
  return conversion.translate(from, to, path).flatMap((one) => one.codecs);
}

/** YAML in a text and the same YAML in the manifest take a variable's value alike. */
function isYamlText({ name }: CodecDefinition): boolean {
  return name === "yamlText";
}

/** Whether a codec, a test or an author's code reads a value, and so may treat one that no stand-in is like in its own way. */
function isLookedAt(conversion: Conversion, from: string, to: string, path: Path): boolean {
  const schema = schemaAt(conversion.schema(from), path);
  if (schema?.enum || schema?.type === "boolean") return false;
  const tested = [
    ...effectsOf(conversion, "remove", from, to).filter(({ when }) => when),
    ...effectsOf(conversion, "pair", from, to).flatMap((pair) => (pair.when ? pair.from : [])),
  ];
  const isIn = (place: Place): boolean =>
    conversion.translate(from, place.version, path).some((one) => matchesPrefix(one.path, place.path));
  const isRead = (codec: CodecDefinition): boolean => !mapsMembers(codec) && !isYamlText(codec);
  return (
    codecsOn(conversion, from, to, path).some(isRead) || tested.some(isIn) || namedByCode(conversion, from, to)(path)
  );
}

/** The offset of a placeholder that has gained or lost its quotes, which decide the type of what is put in its place. */
export function requotedPlaceholder(before: string, after: string): number | undefined {
  const uses = (text: string): RegExpExecArray[] => [
    ...text.matchAll(/(?<=[-:[,] *)(["']?)(\$\{[^}\n]*\})\1(?= *(?:[,\]}#]|$))/gm),
  ];
  const isQuoted = ([, quote]: RegExpExecArray): boolean => quote !== "";
  const old = uses(before);
  const sources = uses(after).map((use) => ({ use, own: old.filter((one) => one[2] === use[2]) }));
  return sources.find(({ use, own }) => own.length > 0 && !own.some((one) => isQuoted(one) === isQuoted(use)))?.own[0]
    ?.index;
}

export function withoutStandIns(object: JsonObject): StandIns {
  return { object, remarks: [], inSource: [], inResult: [], putBack: (result) => result };
}

/** Finds where each placeholder goes by converting with several values in its place. Nothing else may depend on them. */
export async function withStandIns(
  conversion: Conversion,
  source: JsonObject,
  to: string,
  preserves: boolean,
): Promise<StandIns> {
  const from = String(source.apiVersion).replace(/.*\//, "");
  const schema = conversion.schema(from);
  const found = placesWith(source, (value) => typeof value === "string" && PLACEHOLDER.test(value)).map((path) => {
    const text = getAt(source, path) as string;
    return { path, text, values: standInsFor(schemaAt(schema, path), text) };
  });
  const object = found.reduce(
    (made, { path, text, values }) => putAt(made, path, values[0] ?? text) as JsonObject,
    source,
  );
  const remarks: Remark[] = [];
  const refuse = (path: Path, cause: string): void => {
    const ways = "Convert this file by hand, or pass --rendered if that is plain text.";
    remarks.push({ level: "error", path, message: `${formatPath(path)} holds a placeholder, ${cause}. ${ways}` });
  };
  const keys = new Map<string, Path>();
  eachLeaf(source, (_, path) => {
    const depth = path.findIndex(
      (step, at) => PLACEHOLDER.test(String(step)) && !schemaAt(schema, path.slice(0, at + 1)),
    );
    if (depth >= 0) keys.set(formatPath(path.slice(0, depth + 1)), path.slice(0, depth + 1));
  });
  for (const path of keys.values()) refuse(path, "which may stand for a field that the rules change");

  const targets: [Path, string][] = [];
  for (const { path, text, values } of found) {
    const tried = values.length > 0 ? values : [text, `${text} `];
    const variants = tried.map((value) => putAt(object, path, value) as JsonObject);
    const results = await conversion.convertAll(variants, to, { preserve: false }).catch(() => []);
    const [first = {}, ...others] = results.map((result: JsonObject) => withoutPreserved(result));
    const changes = others.flatMap((other, index) =>
      differences(first, other, "byIndex").map((change) => ({ ...change, value: tried[index + 1] })),
    );
    const places = [...new Map(changes.map((change) => [formatPath(change.path), change.path])).values()];
    const isOnlyMoved =
      results.length > 0 &&
      changes.length === places.length * others.length &&
      changes.every(({ before, after, value }) => equal(before, tried[0]) && equal(after, value));
    const variables = text.includes("{{") ? [] : (text.match(/\$\{[^}]*\}/g) ?? []);
    const isInYaml = codecsOn(conversion, from, to, path).some(isYamlText) && tried[0] === text;
    const survives =
      variables.length > 0 &&
      variables.every((one) => count(stringifyJson(first), one) >= count(stringifyJson(object), one));
    if (isInYaml && survives && !isLookedAt(conversion, from, to, path)) continue;
    const isSameStructure = (place: Path): boolean => schemaAt(conversion.schema(to), place) === schemaAt(schema, path);
    if (!isOnlyMoved || isInYaml || isLookedAt(conversion, from, to, path)) {
      refuse(path, "and the rules do more with that value than move it");
    } else if (preserves && places.length === 0 && tried[0] !== text) refuse(path, "which no annotation can stand for");
    else if (values.length === 0 && (places.length === 0 || !places.every(isSameStructure))) {
      refuse(path, "which stands for a structure that the rules may change");
    } else targets.push(...places.map((place): [Path, string] => [place, text]));
  }
  return {
    object,
    remarks,
    inSource: found.map(({ path }) => path),
    inResult: targets.map(([place]) => place),
    putBack: (result) => targets.reduce((made, [place, text]) => putAt(made, place, text) as JsonObject, result),
  };
}
