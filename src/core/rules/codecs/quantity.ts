import { DefinitionError } from "../../errors.ts";
import type { Json } from "../../json/value.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";
import { type Fraction, powerOfTen, reciprocal, times, toFraction, toInteger, toNumber } from "./fraction.ts";

const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"] as const;
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"] as const;

/** Kubernetes keeps quantities to a billionth, so they are whole numbers of this unit. */
const NANO = powerOfTen(9);

const UNITS: ReadonlyMap<string, Fraction> = new Map([
  ...DECIMAL_SUFFIXES.map((suffix, index) => [suffix, powerOfTen(3 * index - 9)] as const),
  ...BINARY_SUFFIXES.map((suffix, index) => [suffix, { numerator: 1024n ** BigInt(index), denominator: 1n }] as const),
]);

/** A number and a suffix, or else a number with an exponent. */
const QUANTITY = /^(?:([+-]?[\d.]{1,100})([a-zA-Z]{0,2})|([+-]?[\d.]{1,100}[eE][+-]?\d{1,2}))$/;

/**
 * The exact value of a Kubernetes quantity, in billionths; undefined for anything else.
 *
 * @example
 * parseQuantity("0.5Gi") === parseQuantity("512Mi"); // true
 */
export function parseQuantity(value: Json): bigint | undefined {
  const [, digits, suffix = "", withExponent] = (typeof value !== "object" && QUANTITY.exec(String(value))) || [];
  const [count, unit] = [toFraction(digits ?? withExponent ?? null), UNITS.get(suffix)];
  return count && unit && toInteger(times(times(count, unit), NANO), "away from zero");
}

export type QuantityUnit = (typeof DECIMAL_SUFFIXES)[number] | (typeof BINARY_SUFFIXES)[number];

/** As Kubernetes writes a quantity: a whole number with the largest suffix that allows it. */
function formatQuantity(billionths: bigint, binary: boolean): string {
  const wholeBinary = binary && billionths % NANO.numerator === 0n;
  const [suffixes, step] = wholeBinary ? [BINARY_SUFFIXES, 1024n] : [DECIMAL_SUFFIXES, 1000n];
  let count = wholeBinary ? billionths / NANO.numerator : billionths;
  let index = 0;
  for (; index < suffixes.length - 1 && count % step === 0n; index++) count /= step;
  return count === 0n ? "0" : `${count}${suffixes[index]}`;
}

/**
 * A Kubernetes quantity against a number of `unit`. Where only integers fit it is rounded up, as Kubernetes does.
 *
 * @example
 * move("spec.memory", "spec.memoryMiB", quantity("Mi")); // "1.5Gi" and 1536
 */
export function quantity(unit: QuantityUnit = ""): BuiltCodec<string, number> {
  const size = UNITS.get(unit);
  if (size === undefined) {
    const known = [...UNITS.keys()].filter(Boolean).join(", ");
    throw new DefinitionError(`${JSON.stringify(unit)} is no unit of a quantity. Give none, or one of ${known}.`);
  }
  const billionthsPerUnit = times(size, NANO);
  return defineCodec("quantity", unit === "" ? [] : [unit], {
    types: ["string", "number"],
    sameValue: (a, b) => parseQuantity(a) === parseQuantity(b),
    up(text, target) {
      const numerator = parseQuantity(text);
      if (numerator === undefined) return undefined;
      return toNumber(times({ numerator, denominator: 1n }, reciprocal(billionthsPerUnit)), target, "away from zero");
    },
    down(number) {
      const count = typeof number === "string" ? undefined : toFraction(number);
      return count && formatQuantity(toInteger(times(count, billionthsPerUnit), "away from zero"), unit.endsWith("i"));
    },
  });
}
