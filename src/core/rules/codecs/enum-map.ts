import { acceptsType, type Schema } from "../../crd/schema.ts";
import { DefinitionError } from "../../errors.ts";
import { isObject, type Json } from "../../json/value.ts";
import { quote } from "../resolve-path.ts";
import type { Codec } from "../types.ts";
import { defineCodec } from "./codec.ts";

function passOn(value: Json, target: Schema): Json | undefined {
  return acceptsType(target, value) && (target.enum?.includes(value) ?? true) ? value : undefined;
}

/** The keys of the table are text, also where the field is a boolean or a number. */
function keyAs(key: string, target: Schema): Json {
  if (acceptsType(target, key)) return key;
  return key === "true" || key === "false" ? key === "true" : Number(key);
}

/**
 * Left values against right ones; on the way back the first key wins. A value that the table lacks passes unchanged
 * if the target's schema allows it, and is otherwise left out and preserved.
 *
 * @example
 * move("spec.algorithm", "spec.algorithm", enumMap({ rsa: "RSA", ecdsa: "ECDSA" }));
 */
export function enumMap(table: Readonly<Record<string, string | number | boolean>>): Codec {
  if (!isObject(table)) throw new DefinitionError('enumMap needs a table, as in enumMap({ rsa: "RSA" }).');
  const forward = new Map<string, Json>(Object.entries(table));
  const backward = new Map<Json, string>([...forward].reverse().map(([key, value]) => [value, key]));
  return defineCodec("enumMap", [{ ...table }], {
    types: ["any", "any"],
    check(_left, { path, schema }) {
      if (schema.type !== "array" && schema.type !== "object") return;
      throw new DefinitionError(
        `enumMap() maps one value, and ${quote(path)} holds several. End both paths with [] or .*.`,
      );
    },
    up: (value, target) =>
      typeof value !== "object" && forward.has(String(value)) ? forward.get(String(value)) : passOn(value, target),
    down: (value, target) =>
      backward.has(value) ? keyAs(backward.get(value) as string, target) : passOn(value, target),
  });
}
