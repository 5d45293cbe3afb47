import type { MiddlewareHandler } from "hono";
import { handle, type LambdaEvent } from "hono/aws-lambda";
import { ConversionError } from "../../core/errors.ts";
import type { WebhookEnv } from "../answer.ts";
import { buildApp, type WebhookOptions } from "../app.ts";
import type { Conversions } from "../kinds.ts";
import { IN_STORAGE_VERSION } from "../limits.ts";
import { formatEntry, type Log, type LogEntry, safeLog } from "../log.ts";
import { textVariable, withGuardsFromEnvironment } from "./environment.ts";

export interface HandlerOptions extends WebhookOptions {
  /**
   * The CloudWatch namespace of the metrics `Failures`, `DroppedAnnotations` and `Refusals`, or `false` for none.
   * @default CRDSHIFT_METRICS_NAMESPACE, else "crdshift"
   */
  readonly metrics?: { readonly namespace: string } | false;
}

/** What is read of a Function URL's event (payload format 2.0). */
export interface FunctionUrlEvent {
  readonly rawPath?: string;
  readonly rawQueryString?: string;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  readonly requestContext?: { readonly http?: { readonly method?: string; readonly sourceIp?: string } };
  readonly body?: string;
  readonly isBase64Encoded?: boolean;
}

export interface FunctionUrlResult {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  readonly isBase64Encoded: boolean;
}

export interface LambdaContext {
  readonly functionName?: string;
  getRemainingTimeInMillis?(): number;
}

export type Handler = (event: FunctionUrlEvent, context?: LambdaContext) => Promise<FunctionUrlResult>;

/** Lambda's limit on a result as JSON, less room for the fields around the body. */
const MAX_RESULT_BYTES = 6 * 1024 * 1024 - 512;

/** Past its limit Lambda answers a bare 502, so a large answer is compressed or becomes a failure that says why. */
const limitResult: MiddlewareHandler<WebhookEnv> = async (context, next) => {
  await next();
  const answer = context.get("answer") ?? "";
  // Quoted once more, a character of JSON text takes three bytes at most.
  if (answer.length * 3 <= MAX_RESULT_BYTES || Buffer.byteLength(JSON.stringify(answer)) <= MAX_RESULT_BYTES) return;
  const takesGzip = /\bgzip\b(?!\s*;\s*q=0(?![.\d]*[1-9]))/i.test(context.req.header("accept-encoding") ?? "");
  const compressed = takesGzip && process.getBuiltinModule("node:zlib").gzipSync(answer);
  // The adapter sends bytes as base64, which makes four of every three.
  if (compressed && (compressed.length * 4) / 3 <= MAX_RESULT_BYTES) {
    context.res = new Response(compressed, {
      headers: { "Content-Type": "application/json", "Content-Encoding": "gzip" },
    });
    return;
  }
  const several = context.get("call").objects.length > 1;
  const remedy = several ? "Send fewer objects in one review" : `Shrink it ${IN_STORAGE_VERSION}`;
  throw new ConversionError(
    `the answer is over Lambda's limit of 6 MB. ${remedy}, or run the function on Cloud Run or in a pod`,
  );
};

/** The parts of an event that the app reads, in a form that Hono's adapter takes; undefined for one of another source. */
function readEvent(event: FunctionUrlEvent | undefined): LambdaEvent | undefined {
  const { rawPath, rawQueryString, headers, body, isBase64Encoded, requestContext } = event ?? {};
  const { method, sourceIp } = requestContext?.http ?? {};
  if (typeof method !== "string" || typeof rawPath !== "string" || rawPath[0] !== "/") return undefined;
  return {
    rawPath,
    rawQueryString,
    headers: { "accept-encoding": headers?.["accept-encoding"], "x-forwarded-for": headers?.["x-forwarded-for"] },
    // A `Request` cannot be a GET with a body, nor a TRACE. The app refuses all methods but these three alike.
    body: method === "POST" && typeof body === "string" ? body : undefined,
    requestContext: { http: { method: ["GET", "HEAD", "POST"].includes(method) ? method : "OPTIONS", sourceIp } },
    isBase64Encoded,
  } as unknown as LambdaEvent;
}

function metricOf({ event, status }: LogEntry): string | undefined {
  if (event === "failure") return "Failures";
  if (event === "dropped-annotation") return "DroppedAnnotations";
  // These two mean a wrong address or a wrong secret, with which a cluster converts nothing at all.
  return event === "refused" && (status === 403 || status === 404) ? "Refusals" : undefined;
}

/**
 * Turns the log lines of failures, dropped annotations and refused callers into CloudWatch embedded metrics.
 * Each value of a dimension is billed, so the only dimension is one that no caller chooses.
 */
function withEmbeddedMetrics(log: Log, namespace: string, functionName: () => string): Log {
  return (entry) => {
    const Name = metricOf(entry);
    if (Name === undefined) return log(entry);
    const directive = { Namespace: namespace, Dimensions: [["FunctionName"]], Metrics: [{ Name, Unit: "Count" }] };
    const _aws = { Timestamp: Date.now(), CloudWatchMetrics: [directive] };
    log({ ...entry, _aws, FunctionName: functionName(), [Name]: entry.count ?? 1 });
  };
}

// The runtime puts a prefix before what `console` prints, which would hide embedded metrics from CloudWatch.
const writeLine: Log = (entry) => void process.stdout.write(`${formatEntry(entry)}\n`);

/**
 * The handler of a Lambda function behind a Function URL: the Hono app behind Hono's adapter for Lambda.
 *
 * @example
 * export const handler = createHandler([users], { allowedCidrs: ["203.0.113.0/24"] });
 */
export function createHandler(conversions: Conversions, options: HandlerOptions = {}): Handler {
  const { metrics = { namespace: textVariable("CRDSHIFT_METRICS_NAMESPACE") ?? "crdshift" }, log: given = writeLine } =
    options;
  let functionName = textVariable("AWS_LAMBDA_FUNCTION_NAME");
  const log = metrics ? withEmbeddedMetrics(given, metrics.namespace, () => functionName ?? "crdshift") : given;
  const settings = { ...withGuardsFromEnvironment(options), log };
  const adapter = handle(buildApp(conversions, settings, { afterBody: [limitResult] }));
  // Node loads its fetch classes when one is first used. Here that is part of initialising, and not of the first call.
  new Request("https://localhost");

  return async (event, context) => {
    functionName ??= context?.functionName;
    const request = readEvent(event);
    if (request) return (await adapter(request, context as never)) as FunctionUrlResult;
    const message = "The event is not from a Function URL. Call the function through its URL.";
    safeLog(log)({ level: "warn", event: "refused", message, status: 400 });
    const headers = { "content-type": "text/plain; charset=utf-8" };
    return { statusCode: 400, headers, body: `${message}\n`, isBase64Encoded: false };
  };
}
