import type { Schema } from "../crd/schema.ts";
import { differences } from "../json/diff.ts";
import type { Path } from "../json/path.ts";
import { getAt, LASTING_FIELDS, putAt, updateAt } from "../json/tree.ts";
import { isObject, type Json, type JsonObject } from "../json/value.ts";
import type { Baseline } from "./baseline.ts";
import { findConflicts } from "./conflicts.ts";
import type { Direction, Steps } from "./direction.ts";
import { tryDirection } from "./run-direction.ts";
import type { SourceNode } from "./source-node.ts";

// A parent that no rule maps may be one that code moves, and then a client can delete it. Or code only lifts fields out of
// it, and then none can. To find out, the parent is put back with made-up content and converted.

const MAX_PROBES = 16;
const SAMPLE_DEPTH = 3;

/** A value with every field set, down to a depth. */
function sampleOf(schema: Schema, depth: number): Json {
  if (schema.type === "array") return depth > 0 && schema.items ? [sampleOf(schema.items, depth - 1)] : [];
  if (schema.type !== "object") {
    return schema.enum?.[0] ?? (schema.type === "boolean" ? true : schema.type === "string" ? "1" : 1);
  }
  const fields = depth > 0 ? [...(schema.properties ?? (schema.values ? [["key", schema.values] as const] : []))] : [];
  return Object.fromEntries(fields.map(([name, field]) => [name, sampleOf(field, depth - 1)]));
}

/** Whether a value that has appeared in the target stands for the whole sample, and not for one of its fields. */
function standsFor(appeared: Json | undefined, sample: Json): boolean {
  if (!isObject(sample)) return appeared !== undefined;
  if (!isObject(appeared)) return false;
  const isLifted = (field: Json): boolean => isObject(field) && Object.keys(appeared).every((key) => key in field);
  return !Object.values(sample).some(isLifted);
}

/** The object with `spec`, `status` and `metadata`, whose appearing says nothing. */
function withPermanentFields(object: JsonObject): JsonObject {
  return { ...object, ...Object.fromEntries(LASTING_FIELDS.map((key) => [key, object[key] ?? {}])) };
}

/** Of the missing parents that no rule maps, each with one of its paths, those that a client has deleted. */
export function* findDeletedParents(
  direction: Direction,
  { target, roundTrip }: Baseline,
  parents: ReadonlyMap<SourceNode, Path>,
): Steps<ReadonlySet<SourceNode>> {
  const deleted = new Set<SourceNode>();
  const without = parents.size > 0 ? yield* tryDirection(direction, roundTrip) : undefined;
  if (without === undefined) return deleted;
  for (const [node, path] of [...parents].slice(0, MAX_PROBES)) {
    const inItem = path.findLastIndex((step) => typeof step !== "string") + 1;
    const convertWith = (parent: Json): Steps<JsonObject | undefined> => {
      const probe = updateAt(roundTrip, path.slice(0, inItem), (item) => putAt(item, path.slice(inItem), parent));
      return tryDirection(direction, probe as JsonObject);
    };
    const withEmpty = yield* convertWith(sampleOf(node.schema, 0));
    if (withEmpty && findConflicts(withEmpty, target, without).size > 0) {
      deleted.add(node);
      continue;
    }
    // Code often ignores an empty parent.
    const sample = sampleOf(node.schema, SAMPLE_DEPTH);
    const withSample = (yield* convertWith(sample)) ?? without;
    const appeared = differences(withPermanentFields(without), withPermanentFields(withSample), "byIndex").filter(
      ({ path, before }) => before === undefined && path[0] !== "metadata" && getAt(target, path) === undefined,
    );
    if (appeared.some(({ after }) => standsFor(after, sample))) deleted.add(node);
  }
  return deleted;
}
