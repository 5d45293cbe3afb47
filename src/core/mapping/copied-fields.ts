import { schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { formatPath, type Path, startsWith } from "../json/path.ts";
import { getAt, keysOf, putAt } from "../json/tree.ts";
import type { JsonObject } from "../json/value.ts";
import { placesOf } from "../rules/effects.ts";
import type { CompiledRule } from "../rules/rule.ts";
import type { Table } from "./table.ts";

// Crossplane reads and writes its own fields in whichever version it likes, so no link may move, change or hide them.

/**
 * Crossplane's fields in this object: those that we know, and any other of spec or status that neither schema has, which
 * another release of Crossplane must have added. A rule that moves all of spec must leave those behind too.
 */
export function copiedFieldsOf({ copied = [], source, target }: Table, object: JsonObject): readonly Path[] {
  if (copied.length === 0) return copied;
  const isUnknown = (path: Path): boolean => !schemaAt(source.schema, path) && !schemaAt(target.schema, path);
  const fields = ["spec", "status"].flatMap((part) => keysOf(object[part]).map((name) => [part, name]));
  return [...copied, ...fields.filter(isUnknown)];
}

/**
 * The target with these fields exactly as the source has or lacks them. Only the references between a claim and its
 * composite follow the version: Crossplane takes a claim for another one if its composite names it in another version.
 */
export function withCopiedFields(paths: readonly Path[], source: JsonObject, target: JsonObject): JsonObject {
  let result = target;
  for (const path of paths) {
    const value = getAt(source, path);
    if (value !== getAt(result, path)) result = putAt(result, path, value) as JsonObject;
  }
  for (const name of paths.length > 0 ? ["claimRef", "resourceRef"] : []) {
    const version = ["spec", name, "apiVersion"];
    const follows = paths.some((path) => startsWith(version, path)) && getAt(source, version) === source.apiVersion;
    if (follows) result = putAt(result, version, target.apiVersion) as JsonObject;
  }
  return result;
}

export function refuseRulesOn(paths: readonly Path[], rules: readonly CompiledRule[]): void {
  for (const { name, effects } of rules) {
    const field = paths.find((path) => effects.flatMap(placesOf).some((place) => startsWith(place.path, path)));
    if (field) {
      throw new DefinitionError(
        `${formatPath(field)} is Crossplane's own field, which is always copied as it is. Remove the ${name} rule that names it.`,
      );
    }
  }
}
