import { effectsOf } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { type Schema, schemaAt } from "../core/crd/schema.ts";
import { isSelector, type Path } from "../core/json/path.ts";
import { isObject, type Json, type JsonObject, setOwn } from "../core/json/value.ts";
import { isTwoWay } from "../core/rules/effects.ts";
import { defineProbe } from "./probe.ts";

const SAMPLES: Readonly<Record<string, Json>> = { string: "example", integer: 1, number: 1, boolean: true };
const MAX_FIELDS = 3;

function sampleOf(schema: Schema | undefined): Json | undefined {
  const sample = schema && SAMPLES[schema.type];
  return sample === undefined ? undefined : (schema?.default ?? schema?.enum?.[0] ?? sample);
}

/** Places whose conversion shows something: first those that a rule moves, then the other fields of `spec`. */
function showyPaths(conversion: Conversion, version: string): Path[] {
  const moved = effectsOf(conversion, "pair")
    .filter((pair) => pair.from.version === version && isTwoWay(pair) && !pair.codec)
    .map(({ from }) => from.path);
  const fields = schemaAt(conversion.schema(version), ["spec"])?.properties?.keys() ?? [];
  return [...moved, ...[...fields].map((name) => ["spec", name])].filter((path) => path[0] !== "metadata");
}

function sampleFields(conversion: Conversion, version: string): JsonObject {
  const fields: JsonObject = {};
  let count = 0;
  for (const path of showyPaths(conversion, version)) {
    const sample = sampleOf(schemaAt(conversion.schema(version), path));
    if (sample === undefined || !path.every((step) => typeof step === "string") || path.some(isSelector)) continue;
    let parent = fields;
    for (const step of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, step) || !isObject(parent[step])) setOwn(parent, step, {});
      parent = parent[step] as JsonObject;
    }
    const name = path.at(-1) as string;
    if (!Object.hasOwn(parent, name) && ++count <= MAX_FIELDS) setOwn(parent, name, sample);
    if (count >= MAX_FIELDS) break;
  }
  return fields;
}

/**
 * A ConversionReview that this function answers with success: each candidate is tried first.
 * If an author's code refuses every made-up object, it is a review of the probe kind.
 */
export async function exampleReview(conversions: readonly Conversion[]): Promise<JsonObject> {
  for (const conversion of [...conversions, defineProbe()]) {
    const { group, kind, links, versions } = conversion;
    const between = links.find((link) => versions.includes(link.from) && versions.includes(link.to));
    const { from, to } = between ?? { from: versions[0] as string, to: versions.at(-1) as string };
    for (const fields of [sampleFields(conversion, from), { spec: {} }]) {
      const object = { apiVersion: `${group}/${from}`, kind, metadata: { name: "example" }, ...fields };
      try {
        await conversion.convertAsync(object, to, { request: { uid: "example", timeoutMs: 5000 } });
      } catch {
        continue;
      }
      const request = { uid: "example", desiredAPIVersion: `${group}/${to}`, objects: [object] };
      return { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request };
    }
  }
  throw new Error("Not even the built-in probe kind converts.");
}
