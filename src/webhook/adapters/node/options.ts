import { DefinitionError } from "../../../core/errors.ts";
import type { WebhookOptions } from "../../app.ts";
import { MAX_BODY_BYTES } from "../../limits.ts";
import { integerVariable, textVariable, withGuardsFromEnvironment } from "../environment.ts";
import type { TlsFiles } from "./certificate.ts";

export interface ServeOptions extends WebhookOptions {
  /** @default HOST, else 127.0.0.1 */
  readonly host?: string;
  /**
   * With 0, a free one is picked.
   * @default PORT, else 8080
   */
  readonly port?: number;
  /** @default CRDSHIFT_TLS_CERT and CRDSHIFT_TLS_KEY, else plain HTTP */
  readonly tls?: TlsFiles;
  /**
   * Serves `/metrics` beside `/convert`, behind the same guards.
   * @default whether CRDSHIFT_METRICS is "true"
   */
  readonly metrics?: boolean;
  /**
   * Serves `/metrics` and `/healthz` on a port of their own, over plain HTTP and without guards.
   * @default CRDSHIFT_METRICS_PORT, else none
   */
  readonly metricsPort?: number;
  /**
   * Whether SIGTERM and SIGINT drain the server and then end the process.
   * @default true
   */
  readonly signals?: boolean;
  /**
   * Lets Hono replace the global `Request` and `Response` by faster ones, which suits a process that only serves.
   * @default false
   */
  readonly overrideGlobalObjects?: boolean;
  /**
   * How long to go on serving after SIGTERM, while a Service still routes to this pod.
   * @default CRDSHIFT_SHUTDOWN_DELAY_MS, else 0
   */
  readonly shutdownDelayMs?: number;
  /**
   * How long a client may take to send a request or to read a large answer, and how long a drain may last.
   * @default 30000
   */
  readonly requestTimeoutMs?: number;
  /**
   * How many bytes of large requests are held at once. Further ones are told to try again.
   * @default 64 MiB
   */
  readonly maxBufferedBytes?: number;
  /**
   * How long a request may queue behind other conversions before it is told to try again.
   * @default 5000
   */
  readonly maxWaitMs?: number;
}

type Optional = "tls" | "metricsPort" | keyof WebhookOptions;
export type Settings = Required<Omit<ServeOptions, Optional>> & Pick<ServeOptions, Optional>;

function tlsFromEnvironment(): TlsFiles | undefined {
  const certFile = textVariable("CRDSHIFT_TLS_CERT");
  const keyFile = textVariable("CRDSHIFT_TLS_KEY");
  if (certFile && keyFile) return { certFile, keyFile };
  if (certFile || keyFile) throw new DefinitionError("Set both CRDSHIFT_TLS_CERT and CRDSHIFT_TLS_KEY, or neither.");
  return undefined;
}

export function resolveOptions(options: ServeOptions): Settings {
  // On Cloud Run, which sets K_SERVICE, every connection comes from Google's proxy.
  const platformProxies = textVariable("K_SERVICE") ? 1 : 0;
  return {
    ...withGuardsFromEnvironment(options),
    trustedProxies: options.trustedProxies ?? integerVariable("CRDSHIFT_TRUSTED_PROXIES", 16) ?? platformProxies,
    host: options.host || textVariable("HOST") || "127.0.0.1",
    port: options.port ?? integerVariable("PORT", 65535) ?? 8080,
    tls: options.tls ?? tlsFromEnvironment(),
    metrics: options.metrics ?? /^(?:true|1)$/i.test(textVariable("CRDSHIFT_METRICS") ?? ""),
    metricsPort: options.metricsPort ?? integerVariable("CRDSHIFT_METRICS_PORT", 65535),
    signals: options.signals ?? true,
    overrideGlobalObjects: options.overrideGlobalObjects ?? false,
    shutdownDelayMs: options.shutdownDelayMs ?? integerVariable("CRDSHIFT_SHUTDOWN_DELAY_MS", 600_000) ?? 0,
    requestTimeoutMs: options.requestTimeoutMs ?? 30_000,
    maxBufferedBytes: options.maxBufferedBytes ?? 2 * MAX_BODY_BYTES,
    maxWaitMs: options.maxWaitMs ?? 5000,
  };
}
