import { ITEM } from "../json/path.ts";
import { LASTING_FIELDS } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, isObject, type Json, type JsonObject, setOwn } from "../json/value.ts";
import { acceptsType, childSchema, type Schema } from "./schema.ts";

/** The number as it is after JSON has carried it: no negative zero, no small bigint, and a bigint for a long run of digits. */
function asOnTheWire(value: number | bigint): number | bigint {
  const size = Math.abs(Number(value));
  if (size <= Number.MAX_SAFE_INTEGER) return Number(value) || 0;
  return size > 2 ** 63 && size < 1e21 ? BigInt(value) : value;
}

function conformFields(
  schema: Schema,
  object: JsonObject,
  trusted: Json | undefined,
  root: boolean,
): JsonObject | undefined {
  const result: JsonObject = {};
  let pruned = false;
  for (const key of Object.keys(object)) {
    const given = object[key];
    if (given === undefined) continue;
    const field = childSchema(schema, key);
    const known = getOwn(trusted, key);
    const keepEmpty =
      (root && LASTING_FIELDS.includes(key)) ||
      (field !== undefined && field === schema.values && field.type !== "any");
    const value = field ? conform(field, given, known, keepEmpty) : equal(given, known) ? known : undefined;
    if (value === undefined) pruned = true;
    else setOwn(result, key, value);
  }
  return pruned && isEmptyObject(result) ? undefined : result;
}

/**
 * Makes what an author's code produced well typed, by leaving out all that the schema cannot hold. Whatever equals
 * `trusted`, the result of the declarative rules, is taken from there: that keeps unknown fields and shared subtrees.
 */
export function conform(schema: Schema, given: unknown, trusted?: Json, keepEmpty: boolean = false): Json | undefined {
  const value = given as Json;
  if (trusted !== undefined && equal(value, trusted)) return trusted;
  if (!acceptsType(schema, value)) return undefined;
  if (typeof value === "bigint" || typeof value === "number") return asOnTheWire(value);
  if (isObject(value)) return conformFields(schema, value, trusted, false) ?? (keepEmpty ? {} : undefined);
  if (!Array.isArray(value)) return value;
  const itemSchema = childSchema(schema, ITEM) as Schema;
  const items = value
    .map((item, index) => conform(itemSchema, item, Array.isArray(trusted) ? trusted[index] : undefined, true))
    .filter((item) => item !== undefined);
  return items.length > 0 || value.length === 0 ? items : undefined;
}

/** The same for a whole resource. */
export function conformResource(schema: Schema, given: JsonObject, trusted: JsonObject): JsonObject {
  return conformFields(schema, given, trusted, true) ?? {};
}
