import type { Json } from "../../json/value.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";

function opposite(value: Json): boolean | undefined {
  return typeof value === "boolean" ? !value : undefined;
}

/**
 * A boolean against its opposite. An absent field stays absent.
 *
 * @example
 * move("spec.enabled", "spec.suspend", negate()); // true and false
 */
export function negate(): BuiltCodec<boolean, boolean> {
  return defineCodec("negate", [], { types: ["boolean", "boolean"], up: opposite, down: opposite });
}
