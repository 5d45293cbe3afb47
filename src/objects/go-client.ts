import { childShape, type Shape } from "../core/crd/openapi.ts";
import type { Path } from "../core/json/path.ts";
import { getOwn, isObject, isZero, type Json } from "../core/json/value.ts";
import { durationToSeconds } from "../core/rules/codecs/duration.ts";
import type { Random } from "./random.ts";

/** A field that is written, or with no value left out. */
export interface Rewrite {
  readonly path: Path;
  readonly value: Json | undefined;
}

const ZERO_VALUES: Partial<Record<Shape["type"], Json>> = { string: "", integer: 0, boolean: false, object: {} };

/** As Go prints a duration, and a quantity that is a number. */
function respelled(shape: Shape, value: Json): Json {
  if (shape.type === "int-or-string") return Number.isSafeInteger(value) && shape.node.pattern ? String(value) : value;
  if (shape.type !== "string" || shape.enum || !/^(?:\d{1,5}[hms])+$/.test(String(value))) return value;
  const duration = durationToSeconds();
  return duration.down(duration.up(value as string) as number) ?? value;
}

/** Whether a field that is absent may come back as its zero value, as one without `omitempty` does. */
function acceptsZero(field: Shape): boolean {
  const constrained = field.enum ?? field.node.pattern ?? field.node.minimum ?? field.node.default;
  return field.type in ZERO_VALUES && constrained === undefined && field.least === 0 && field.required.length === 0;
}

/**
 * What a Go client may change when it only reads a value and writes it back: it leaves out some zero values, adds others, and
 * respells durations and quantities. Which ones depends on its struct tags, and here on the random.
 */
export function* rewritesOfGoClient(
  shape: Shape,
  value: Json | undefined,
  path: Path,
  random: Random,
): Generator<Rewrite> {
  if (Array.isArray(value) && shape.items && !shape.set) {
    for (const [index, item] of value.entries()) yield* rewritesOfGoClient(shape.items, item, [...path, index], random);
  }
  if (!isObject(value)) return;
  const absent = shape.names.filter((name) => getOwn(value, name) === undefined);
  for (const name of [...Object.keys(value), ...(absent.length > 0 ? [random.pick(absent)] : [])]) {
    const [field, old, below] = [childShape(shape, name), getOwn(value, name), [...path, name]];
    if (field === undefined) continue;
    const optional = shape.properties.has(name) && !shape.required.includes(name);
    if (old === undefined) {
      if (acceptsZero(field) && random.chance(0.5)) yield { path: below, value: ZERO_VALUES[field.type] };
    } else if (optional && !isObject(old) && isZero(old)) {
      yield { path: below, value: undefined };
    } else if (respelled(field, old) !== old) {
      yield { path: below, value: respelled(field, old) };
    } else {
      yield* rewritesOfGoClient(field, old, below, random);
    }
  }
}
