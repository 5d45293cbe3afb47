import * as z from "zod/mini";
import { formatPath, type Path } from "../core/json/path.ts";
import { parseJson } from "../core/json/text.ts";
import { isObject, type JsonObject } from "../core/json/value.ts";
import { checkShape, MAX_BODY_BYTES, TOO_LARGE } from "./limits.ts";
import { jsonReply, type Reply, textReply } from "./reply.ts";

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

export type Review = z.infer<typeof envelope>;

const utf8 = new TextDecoder("utf-8", { fatal: true });

function decode(body: string | Uint8Array): string | undefined {
  if (typeof body === "string") return body;
  try {
    return utf8.decode(body);
  } catch {
    return undefined;
  }
}

function isTooLarge(body: string | Uint8Array): boolean {
  // A UTF-16 unit takes one to three bytes.
  const inDoubt = typeof body === "string" && body.length <= MAX_BODY_BYTES && body.length * 3 > MAX_BODY_BYTES;
  return (inDoubt ? new TextEncoder().encode(body) : body).length > MAX_BODY_BYTES;
}

/** Reads a request body, or gives the answer that refuses it. No refusal quotes the body. */
export function parseReview(body: string | Uint8Array): Review | Reply {
  if (isTooLarge(body)) return TOO_LARGE;
  const text = decode(body);
  if (text === undefined) return textReply(400, "The request body is not JSON: it is not valid UTF-8.");
  const refusal = checkShape(text);
  if (refusal) return refusal;

  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    const position = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec((error as Error).message)?.[1];
    const where = text === "" ? ": it is empty" : position ? ` (at character ${Number(position) + 1})` : "";
    return textReply(400, `The request body is not valid JSON${where}. Send a ConversionReview.`);
  }
  const { data, error } = z.safeParse(envelope, value);
  if (data) return data;
  const causes = error.issues.map(({ path, message }) => `${formatPath(path as Path) || "it"} must be ${message}`);
  return textReply(400, `The request body is not a ConversionReview: ${causes.join("; ")}.`);
}

function answer({ apiVersion, request }: Review, members: string): Reply {
  const response = `{"uid":${JSON.stringify(request.uid)},${members}}`;
  return jsonReply(`{"apiVersion":"${apiVersion}","kind":"ConversionReview","response":${response}}`);
}

/** `objects` holds the JSON text of each. */
export function successReply(review: Review, objects: readonly string[]): Reply {
  return answer(review, `"convertedObjects":[${objects.join()}],"result":{"status":"Success"}`);
}

export function failureReply(review: Review, message: string): Reply {
  return answer(review, `"result":${JSON.stringify({ status: "Failure", message })}`);
}
