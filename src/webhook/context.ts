import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Review } from "./review.ts";

/** What the middleware of `/convert` hand to each other. Each variable is set by the step that makes it. */
export interface WebhookEnv {
  Variables: {
    /** The request's body, once it has been read. */
    body: ArrayBuffer;
    review: Review;
    /** The JSON text of a successful answer. */
    answer?: string;
  };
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
