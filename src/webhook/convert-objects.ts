import type { Conversion, ConvertOptions } from "../core/convert/types.ts";
import { ConversionError } from "../core/errors.ts";
import { stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import type { Kinds } from "./kinds.ts";
import { answerTooLarge, checkLimits, countValues } from "./limits.ts";
import type { Review } from "./review.ts";

/** No API server waits longer, and a long review keeps every other one waiting. */
const MAX_WAIT_MS = 30_000;

/** The converted objects in their order, or else the first error with the object that caused it, if one did. */
export type Outcome = { readonly objects: JsonObject[] } | { readonly error: unknown; readonly culprit?: JsonObject };

/** Gives the check to make after each object of a review that has several. It throws when together they take too much. */
function reviewBudget(timeoutMs: number = MAX_WAIT_MS): (converted: JsonObject, more: boolean) => void {
  const deadline = Date.now() + Math.min(timeoutMs, MAX_WAIT_MS);
  let [characters, values] = [0, 0];
  return (converted, more) => {
    characters += stringifyJson(converted).length;
    values += countValues(converted, Infinity);
    const cause = answerTooLarge(characters, values)
      ? "the answer outgrows the function's memory"
      : more && Date.now() > deadline && "the review takes longer than its caller waits";
    if (cause) throw new ConversionError(`${cause}. Send fewer objects at once`);
  };
}

/** Converts a review's objects. Those of a kind with an external link go last, and in one call for each kind. */
export async function convertObjects(
  kinds: Kinds,
  { uid, objects, desiredAPIVersion }: Review["request"],
  options: ConvertOptions,
  timeoutMs: () => number | undefined,
): Promise<Outcome> {
  const spend = objects.length > 1 ? reviewBudget(timeoutMs()) : undefined;
  const converted: JsonObject[] = [];
  const batches = new Map<Conversion, number[]>();
  let culprit: JsonObject | undefined;
  try {
    for (const [index, object] of objects.entries()) {
      culprit = object;
      const conversion = kinds.require(object, desiredAPIVersion);
      checkLimits(object);
      if (conversion.external) {
        if (!batches.get(conversion)?.push(index)) batches.set(conversion, [index]);
        continue;
      }
      const result = conversion.convert(object, desiredAPIVersion, options);
      converted[index] = result;
      culprit = undefined;
      spend?.(result, index < objects.length - 1);
    }
    for (const [conversion, indexes] of batches) {
      const batch = indexes.map((index) => objects[index] as JsonObject);
      culprit = batch.length === 1 ? batch[0] : undefined;
      const request = { uid, timeoutMs: timeoutMs() };
      const results = await conversion.convertAll(batch, desiredAPIVersion, { ...options, request });
      culprit = undefined;
      for (const [at, index] of indexes.entries()) {
        converted[index] = results[at];
        spend?.(results[at], false);
      }
    }
    return { objects: converted };
  } catch (error) {
    return { error, culprit };
  }
}
