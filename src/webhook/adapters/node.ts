import { createServer, type RequestListener, type ServerOptions } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono/tiny";
import { secretPrefix } from "../access.ts";
import { plainText } from "../answer.ts";
import { buildApp } from "../app.ts";
import type { Conversions } from "../kinds.ts";
import { safeLog } from "../log.ts";
import { drainer, keepOrClose, listen, stopOnSignal } from "./node/lifecycle.ts";
import { limitMemory, limitQueue } from "./node/load.ts";
import { createMetrics, type Metrics } from "./node/metrics.ts";
import { resolveOptions, type ServeOptions, type Settings } from "./node/options.ts";

export interface RunningServer {
  /** Scheme, host and port, without a path. A server on every interface is named by loopback. */
  readonly url: string;
  /** The complete URL of `/convert`, with the secret path if there is one. */
  readonly convertUrl: string;
  readonly port: number;
  readonly metricsPort: number | undefined;
  /** Stops listening, and resolves once the requests in flight are answered. */
  close(): Promise<void>;
}

/** The API server keeps an idle connection for 90 s and does not retry on a reset one, so it must be the one to close. */
const KEEP_ALIVE_MS = 120_000;

function listenerOf(app: Hono, { overrideGlobalObjects }: Settings): RequestListener {
  // Hono's own cleanup would close the connection of a refused request within half a second: see `keepOrClose`.
  return getRequestListener(app.fetch, { hostname: "localhost", autoCleanupIncoming: false, overrideGlobalObjects });
}

function metricsApp(metrics: Metrics): Hono {
  return new Hono()
    .get("/metrics", metrics.page)
    .get("/healthz", (context) => plainText(context, 200, "ok"))
    .notFound((context) => plainText(context, 404, "This port has /metrics and /healthz."));
}

function urlHost(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "127.0.0.1";
  return host.includes(":") ? `[${host}]` : host;
}

/**
 * Starts the webhook as an HTTP or HTTPS server, for Cloud Run, a pod or a laptop.
 *
 * @example
 * const server = await serve([users], { port: 8443, tls: { certFile: "tls.crt", keyFile: "tls.key" } });
 * console.log(server.convertUrl);
 */
export async function serve(conversions: Conversions, options: ServeOptions = {}): Promise<RunningServer> {
  const settings = resolveOptions(options);
  const { host, tls, requestTimeoutMs: timeoutMs } = settings;
  const metrics = settings.metrics || settings.metricsPort !== undefined ? createMetrics() : undefined;
  const log = safeLog(settings.log);
  let draining = false;
  const app = buildApp(conversions, settings, {
    everyRequest: [keepOrClose(() => draining), ...(metrics ? [metrics.countRequests] : [])],
    beforeBody: [limitMemory(settings.maxBufferedBytes, timeoutMs)],
    afterBody: [limitQueue(settings.maxWaitMs)],
    observer: metrics,
    metrics: settings.metrics ? metrics?.page : undefined,
  });

  const timeouts: ServerOptions = {
    keepAliveTimeout: KEEP_ALIVE_MS,
    headersTimeout: timeoutMs,
    requestTimeout: timeoutMs,
    connectionsCheckingInterval: Math.ceil(timeoutMs / 10),
  };
  const server = tls
    ? await (await import("./node/certificate.ts")).createTlsServer(tls, timeouts, log)
    : createServer(timeouts);
  server.on("request", listenerOf(app, settings));

  const drains = [drainer(server, timeoutMs)];
  const port = await listen(server, host, settings.port);
  let metricsPort: number | undefined;
  if (metrics && settings.metricsPort !== undefined) {
    const side = createServer(listenerOf(metricsApp(metrics), settings));
    drains.push(drainer(side, timeoutMs));
    metricsPort = await listen(side, host, settings.metricsPort).catch((error) => {
      server.close();
      throw error;
    });
  }

  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    draining = true;
    closing ??= Promise.all(drains.map((drain) => drain())).then(() => ignoreSignals?.());
    return closing;
  }

  async function stop(signal: NodeJS.Signals): Promise<void> {
    log({ level: "info", event: "draining", message: `${signal}: finishing the requests in flight.` });
    draining = true;
    if (signal === "SIGTERM") await sleep(settings.shutdownDelayMs);
    await close();
  }
  const ignoreSignals = settings.signals ? stopOnSignal(stop) : undefined;

  const url = `${tls ? "https" : "http"}://${urlHost(host)}:${port}`;
  log({ level: "info", event: "listening", message: `Listening at ${url}.`, host, port, metricsPort });
  return { url, convertUrl: `${url}${secretPrefix(settings.secretPath)}/convert`, port, metricsPort, close };
}
