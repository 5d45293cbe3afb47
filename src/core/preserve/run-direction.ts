import { ConversionError, type FailurePlace, isConversionError } from "../errors.ts";
import type { JsonObject } from "../json/value.ts";
import { copiedFieldsOf, withCopiedFields } from "../mapping/copied-fields.ts";
import { acceptDraft } from "../mapping/custom.ts";
import type { Direction, Steps } from "./direction.ts";

/** Adds to a failure what it does not yet say of its place. */
export function locate(error: unknown, place: FailurePlace): unknown {
  if (!isConversionError(error)) return error;
  const known = Object.fromEntries(Object.entries(error.place).filter(([, part]) => part !== undefined));
  const located = new ConversionError(error.reason, {
    ...place,
    ...known,
    detail: error.detail,
    retryAfter: error.retryAfter,
  });
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length) ?? "";
  located.stack = `${located.name}: ${located.message}${frames}`;
  return located;
}

export function labelOf({ from, to }: Direction): string {
  return `${from} -> ${to}`;
}

/** Converts along one direction, preserving nothing. */
export function* runDirection(direction: Direction, object: JsonObject, unfilled?: boolean): Steps<JsonObject> {
  try {
    const mapped = direction.map(object, unfilled);
    if (direction.external === undefined) return direction.storable(mapped);
    const draft = yield { link: direction.external, object };
    const accepted = acceptDraft(direction.table.target.schema, draft, mapped);
    return direction.storable(withCopiedFields(copiedFieldsOf(direction.table, object), object, accepted));
  } catch (error) {
    throw locate(error, { link: labelOf(direction) });
  }
}

/** The same for an object that no client sent. An author's code may refuse it, which proves nothing and gives undefined. */
export function* tryDirection(
  direction: Direction,
  object: JsonObject,
  unfilled?: boolean,
): Steps<JsonObject | undefined> {
  try {
    return yield* runDirection(direction, object, unfilled);
  } catch (error) {
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    return undefined;
  }
}
