import type { RestoredField } from "../core/convert/types.ts";
import { ANY, acceptsType, childSchema, type Schema } from "../core/crd/schema.ts";
import { formatPath, ITEM, matchesPrefix, type Path, selectedIndex, selectorOf } from "../core/json/path.ts";
import { getOwn, isObject, type Json } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";

/** Something in a manifest that its author should hear of. It never holds a value. */
export interface Finding {
  readonly path: Path;
  readonly message: string;
  /** A warning is a likely mistake; the rest tells what the conversion did. */
  readonly warning: boolean;
}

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

function wrongType(schema: Schema, value: Json, path: Path, version: string): Finding {
  const quote = schema.type === "string" && typeof value !== "object" ? " Put it in quotes." : "";
  const message = `${formatPath(path)} reads as ${typeName(value)}, but its type in ${version} is ${schema.type}.${quote}`;
  return { path, message, warning: true };
}

export interface Inspection {
  readonly version: string;
  /** The places that the rules discard on this way. */
  readonly discards: readonly Path[];
}

/** The fields that the schema lacks or has with another type, and those that the rules discard. */
export function inspect(schema: Schema, value: Json, inspection: Inspection, path: Path = []): Finding[] {
  const { version, discards } = inspection;
  if (discards.some((pattern) => matchesPrefix(path, pattern))) {
    return [{ path, message: `${formatPath(path)} was discarded, as the function's rules say.`, warning: false }];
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
    return [{ path: [...path, key], message, warning: true }];
  });
}
