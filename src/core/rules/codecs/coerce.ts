import type { Schema } from "../../crd/schema.ts";
import type { Json } from "../../json/value.ts";
import { checkSingleValues } from "./codec.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";
import { equalFractions, toFraction, toNumber } from "./fraction.ts";

type Scalar = string | number | boolean;

/** What Go's `strconv.ParseBool` reads. */
const TRUE = /^(?:1|t|T|true|TRUE|True)$/;
const FALSE = /^(?:0|f|F|false|FALSE|False)$/;

function numberFor(value: Json, target: Schema): Json | undefined {
  const fraction = toFraction(typeof value === "boolean" ? Number(value) : value);
  return fraction && toNumber(fraction, target, "toward zero");
}

function coerceTo(value: Json, target: Schema): Json | undefined {
  if (typeof value === "object") return undefined;
  const text = String(value);
  switch (target.type) {
    case "string":
      return text;
    case "boolean":
      return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
    case "integer":
    case "number":
      return numberFor(value, target);
    case "int-or-string": {
      // As Kubernetes reads it: "80" is a port's number, and as text it would be a port's name.
      const integer = numberFor(text, target);
      return integer !== undefined && String(integer) === text ? integer : text;
    }
    case "any":
      return value;
    case "array":
    case "object":
      return undefined;
  }
}

/**
 * Between text, integer, number, boolean and int-or-string, as the two schemas ask. A fraction is truncated where only
 * integers fit, and preserved.
 *
 * @example
 * move("spec.port", "spec.port", coerce()); // "8080" and 8080
 */
export function coerce(): BuiltCodec<Scalar, Scalar> {
  return defineCodec("coerce", [], {
    types: ["any", "any"],
    check: (left, right) => checkSingleValues("coerce", left, right),
    sameValue: (a, b) => equalFractions(toFraction(a), toFraction(b)) || !toFraction(a) || !toFraction(b),
    up: coerceTo,
    down: coerceTo,
  });
}
