import { ITEM, type Path, VALUE } from "../json/path.ts";
import type { Schema } from "./schema.ts";

/** Visits a node and those below it, parents first. Where `visit` gives false, it goes no deeper. */
export function walkSchema(
  schema: Schema | undefined,
  visit: (schema: Schema, path: Path) => boolean,
  path: Path = [],
): void {
  if (schema === undefined || !visit(schema, path)) return;
  for (const [key, field] of schema.properties ?? []) walkSchema(field, visit, [...path, key]);
  walkSchema(schema.values, visit, [...path, VALUE]);
  walkSchema(schema.items, visit, [...path, ITEM]);
}
