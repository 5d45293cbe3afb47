import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { WebhookEnv } from "../../answer.ts";
import { declaredLength, MAX_BODY_BYTES } from "../../limits.ts";

type NodeMiddleware = MiddlewareHandler<WebhookEnv & { Bindings: HttpBindings }>;

/** Bodies up to this size take no part of the budget, so that large ones cannot crowd out ordinary reviews. */
const SMALL_BODY_BYTES = 64 * 1024;

/** The same request, which tells `onBytes` how much of its body has arrived. Reading it fails if that throws. */
function metered({ url, method, headers, body }: Request, onBytes: (total: number) => void): Request {
  let total = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output) {
      total += piece.length;
      onBytes(total);
      output.enqueue(piece);
    },
  });
  // Cancelling the source would close the connection before the refusal is sent.
  return new Request(url, { method, headers, body: body?.pipeThrough(meter, { preventCancel: true }), duplex: "half" });
}

/**
 * Tells a caller to try again while large requests and unread answers take up `maxBytes`. A client that has not read
 * its large answer within `timeoutMs` is cut off.
 */
export function limitMemory(maxBytes: number, timeoutMs: number): NodeMiddleware {
  let freeBytes = maxBytes;
  return async (context, next) => {
    const { outgoing } = context.env;
    const { socket } = context.env.incoming;
    let held = 0;

    function release(): void {
      socket.off("close", release);
      freeBytes += held;
      held = 0;
    }

    function hold(bytes: number): void {
      if (bytes <= SMALL_BODY_BYTES || bytes <= held || socket.destroyed) return;
      if (bytes - held > freeBytes) {
        release();
        const message = "The webhook holds as many large reviews as its memory allows. Try again.";
        throw new HTTPException(429, { message });
      }
      // The socket too, since the answer to a pipelined request that waits its turn is not told when the connection ends.
      if (held === 0) for (const emitter of [outgoing, socket]) emitter.once("close", release);
      freeBytes -= bytes - held;
      held = bytes;
    }

    if ((declaredLength(context) ?? Infinity) > SMALL_BODY_BYTES) context.req.raw = metered(context.req.raw, hold);
    await next();
    // An answer stays in memory until its client has read it, and may be far larger than the request.
    hold(Math.min(context.get("answer")?.length ?? 0, MAX_BODY_BYTES));
    if (held === 0) return;
    const slowReader = setTimeout(() => outgoing.destroy(), timeoutMs).unref();
    outgoing.once("close", () => clearTimeout(slowReader));
  };
}

/** Tells a caller to try again when its request has queued behind other conversions for more than `maxWaitMs`. */
export function limitQueue(maxWaitMs: number): NodeMiddleware {
  /** The time spent converting since the event loop last looked for input, which is how long that input has waited. */
  let busyMs = 0;
  function reset(): void {
    busyMs = 0;
  }
  return (_, next) => {
    if (busyMs > maxWaitMs) {
      throw new HTTPException(429, {
        message: "The webhook has more requests than it can convert in time. Try again.",
      });
    }
    const begun = performance.now();
    // The handler parses and converts before it first waits, so this leaves out the time in which hooks run.
    const answered = next();
    const ms = performance.now() - begun;
    // One turn of the loop takes up about a thousand sockets, so quicker reviews never add up to a long wait.
    if (ms >= 1) {
      if (busyMs === 0) setImmediate(reset);
      busyMs += ms;
    }
    return answered;
  };
}
