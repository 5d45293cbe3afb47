import { conversion, link } from "crdshift";
import { createApp } from "crdshift/webhook";
import { Hono } from "hono";
import { describe, expect, test } from "vitest";
import { open, TRANSPORTS } from "./transports.ts";
import { GROUP, MARKER, review, widget, widgetConversion, widgetManifest, widgets } from "./widget.ts";

const good = review([widget("v1", { colour: "red" })]);
const body = JSON.stringify(good);
const withRequest = (change) => JSON.stringify({ ...good, request: { ...good.request, ...change } });

const REFUSALS = [
  ["an empty body", { body: "" }, 400, /not valid JSON: it is empty/],
  ["text that is not JSON", { body: `{"password": ${MARKER}}` }, 400, /not valid JSON/],
  ["JSON that breaks off", { body: `{"a":"${MARKER}" "b"` }, 400, /not valid JSON \(at character 23\)/],
  ["bytes that are not UTF-8", { body: Buffer.from(body.replace("red", "\xff"), "latin1") }, 400, /not valid UTF-8/],
  ["null", { body: "null" }, 400, /not a ConversionReview: it must be an object/],
  ["another kind", { body: JSON.stringify({ ...good, kind: MARKER }) }, 400, /kind must be ConversionReview/],
  ["another version", { body: JSON.stringify({ ...good, apiVersion: "v2" }) }, 400, /apiVersion must be .*v1beta1/],
  ["no request", { body: JSON.stringify({ ...good, request: undefined }) }, 400, /request must be an object/],
  ["no uid", { body: withRequest({ uid: undefined }) }, 400, /request.uid must be a string/],
  ["no desired version", { body: withRequest({ desiredAPIVersion: 2 }) }, 400, /desiredAPIVersion must be a string/],
  ["no objects", { body: withRequest({ objects: undefined }) }, 400, /request.objects must be a list of objects/],
  ["an item that is no object", { body: withRequest({ objects: [MARKER] }) }, 400, /must be a list of objects/],
  ["half a million open brackets", { body: "[".repeat(5e5) }, 400, /not valid JSON/],
  ["too many values", { body: `[${"0,".repeat(4e6)}0]` }, 413, /over \d+ JSON values/],
  ["a GET of /convert", { method: "GET" }, 405, /takes the method POST/],
  ["a PUT of /convert", { method: "PUT", body }, 405, /takes the method POST/],
  ["a POST of /info", { path: "/info", body }, 405, /takes the method GET/],
  ["a POST of /healthz", { path: "/healthz", body }, 405, /takes the method GET/],
  ["another path", { path: "/", body }, 404, /goes to \/convert/],
  ["/metrics", { method: "GET", path: "/metrics" }, 404, /no such route/],
] as const;

describe.each(TRANSPORTS)("through %s", (transport) => {
  test.each(REFUSALS)("%s is refused in plain text that quotes nothing", async (_, request, status, cause) => {
    const { call, logs } = await open(transport);
    const answer = await call(request);
    expect(answer).toMatchObject({ status, headers: { "content-type": "text/plain; charset=utf-8" } });
    expect(answer.text).toMatch(cause);
    expect(answer.headers.allow !== undefined).toBe(status === 405);
    expect(logs).toMatchObject([400, 413].includes(status) ? [{ event: "refused", status }] : []);
    expect(JSON.stringify([answer, logs])).not.toContain(MARKER);
  });

  test("a body of 32 MiB converts, and one byte more is refused", async () => {
    const { call } = await open(transport);
    // Three bytes a character: the limit counts bytes.
    const start = JSON.stringify({ padding: "語".repeat(1000), ...good });
    const full = start + " ".repeat(32 * 1024 * 1024 - Buffer.byteLength(start));
    expect((await call({ body: full })).text).toContain('"Success"');
    expect(await call({ body: `${full} ` })).toMatchObject({ status: 413, text: expect.stringContaining("32 MiB") });
  });

  test("a cluster's name in the path changes no answer, and is logged with the caller's address on a failure", async () => {
    const { call, logs } = await open(transport);
    expect((await call({ path: "/convert/eu-1.prod?timeout=30s", body })).text).toBe((await call({ body })).text);
    const failing = JSON.stringify(review([widget("v9", {})]));
    await call({ path: "/convert/eu-1.prod?timeout=30s", body: failing });
    await call({ body: failing });
    expect(logs).toMatchObject([
      { event: "failure", cluster: "eu-1.prod", caller: "127.0.0.1" },
      { event: "failure", cluster: undefined, caller: "127.0.0.1" },
    ]);
    expect((await call({ method: "GET", path: "/convert/eu-1.prod" })).status).toBe(405);
  });

  test("/healthz answers, and /info gives the kinds with their versions and digests", async () => {
    const { call } = await open(transport);
    expect(await call({ method: "GET", path: "/healthz" })).toMatchObject({ status: 200, text: "ok\n" });
    expect(await call({ method: "HEAD", path: "/healthz" })).toMatchObject({ status: 200, text: "" });
    const digests = { schemaDigest: widgets.crd.digest, digest: widgets.digest };
    expect(JSON.parse((await call({ method: "GET", path: "/info" })).text)).toEqual({
      kinds: [{ group: GROUP, kind: "Widget", name: `widgets.${GROUP}`, versions: ["v1", "v2", "v3"], ...digests }],
      digest: expect.stringMatching(/^\w{16}$/),
    });
  });
});

test("every transport gives the same bytes and the same log", async () => {
  const ways = await Promise.all(TRANSPORTS.map((transport) => open(transport)));
  const failing = JSON.stringify(review([widget("v1", { mode: "throw" })]));
  const lossy = JSON.stringify(review([widget("v1", { legacy: "語" })], "v3"));
  const small = REFUSALS.map(([, request]) => request).filter((request) => !(request.body?.length > 1e5));
  for (const request of [{ body }, { body: failing }, { body: lossy }, ...small]) {
    const answers = [];
    for (const { call } of ways) {
      const { status, headers, text } = await call(request);
      answers.push([status, headers["content-type"], headers.allow, text]);
    }
    expect(answers).toEqual(ways.map(() => answers[0]));
  }
  expect(ways.map(({ logs }) => logs)).toEqual(ways.map(() => ways[0].logs));
});

test("the digest follows the rules, but neither the order of kinds nor the served and storage flags", async () => {
  const digest = async (...conversions) => (await (await createApp(conversions).request("/info")).json()).digest;
  const gadgets = widgetConversion(widgetManifest(GROUP, "Gadget"));
  const flipped = widgetManifest();
  for (const version of flipped.spec.versions) Object.assign(version, { served: true, storage: version.name === "v3" });
  const ruleless = conversion(widgetManifest(), [link("v1", "v2", []), link("v2", "v3", [])]);
  expect(await digest(gadgets, widgetConversion(flipped))).toBe(await digest(widgets, gadgets));
  expect(await digest(ruleless, gadgets)).not.toBe(await digest(widgets, gadgets));
});

test("a kind given twice, or something that is no conversion, is refused when the app is made", () => {
  expect(() => createApp([widgets, widgetConversion()])).toThrow("Widget of shop.example.com has two conversions");
  expect(() => createApp([widgets, link("v1", "v2", [])])).toThrow("Item 2 of the conversions is not one");
  expect(() => createApp(undefined)).toThrow("conversion(crd, links)");
});

test("the app works when mounted below a path of another Hono app", async () => {
  const outer = new Hono().route("/hooks", createApp([widgets], { secretPath: "s3cret" }));
  const response = await outer.request("/hooks/s3cret/convert", { method: "POST", body });
  expect((await response.json()).response.result.status).toBe("Success");
});
