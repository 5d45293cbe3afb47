import type { Conversion } from "../core/convert/types.ts";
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
}

const BATCH = 100;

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
    const objects = batch.map(({ object }) => object);
    const ours = await convertToAll(conversion, localConverter(conversion), objects, shared);
    const theirs = await convertToAll(conversion, other.convert, objects, shared);
    for (const [index, { name, object: input }] of batch.entries()) {
      const pairs = [...(ours[index] ?? [])]
        .filter(([version]) => version !== versionOf(input))
        .map(([version, answer]) => ({
          ...{ input, version, schema: conversion.schema(version) },
          ours: answer,
          theirs: theirs[index]?.get(version) as KubeObject | Error,
        }));
      changes.add(name, pairs);
    }
    options.progress(conversion.crd.name, start + batch.length, inputs.length);
  }
  return changes;
}
