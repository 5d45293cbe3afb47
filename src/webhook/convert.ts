import type { Context } from "hono";
import * as z from "zod/mini";
import { withManagedFields } from "../core/convert/field-managers.ts";
import type { Conversion, ConvertOptions } from "../core/convert/types.ts";
import { ConversionError } from "../core/errors.ts";
import { stringifyJson } from "../core/json/text.ts";
import { countValues, isObject, type JsonObject } from "../core/json/value.ts";
import { answerFailure, answerWith, timeoutOf, type Webhook, type WebhookEnv } from "./answer.ts";
import { clip, type KindIndex, placeOf } from "./kinds.ts";
import { answerTooLarge, checkLimits } from "./limits.ts";
import { envelopeOf, parseReview, type ReviewFormat, responseTo } from "./review.ts";

interface ConversionRequest {
  readonly uid: string;
  readonly desiredAPIVersion: string;
  readonly objects: JsonObject[];
}

const CONVERSION_REVIEW: ReviewFormat<ConversionRequest> = {
  name: "a ConversionReview",
  envelope: envelopeOf("apiextensions.k8s.io", "ConversionReview", {
    desiredAPIVersion: z.string("a string"),
    // With `z.array`, zod would build a complaint for each of a million wrong items.
    objects: z.custom<JsonObject[]>((list) => Array.isArray(list) && list.every(isObject), "a list of objects"),
  }),
  nameDepth: 5,
  states: ({ objects }) => (objects.length === 1 ? 1 : undefined),
};

/** No API server waits longer, and a long review keeps every other one waiting. */
const MAX_WAIT_MS = 30_000;

/** The converted objects in their order, or else the first error with the object that caused it, if one did. */
type ReviewResult = { readonly objects: JsonObject[] } | { readonly error: unknown; readonly culprit?: JsonObject };

/** Gives a check to run after each object of a review. It throws once the objects take too much memory or time. */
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
async function convertObjects(
  kinds: KindIndex,
  { uid, objects, desiredAPIVersion }: ConversionRequest,
  options: ConvertOptions,
  timeoutMs: () => number | undefined,
): Promise<ReviewResult> {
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

/** Anyone can send forged annotations, and must not be able to fill the log with one request. */
const MAX_DROPPED_LINES = 500;

/** Runs a call's work with the options under which a cluster is served, and logs the annotations that it drops. */
async function serving<T>(
  { kinds, observer, log }: Webhook,
  context: Context<WebhookEnv>,
  work: (options: ConvertOptions) => T | Promise<T>,
): Promise<T> {
  const uid = clip(context.get("call").uid);
  const logDropped = (message: string, fields: object): void =>
    log(context, { level: "warn", event: "dropped-annotation", message, ...fields, uid });
  let dropped = 0;
  const result = await work({
    supplyDefaults: true,
    onDropped({ annotation, reason }, object) {
      observer?.droppedAnnotation(kinds.find(object));
      if (++dropped <= MAX_DROPPED_LINES) logDropped(reason, { ...placeOf(object), annotation: clip(annotation) });
    },
    onUnknownField: observer && ((_, object) => observer.unknownField(kinds.find(object))),
  });
  const count = dropped - MAX_DROPPED_LINES;
  if (count > 0) logDropped(`${count} more annotations were dropped`, { count });
  return result;
}

/** The handler of `POST /convert`, once the body has been read. */
export async function answerConversion(webhook: Webhook, context: Context<WebhookEnv>): Promise<Response> {
  const { kinds, observer } = webhook;
  const review = parseReview(context.get("body"), CONVERSION_REVIEW);
  const { uid, objects, desiredAPIVersion } = review.request;
  function count(done: readonly JsonObject[], succeeded: boolean): void {
    for (const object of done) observer?.converted(kinds.find(object), object, desiredAPIVersion, succeeded);
  }
  context.set("call", {
    uid,
    objects,
    fields: { desiredAPIVersion: clip(desiredAPIVersion) },
    failed(message, culprits) {
      count(culprits, false);
      return responseTo(review, { result: { status: "Failure", message } });
    },
  });
  if (review.failure) throw review.failure;

  const result = await serving(webhook, context, (options) =>
    convertObjects(kinds, review.request, options, () => timeoutOf(context)),
  );
  if ("error" in result) return answerFailure(webhook, context, result.error, result.culprit);
  count(objects, true);
  // Of an answer's metadata the API server takes only the labels and annotations, and `managedFields` is most of the rest.
  const convertedObjects = result.objects.map((object) => withManagedFields(object, undefined));
  return answerWith(context, responseTo(review, { convertedObjects, result: { status: "Success" } }));
}
