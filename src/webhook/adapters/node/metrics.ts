import type { Handler, MiddlewareHandler } from "hono";
import type { Conversion } from "../../../core/convert/types.ts";
import type { Observer } from "../../answer.ts";
import { versionIn } from "../../kinds.ts";

/** Prometheus metrics. Every label value comes from the function itself, never from a caller. */
export interface Metrics extends Observer {
  /** Counts and times each POST. */
  readonly countRequests: MiddlewareHandler;
  /** Answers a scrape. */
  readonly page: Handler;
}

const BUCKET_SECONDS = [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
const UNKNOWN = "unknown";

/** The samples of one metric, by what follows its name. */
type Samples = Map<string, number>;

function add(samples: Samples, labels: string): void {
  samples.set(labels, (samples.get(labels) ?? 0) + 1);
}

function kindLabels(conversion: Conversion | undefined): string {
  return `group=${JSON.stringify(conversion?.group ?? UNKNOWN)},kind=${JSON.stringify(conversion?.kind ?? UNKNOWN)}`;
}

function family(name: string, type: string, help: string, samples: Iterable<[string, number]>): string {
  const lines = [...samples].map(([suffix, value]) => `${name}${suffix} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

export function createMetrics(): Metrics {
  const requests: Samples = new Map();
  const conversions: Samples = new Map();
  const admissions: Samples = new Map();
  const dropped: Samples = new Map();
  const unknownFields: Samples = new Map();
  const buckets = BUCKET_SECONDS.map((bound) => ({ bound, count: 0 }));
  let count = 0;
  let seconds = 0;

  function text(): string {
    const { user, system } = process.cpuUsage();
    return [
      family("crdshift_requests_total", "counter", "POST requests, by HTTP status.", requests),
      family("crdshift_request_duration_seconds", "histogram", "Time from a call's headers to its answer.", [
        ...buckets.map((bucket): [string, number] => [`_bucket{le="${bucket.bound}"}`, bucket.count]),
        ['_bucket{le="+Inf"}', count],
        ["_sum", seconds],
        ["_count", count],
      ]),
      family("crdshift_conversions_total", "counter", "Objects that were converted, or that failed.", conversions),
      family("crdshift_admissions_total", "counter", "Writes that were admitted or denied.", admissions),
      family("crdshift_dropped_annotations_total", "counter", "Malformed or forged annotations removed.", dropped),
      family("crdshift_unknown_fields_total", "counter", "Fields that the function's schemas lack.", unknownFields),
      family("process_cpu_seconds_total", "counter", "User and system CPU time.", [["", (user + system) / 1e6]]),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]]),
    ].join("");
  }

  return {
    async countRequests(context, next) {
      const started = performance.now();
      await next();
      if (context.req.method !== "POST") return;
      const taken = (performance.now() - started) / 1000;
      add(requests, `{code="${context.res.status}"}`);
      count++;
      seconds += taken;
      for (const bucket of buckets) if (taken <= bucket.bound) bucket.count++;
    },
    converted(conversion, { apiVersion }, desired, succeeded) {
      const from = (conversion && versionIn(conversion, apiVersion)) ?? UNKNOWN;
      const to = (conversion && versionIn(conversion, desired)) ?? UNKNOWN;
      const result = succeeded ? "success" : "failure";
      add(conversions, `{${kindLabels(conversion)},from="${from}",to="${to}",result="${result}"}`);
    },
    admitted: (conversion, allowed) =>
      add(admissions, `{${kindLabels(conversion)},result="${allowed ? "admitted" : "denied"}"}`),
    droppedAnnotation: (conversion) => add(dropped, `{${kindLabels(conversion)}}`),
    unknownField: (conversion) => add(unknownFields, `{${kindLabels(conversion)}}`),
    page: (context) => context.body(text(), 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" }),
  };
}
