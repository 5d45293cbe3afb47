import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Conversion } from "../core/convert/types.ts";
import { ConversionError, isConversionError, isDefinitionError } from "../core/errors.ts";
import { stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { parseDuration } from "../core/rules/codecs/duration.ts";
import { clip, type KindIndex, placeOf } from "./kinds.ts";
import { errorClass, type LogEntry } from "./log.ts";

/** What the middleware of a review hand to each other. Each variable is set by the step that makes it. */
export interface WebhookEnv {
  Variables: {
    /** The request's body, once it has been read. */
    body: ArrayBuffer;
    call: Call;
    /** The JSON text of a successful answer. */
    answer?: string;
  };
}

/** A review that has been read. From then on an error is answered with a review too, which the user gets to see. */
export interface Call {
  readonly uid: string;
  readonly objects: readonly JsonObject[];
  /** What the log says about the call, beside its object. */
  readonly fields: Readonly<Record<string, string | undefined>>;
  /** Counts the failure of these objects, and gives the review that reports it. */
  failed(message: string, culprits: readonly JsonObject[]): JsonObject;
}

/** Answers in plain text, which the API server shows to its user. It drops most JSON bodies. */
export function plainText(
  context: Context,
  status: ContentfulStatusCode,
  text: string,
  headers?: Record<string, string>,
): Response {
  const plain = { "Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff" };
  return context.body(`${text}\n`, status, { ...plain, ...headers });
}

/** The API server tries again only if `Retry-After` is a whole number. */
export function retryAfter(seconds: number): Record<string, string> {
  return { "Retry-After": String(Number.isFinite(seconds) ? Math.min(Math.max(Math.ceil(seconds), 0), 3600) : 1) };
}

/** Counts what happens to objects. A missing conversion means that the function does not know the kind. */
export interface Observer {
  converted(conversion: Conversion | undefined, object: JsonObject, desired: string, succeeded: boolean): void;
  admitted(conversion: Conversion | undefined, allowed: boolean): void;
  droppedAnnotation(conversion: Conversion | undefined): void;
  unknownField(conversion: Conversion | undefined): void;
}

/** What all the calls of one app share. */
export interface Webhook {
  readonly kinds: KindIndex;
  readonly observer: Observer | undefined;
  /** Logs an entry, and adds who made the call. */
  log(context: Context, entry: LogEntry): void;
}

/** What is left of a Lambda invocation, in milliseconds. */
export function timeLeft({ env }: Context): number | undefined {
  return env?.lambdaContext?.getRemainingTimeInMillis?.();
}

/** The shorter of that and the caller's `?timeout=30s`. */
export function timeoutOf(context: Context): number | undefined {
  const asked = Number(parseDuration(context.req.query("timeout") ?? "") ?? 0) / 1e6;
  const left = timeLeft(context);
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
  { log }: Webhook,
  context: Context<WebhookEnv>,
  error: unknown,
  known?: JsonObject,
): Response {
  const { uid, objects, fields, failed } = context.get("call");
  const culprit = objects.length === 1 ? objects[0] : known;
  const { message, reason, place, retryAfter: seconds } = toConversionError(error, culprit);
  const call = { apiVersion: clip(culprit?.apiVersion), ...fields, uid: clip(uid) };
  log(context, { level: "error", event: "failure", message: reason, ...place, ...call, retryAfter: seconds });
  const review = failed(message, culprit ? [culprit] : objects);
  return seconds === undefined ? context.json<unknown>(review) : plainText(context, 429, message, retryAfter(seconds));
}

export function answerWith(context: Context<WebhookEnv>, review: JsonObject): Response {
  const answer = stringifyJson(review);
  context.set("answer", answer);
  return context.body(answer, 200, { "Content-Type": "application/json" });
}
