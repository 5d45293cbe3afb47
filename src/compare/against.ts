import type { Conversion } from "../core/convert/types.ts";
import { conform, conformResource } from "../core/crd/conform.ts";
import { type Schema, schemaAt, typesOverlap, walkSchema } from "../core/crd/schema.ts";
import type { Difference } from "../core/json/diff.ts";
import { formatPath } from "../core/json/path.ts";
import { type ChangeOptions, Changes } from "./changes.ts";
import type { ObjectProgress } from "./concurrently.ts";
import { type Converter, convertToAll, localConverter } from "./converter.ts";
import type { Input } from "./inputs.ts";
import { type KubeObject, versionOf } from "./kube-object.ts";

/** The other side of a comparison, for one kind. */
export interface Other {
  readonly convert: Converter;
  /** Those of the function, if it does not tell. */
  readonly versions: readonly string[];
  /** Of another function. What its schemas lack is in no object that it has served. */
  readonly schema?: Conversion["schema"];
}

const BATCH = 100;

function knownTo({ schema }: Other, object: KubeObject): KubeObject {
  return schema ? (conformResource(schema(versionOf(object)), object, {}) as KubeObject) : object;
}

/** Picks what is added in a field that the other function's version lacks. An added parent counts if it holds nothing else. */
function isNewIn(schema: Schema): (difference: Difference) => boolean {
  return ({ path, before, after }) => {
    const place = schemaAt(schema, path);
    return before === undefined && (place === undefined || conform(place, after) === undefined);
  };
}

/** The topmost fields of each version that the other function has, and that this one lacks or gives another type. */
export function fieldsThatWent(conversion: Conversion, { schema, versions }: Other): string[] {
  const gone: string[] = [];
  for (const version of versions.filter((one) => conversion.versions.includes(one))) {
    walkSchema(schema?.(version), (old, path) => {
      const now = schemaAt(conversion.schema(version), path);
      const stays = now !== undefined && typesOverlap(old, now);
      if (!stays) gone.push(`${formatPath(path)} of ${version}`);
      return stays;
    });
  }
  return gone;
}

/** Has both sides convert each object to every other version, and compares their answers. */
export async function compareAnswers(
  conversion: Conversion,
  other: Other,
  inputs: readonly Input[],
  options: ChangeOptions & { readonly progress: ObjectProgress },
): Promise<Changes> {
  const changes = new Changes(conversion, options);
  const shared = conversion.versions.filter((version) => other.versions.includes(version));
  for (let start = 0; start < inputs.length; start += BATCH) {
    const batch = inputs.slice(start, start + BATCH);
    const objects = batch.map(({ object }) => knownTo(other, object));
    const ours = await convertToAll(conversion, localConverter(conversion), objects, shared);
    const theirs = await convertToAll(conversion, other.convert, objects, shared);
    for (const [index, { name, object: input }] of batch.entries()) {
      const pairs = [...(ours[index] ?? [])]
        .filter(([version]) => version !== versionOf(input))
        .map(([version, answer]) => ({
          ...{ input, version, schema: conversion.schema(version) },
          ours: answer,
          theirs: theirs[index]?.get(version) as KubeObject | Error,
          skip: other.schema && isNewIn(other.schema(version)),
        }));
      changes.add(name, pairs);
    }
    options.progress(conversion.crd.name, start + batch.length, inputs.length);
  }
  return changes;
}
