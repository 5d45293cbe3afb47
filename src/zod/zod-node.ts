// Schemas are read through zod's introspection interface and never through an import, so that `zod` and `zod/mini`
// both work and a bundle holds only the zod that its author chose.
import type { $ZodType } from "zod/v4/core";
import { DefinitionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";

export type ZodSchema = $ZodType;
export type Meta = Readonly<Record<string, unknown>>;

export function isZodSchema(value: unknown): value is ZodSchema {
  return typeof value === "object" && value !== null && "_zod" in value;
}

/** What `.describe()` and `.meta()` attached. Every copy of zod shares this registry. */
export function metaOf(schema: ZodSchema): Meta {
  const shared = globalThis as { __zod_globalRegistry?: { get(schema: ZodSchema): Meta | undefined } };
  return shared.__zod_globalRegistry?.get(schema) ?? (schema as { meta?(): Meta | undefined }).meta?.() ?? {};
}

export function refuse(path: Path, reason: string): never {
  throw new DefinitionError(path.length > 0 ? `${formatPath(path)}: ${reason}` : reason);
}
