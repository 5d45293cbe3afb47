import { schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { formatPath, type Path, parsePath, startsWith } from "../json/path.ts";
import { getAt, keysOf, putAt } from "../json/tree.ts";
import type { JsonObject } from "../json/value.ts";
import type { FlatRule } from "../rules/types.ts";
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

/** The target with these fields exactly as the source has or lacks them. */
export function withCopiedFields(paths: readonly Path[], source: JsonObject, target: JsonObject): JsonObject {
  let result = target;
  for (const path of paths) {
    const value = getAt(source, path);
    if (value !== getAt(result, path)) result = putAt(result, path, value) as JsonObject;
  }
  return result;
}

export function refuseRulesOn(paths: readonly Path[], rules: readonly FlatRule[]): void {
  for (const rule of paths.length > 0 ? rules : []) {
    const named = rule.rule === "custom" ? (rule.prefix ?? []) : "from" in rule ? [rule.from, rule.to] : [rule.path];
    const field = paths.find((path) => named.some((text) => startsWith(parsePath(text), path)));
    if (field) {
      throw new DefinitionError(
        `${formatPath(field)} is Crossplane's own field, which is always copied as it is. Remove the ${rule.rule} rule that names it.`,
      );
    }
  }
}
