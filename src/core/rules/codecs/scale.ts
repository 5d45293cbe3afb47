import type { Schema } from "../../crd/schema.ts";
import { DefinitionError } from "../../errors.ts";
import type { Json } from "../../json/value.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";
import { type Fraction, reciprocal, times, toFraction, toNumber } from "./fraction.ts";

/** `1 / 60` has no exact decimal, and is still meant exactly. */
function exactFactor(factor: number): Fraction | undefined {
  const divisor = Math.round(1 / factor);
  const exact = toFraction(1 / divisor === factor ? divisor : factor);
  return exact && 1 / divisor === factor ? reciprocal(exact) : exact;
}

function multiplyBy(factor: Fraction): (value: Json, target: Schema) => Json | undefined {
  return (value, target) => {
    const fraction = typeof value === "string" ? undefined : toFraction(value);
    return fraction && toNumber(times(fraction, factor), target, "toward zero");
  };
}

/**
 * A number against its multiple. A fraction is truncated where only integers fit, and the exact value is preserved.
 *
 * @example
 * move("spec.timeoutSeconds", "spec.timeoutMillis", scale(1000)); // 2 and 2000
 */
export function scale(factor: number): BuiltCodec<number, number> {
  const exact = Number.isFinite(factor) && factor !== 0 ? exactFactor(factor) : undefined;
  if (exact === undefined) throw new DefinitionError("scale needs a finite number other than 0, as in scale(1000).");
  return defineCodec("scale", [factor], {
    types: ["number", "number"],
    sameValue: (a, b) => a === b,
    up: multiplyBy(exact),
    down: multiplyBy(reciprocal(exact)),
  });
}
