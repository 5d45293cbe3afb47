import type { Log, LogEntry } from "../log.ts";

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
export function withEmbeddedMetrics(log: Log, namespace: string, functionName: () => string): Log {
  return (entry) => {
    const Name = metricOf(entry);
    if (Name === undefined) return log(entry);
    const directive = { Namespace: namespace, Dimensions: [["FunctionName"]], Metrics: [{ Name, Unit: "Count" }] };
    const _aws = { Timestamp: Date.now(), CloudWatchMetrics: [directive] };
    log({ ...entry, _aws, FunctionName: functionName(), [Name]: entry.count ?? 1 });
  };
}
