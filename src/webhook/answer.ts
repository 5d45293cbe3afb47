import type { Context } from "hono";
import type { Conversion, ConvertOptions } from "../core/convert/types.ts";
import { ConversionError, isConversionError, isDefinitionError } from "../core/errors.ts";
import { stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { parseDuration } from "../core/rules/codecs/duration.ts";
import { plainText, retryAfter, type WebhookEnv } from "./context.ts";
import { convertObjects } from "./convert-objects.ts";
import { clip, type Kinds, placeOf } from "./kinds.ts";
import { errorClass, type LogEntry } from "./log.ts";
import { failureReview, parseReview, successReview } from "./review.ts";

/** Counts what happens to objects. A missing conversion means that the function does not know the kind. */
export interface Observer {
  converted(conversion: Conversion | undefined, object: JsonObject, desired: string, succeeded: boolean): void;
  droppedAnnotation(conversion: Conversion | undefined): void;
  unknownField(conversion: Conversion | undefined): void;
}

/** What all the calls of one app share. */
export interface Webhook {
  readonly kinds: Kinds;
  readonly observer: Observer | undefined;
  /** Logs an entry, and adds who made the call. */
  log(context: Context, entry: LogEntry): void;
}

/** Anyone can send forged annotations, and must not be able to fill the log with one request. */
const MAX_DROPPED_LINES = 500;

/** The shorter of the caller's `?timeout=30s` and the time that is left of a Lambda invocation. */
function timeoutOf({ req, env }: Context): number | undefined {
  const asked = Number(parseDuration(req.query("timeout") ?? "") ?? 0) / 1e6;
  const left = env?.lambdaContext?.getRemainingTimeInMillis?.();
  return asked > 0 ? Math.min(Math.ceil(asked), left ?? Infinity) : left;
}

/** Names the culprit in any error, in text of a bounded length. */
function toConversionError(error: unknown, culprit: JsonObject | undefined): ConversionError {
  const place = culprit && placeOf(culprit);
  if (!isConversionError(error)) {
    const reason = isDefinitionError(error) ? error.message : `the converter threw an unexpected ${errorClass(error)}`;
    return new ConversionError(reason, place);
  }
  const { reason, detail, retryAfter, place: own } = error;
  const name = clip(own.name) ?? place?.name;
  const named = { kind: clip(own.kind) ?? place?.kind, namespace: clip(own.namespace) ?? place?.namespace, name };
  return new ConversionError(reason, { ...named, link: own.link, path: clip(own.path), detail, retryAfter });
}

/** Logs, counts and answers the failure of the call's review. In a review of one object, that object is the culprit. */
export function answerFailure(
  { kinds, observer, log }: Webhook,
  context: Context<WebhookEnv>,
  error: unknown,
  known?: JsonObject,
): Response {
  const review = context.get("review");
  const { uid, objects, desiredAPIVersion } = review.request;
  const culprit = objects.length === 1 ? objects[0] : known;
  const { message, reason, place, retryAfter: seconds } = toConversionError(error, culprit);
  const call = { apiVersion: clip(culprit?.apiVersion), desiredAPIVersion: clip(desiredAPIVersion), uid: clip(uid) };
  log(context, { level: "error", event: "failure", message: reason, ...place, ...call, retryAfter: seconds });
  for (const object of culprit ? [culprit] : objects) {
    observer?.converted(kinds.find(object), object, desiredAPIVersion, false);
  }
  if (seconds !== undefined) return plainText(context, 429, message, retryAfter(seconds));
  return context.json<unknown>(failureReview(review, message));
}

/** The handler of `POST /convert`, once the body has been read. */
export async function answerReview(webhook: Webhook, context: Context<WebhookEnv>): Promise<Response> {
  const { kinds, observer, log } = webhook;
  const review = parseReview(context.get("body"));
  context.set("review", review);
  if (review.failure) return answerFailure(webhook, context, review.failure);

  const { request } = review;
  const logDropped = (message: string, fields: object): void =>
    log(context, { level: "warn", event: "dropped-annotation", message, ...fields, uid: clip(request.uid) });
  let dropped = 0;
  const options: ConvertOptions = {
    onDropped({ annotation, reason }, object) {
      observer?.droppedAnnotation(kinds.find(object));
      if (++dropped <= MAX_DROPPED_LINES) logDropped(reason, { ...placeOf(object), annotation: clip(annotation) });
    },
    onUnknownField: observer && ((_, object) => observer.unknownField(kinds.find(object))),
  };
  const outcome = await convertObjects(kinds, request, options, () => timeoutOf(context));
  const count = dropped - MAX_DROPPED_LINES;
  if (count > 0) logDropped(`${count} more annotations were dropped`, { count });
  if ("error" in outcome) return answerFailure(webhook, context, outcome.error, outcome.culprit);

  const answer = stringifyJson(successReview(review, outcome.objects));
  context.set("answer", answer);
  for (const object of request.objects)
    observer?.converted(kinds.find(object), object, request.desiredAPIVersion, true);
  return context.body(answer, 200, { "Content-Type": "application/json" });
}
