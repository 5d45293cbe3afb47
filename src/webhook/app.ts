import type { Context, Handler, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { Hono } from "hono/tiny";
import { DefinitionError } from "../core/errors.ts";
import { allowList, callerAddress, requireSecret, secretPrefix } from "./access.ts";
import { answerAdmission } from "./admit.ts";
import { answerFailure, type Observer, plainText, retryAfter, type Webhook, type WebhookEnv } from "./answer.ts";
import { answerConversion } from "./convert.ts";
import { type Conversions, clip, indexKinds } from "./kinds.ts";
import { readBody } from "./limits.ts";
import { errorClass, type Log, safeLog } from "./log.ts";

export interface WebhookOptions {
  /** A path segment that callers must know: the routes become `/<secret>/convert`, `/<secret>/admit` and so on. */
  readonly secretPath?: string;
  /** The IPv4 and IPv6 ranges that may call. Without any, everyone may. */
  readonly allowedCidrs?: readonly string[];
  /**
   * How many proxies in front of the server append to `X-Forwarded-For`. With none, that header is ignored.
   * @default 0
   */
  readonly trustedProxies?: number;
  /** What `/info` gives as `release`. A bundle sets it to a hash of the function's code and files. */
  readonly release?: string;
  /** @default one JSON line on standard output */
  readonly log?: Log;
}

/** What a runtime adds to the app. */
export interface Runtime {
  /** Runs around every request. */
  readonly everyRequest?: readonly MiddlewareHandler[];
  /** Runs for a review that has passed the guards, before its body is read. */
  readonly beforeBody?: readonly MiddlewareHandler[];
  /** Runs once the body is read, around parsing and converting. */
  readonly afterBody?: readonly MiddlewareHandler[];
  readonly observer?: Observer;
  /** The handler of `/metrics`, if that route is to exist. */
  readonly metrics?: Handler;
}

/** The end of a path at which a cluster calls, with the name that `wire --cluster-name` gave it. */
const REVIEW_PATH = /\/(?:convert|admit)(?:\/([^/]+))?\/?$/;

function wrongMethod(route: string, method: "GET" | "POST"): Handler {
  const headers = { Allow: method === "GET" ? "GET, HEAD" : method };
  return (context) => plainText(context, 405, `${route} takes the method ${method}.`, headers);
}

/** Answers what a middleware or a handler threw. An `HTTPException` is a refusal of the whole request. */
function answerError(webhook: Webhook, context: Context<WebhookEnv>, error: Error): Response {
  const refused = error instanceof HTTPException;
  if (!refused && context.get("call")) return answerFailure(webhook, context, error);
  const status = refused ? error.status : 503;
  const message = refused ? error.message : `The request broke off: ${errorClass(error)}.`;
  webhook.log(context, { level: "warn", event: "refused", message, status });
  return plainText(context, status, message, status === 429 || status === 503 ? retryAfter(1) : undefined);
}

/** The one router of every runtime. */
export function buildApp(conversions: Conversions, options: WebhookOptions, runtime: Runtime): Hono {
  const { allowedCidrs = [], trustedProxies = 0, release } = options;
  const { everyRequest = [], beforeBody = [], afterBody = [], observer, metrics } = runtime;
  if (!Number.isInteger(trustedProxies) || trustedProxies < 0) {
    throw new DefinitionError("trustedProxies must be the number of proxies in front of the server, such as 1.");
  }
  const prefix = secretPrefix(options.secretPath);
  const log = safeLog(options.log);
  const webhook: Webhook = {
    kinds: indexKinds(conversions),
    observer,
    log(context, entry) {
      const cluster = clip(REVIEW_PATH.exec(context.req.path)?.[1]);
      log({ ...entry, cluster, caller: clip(callerAddress(context, trustedProxies)) });
    },
  };

  function notFound(context: Context): Response {
    const message = `There is no such route. A ConversionReview goes to ${prefix && "/<secret path>"}/convert.`;
    // A cluster that has the wrong secret converts nothing, so that is logged. Other strays are not.
    const isReview = context.req.method === "POST" && REVIEW_PATH.test(context.req.path);
    if (isReview) webhook.log(context, { level: "warn", event: "refused", message, status: 404 });
    return plainText(context, 404, message);
  }

  const guards = [
    ...(prefix ? [requireSecret(prefix, notFound)] : []),
    ...(allowedCidrs?.length > 0 ? [allowList(allowedCidrs, trustedProxies)] : []),
  ];
  const app = new Hono();
  function guardedRoute(method: "GET" | "POST", route: string, ...handlers: Handler[]): void {
    const path = prefix ? `/:secret${route}` : route;
    for (const guard of guards) app.use(path, guard);
    for (const handler of handlers) app.on(method, path, handler);
    app.all(path, wrongMethod(route.replace("/:cluster", ""), method));
  }

  for (const middleware of everyRequest) app.use(middleware);
  // The kubelet and Cloud Run probe without the secret, from addresses of their own.
  app.get("/healthz", (context) => plainText(context, 200, "ok")).all(wrongMethod("/healthz", "GET"));
  for (const [name, answer] of Object.entries({ convert: answerConversion, admit: answerAdmission })) {
    const handler: Handler = (context) => answer(webhook, context);
    for (const route of [`/${name}`, `/${name}/:cluster`]) {
      guardedRoute("POST", route, ...beforeBody, readBody, ...afterBody, handler);
    }
  }
  guardedRoute("GET", "/info", (context) => context.json({ ...webhook.kinds.info(), release }));
  if (metrics) guardedRoute("GET", "/metrics", metrics);
  else app.all(prefix ? "/:secret/metrics" : "/metrics", notFound);
  return app.notFound(notFound).onError((error, context) => answerError(webhook, context as Context, error));
}

/**
 * The webhook as a Hono app, to mount in your own or to run wherever `fetch` handlers run.
 *
 * @example
 * const app = new Hono().route("/crds", createApp([users], { secretPath: process.env.SECRET }));
 */
export function createApp(conversions: Conversions, options: WebhookOptions = {}): Hono {
  return buildApp(conversions, options, {});
}
