import type { Conversion, RestoredField } from "../core/convert/types.ts";
import { withDefaults } from "../core/crd/defaults.ts";
import type { CrdManifest, CrdVersion } from "../core/crd/manifest.ts";
import { readRoot, type Shape } from "../core/crd/openapi.ts";
import { ANY, acceptsType, childSchema, type Schema } from "../core/crd/schema.ts";
import { type Violation, violations } from "../core/crd/validation/violations.ts";
import { formatPath, ITEM, matchesPrefix, type Path, selectedIndex, selectorOf } from "../core/json/path.ts";
import { eachLeaf } from "../core/json/tree.ts";
import { getOwn, isObject, type Json, type JsonObject, withField } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";
import type { Remark } from "./rewrite/text.ts";

/** Why a preserved value does not come back. */
export const NOT_RESTORED: Readonly<Record<Exclude<RestoredField["outcome"], "restored">, string>> = {
  edited: "a client has changed that value since, and the edit wins",
  parentDeleted: "a client has deleted its parent",
  excluded: "a client has set a field that excludes it",
  itemGone: "its list item was deleted, renamed or changed beyond recognition",
  conflict: "it would undo what a client has written",
  otherObject: "it is the status of another object, of which this one is a copy or a restored backup",
};

/** The first place of the value that the pattern names, with an index for each `[]`. */
export function firstMatch(value: Json | undefined, [step, ...rest]: Path): Path | undefined {
  if (value === undefined || step === undefined) return value === undefined ? undefined : [];
  const items = Array.isArray(value) ? value : [];
  const selector = Array.isArray(value) ? selectorOf(step) : undefined;
  for (const at of step === ITEM ? items.keys() : [selector ? selectedIndex(items, selector) : step]) {
    const found = firstMatch(typeof at === "string" ? getOwn(value, at) : items[at], rest);
    if (found) return [at, ...found];
  }
  return undefined;
}

function typeName(value: Json): string {
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "string" ? "text" : typeof value === "boolean" ? "a boolean" : "a number";
}

function wrongType(schema: Schema, value: Json, path: Path, version: string): Remark {
  const quote = schema.type === "string" && typeof value !== "object" ? " Put it in quotes." : "";
  const message = `${formatPath(path)} reads as ${typeName(value)}, but its type in ${version} is ${schema.type}.${quote}`;
  return { path, message, level: "warning" };
}

export interface Inspection {
  readonly version: string;
  /** The places that the rules discard on this way. */
  readonly discards: readonly Path[];
}

/** The fields that the schema lacks or has with another type, and those that the rules discard. */
export function inspect(schema: Schema, value: Json, inspection: Inspection, path: Path = []): Remark[] {
  const { version, discards } = inspection;
  if (discards.some((pattern) => matchesPrefix(path, pattern))) {
    return [{ path, message: `${formatPath(path)} was discarded, as the function's rules say.`, level: "note" }];
  }
  if (value === null || (schema === ANY && discards.length === 0)) return [];
  // The syntax of a label is the API server's to judge.
  if (!acceptsType({ ...schema, format: undefined }, value)) return [wrongType(schema, value, path, version)];
  if (Array.isArray(value)) {
    const items = childSchema(schema, ITEM) ?? ANY;
    return value.flatMap((item, index) => inspect(items, item, inspection, [...path, index]));
  }
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, field]) => {
    const child = childSchema(schema, key);
    if (child) return inspect(child, field, inspection, [...path, key]);
    const hint = suggestion(key, [...(schema.properties?.keys() ?? [])]);
    const message = `unknown field ${formatPath([...path, key])}: ${version} does not have it.${hint}`;
    return [{ path: [...path, key], message, level: "warning" }];
  });
}

const shapes = new WeakMap<CrdVersion, Shape>();

function shapeOf(version: CrdVersion): Shape {
  if (!shapes.has(version)) shapes.set(version, readRoot(version.schema.openAPIV3Schema));
  return shapes.get(version) as Shape;
}

/** The fields that are null, but for metadata, in which Go programs print `creationTimestamp: null` and mean nothing. */
function nullFields(object: JsonObject): Path[] {
  const found: Path[] = [];
  eachLeaf(withField(object, "metadata", undefined), (leaf, path) => {
    const name = path.at(-1);
    if (leaf === null && typeof name === "string" && name !== "creationTimestamp") found.push([...path]);
  });
  return found;
}

/** What would keep an object from reaching a cluster as it is written. Without the full CRD, only its nulls are known. */
export function refusals(
  conversion: Conversion,
  crd: CrdManifest | undefined,
  name: string,
  object: JsonObject,
): Pick<Violation, "path" | "reason">[] {
  const version = crd?.spec.versions.find((candidate) => candidate.name === name);
  // With a status subresource, the API server ignores the status of a manifest.
  const applied = version?.subresources?.status ? withField(object, "status", undefined) : object;
  const broken = version ? [...violations(shapeOf(version), withDefaults(conversion.schema(name), applied))] : [];
  return [
    ...broken.map(({ path, reason }) => ({ path, reason: `${reason}, so ${name} would refuse the object.` })),
    ...nullFields(applied).map((path) => ({
      path,
      reason: "is null, which kubectl apply drops. Remove it, or use --server-side where the field is nullable.",
    })),
  ];
}
