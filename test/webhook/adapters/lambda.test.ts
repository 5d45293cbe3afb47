import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { conversion, link } from "crdshift";
import { createHandler } from "crdshift/lambda";
import { afterEach, expect, test, vi } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { PAYLOAD_LIMIT } from "../../support/function-url.ts";
import { functionUrlEvent } from "../transports.ts";
import { MARKER, review, widget, widgetManifest, widgets } from "../widget.ts";

const event = (object, desired = "v2", headers = {}) =>
  functionUrlEvent({ path: "/convert?timeout=30s", headers, body: JSON.stringify(review([object], desired)) });

/** The lines that reach standard output while `act` runs. */
async function printed(act) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  await act();
  const lines = write.mock.calls.map(([line]) => String(line));
  write.mockRestore();
  return lines;
}

afterEach(() => void vi.unstubAllEnvs());

test("failures and dropped annotations are embedded metrics, with the function as their one dimension", async () => {
  vi.stubEnv("AWS_LAMBDA_FUNCTION_NAME", "crdshift-shop");
  vi.stubEnv("CRDSHIFT_METRICS_NAMESPACE", "Shop");
  const handler = createHandler([widgets]);
  const forged = { ...widget("v2", {}), metadata: { annotations: { [`${PRESERVED_PREFIX}x`]: MARKER } } };
  const lines = await printed(async () => {
    await handler(event(widget("v1", {})));
    await handler(event(widget("v1", { mode: "throw", password: MARKER })));
    await handler(event(forged, "v1"));
    await handler(functionUrlEvent({ body: "{" }));
  });
  const metric = (Name) => ({
    _aws: {
      Timestamp: expect.any(Number),
      CloudWatchMetrics: [{ Namespace: "Shop", Dimensions: [["FunctionName"]], Metrics: [{ Name, Unit: "Count" }] }],
    },
    FunctionName: "crdshift-shop",
    [Name]: 1,
  });
  const entries = lines.map((line) => JSON.parse(line));
  expect(entries).toMatchObject([metric("Failures"), metric("DroppedAnnotations"), { event: "refused" }]);
  expect(entries[2]._aws).toBeUndefined();
  for (const line of lines) expect(line).toMatch(/^\{.*\}\n$/);
  expect(lines.join()).not.toContain(MARKER);
});

test("with metrics off, a failure is still logged", async () => {
  const lines = await printed(() => createHandler([widgets], { metrics: false })(event(widget("v9", {}))));
  expect(lines).toEqual([expect.stringMatching(/^(?!.*_aws).*"event":"failure"/)]);
});

test("an answer that outgrows Lambda's limit when it is quoted is sent with gzip", async () => {
  const colour = '"'.repeat(1_600_000);
  const result = await createHandler([widgets])(event(widget("v1", { colour }), "v2", { "accept-encoding": "gzip" }));
  expect(result).toMatchObject({ statusCode: 200, isBase64Encoded: true, headers: { "content-encoding": "gzip" } });
  const { response } = JSON.parse(gunzipSync(Buffer.from(result.body, "base64")).toString());
  expect(response.convertedObjects[0].spec.color === colour).toBe(true);
});

test("an answer just under the limit goes as it is", async () => {
  const result = await createHandler([widgets])(event(widget("v1", { colour: "x".repeat(PAYLOAD_LIMIT - 1000) })));
  expect([result.isBase64Encoded, result.body.endsWith('"Success"}}}')]).toEqual([false, true]);
  expect(JSON.stringify(result).length).toBeLessThan(PAYLOAD_LIMIT);
});

test.each([
  ["the caller takes no gzip", () => "x".repeat(PAYLOAD_LIMIT), "gzip;q=0"],
  ["gzip does not help", () => randomBytes(5_000_000).toString("base64"), "gzip"],
])("an answer over the limit is a Failure that names the object when %s", async (_, colour, encoding) => {
  const logs = [];
  const handler = createHandler([widgets], { log: (entry) => logs.push(entry) });
  const { body } = await handler(event(widget("v1", { colour: colour() }), "v2", { "accept-encoding": encoding }));
  const message = expect.stringMatching(/^Widget shop\/one: the answer is over Lambda's limit of 6 MB. Shrink it/);
  expect(JSON.parse(body).response).toEqual({ uid: "uid-1", result: { status: "Failure", message } });
  expect(logs).toMatchObject([{ event: "failure", Failures: 1 }]);
});

test("an external link gets no more time than the invocation has left", async () => {
  const timeouts = [];
  async function run(objects, { request, desiredAPIVersion }) {
    timeouts.push(request.timeoutMs);
    return objects.map((object) => ({ ...object, apiVersion: desiredAPIVersion }));
  }
  const step = { crdshift: "external-link", from: "v1", to: "v2", name: "hook", run };
  const handler = createHandler([conversion(widgetManifest(), [step, link("v2", "v3", [])])]);
  for (const left of [9000, 60_000]) await handler(event(widget("v1", {})), { getRemainingTimeInMillis: () => left });
  expect(timeouts).toEqual([9000, 30_000]);
});

test("a wrong secret and a wrong address are embedded metrics, without the cluster or the address as a dimension", async () => {
  const logs = [];
  const options = { secretPath: "s3cret", allowedCidrs: ["203.0.113.0/24"], log: (entry) => logs.push(entry) };
  const handler = createHandler([widgets], options);
  for (const path of ["/former/convert/prod", "/s3cret/convert/prod", "/robots.txt"]) {
    await handler(functionUrlEvent({ path, body: "{}" }));
  }
  const _aws = { CloudWatchMetrics: [{ Dimensions: [["FunctionName"]], Metrics: [{ Name: "Refusals" }] }] };
  const line = (status) => ({ status, _aws, Refusals: 1, cluster: "prod", caller: "127.0.0.1" });
  expect(logs).toMatchObject([line(404), line(403)]);
});

test("an event needs no more than a path, a method and a body", async () => {
  const { body } = event(widget("v1", {}));
  const call = (method, rawPath) => createHandler([widgets])({ rawPath, requestContext: { http: { method } }, body });
  expect((await call("POST", "/convert")).body).toContain('"Success"');
  expect((await call("GET", "/healthz")).body).toBe("ok\n");
});

test("an event of another source, or with a method that fetch forbids, is refused and not thrown", async () => {
  const handler = createHandler([widgets], { log() {} });
  for (const other of [null, "text", {}, review([])]) {
    expect(await handler(other)).toMatchObject({ statusCode: 400, body: expect.stringContaining("Function URL") });
  }
  expect((await handler(functionUrlEvent({ method: "TRACE" }))).statusCode).toBe(405);
});
