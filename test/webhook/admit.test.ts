import { parseJson, stringifyJson } from "crdshift";
import { describe, expect, test, vi } from "vitest";
import { httpCall, open, startServer, TRANSPORTS } from "./transports.ts";
import { MARKER, widget, widgets } from "./widget.ts";

function review(object, oldObject = null) {
  const request = { uid: "uid-1", operation: oldObject ? "UPDATE" : "CREATE", object, oldObject, options: {} };
  return stringifyJson({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request });
}

describe.each(TRANSPORTS)("/admit through %s", (transport) => {
  async function opened(options = {}) {
    const { call, logs } = await open(transport, [widgets], options);
    const admit = async (object, oldObject?) =>
      parseJson((await call({ path: "/admit/prod", body: review(object, oldObject) })).text).response;
    return { call, logs, admit };
  }

  test("puts back by a JSON patch the annotations that a replace has dropped, and leaves a whole object alone", async () => {
    const { admit, logs } = await opened();
    const old = widgets.convert(widget("v1", { colour: "red", legacy: "kept" }), "v2");
    const { allowed, patchType, patch } = await admit(widget("v2", { color: "blue" }), old);
    expect([allowed, patchType, JSON.parse(atob(patch))]).toEqual([
      true,
      "JSONPatch",
      [{ op: "add", path: "/metadata/annotations", value: old.metadata.annotations }],
    ]);
    expect([await admit(old, old), logs]).toEqual([{ uid: "uid-1", allowed: true }, []]);
  });

  test("refuses an object that would not convert, and logs its name but no value", async () => {
    const { admit, logs } = await opened();
    const answer = await admit(widget("v1", { mode: "throw", password: MARKER }));
    expect(answer).toMatchObject({ allowed: false, status: { message: expect.stringContaining("shop/one") } });
    expect(logs).toMatchObject([{ event: "denied", name: "one", cluster: "prod", operation: "CREATE" }]);
    expect(JSON.stringify(logs)).not.toContain(MARKER);
  });

  test("admits unchanged a version or a kind that the function does not know", async () => {
    const { admit } = await opened();
    for (const object of [widget("v9", {}), { ...widget("v1", {}), kind: "Other" }]) {
      expect(await admit(object)).toEqual({ uid: "uid-1", allowed: true });
    }
  });

  test("has the limits of /convert", async () => {
    const { admit, call } = await opened();
    const deep = Array.from({ length: 600 }).reduce((inner) => ({ inner }), {});
    expect((await admit(widget("v1", { free: deep }))).status.message).toMatch(/shop\/one.*500 levels/);
    expect(await call({ path: "/admit", body: "{}" })).toMatchObject({
      status: 400,
      text: expect.stringContaining("not an AdmissionReview"),
    });
  });

  test("has the access rules of /convert", async () => {
    const body = review(widget("v1", {}));
    const { call, logs } = await opened({ secretPath: "s3cret", allowedCidrs: ["203.0.113.0/24"] });
    const statuses = [
      (await call({ path: "/admit", body })).status,
      (await call({ path: "/s3cret/admit", body })).status,
    ];
    expect([statuses, logs.map(({ event }) => event)]).toEqual([
      [404, 403],
      ["refused", "refused"],
    ]);
  });
});

test("the caller's short timeout is no deadline for hooks", async () => {
  const admitAsync = vi.fn(widgets.admitAsync);
  const { call } = await open("the Hono app", [{ ...widgets, admitAsync }]);
  await call({ path: "/admit?timeout=3s", body: review(widget("v1", {})) });
  expect(admitAsync.mock.calls[0][1]).toEqual({ request: { uid: "uid-1", timeoutMs: undefined } });
});

test("admissions are counted by their result", async () => {
  const { url } = await startServer([widgets], { metrics: true });
  for (const mode of ["a", "b", "throw"]) await httpCall(url, { path: "/admit", body: review(widget("v1", { mode })) });
  const { text } = await httpCall(url, { method: "GET", path: "/metrics" });
  expect(text).toMatch(/^crdshift_admissions_total\{.*kind="Widget",result="admitted"\} 2\n.*result="denied"\} 1$/m);
});
