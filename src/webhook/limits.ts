import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { ConversionError } from "../core/errors.ts";
import { countValues, type JsonObject, MAX_DEPTH, MAX_OBJECT_VALUES } from "../core/json/value.ts";
import { placeOf } from "./kinds.ts";

const MIB = 1024 * 1024;

export const MAX_BODY_BYTES = 32 * MIB;

const MAX_REVIEW_VALUES = 4_000_000;

/** What to do about an object that breaks a limit. Reading or writing it in any other version needs the webhook. */
export const IN_STORAGE_VERSION = "or delete it, through the version that it is stored in";

const TOO_DEEP = `it nests more than ${MAX_DEPTH} levels deep. Flatten it ${IN_STORAGE_VERSION}`;
const TOO_MANY_VALUES = `it holds over ${MAX_OBJECT_VALUES} JSON values. Shrink it ${IN_STORAGE_VERSION}`;

/** The length of a request's body, if that is known before it is read. */
export function declaredLength({ req }: Context): number | undefined {
  const length = Number(req.header("content-length"));
  return Number.isNaN(length) || req.header("transfer-encoding") ? undefined : length;
}

const countBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new HTTPException(413, { message: "The request body is over 32 MiB. Send fewer objects in one review." });
  },
});

/** Reads the body, unless it is over its limit. */
export const readBody: MiddlewareHandler<{ Variables: { body: ArrayBuffer } }> = async (context, next) => {
  // Hono's `bodyLimit` opens the body as a web stream, which costs more than a conversion. A short body does not need it.
  if ((declaredLength(context) ?? Infinity) > MAX_BODY_BYTES) await countBody(context, async () => {});
  context.set("body", await context.req.arrayBuffer());
  await next();
};

/**
 * Throws the `ConversionError` with which every function fails an object that is too deep or too large.
 * The commands that try a cluster's objects call it too, so that they agree with the webhook.
 */
export function checkLimits(object: JsonObject): void {
  const values = countValues(object);
  if (values <= MAX_OBJECT_VALUES) return;
  throw new ConversionError(values === Infinity ? TOO_DEEP : TOO_MANY_VALUES, placeOf(object));
}

/** The heap's limit. Only large reviews ask for it, since `node:v8` is slow to load. */
function heapBytes(): number {
  return globalThis.process?.getBuiltinModule?.("node:v8")?.getHeapStatistics().heap_size_limit ?? Infinity;
}

const FEW_VALUES = 100_000;
const ENVELOPE_VALUES = 40;

/**
 * The limit that a review with this many values breaks, if any. A parsed `{}` takes twenty times its text, and
 * converting may copy it several times, so the size of a body does not bound its memory. The number of its values does.
 */
export function brokenValueLimit(values: number, characters: number): number | undefined {
  if (values <= FEW_VALUES) return undefined;
  const heap = heapBytes();
  // The API server takes no object over 3 MiB, and from 256 MiB on there is room for any that passes `checkLimits`.
  const least = heap >= 256 * MIB && characters <= 4 * MIB ? MAX_OBJECT_VALUES + ENVELOPE_VALUES : FEW_VALUES;
  const limit = Math.max(least, Math.min(MAX_REVIEW_VALUES, Math.floor(heap / 800)));
  return values > limit ? limit : undefined;
}

/** The refusal of a review that holds more than `limit` values. */
export function tooManyValues(limit: number): HTTPException {
  const remedy = limit < MAX_REVIEW_VALUES ? ", or give the function more memory" : "";
  const message = `The request body holds over ${limit} JSON values. Send fewer objects at once${remedy}.`;
  return new HTTPException(413, { message });
}

/** The same for a review of one object, which is then the cause. */
export function objectTooLarge(values: number, limit: number): ConversionError {
  if (values > MAX_OBJECT_VALUES) return new ConversionError(TOO_MANY_VALUES);
  return new ConversionError(`it holds over ${limit} JSON values. Give the function more memory`);
}

/** Compressed annotations let a small review unfold into a vast answer. */
export function answerTooLarge(characters: number, values: number): boolean {
  const tooLong = characters > 40 * MIB && characters > Math.min(heapBytes() / 8, 256 * MIB);
  return tooLong || brokenValueLimit(values / 2, characters) !== undefined;
}
