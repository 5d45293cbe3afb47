export { createApp, type WebhookOptions } from "./app.ts";
