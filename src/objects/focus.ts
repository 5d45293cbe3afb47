import { rulesOf } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { shapeAt } from "../core/crd/openapi.ts";
import { ANY, schemaAt } from "../core/crd/schema.ts";
import { parsePath } from "../core/json/path.ts";
import type { Json } from "../core/json/value.ts";
import type { Codec } from "../core/rules/types.ts";
import type { Focus } from "./generator.ts";
import { Random } from "./random.ts";
import { countFaults, versionShape } from "./shape.ts";
import { drawValue } from "./values.ts";

interface End {
  readonly version: string;
  readonly path: string;
}

/** Values that a codec can express, found by translating values of its other end. Random strings seldom parse. */
function examplesOf(conversion: Conversion, manifest: object, here: End, there: End, translate: Codec["up"]): Json[] {
  const [own, other] = [here, there].map((end) => shapeAt(versionShape(manifest, end.version), parsePath(end.path)));
  if (own === undefined || other === undefined || own.type === "object" || own.type === "array") return [];
  const target = schemaAt(conversion.schema(here.version), parsePath(here.path)) ?? ANY;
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
  const add = (end: End, examples?: () => Json[]): void => {
    const path = parsePath(end.path);
    if (end.version === version) focus.push({ path, examples: examples?.() });
    else if (conversion.route(end.version, version)) {
      for (const counterpart of conversion.translate(end.version, version, path)) focus.push(counterpart);
    }
  };
  for (const link of conversion.links) {
    for (const rule of rulesOf(link)) {
      if ("path" in rule) add({ version: rule.version.slice(rule.version.lastIndexOf("/") + 1), path: rule.path });
      if (!("from" in rule)) continue;
      const left = { version: link.from, path: rule.from };
      const right = { version: link.to, path: rule.to };
      const { codec } = rule;
      add(left, codec && (() => examplesOf(conversion, manifest, left, right, codec.down.bind(codec))));
      add(right, codec && (() => examplesOf(conversion, manifest, right, left, codec.up.bind(codec))));
    }
  }
  return focus;
}
