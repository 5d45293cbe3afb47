import type { Conversion } from "../core/convert/types.ts";
import { shapeAt } from "../core/crd/openapi.ts";
import { ANY, schemaAt } from "../core/crd/schema.ts";
import type { Json } from "../core/json/value.ts";
import type { CodecDefinition } from "../core/rules/codecs/definition.ts";
import type { Place } from "../core/rules/effects.ts";
import type { Focus } from "./generator.ts";
import { Random } from "./random.ts";
import { countFaults, versionShape } from "./shape.ts";
import { drawValue } from "./values.ts";

/** Values that a codec can express, found by translating values of its other end. Random strings seldom parse. */
function examplesOf(
  conversion: Conversion,
  manifest: object,
  here: Place,
  there: Place,
  translate: CodecDefinition["up"],
): Json[] {
  const [own, other] = [here, there].map((end) => shapeAt(versionShape(manifest, end.version), end.path));
  if (own === undefined || other === undefined || own.type === "object" || own.type === "array") return [];
  const target = schemaAt(conversion.schema(here.version), here.path) ?? ANY;
  const random = new Random(1);
  return Array.from({ length: 40 }, (): Json[] => {
    const source = drawValue(other, { random, partial: false, budget: 6 });
    try {
      const value = source === null ? undefined : translate(source, target);
      return value === undefined || countFaults(own, value, false) > 0 ? [] : [value];
    } catch {
      // The trials report a codec that throws, with the object that makes it throw.
      return [];
    }
  }).flat();
}

/** The places of one version that any link's rules name. */
export function ruleFocus(conversion: Conversion, manifest: object, version: string): Focus[] {
  const focus: Focus[] = [];
  const add = (end: Place, examples?: () => Json[]): void => {
    const { path } = end;
    if (end.version === version) focus.push({ path, examples: examples?.() });
    else if (conversion.route(end.version, version)) {
      for (const counterpart of conversion.translate(end.version, version, path)) focus.push(counterpart);
    }
  };
  for (const effect of conversion.rules.flatMap(({ effects }) => effects)) {
    if ("path" in effect) add(effect);
    if (effect.effect !== "pair") continue;
    const { from, to, codec } = effect;
    add(from, codec && (() => examplesOf(conversion, manifest, from, to, codec.down)));
    add(to, codec && (() => examplesOf(conversion, manifest, to, from, codec.up)));
  }
  return focus;
}
