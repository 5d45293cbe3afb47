import { type KubeObject, type Views, versionOf } from "../../compare/kube-object.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { findUnknownFields, type Schema, schemaAt } from "../../core/crd/schema.ts";
import type { Difference } from "../../core/json/diff.ts";
import { asPattern, type Path, parsePath, samePath } from "../../core/json/path.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import { equal, type Json, type JsonObject } from "../../core/json/value.ts";
import { readPreserved } from "../../index.ts";

/** A value that the next write of its object would destroy. */
export interface Loss {
  readonly version: string;
  readonly path: Path;
  /** Unknown for one in an annotation. */
  readonly value?: Json;
}

/** The schemas of a cluster's CRD now, and after the write. */
export interface SchemaChange {
  readonly present: ReadonlyMap<string, Schema>;
  readonly next: ReadonlyMap<string, Schema>;
  /** Whether the present CRD prunes nothing, as one with `preserveUnknownFields` from the time of v1beta1. */
  readonly keepsUnknown?: boolean;
}

function unknownFields(schema: Schema, object: JsonObject): Path[] {
  const paths: Path[] = [];
  findUnknownFields(schema, object, (path) => paths.push(path));
  return paths;
}

/** The object as the API server prunes it. */
export function pruned(schema: Schema, object: KubeObject): KubeObject {
  return unknownFields(schema, object).reduce((rest, path) => putAt(rest, path, undefined) as KubeObject, object);
}

/**
 * What the next CRD prunes from an object in these versions. A field that neither the present CRD nor the function
 * knows is left out: hooks may leave such fields in their answers for the API server to remove, if it prunes.
 */
export function prunedValues(views: Views, change: SchemaChange, conversion: Conversion): Loss[] {
  const { present, next, keepsUnknown } = change;
  return [...views].flatMap(([version, view]) => {
    const schema = next.get(version);
    if (!schema || view instanceof Error) return [];
    const known = [present.get(version), conversion.schema(version)];
    return unknownFields(schema, view)
      .filter((path) => keepsUnknown || known.some((each) => each && schemaAt(each, path)))
      .map((path) => ({ version, path, value: getAt(view, path) }));
  });
}

/** The fields of the present CRD that are held in annotations which the function drops, having no place for them. */
export function droppedValues(stored: KubeObject, dropped: readonly string[], { present }: SchemaChange): Loss[] {
  if (dropped.length === 0) return [];
  return readPreserved(stored).flatMap(({ annotation, link: [version = versionOf(stored)] = [], paths }) => {
    const schema = present.get(version);
    if (!schema || !dropped.includes(annotation)) return [];
    return paths.map((path) => ({ version, path: parsePath(path) })).filter(({ path }) => schemaAt(schema, path));
  });
}

/** Whether a value that is missing from an answer is one of these: at the same path, or at one that `next` lacks too. */
export function isLost(losses: readonly Loss[], { path, before, after }: Difference, next: Schema): boolean {
  if (after !== undefined) return false;
  const isPruned = !schemaAt(next, path);
  return losses.some(
    (loss) => samePath(asPattern(loss.path), asPattern(path)) || (isPruned && equal(loss.value, before)),
  );
}
