import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { formatPath, ITEM, matchesPrefix, type Path } from "../../core/json/path.ts";
import { mapsMembers } from "../../core/rules/codecs/structure.ts";
import { childrenOf } from "../objects/places.ts";
import { formatSamples } from "../objects/samples.ts";
import { versionShape } from "../objects/shape.ts";
import type { Comparison, Place } from "./compare.ts";
import { type Finding, type FindingCode, finding } from "./report.ts";

const SECRET =
  /(?:^| )(?:\w*pass(?:word|wd|phrase)|pass|pwd|\w*secret|\w*token|credential|cred|(?:api|private|access|signing|encryption|license) ?key)s?(?: |$)/;
/** A name that ends so points to a secret, or describes one. */
const POINTER = / (?:ref|refs|reference|name|names|namespace|selector|file|path|url|id|type|ttl|policy|mode|from)$/;

function suggestsSecret(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[^a-zA-Z\d]+/g, " ")
    .toLowerCase();
  return SECRET.test(words) && !POINTER.test(words);
}

function secretsIn({ path, shape }: Place, top: boolean): Path[] {
  const name = path.at(-1);
  const holdsText =
    shape.enum === undefined &&
    (top
      ? !["boolean", "integer", "number"].includes(shape.type)
      : shape.names.length === 0 && shape.type !== "boolean" && shape.type !== "integer");
  if (typeof name === "string" && holdsText && suggestsSecret(name)) return [path];
  return childrenOf(shape).flatMap(([step, child]) => secretsIn({ path: [...path, step], shape: child }, false));
}

const OPEN_FORMATS: readonly unknown[] = ["byte", "uri", "email"];

function isBounded(shape: Shape): boolean {
  if (shape.enum || ["boolean", "integer", "number"].includes(shape.type)) return true;
  const limited = Number.isFinite(shape.most);
  if (shape.type === "string" || shape.type === "int-or-string") {
    return limited || (formatSamples(shape.node.format) !== undefined && !OPEN_FORMATS.includes(shape.node.format));
  }
  if (shape.type === "any" || ((shape.items || shape.values) && !limited)) return false;
  return childrenOf(shape).every(([, child]) => isBounded(child));
}

/** The risks of keeping these places of `from` in annotations, and the known limits that apply to them. */
export function hiddenFindings({ conversion, manifest, from, to }: Comparison, hidden: readonly Place[]): Finding[] {
  const root = versionShape(manifest, from);
  const hints = conversion.hints(from);
  const found = new Map<string, Finding>();
  const add = (code: FindingCode, place: Path, problem: string): void => {
    const path = formatPath(place);
    const message = `${path} ${problem}`;
    found.set(`${code} ${path}`, finding(code, { kind: conversion.kind, from, to, path, message }));
  };
  const among = (path: Path, patterns: readonly Path[]): boolean =>
    patterns.some((pattern) => pattern.length === path.length && matchesPrefix(path, pattern));
  const lacksKeys = (list: Path): boolean =>
    shapeAt(root, list)?.keys === undefined &&
    !among(
      list,
      hints.listKeys.map(({ path }) => path),
    ) &&
    !conversion.translate(from, to, list).some(({ codecs }) => mapsMembers(codecs[0]));

  const inLists = new Map<string, { list: Path; fields: string[] }>();
  for (const place of hidden) {
    const { path, shape } = place;
    for (const secret of secretsIn(place, true))
      add("hidden-secret", secret, `of ${from} looks like a secret, and is kept in an annotation in ${to}`);
    if (!isBounded(shape))
      add("hidden-unbounded", path, `of ${from} is kept in an annotation in ${to}, and its size has no bound`);
    for (const [depth, step] of path.slice(0, -1).entries()) {
      const list = path.slice(0, depth);
      if (step !== ITEM || !lacksKeys(list)) continue;
      const fields = [...(inLists.get(formatPath(list))?.fields ?? []), formatPath(path)];
      inLists.set(formatPath(list), { list, fields });
    }
    const parent = path.slice(0, -1);
    const lasting = parent.length < 2 || parent.at(-1) === ITEM || among(parent, hints.keep);
    if (!lasting && conversion.translate(from, to, parent).length > 0) {
      add("last-visible-field", parent, `of ${from} loses its hidden fields when its last field in ${to} is removed`);
    }
  }
  for (const { list, fields } of inLists.values()) {
    const names = `${fields.slice(0, 3).join(", ")}${fields.length > 3 ? ` and ${fields.length - 3} more` : ""}`;
    add("list-without-keys", list, `of ${from} has no keys, so an item that is edited in ${to} loses ${names}`);
  }
  return [...found.values()];
}
