import type { Json } from "../../json/value.ts";
import { type Fraction, powerOfTen, times, toFraction, toInteger } from "./fraction.ts";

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
