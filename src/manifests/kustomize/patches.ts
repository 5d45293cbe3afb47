import { withEffects } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { schemaAt } from "../../core/crd/schema.ts";
import {
  formatPath,
  isSelector,
  isWildcard,
  type Path,
  type Step,
  selectorOf,
  selectorStep,
  withoutSelectors,
} from "../../core/json/path.ts";
import { eachLeaf, getAt, putAt, removeAt } from "../../core/json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject, withField } from "../../core/json/value.ts";
import { type ConvertSettings, convertObject, splitApiVersion } from "../convert-object.ts";
import type { Change, Remark } from "../rewrite/text.ts";

// Converts the parts of objects that a kustomization holds. A part gets no filled values, which would override its base's.

/** The objects that a patch applies to. */
export interface Subject {
  readonly conversion: Conversion;
  readonly from: string;
}

type Operations = Change & { readonly value: Json[] };

const BY_HAND = "Convert this patch by hand, together with the objects that it applies to.";

const partial = new WeakMap<Conversion, Conversion>();

function convertPart({ conversion, from }: Subject, body: JsonObject, settings: ConvertSettings): Promise<Change> {
  if (!partial.has(conversion)) {
    partial.set(
      conversion,
      withEffects(conversion, (effect) => (effect.effect === "supply" && !effect.derived ? [] : effect)),
    );
  }
  const object = { ...body, apiVersion: `${conversion.group}/${from}`, kind: conversion.kind };
  const preserve = settings.preserve === false ? false : undefined;
  return convertObject(partial.get(conversion) as Conversion, object, { ...settings, preserve, isPart: true });
}

/** The places of the new version that stand for exactly this one; undefined if a codec or a changed list is in the way. */
function counterpartsOf({ conversion, from }: Subject, to: string, path: Path): Path[] | undefined {
  const found = conversion.translate(from, to, path);
  const isPlain = found.every(
    (one) =>
      one.exact && !one.path.some(isWildcard) && one.path.filter(isSelector).length <= path.filter(isSelector).length,
  );
  return found.length > 0 && isPlain ? found.map((one) => one.path) : undefined;
}

function noCounterpart(at: Path, path: Path, to: string): Remark {
  return { level: "error", path: at, message: `no single place of ${to} stands for ${formatPath(path)}. ${BY_HAND}` };
}

/** A strategic merge patch, in which a null deletes a field and a key such as `$patch` directs the merge. */
export async function convertMergePatch(
  subject: Subject,
  patch: JsonObject,
  settings: ConvertSettings,
): Promise<Change> {
  const { version: to } = splitApiVersion(settings.to);
  const orders: Path[] = [];
  eachLeaf(patch, (value, path) => {
    if ((value === null && typeof path.at(-1) === "string") || path.at(-1) === "$patch") orders.push([...path]);
  });
  const change = await convertPart(subject, removeAt(patch, orders), settings);
  const remarks = [...change.remarks];
  let value = change.value;
  for (const path of orders) {
    const tail = path.at(-1) === "$patch" ? ["$patch"] : [];
    const field = path.slice(0, path.length - tail.length);
    const places = field.length === 0 ? [[]] : counterpartsOf(subject, to, field);
    if (!places) remarks.push(noCounterpart(path, field, to));
    for (const place of places ?? []) value = putAt(value, [...place, ...tail], getAt(patch, path) as Json);
  }
  // Beside a target, the patch's own type is arbitrary.
  const hasOwnType = patch.apiVersion === `${subject.conversion.group}/${subject.from}`;
  const typed = hasOwnType ? (value as JsonObject) : withField(value as JsonObject, "apiVersion", patch.apiVersion);
  return { value: withField(typed, "kind", patch.kind), remarks, follow: change.follow };
}

/** Reads the steps of a path, in which only the schema tells an index from a key. */
function readSteps({ conversion, from }: Subject, names: readonly string[]): Path {
  const path: Step[] = [];
  for (const name of names) {
    const isList = schemaAt(conversion.schema(from), withoutSelectors(path))?.type === "array";
    const [, field, value] = /^\[(.+?)=(.*)\]$/.exec(name) ?? [];
    if (isList && field !== undefined) path.push(selectorStep({ field, value: value as string }));
    else path.push(isList && /^(?:\d+|-)$/.test(name) ? Number(name.replace("-", "0")) : name);
  }
  return path;
}

/** One operation of a JSON patch gives one for each place that its own became. */
async function convertOperation(
  subject: Subject,
  operation: JsonObject,
  settings: ConvertSettings,
): Promise<Operations> {
  const { version: to } = splitApiVersion(settings.to);
  const read = (pointer: Json | undefined): Path =>
    readSteps(
      subject,
      String(pointer)
        .split("/")
        .slice(1)
        .map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~")),
    );
  const pointer = (place: Path, original: Json | undefined): string =>
    place
      .map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`)
      .join("")
      .replace(/\/0$/, String(original).endsWith("/-") ? "/-" : "/0");
  const path = read(operation.path);
  const first = (place: Path): Path => place.map((step) => (typeof step === "number" ? 0 : step));
  const refusal = (about: Path): Operations => ({ value: [operation], remarks: [noCounterpart(["path"], about, to)] });
  let places = counterpartsOf(subject, to, path);
  if (path[0] === "metadata" && !places) return { value: [operation], remarks: [] };
  const [source] = operation.from === undefined ? [] : (counterpartsOf(subject, to, read(operation.from)) ?? []);
  if (operation.from !== undefined && !source) return refusal(read(operation.from));
  const moved = (place: Path): JsonObject => ({
    ...operation,
    path: pointer(place, operation.path),
    ...(source && { from: pointer(source, operation.from) }),
  });
  if ((operation.value ?? null) === null) return places ? { value: places.map(moved), remarks: [] } : refusal(path);

  const change = await convertPart(subject, putAt({}, first(path), operation.value as Json) as JsonObject, settings);
  const remarks = change.remarks.map((remark): Remark => ({ ...remark, path: ["value"] }));
  if (remarks.some(({ level }) => level === "error")) return { value: [operation], remarks };
  if (!places) {
    // No rule moves this field, so it goes where an author's code puts it, or is dropped.
    const written: Path[] = [];
    eachLeaf(change.value, (leaf, place) => typeof leaf !== "object" && place.length > 1 && written.push([...place]));
    if ([path, ...written].flat().some((step) => typeof step === "number")) return refusal(path);
    places = written;
  }
  const value = places.map((place) => ({ ...moved(place), value: getAt(change.value, first(place)) as Json }));
  return value.some((one) => one.value === undefined) ? refusal(path) : { value, remarks };
}

/** A list of operations, or a merge patch. */
export async function convertPatch(subject: Subject, patch: Json, settings: ConvertSettings): Promise<Change> {
  if (isObject(patch)) return convertMergePatch(subject, patch, settings);
  if (!Array.isArray(patch)) return { value: patch, remarks: [] };
  const [value, remarks, starts]: [Json[], Remark[], number[]] = [[], [], []];
  for (const [index, operation] of patch.entries()) {
    const change = isObject(operation)
      ? await convertOperation(subject, operation, settings)
      : { value: [operation], remarks: [] };
    starts.push(value.length);
    value.push(...change.value);
    remarks.push(...change.remarks.map((remark) => ({ ...remark, path: [index, ...remark.path] })));
  }
  return {
    value,
    remarks,
    follow: ([index, ...rest]) => [index === undefined ? [] : [starts[index as number] as number, ...rest]],
  };
}

/** The `fieldPath` of a replacement, such as `spec.ports.[name=web].port`. One that cannot be followed stays as it is. */
export function convertFieldPath(subject: Subject, text: Json, to: string): Json {
  const path = readSteps(subject, String(text).match(/\[[^\]]*\]|[^.]+/g) ?? []);
  const [place, ...others] = counterpartsOf(subject, to, path) ?? [];
  if (!place || others.length > 0 || equal([...place], [...path])) return text;
  const spell = (step: Step): string => {
    const selector = selectorOf(step);
    return selector ? `[${selector.field}=${selector.value}]` : String(step);
  };
  return place.map(spell).join(".");
}

/** The kind and version that a patch declares for itself, in the form of a target. */
export function ownTarget(patch: Json): JsonObject {
  const { group = "", version } = splitApiVersion(String(getOwn(patch, "apiVersion") ?? ""));
  return { group, version, kind: getOwn(patch, "kind") ?? "", name: getAt(patch, ["metadata", "name"]) ?? "" };
}
