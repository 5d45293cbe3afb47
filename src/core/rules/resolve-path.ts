import { conform } from "../crd/conform.ts";
import { acceptsType, childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import {
  formatPath,
  ITEM,
  isSelector,
  type Path,
  parsePath,
  type Step,
  selectorOf,
  selectorStep,
  VALUE,
} from "../json/path.ts";
import { stringifyJson } from "../json/text.ts";
import { equal, type Json } from "../json/value.ts";
import { nearest } from "../nearest.ts";
import { checkMetadataPath } from "./metadata.ts";

export interface Version {
  readonly name: string;
  readonly schema: Schema;
  /** The `format` of a text field, which the compact schema lacks. The first call is slow. */
  formatAt?(path: Path): Json | undefined;
}

/** A path that exists in a version, with its schema. */
export interface ResolvedPath {
  readonly version: Version;
  readonly path: Path;
  readonly schema: Schema;
}

export function quote(path: Path): string {
  return JSON.stringify(formatPath(path));
}

/** Refuses a value that a rule would write where the schema's enum lacks it, since the API server would refuse that. */
export function checkEnum({ version, path, schema }: ResolvedPath, value: Json): void {
  if (schema.enum === undefined || value === null || schema.enum.some((allowed) => equal(allowed, value))) return;
  const allowed = schema.enum.map((one) => stringifyJson(one)).join(", ");
  throw new DefinitionError(
    `${stringifyJson(value)} is not in the enum of ${quote(path)} in ${version.name}. Use one of ${allowed}.`,
  );
}

/** Refuses a constant that a rule would write where the schema cannot hold all of it. */
export function checkConstant(place: ResolvedPath, value: Json | undefined): void {
  const { version, path, schema } = place;
  if (value !== undefined) checkEnum(place, value);
  if (value !== undefined && equal(conform(schema, value), value)) return;
  throw new DefinitionError(
    `The value for ${quote(path)} does not fit its schema in ${version.name}, which is ${schema.type}.`,
  );
}

/** The valid path that is spelled most like this one. */
function nearestPath(root: Schema, path: Path): Path {
  const fixed: Step[] = [];
  let schema = root;
  const descend = (step: Step): void => {
    fixed.push(step);
    schema = childSchema(schema, step) as Schema;
  };
  for (const step of path) {
    while (typeof step === "string" && !isSelector(step) && schema.items) descend(ITEM);
    const fields = schema.properties?.keys() ?? [];
    const found = childSchema(schema, step) ? step : typeof step === "string" ? nearest(step, fields) : undefined;
    if (found !== undefined) descend(found);
    else if (typeof step !== "string" && (schema.items ?? schema.values)) descend(schema.items ? ITEM : VALUE);
  }
  return fixed;
}

function checkSelector(version: Version, list: Path, step: Step): void {
  const [selector, schema] = [selectorOf(step), schemaAt(version.schema, list)];
  if (selector === undefined || schema === undefined) return;
  const { field, value } = selector;
  if (!acceptsType(schema, [])) {
    throw new DefinitionError(
      `${quote([...list, step])} selects an item, but ${quote(list)} is no list in ${version.name}.`,
    );
  }
  const key = resolve(version, [...list, ITEM, field]).schema;
  if (!acceptsType(key, value)) {
    const asText = acceptsType(key, "") && [...list, selectorStep({ field, value: String(value) })];
    const remedy = asText ? `Write ${formatPath(asText)}.` : "Select by text, an integer or a boolean of that type.";
    throw new DefinitionError(`${formatPath([...list, step])}: ${field} is ${key.type} in ${version.name}. ${remedy}`);
  }
  checkEnum({ version, path: [...list, ITEM, field], schema: key }, value);
}

function resolve(version: Version, path: Path): ResolvedPath {
  if (path.length === 0) throw new DefinitionError('A path is empty. Name a field, such as "spec.replicas".');
  checkMetadataPath(path);
  for (const [depth, step] of path.entries()) checkSelector(version, path.slice(0, depth), step);
  const schema = schemaAt(version.schema, path);
  if (schema) return { version, path, schema };
  throw new DefinitionError(
    `${quote(path)} is not in ${version.name}. Did you mean ${quote(nearestPath(version.schema, path))}?`,
  );
}

/** Parses a path of a rule and finds its schema, or throws a `DefinitionError`. */
export function resolvePath(version: Version, text: string): ResolvedPath {
  return resolve(version, parsePath(text));
}

export function resolveBelow({ version, path }: ResolvedPath, ...steps: Step[]): ResolvedPath {
  return resolve(version, [...path, ...steps]);
}

/** Where in an item of this list a key field lies. It is a field's name if the item has one so called, and else a path. */
export function keyPath(list: Schema, field: string): Path {
  const literal = schemaAt(list, [ITEM])?.properties?.has(field) || !/[.[]/.test(field);
  return literal ? [field] : parsePath(field);
}
