import { childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { formatPath, ITEM, type Path, parsePath, type Step, VALUE } from "../json/path.ts";
import { nearest } from "../nearest.ts";
import { PRESERVED_PREFIX } from "./reserved.ts";

export interface Version {
  readonly name: string;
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

function checkMetadata(path: Path): void {
  const [top, map, key] = path;
  if (top === "apiVersion" || top === "kind")
    throw new DefinitionError(`${quote(path)} is set by the conversion itself.`);
  if (top !== "metadata") return;
  if (path.length !== 3 || (map !== "labels" && map !== "annotations") || typeof key !== "string") {
    throw new DefinitionError(
      `${quote(path)}: of metadata a rule may name only one label or annotation, as in metadata.labels["example.com/tier"].`,
    );
  }
  if (key.startsWith(PRESERVED_PREFIX))
    throw new DefinitionError(`${quote(path)} is one of crdshift's own annotations.`);
}

function checkPath(version: Version, path: Path): void {
  if (path.length === 0) throw new DefinitionError('A path is empty. Name a field, such as "spec.replicas".');
  checkMetadata(path);
  if (schemaAt(version.schema, path)) return;
  throw new DefinitionError(
    `${quote(path)} is not in ${version.name}. Did you mean ${quote(nearestPath(version.schema, path))}?`,
  );
}

/** Parses a path of a rule, and finds its schema. */
export function resolvePath(version: Version, text: string, ...more: Step[]): { path: Path; schema: Schema } {
  const path = [...parsePath(text), ...more];
  if (typeof CRDSHIFT_PRECHECKED === "undefined") checkPath(version, path);
  return { path, schema: schemaAt(version.schema, path) as Schema };
}
