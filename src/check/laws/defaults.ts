import type { Conversion } from "../../core/convert/types.ts";
import { withoutDefaults } from "../../core/crd/defaults.ts";
import { ANY, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { ITEM, type Path, type Step, VALUE } from "../../core/json/path.ts";
import { updateAt } from "../../core/json/tree.ts";
import { equal, type Json, type JsonObject } from "../../core/json/value.ts";

function* defaultsOf(schema: Schema | undefined, path: Path): Generator<[Path, Json]> {
  if (schema === undefined) return;
  const children: [Step, Schema | undefined][] = [
    ...(schema.properties ?? []),
    [VALUE, schema.values],
    [ITEM, schema.items],
  ];
  for (const [step, child] of children) yield* defaultsOf(child, [...path, step]);
  if (schema.default !== undefined) yield [path, schema.default];
}

/** The object of `to` less what a server may have defaulted: there, or in a version beyond it as seen from `from`. */
export function withoutAnyDefaults(conversion: Conversion, from: string, to: string, object: JsonObject): JsonObject {
  const schema = conversion.schema(to);
  let rest: Json = withoutDefaults(schema, object);
  for (const beyond of conversion.versions) {
    if (beyond === to || !conversion.route(beyond, from)?.includes(to)) continue;
    for (const [place, preset] of defaultsOf(conversion.schema(beyond), [])) {
      for (const { path, codecs } of conversion.translate(beyond, to, place)) {
        const target = schemaAt(schema, path) ?? ANY;
        const value = codecs.reduce<Json | undefined>(
          (inner, codec) => (inner === undefined ? inner : codec.up(inner, target)),
          preset,
        );
        rest = updateAt(rest, path, (old) => (equal(old, value) ? undefined : old)) ?? rest;
      }
    }
  }
  return rest as JsonObject;
}
