import { hopsOf, namedByCode, runsCode, withEffects } from "../core/convert/routes.ts";
import { shapeAt } from "../core/crd/openapi.ts";
import { formatPath, type Path, samePath } from "../core/json/path.ts";
import { updateAt } from "../core/json/tree.ts";
import { equal, isObject, type Json, type JsonObject, mapFields, mapItems } from "../core/json/value.ts";
import { ruleFocus } from "../objects/focus.ts";
import { ObjectGenerator } from "../objects/generator.ts";
import { Random, seedFor } from "../objects/random.ts";
import { compareVersions, type SchemaComparison, type SchemaField } from "./compare.ts";
import { runAll, type Work } from "./running/driver.ts";
import type { Subject } from "./subjects.ts";

/** Valid objects that aim at one place. They are the same whatever the run's seed, since a table must not vary. */
export function probeObjects(generator: ObjectGenerator, path: Path, count: number): JsonObject[] {
  const random = new Random(seedFor(0, formatPath(path)));
  return Array.from({ length: count }, () => generator.object(random, false, generator.aimAt(path, random)));
}

/** Like `probeObjects`, with all scalars beside the place and its parents: one may decide whether code reads the place. */
function crowdedObjects(generator: ObjectGenerator, path: Path, count: number): JsonObject[] {
  const random = new Random(seedFor(1, formatPath(path)));
  const neighbours = path.flatMap((_, depth) => {
    const parent = path.slice(0, depth);
    const fields = [...(shapeAt(generator.shape, parent)?.properties ?? [])];
    return fields.flatMap(([name, { type }]) => (type === "object" || type === "array" ? [] : [[...parent, name]]));
  });
  return Array.from({ length: count }, () => {
    const aim = generator.aimAt(path, random, generator.aim(random));
    for (const neighbour of neighbours) generator.aimAt(neighbour, random, aim);
    return generator.object(random, false, aim);
  });
}

export function generatorFor({ conversion, manifest, from }: SchemaComparison): ObjectGenerator {
  return new ObjectGenerator(manifest, from, ruleFocus(conversion, manifest, from));
}

export function probeCount({ conversion }: SchemaComparison): number {
  return conversion.external ? 8 : 60;
}

/** The places that look hidden, but that a custom function or a hook reads: its result changes when they are absent. */
async function fieldsReadByCode(comparison: SchemaComparison): Promise<SchemaField[]> {
  const { conversion, from, to, hidden } = comparison;
  if (!hopsOf(conversion.route(from, to) ?? []).some(([left, right]) => runsCode(conversion, left, right))) return [];
  const generator = generatorFor(comparison);
  const withoutCustom = conversion.external
    ? undefined
    : withEffects(conversion, (effect) => (effect.effect === "code" ? [] : effect));
  const differ = (a: JsonObject, b: JsonObject): boolean => !equal(withoutEmptyParents(a), withoutEmptyParents(b));
  function* attempt(place: SchemaField, object: JsonObject): Work<[SchemaField, read: boolean] | undefined> {
    const without = updateAt(object, place.path, () => undefined) as JsonObject;
    let full: JsonObject | undefined;
    try {
      if (without === object) return undefined;
      full = yield { object, to, preserve: false };
      const less = yield { object: without, to, preserve: false };
      if (!differ(full, less)) return [place, false];
      // The difference is not the code's if the rules alone make it too, as when a map entry has only this field.
      const plain = (one: JsonObject): JsonObject => withoutCustom?.convert(one, to, { preserve: false }) ?? {};
      return [place, !differ(plain(object), plain(without))];
    } catch {
      // Code that fails only without the field needs it. The laws report the failure itself.
      return full && [place, true];
    }
  }
  const work = hidden.flatMap((place) =>
    [probeObjects, crowdedObjects]
      .flatMap((draw) => draw(generator, place.path, probeCount(comparison)))
      .map((object) => attempt(place, object)),
  );
  const outcomes = await runAll(conversion, work, { patience: 4 });
  return hidden.filter((place) => {
    const own = outcomes.filter((outcome) => outcome?.[0] === place);
    // If no probe reached a field whose types conflict, assume that the code converts it.
    if (own.length === 0) return comparison.conflicts.some(({ path }) => samePath(path, place.path));
    return own.some((outcome) => outcome?.[1]);
  });
}

/** A parent that held only a hidden field disappears with it, while one that was empty already stays. */
function withoutEmptyParents(value: Json): Json | undefined {
  if (Array.isArray(value)) {
    const items = mapItems(value, withoutEmptyParents);
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return value;
  const fields = mapFields(value, withoutEmptyParents);
  return Object.keys(fields).length > 0 ? fields : undefined;
}

/** A comparison, with what an author's code does beyond the rules. */
export interface CheckedDirection extends SchemaComparison {
  /** The fields that only seem hidden: a custom function or a hook reads them, if only under some condition. */
  readonly byCode: readonly SchemaField[];
  /** The hidden fields that no generated object showed to be converted, and that therefore end up in annotations. */
  readonly preserved: readonly SchemaField[];
}

async function direction({ conversion, manifest }: Subject, from: string, to: string): Promise<CheckedDirection> {
  const comparison = compareVersions(conversion, manifest, from, to);
  const read = await fieldsReadByCode(comparison);
  const isNamed = namedByCode(conversion, from, to);
  return {
    ...comparison,
    byCode: comparison.hidden.filter((field) => read.includes(field) || isNamed(field.path)),
    preserved: comparison.hidden.filter((field) => !read.includes(field)),
  };
}

/** The way from one version to another, and the way back unless a hook lacks it. */
export async function directionsBetween(subject: Subject, from: string, to: string): Promise<CheckedDirection[]> {
  const forward = await direction(subject, from, to);
  const { conversion } = subject;
  const returns = conversion.route(to, from)?.length === conversion.route(from, to)?.length;
  return returns ? [forward, await direction(subject, to, from)] : [forward];
}
