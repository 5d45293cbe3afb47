import { conversion, link, parseJson, stringifyJson, withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { ConversionError } from "../../src/core/errors.ts";
import { PRESERVED_PREFIX } from "../../src/core/rules/metadata.ts";
import { open, TRANSPORTS } from "./transports.ts";
import { GROUP, MARKER, review, widget, widgetConversion, widgetManifest, widgets } from "./widget.ts";

describe.each(TRANSPORTS)("through %s", (transport) => {
  test.each(["v1", "v1beta1"])("a %s review is answered in its own version, with its uid", async (version) => {
    const { call, logs } = await open(transport);
    const apiVersion = `apiextensions.k8s.io/${version}`;
    const body = JSON.stringify(review([widget("v1", { colour: "red" })], "v2", apiVersion));
    const { status, headers, text } = await call({ path: "/convert?timeout=30s", body });
    expect([status, headers["content-type"]]).toEqual([200, "application/json"]);
    expect(JSON.parse(text)).toEqual({
      apiVersion,
      kind: "ConversionReview",
      response: { uid: "uid-1", convertedObjects: [widget("v2", { color: "red" })], result: { status: "Success" } },
    });
    expect(logs).toEqual([]);
  });

  test("an answer lacks managedFields, which the library's conversion keeps, and has all other metadata", async () => {
    const { convert } = await open(transport);
    const metadata = { name: "one", uid: "1", labels: { a: "b" }, annotations: { c: "d" } };
    const managedFields = [{ manager: "kubectl", apiVersion: `${GROUP}/v1`, fieldsV1: { "f:spec": {} } }];
    const object = { ...widget("v1", { colour: "red" }), metadata: { ...metadata, managedFields } };
    expect((await convert([object])).convertedObjects).toEqual([{ ...widget("v2", { color: "red" }), metadata }]);
    expect(widgets.convert(object, "v2").metadata).toEqual(object.metadata);
  });

  test("an object with an empty, null or missing spec and no metadata converts, and has metadata", async () => {
    const { convert } = await open(transport);
    const parts = [{ spec: {} }, { spec: null }, {}];
    const bare = (version) => parts.map((part) => ({ apiVersion: `${GROUP}/${version}`, kind: "Widget", ...part }));
    const { convertedObjects } = await convert(bare("v1"));
    expect(convertedObjects[0]).toEqual({ ...bare("v2")[0], metadata: {} });
    for (const desired of ["v1", "v2"]) {
      const answer = await convert(bare("v1"), desired);
      const expected = { apiVersion: `${GROUP}/${desired}`, metadata: expect.any(Object) };
      expect(answer.convertedObjects).toMatchObject([expected, expected, expected]);
    }
  });

  test("objects of mixed versions keep their count and order on the way to a version that is not served", async () => {
    const { convert } = await open(transport);
    const colors = ["a", "b", "c", "d"];
    const objects = [
      widget("v2", { color: "a" }, "a"),
      widget("v1", { colour: "b" }, "b"),
      widget("v3", { paint: { color: "c" } }, "c"),
      widget("v2", { color: "d" }, "d"),
    ];
    const { convertedObjects } = await convert(objects, "v3");
    expect(convertedObjects).toEqual(colors.map((color) => widget("v3", { paint: { color } }, color)));
    expect((await convert([])).convertedObjects).toEqual([]);
  });

  test("awkward values are unchanged after a round trip", async () => {
    const { convert } = await open(transport);
    const free = '{"f":false,"z":0,"l":[],"n":"no","big":9007199254740993,"__proto__":{"x":1},"日本":"こんにちは"}';
    const original = widget("v1", { free: parseJson(free), legacy: "隠された値" });
    const [there] = (await convert([original], "v3")).convertedObjects;
    const [back] = (await convert([there], "v1")).convertedObjects;
    expect(stringifyJson(there.spec.free)).toBe(free);
    expect(stringifyJson(back.spec.free)).toBe(free);
    expect(withoutPreserved(back)).toEqual(original);
  });

  test("kinds match on their full group", async () => {
    const other = conversion(widgetManifest("example.com"), [link("v1", "v2", []), link("v2", "v3", [])]);
    const { convert } = await open(transport, [other, widgets]);
    const inGroup = (group) => ({ ...widget("v1", { colour: "red" }), apiVersion: `${group}/v1` });
    expect((await convert([inGroup(GROUP)])).convertedObjects[0].spec).toEqual({ color: "red" });
    expect((await convert([inGroup("example.com")], "example.com/v2")).convertedObjects[0].spec.color).toBeUndefined();
    expect((await convert([inGroup("shop.example")], "shop.example/v2")).result.status).toBe("Failure");
  });

  test("the probe kind converts in every function", async () => {
    const { convert } = await open(transport);
    const probe = { apiVersion: "probe.crdshift.dev/v1", kind: "Probe", metadata: {}, spec: { ping: "x" } };
    const { convertedObjects } = await convert([probe], "probe.crdshift.dev/v2");
    expect(convertedObjects).toEqual([{ ...probe, apiVersion: "probe.crdshift.dev/v2", spec: { pong: "x" } }]);
  });

  test.each([
    [{ kind: "Gadget" }, "v2", /^Gadget shop\/one: this function has no conversion for that kind in shop.example.com/],
    [{ kind: "constructor" }, "v2", /no conversion/],
    [{ apiVersion: `${GROUP}/v9` }, "v2", /^Widget shop\/one: .* v1, v2, v3 of .* but not "shop.example.com\/v9"/],
    [{}, "v9", /but not "shop.example.com\/v9"/],
    [{}, "other.example.com/v2", /but not "other.example.com\/v2"/],
    [{ apiVersion: 1 }, "v2", /lacks its apiVersion or its kind/],
    [{ kind: "Gadget", metadata: { generateName: "job-" } }, "v2", /^Gadget job-\*: /],
  ])("an object with %j, wanted in %s, is a Failure that says why", async (change, desired, message) => {
    const { convert, logs } = await open(transport);
    const response = await convert([{ ...widget("v1", {}), ...change }], desired);
    expect(response).toEqual({ uid: "uid-1", result: { status: "Failure", message: expect.stringMatching(message) } });
    expect(logs).toMatchObject([{ event: "failure", level: "error" }]);
  });

  test("an author's exception names the object and the link, and its password is in no answer or log", async () => {
    const { convert, logs } = await open(transport);
    const response = await convert([widget("v1", {}), widget("v1", { mode: "throw", password: MARKER }, "two")]);
    expect(response.convertedObjects).toBeUndefined();
    expect(response.result).toEqual({
      status: "Failure",
      message: expect.stringMatching(/Widget shop\/two.*v1 -> v2/),
    });
    const place = { kind: "Widget", namespace: "shop", name: "two", link: "v1 -> v2" };
    expect(logs).toMatchObject([{ event: "failure", uid: "uid-1", ...place }]);
    expect(JSON.stringify([response, logs])).not.toContain(MARKER);
  });

  test("an error that the core did not expect is a Failure too, without its message", async () => {
    const broken = {
      ...widgetConversion(),
      convert() {
        throw new RangeError(MARKER);
      },
    };
    const { convert, logs } = await open(transport, [broken]);
    const { result } = await convert([widget("v1", {})]);
    expect(result.message).toBe("Widget shop/one: the converter threw an unexpected RangeError");
    expect(JSON.stringify(logs)).not.toContain(MARKER);
  });

  test("each annotation of ours that is garbage is dropped, with one log line that holds no value", async () => {
    const { convert, logs } = await open(transport);
    const [there] = (await convert([widget("v1", { legacy: "kept" })])).convertedObjects;
    const garbage = { [`${PRESERVED_PREFIX}aaaa`]: `{${MARKER}`, [`${PRESERVED_PREFIX}bbbb`]: `["${MARKER}"]` };
    Object.assign(there.metadata.annotations, garbage, { note: "mine" });
    const [back] = (await convert([there], "v1")).convertedObjects;
    expect([back.spec, back.metadata.annotations]).toEqual([{ legacy: "kept" }, { note: "mine" }]);
    const line = (annotation) => ({ event: "dropped-annotation", kind: "Widget", name: "one", annotation });
    expect(logs).toMatchObject(Object.keys(garbage).map(line));
    expect(JSON.stringify(logs)).not.toContain(MARKER);
  });

  test.each([
    ["the wrong type", '"kept"', "4242"],
    ["a metadata path", '"spec","legacy"', '"metadata","name"'],
  ])("an annotation forged with %s is dropped and logged", async (_, real, forged) => {
    const { convert, logs } = await open(transport);
    const [there] = (await convert([widget("v1", { legacy: "kept", colour: "red" })])).convertedObjects;
    const [[annotation, value]] = Object.entries<string>(there.metadata.annotations);
    expect(value).toContain(real);
    there.metadata.annotations[annotation] = value.replace(real, forged);
    const [back] = (await convert([there], "v1")).convertedObjects;
    expect(back).toEqual(widget("v1", { colour: "red" }));
    expect(logs).toMatchObject([{ event: "dropped-annotation", annotation }]);
  });

  describe("with an external link", () => {
    function external(run) {
      const step = { crdshift: "external-link", from: "v1", to: "v2", name: "hook", run };
      return conversion(widgetManifest(), [step, link("v2", "v3", [])]);
    }
    const bump = (object) => ({ ...object, apiVersion: `${GROUP}/v2` });

    test("its objects go in one call that knows the review's uid and timeout, and keep their places", async () => {
      const calls = [];
      const hooked = external(async (objects, { request }) => {
        calls.push([objects.length, request]);
        return objects.map(bump);
      });
      const { call } = await open(transport, [hooked, widgetConversion(widgetManifest(GROUP, "Gadget"))]);
      const objects = [widget("v1", {}, "a"), { ...widget("v1", {}, "b"), kind: "Gadget" }, widget("v1", {}, "c")];
      const { text } = await call({ path: "/convert?timeout=1m2.5s", body: JSON.stringify(review(objects)) });
      expect(JSON.parse(text).response.convertedObjects).toEqual(objects.map(bump));
      expect(calls).toEqual([[2, { uid: "uid-1", timeoutMs: 62_500 }]]);
    });

    test("its own words reach the caller and never the log", async () => {
      const failing = external(() => Promise.reject(new ConversionError("the hook failed", { detail: MARKER })));
      const { convert, logs } = await open(transport, [failing]);
      expect((await convert([widget("v1", {})])).result.message).toMatch(`the hook failed: ${MARKER}`);
      expect(logs).toMatchObject([{ event: "failure", message: "the hook failed", name: "one" }]);
      expect(JSON.stringify(logs)).not.toContain(MARKER);
    });

    test("a temporary failure is a 429 with a whole number in Retry-After", async () => {
      const busy = external(() => Promise.reject(new ConversionError("too many hooks run", { retryAfter: 1.5 })));
      const { call } = await open(transport, [busy]);
      const { status, headers, text } = await call({ body: JSON.stringify(review([widget("v1", {})])) });
      expect([status, headers["retry-after"], text]).toEqual([429, "2", expect.stringContaining("too many hooks run")]);
    });
  });
});

test("a flood of forged annotations in one review gives a bounded log that still counts them all", async () => {
  const { convert, logs } = await open("the Hono app");
  const object = widget("v2", {});
  const names = Array.from({ length: 700 }, (_, index) => [`${PRESERVED_PREFIX}x${index}`, "junk"]);
  await convert([{ ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(names) } }], "v1");
  expect(logs).toHaveLength(501);
  expect(logs.at(-1)).toMatchObject({ event: "dropped-annotation", count: 200 });
});

test("a review of many objects is given up when its caller has stopped waiting", async () => {
  let converted = 0;
  const slow = {
    ...widgets,
    convert(...args) {
      converted++;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      return widgets.convert(...args);
    },
  };
  const { call } = await open("the Hono app", [slow]);
  const body = JSON.stringify(review(Array(100).fill(widget("v1", {}))));
  expect((await call({ path: "/convert?timeout=50ms", body })).text).toContain("longer than its caller waits");
  expect(converted).toBeLessThan(5);
});

test("a log that throws fails nothing", async () => {
  const log = () => {
    throw new Error("disk full");
  };
  const { convert } = await open("the Hono app", [widgets], { log });
  expect((await convert([widget("v9", {})])).result.status).toBe("Failure");
});
