import { request } from "node:https";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { PAYLOAD_LIMIT, startFunctionUrl } from "../support/function-url.ts";

test("the Function URL stand-in holds both of Lambda's size limits, counting the JSON around a body", async () => {
  const { url, ca, stop } = await startFunctionUrl(async ({ body }) => ({
    statusCode: 200,
    body: "x".repeat(Number(body) || 1),
  }));
  onTestFinished(stop);
  const status = (body) =>
    new Promise((resolve, reject) => {
      const options = { method: "POST", ca, headers: { "content-type": "application/json" } };
      request(url, options, (answer) => text(answer).then(() => resolve(answer.statusCode)))
        .on("error", reject)
        .end(body);
    });
  expect(await status("x".repeat(PAYLOAD_LIMIT - 2000))).toBe(200);
  expect(await status('"'.repeat(PAYLOAD_LIMIT / 2))).toBe(413);
  expect(await status(String(PAYLOAD_LIMIT - 2000))).toBe(200);
  expect(await status(String(PAYLOAD_LIMIT))).toBe(502);
});
