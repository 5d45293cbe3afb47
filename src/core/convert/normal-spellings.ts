import { conform } from "../crd/conform.ts";
import { ANY, schemaAt } from "../crd/schema.ts";
import { updateAt } from "../json/tree.ts";
import { equal, type Json, type JsonObject } from "../json/value.ts";
import { normalizingPairs, normalSpelling } from "../mapping/normalize.ts";
import { translateAlong } from "./cross-version.ts";
import type { Model } from "./model.ts";

/** An object of `from`, spelled as it comes back from `to` where any link on the way has a `normalize`. */
export function respellAlong(model: Model, object: JsonObject, from: string, to: string): JsonObject {
  let result: Json = object;
  for (const { table } of model.route(from, to) ?? []) {
    const wayBack = model.route(table.source.name, from);
    for (const pair of wayBack ? normalizingPairs(table) : []) {
      const schema = schemaAt(table.source.schema, pair.from) ?? ANY;
      for (const { path, exact, codecs } of translateAlong(wayBack ?? [], pair.from)) {
        if (!exact) continue;
        const own = schemaAt(model.schema(from), path) ?? ANY;
        // The codecs of earlier links lead from the normalizing link back to the object's own version.
        const forward = (value: Json): Json | undefined =>
          codecs.reduceRight<Json | undefined>(
            (inner, codec) => (inner === undefined ? inner : codec.down(inner, schema)),
            value,
          );
        const back = (value: Json): Json | undefined =>
          codecs.reduce<Json | undefined>(
            (inner, codec) => (inner === undefined ? inner : codec.up(inner, own)),
            value,
          );
        result = updateAt(result, path, (value) => {
          const arriving = conform(schema, forward(value)) ?? null;
          const normal = normalSpelling(table, pair, arriving);
          return equal(normal, arriving) ? value : (back(normal) ?? value);
        });
      }
    }
  }
  return result as JsonObject;
}
