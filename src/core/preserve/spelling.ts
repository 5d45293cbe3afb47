import type { Schema } from "../crd/schema.ts";
import type { Json } from "../json/value.ts";
import { parseDuration } from "../rules/codecs/duration.ts";
import { parseQuantity } from "../rules/codecs/quantity.ts";

// A Go client that only reads an object and writes it back still changes it: it adds and omits zero values, and respells
// durations and quantities. Neither must make it look like another item, or like a choice.

/** One spelling for all that a Go client may make of a scalar; undefined for a zero value. */
export function plainValue(scalar: Json, schema: Schema): Json | undefined {
  if (!scalar) return undefined;
  // "5m" is a quantity where the field may be a number, and else a duration.
  const mayBeNumber = schema.type === "int-or-string";
  if (!mayBeNumber && !(typeof scalar === "string" && /^[-+.\d]/.test(scalar))) return scalar;
  const amount = mayBeNumber ? parseQuantity(scalar) : (parseDuration(scalar) ?? parseQuantity(scalar));
  if (amount === undefined) return scalar;
  return amount === 0n ? undefined : [amount];
}
