import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import type { ConversionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";
import { parseJson } from "../core/json/text.ts";
import { isObject, type JsonObject } from "../core/json/value.ts";
import { brokenValueLimit, objectTooLarge, tooManyValues } from "./limits.ts";
import { outlineOf, type ReviewOutline } from "./outline.ts";

const API_VERSIONS = ["apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"] as const;

// The objects are only checked to be a list here: zod would build a complaint for each of a million wrong items.
const envelope = z.object(
  {
    apiVersion: z.literal(API_VERSIONS, API_VERSIONS.join(" or ")),
    kind: z.literal("ConversionReview", "ConversionReview"),
    request: z.object(
      {
        uid: z.string("a string"),
        desiredAPIVersion: z.string("a string"),
        objects: z.custom<JsonObject[]>((list) => Array.isArray(list) && list.every(isObject), "a list of objects"),
      },
      "an object",
    ),
  },
  "an object",
);

export interface Review extends z.infer<typeof envelope> {
  /** Set if its one object was too large to parse. That object then has its name, and little else. */
  readonly failure?: ConversionError;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** No shorter text has enough values to break a limit. */
const SHORT_TEXT = 200_000;

function badRequest(cause: string): HTTPException {
  return new HTTPException(400, { message: `The request body is not ${cause}.` });
}

function decode(body: ArrayBuffer): string {
  try {
    return utf8.decode(body);
  } catch {
    throw badRequest("JSON: it is not valid UTF-8");
  }
}

function parse(text: string): Review {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    const position = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec((error as Error).message)?.[1];
    const where = text === "" ? ": it is empty" : position ? ` (at character ${Number(position) + 1})` : "";
    throw badRequest(`valid JSON${where}. Send a ConversionReview`);
  }
  const { data, error } = z.safeParse(envelope, value);
  if (data) return data;
  const causes = error.issues.map(({ path, message }) => `${formatPath(path as Path) || "it"} must be ${message}`);
  throw badRequest(`a ConversionReview: ${causes.join("; ")}`);
}

/** The API server sends one object in each review, and the failure must name it. */
function parseOversized({ text, values }: ReviewOutline, limit: number): Review {
  try {
    const review = parse(text);
    if (review.request.objects.length === 1) return { ...review, failure: objectTooLarge(values, limit) };
  } catch {
    // It is no review, and is refused for its size like any other.
  }
  throw tooManyValues(limit);
}

/** Reads a request's body, or throws the `HTTPException` that refuses it. No refusal quotes the body. */
export function parseReview(body: ArrayBuffer): Review {
  const text = decode(body);
  if (text.length <= SHORT_TEXT) return parse(text);
  const outline = outlineOf(text);
  const limit = brokenValueLimit(outline.values, text.length);
  return limit === undefined ? parse(text) : parseOversized(outline, limit);
}

export function successReview({ apiVersion, kind, request }: Review, convertedObjects: JsonObject[]): JsonObject {
  return { apiVersion, kind, response: { uid: request.uid, convertedObjects, result: { status: "Success" } } };
}

export function failureReview({ apiVersion, kind, request }: Review, message: string): JsonObject {
  return { apiVersion, kind, response: { uid: request.uid, result: { status: "Failure", message } } };
}
