import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import type { ConversionError } from "../core/errors.ts";
import { formatPath, type Path } from "../core/json/path.ts";
import { parseJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { brokenValueLimit, objectTooLarge, tooManyValues } from "./limits.ts";
import { outlineOf } from "./outline.ts";

/** How to read one kind of review. */
export interface ReviewFormat<Request> {
  /** The kind with its article, for messages. */
  readonly name: string;
  readonly envelope: z.ZodMiniType<Review<Request>>;
  /** How many objects and lists enclose the name of an object under review. */
  readonly nameDepth: number;
  /** How many objects the request holds, if they are all states of one. Otherwise undefined. */
  states(request: Request): number | undefined;
}

export interface Review<Request = { readonly uid: string }> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly request: Request;
  /** Set if its one object was too large to parse. That object then has its name, and little else. */
  readonly failure?: ConversionError;
}

/** The schema of a review of this kind and API group, whose request has these members beside its uid. */
export function envelopeOf<Members extends z.core.$ZodShape>(group: string, kind: string, members: Members) {
  const apiVersions = [`${group}/v1`, `${group}/v1beta1`];
  const request = z.object({ uid: z.string("a string"), ...members }, "an object");
  return z.object(
    { apiVersion: z.literal(apiVersions, apiVersions.join(" or ")), kind: z.literal(kind, kind), request },
    "an object",
  );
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

function parse<Request>(text: string, { name, envelope }: ReviewFormat<Request>): Review<Request> {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    const position = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec((error as Error).message)?.[1];
    const where = text === "" ? ": it is empty" : position ? ` (at character ${Number(position) + 1})` : "";
    throw badRequest(`valid JSON${where}. Send ${name}`);
  }
  const { data, error } = z.safeParse(envelope, value);
  if (data) return data;
  const causes = error.issues.map(({ path, message }) => `${formatPath(path as Path) || "it"} must be ${message}`);
  throw badRequest(`${name}: ${causes.join("; ")}`);
}

/** Reads a request's body, or throws the `HTTPException` that refuses it. No refusal quotes the body. */
export function parseReview<Request>(body: ArrayBuffer, format: ReviewFormat<Request>): Review<Request> {
  const text = decode(body);
  if (text.length <= SHORT_TEXT) return parse(text, format);
  const outline = outlineOf(text, format.nameDepth);
  const limit = brokenValueLimit(outline.values, text.length);
  if (limit === undefined) return parse(text, format);
  try {
    // The API server sends one object in each review, and the failure must name it.
    const review = parse(outline.text, format);
    const states = format.states(review.request);
    if (states) return { ...review, failure: objectTooLarge(outline.values / states, Math.floor(limit / states)) };
  } catch {
    // It is no review, and is refused for its size like any other.
  }
  throw tooManyValues(limit);
}

/** The answer to a review, in the version in which it was asked. */
export function responseTo({ apiVersion, kind, request }: Review, response: JsonObject): JsonObject {
  return { apiVersion, kind, response: { uid: request.uid, ...response } };
}
