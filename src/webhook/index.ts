export { createApp, type WebhookOptions } from "./app.ts";
export type { Conversions, Info, KindInfo } from "./kinds.ts";
export type { Log, LogEntry } from "./log.ts";
