import { childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { formatPath, ITEM, type Path, parsePath, type Step, VALUE } from "../json/path.ts";
import { nearest } from "../nearest.ts";
import { checkMetadataPath } from "./metadata.ts";

export interface Version {
  readonly name: string;
  readonly schema: Schema;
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

/** The valid path that is spelled most like this one. */
function nearestPath(root: Schema, path: Path): Path {
  const fixed: Step[] = [];
  let schema = root;
  const descend = (step: Step): void => {
    fixed.push(step);
    schema = childSchema(schema, step) as Schema;
  };
  for (const step of path) {
    while (typeof step === "string" && schema.items) descend(ITEM);
    const fields = schema.properties?.keys() ?? [];
    const found = childSchema(schema, step) ? step : typeof step === "string" ? nearest(step, fields) : undefined;
    if (found !== undefined) descend(found);
    else if (typeof step !== "string" && (schema.items ?? schema.values)) descend(schema.items ? ITEM : VALUE);
  }
  return fixed;
}

function resolve(version: Version, path: Path): ResolvedPath {
  if (path.length === 0) throw new DefinitionError('A path is empty. Name a field, such as "spec.replicas".');
  checkMetadataPath(path);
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
