import type { Schema } from "../../crd/schema.ts";
import type { Json } from "../../json/value.ts";

/** An exact number, so that no codec rounds an int64 or turns 0.1 into 0.10000000000000002. The denominator is positive. */
export interface Fraction {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

/** The limits on digits keep the arithmetic cheap on any input. */
const DECIMAL = /^([+-]?)(?=\.?\d)(\d{0,100})(?:\.(\d{0,100}))?(?:[eE]([+-]?\d{1,3}))?$/;

export function powerOfTen(exponent: number): Fraction {
  const power = 10n ** BigInt(Math.abs(exponent));
  return exponent < 0 ? { numerator: 1n, denominator: power } : { numerator: power, denominator: 1n };
}

export function times(a: Fraction, b: Fraction): Fraction {
  return { numerator: a.numerator * b.numerator, denominator: a.denominator * b.denominator };
}

export function reciprocal({ numerator, denominator }: Fraction): Fraction {
  const sign = numerator < 0n ? -1n : 1n;
  return { numerator: sign * denominator, denominator: sign * numerator };
}

/** Reads a number, or text such as `-1.5` and `2e3`. */
export function toFraction(value: Json): Fraction | undefined {
  const [, sign, whole, decimals = "", exponent = "0"] =
    (typeof value !== "object" && DECIMAL.exec(String(value))) || [];
  if (whole === undefined) return undefined;
  const digits = { numerator: BigInt(sign + whole + decimals), denominator: 1n };
  return times(digits, powerOfTen(Number(exponent) - decimals.length));
}

export type Rounding = "toward zero" | "away from zero";

export function toInteger({ numerator, denominator }: Fraction, rounding: Rounding): bigint {
  const truncated = numerator / denominator;
  if (rounding === "toward zero" || numerator % denominator === 0n) return truncated;
  return truncated + (numerator < 0n ? -1n : 1n);
}

/** Go holds the number of an int-or-string in an int32. */
export function isInt32({ type, format }: Schema): boolean {
  return format === "int32" || type === "int-or-string";
}

/** The number for a field: rounded if that holds only integers, and undefined if it is beyond the field's type. */
export function toNumber(fraction: Fraction, target: Schema, rounding: Rounding): number | bigint | undefined {
  const { numerator, denominator } = fraction;
  const integer = toInteger(fraction, rounding);
  const overflows = BigInt.asIntN(isInt32(target) ? 32 : 64, integer) !== integer;
  if ((target.type === "number" || target.type === "any") && (overflows || numerator % denominator !== 0n)) {
    // More digits than a double has, however small the value is.
    const places = String(denominator).length + 20;
    const double = Number(`${(numerator * 10n ** BigInt(places)) / denominator}e-${places}`);
    return Number.isFinite(double) ? double : undefined;
  }
  if (overflows) return undefined;
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export function equalFractions(a: Fraction | undefined, b: Fraction | undefined): boolean {
  return a !== undefined && b !== undefined && a.numerator * b.denominator === b.numerator * a.denominator;
}
