import { acceptsType, type Schema } from "../../crd/schema.ts";
import { DefinitionError } from "../../errors.ts";
import { isObject, type Json } from "../../json/value.ts";
import { checkEnum, quote, type ResolvedPath } from "../resolve-path.ts";
import { checkSingleValues } from "./codec.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";

type Scalar = string | number | boolean;

function passOn(value: Json, target: Schema): Json | undefined {
  return acceptsType(target, value) && (target.enum?.includes(value) ?? true) ? value : undefined;
}

/** A table's keys are text, also where the field that they stand for is a boolean or a number. */
export function keyAs(key: string, field: Schema): Json {
  if (acceptsType(field, key)) return key;
  return key === "true" || key === "false" ? key === "true" : Number(key);
}

/** An entry that maps a value to itself shows it on purpose to a version whose enum lacks it. */
function checkResult(value: Json, result: Json, target: ResolvedPath): void {
  if (!acceptsType(target.schema, result)) {
    throw new DefinitionError(
      `enumMap() gives ${JSON.stringify(result)}, but ${quote(target.path)} is ${target.schema.type} in ${target.version.name}.`,
    );
  }
  if (value !== result) checkEnum(target, result);
}

/**
 * Left values against right ones. On the way back the first key wins, unless the left's enum has that value itself
 * and the table does not name it. A value that the table lacks passes unchanged if the target's schema allows it, and
 * is otherwise left out and preserved.
 *
 * @example
 * move("spec.algorithm", "spec.algorithm", enumMap({ rsa: "RSA", ecdsa: "ECDSA" }));
 */
export function enumMap(table: Readonly<Record<string, Scalar>>): BuiltCodec<Scalar, Scalar> {
  if (!isObject(table)) throw new DefinitionError('enumMap needs a table, as in enumMap({ rsa: "RSA" }).');
  const forward = new Map<string, Json>(Object.entries(table));
  const backward = new Map<Json, string>([...forward].reverse().map(([key, value]) => [value, key]));
  const isKey = (value: Json): boolean => typeof value !== "object" && forward.has(String(value));

  function down(value: Json, left: Schema): Json | undefined {
    if (left.enum?.includes(value) && !isKey(value)) return value;
    const key = backward.get(value);
    return key === undefined ? passOn(value, left) : keyAs(key, left);
  }

  return defineCodec("enumMap", [{ ...table }], {
    types: ["any", "any"],
    check(left, right, ways) {
      checkSingleValues("enumMap", right);
      for (const [key, value] of forward) {
        if (ways.up) checkResult(keyAs(key, left.schema), value, right);
        if (ways.down) checkResult(value, down(value, left.schema) as Json, left);
      }
    },
    up: (value, right) => (isKey(value) ? forward.get(String(value)) : passOn(value, right)),
    down,
  });
}
