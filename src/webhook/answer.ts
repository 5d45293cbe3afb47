import type { Conversion, ConvertOptions } from "../core/convert/types.ts";
import { ConversionError, isConversionError, isDefinitionError } from "../core/errors.ts";
import { stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { clip, type Kinds, placeOf } from "./kinds.ts";
import { answerTooLong } from "./limits.ts";
import { errorClass, type Log } from "./log.ts";
import { type Reply, retryReply } from "./reply.ts";
import { failureReply, type Review, successReply } from "./review.ts";

/** Counts what happens to objects. A missing conversion means that the function does not know the kind. */
export interface Observer {
  converted(conversion: Conversion | undefined, object: JsonObject, desired: string, succeeded: boolean): void;
  droppedAnnotation(conversion: Conversion | undefined): void;
  unknownField(conversion: Conversion | undefined): void;
}

/** What a transport knows of one call. */
export interface Call {
  /** How long the caller will wait. */
  timeoutMs(): number | undefined;
  /** Makes a successful answer fit the transport, or throws a `ConversionError` if it cannot. */
  fit?(reply: Reply): Reply;
}

/** Anyone can send forged annotations, and must not be able to fill the log with one request. */
const MAX_DROPPED_LINES = 500;
/** No API server waits longer, and a long review keeps every other one waiting. */
const MAX_WAIT_MS = 30_000;

function toConversionError(error: unknown, object: JsonObject | undefined): ConversionError {
  const place = object && placeOf(object);
  if (!isConversionError(error)) {
    const reason = isDefinitionError(error) ? error.message : `the converter threw an unexpected ${errorClass(error)}`;
    return new ConversionError(reason, place);
  }
  const { reason, detail, retryAfter, place: own } = error;
  const name = clip(own.name) ?? place?.name;
  const named = { kind: clip(own.kind) ?? place?.kind, namespace: clip(own.namespace) ?? place?.namespace, name };
  return new ConversionError(reason, { ...named, link: own.link, path: clip(own.path), detail, retryAfter });
}

/** The conversion of one review's objects, with its answer and its log lines. */
export class Answer {
  readonly #kinds: Kinds;
  readonly #log: Log;
  readonly #observer: Observer | undefined;
  readonly #review: Review;
  readonly #call: Call;
  readonly #options: ConvertOptions;
  /** The object at work, if it is a single one: a failure is laid to it. */
  #current: JsonObject | undefined;
  /** The converted objects, kept as text so that their size is known and their memory is free. */
  readonly #texts: string[] = [];
  #length = 0;
  #dropped = 0;

  constructor(kinds: Kinds, log: Log, observer: Observer | undefined, review: Review, call: Call) {
    this.#kinds = kinds;
    this.#log = log;
    this.#observer = observer;
    this.#review = review;
    this.#call = call;
    this.#options = {
      onDropped: ({ annotation, reason }, object) => this.#drop(annotation, reason, object),
      onUnknownField: observer && ((_, object) => observer.unknownField(kinds.find(object))),
    };
  }

  /** Never throws or rejects. It gives a promise only if an external link takes part. */
  reply(): Reply | Promise<Reply> {
    const { objects, desiredAPIVersion } = this.#review.request;
    const deadline =
      objects.length > 1 ? Date.now() + Math.min(this.#call.timeoutMs() ?? Infinity, MAX_WAIT_MS) : Infinity;
    let waiting: Map<Conversion, number[]> | undefined;
    try {
      for (const [index, object] of objects.entries()) {
        if (index > 0 && Date.now() > deadline) this.#giveUp("the review takes longer than its caller waits");
        this.#current = object;
        const conversion = this.#kinds.require(object, desiredAPIVersion);
        if (conversion.external) {
          waiting ??= new Map();
          if (!waiting.get(conversion)?.push(index)) waiting.set(conversion, [index]);
        } else {
          this.#keep(index, conversion.convert(object, desiredAPIVersion, this.#options));
        }
      }
      return waiting ? this.#replyLater(waiting) : this.#succeed();
    } catch (error) {
      return this.#fail(error);
    }
  }

  async #replyLater(waiting: Map<Conversion, number[]>): Promise<Reply> {
    const { uid, objects, desiredAPIVersion } = this.#review.request;
    try {
      const options = { request: { uid, timeoutMs: this.#call.timeoutMs() }, ...this.#options };
      for (const [conversion, indexes] of waiting) {
        const batch = indexes.map((index) => objects[index] as JsonObject);
        this.#current = batch.length === 1 ? batch[0] : undefined;
        const results = await conversion.convertAll(batch, desiredAPIVersion, options);
        for (const [at, index] of indexes.entries()) this.#keep(index, results[at]);
      }
      return this.#succeed();
    } catch (error) {
      return this.#fail(error);
    }
  }

  #keep(index: number, converted: JsonObject): void {
    const text = stringifyJson(converted);
    this.#texts[index] = text;
    this.#length += text.length;
    if (answerTooLong(this.#length)) this.#giveUp("the answer outgrows the function's memory");
  }

  /** Fails for a cause that lies in the whole review, and not in one object. */
  #giveUp(cause: string): never {
    this.#current = undefined;
    throw new ConversionError(`${cause}. Send fewer objects at once`);
  }

  #succeed(): Reply {
    if (this.#texts.length > 1) this.#current = undefined;
    const whole = successReply(this.#review, this.#texts);
    const reply = this.#call.fit?.(whole) ?? whole;
    this.#finish(true);
    return reply;
  }

  #fail(thrown: unknown): Reply {
    const { uid, desiredAPIVersion } = this.#review.request;
    const { message, reason, place, retryAfter } = toConversionError(thrown, this.#current);
    const versions = { apiVersion: clip(this.#current?.apiVersion), desiredAPIVersion: clip(desiredAPIVersion) };
    this.#log({ level: "error", event: "failure", message: reason, ...place, ...versions, uid: clip(uid), retryAfter });
    this.#finish(false);
    return retryAfter === undefined ? failureReply(this.#review, message) : retryReply(429, message, retryAfter);
  }

  #drop(annotation: string, reason: string, object: JsonObject): void {
    this.#observer?.droppedAnnotation(this.#kinds.find(object));
    if (++this.#dropped > MAX_DROPPED_LINES) return;
    const fields = { ...placeOf(object), annotation: clip(annotation), uid: clip(this.#review.request.uid) };
    this.#log({ level: "warn", event: "dropped-annotation", message: reason, ...fields });
  }

  #finish(succeeded: boolean): void {
    const { uid, objects, desiredAPIVersion } = this.#review.request;
    const count = this.#dropped - MAX_DROPPED_LINES;
    if (count > 0) {
      const message = `${count} more annotations were dropped`;
      this.#log({ level: "warn", event: "dropped-annotation", message, count, uid: clip(uid) });
    }
    if (!this.#observer) return;
    for (const object of succeeded || !this.#current ? objects : [this.#current]) {
      this.#observer.converted(this.#kinds.find(object), object, desiredAPIVersion, succeeded);
    }
  }
}
