import { conversion, discard, link, move } from "crdshift";
import { checkLaws } from "crdshift/testing";
import { createApp } from "crdshift/webhook";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { integer, lossless, object, quietly, string, widget, widgetCrd } from "../widget.ts";

// v2 lacks `tier`, so a chain through it would hide that field from v3.
const crd = widgetCrd({
  v1: { a: string, tier: string },
  v2: { b: string, size: integer },
  v3: { c: string, tier: string },
});
const links = (...more) => [
  link("v1", "hub", [move("spec.a", "spec.name")]),
  link("hub", "v2", [move("spec.name", "spec.b"), ...more]),
  link("v3", "hub", [move("spec.c", "spec.name")]),
];
const openApi = object({ spec: object({ name: string, tier: { ...string, default: "gold" }, size: integer }) });
const zod = z.object({
  spec: z
    .object({ name: z.string(), tier: z.string().default("gold"), size: z.int() })
    .partial()
    .optional(),
});

describe.for([
  ["OpenAPI", openApi],
  ["zod", zod],
])("an internal version given in %s", ([, hub]) => {
  const converter = conversion(crd, links(), { internal: { hub } });

  test("joins the versions, and applies no default", () => {
    expect(quietly(lossless(converter, widget("v1", { a: "x", tier: "gold" }), "v3"))).toEqual({
      c: "x",
      tier: "gold",
    });
    expect(quietly(lossless(converter, widget("v3", {}), "v1"))).toEqual({});
    expect(converter.route("v1", "v2")).toEqual(["v1", "hub", "v2"]);
    expect(converter.translate("v1", "hub", ["spec", "a"])).toMatchObject([{ path: ["spec", "name"] }]);
  });

  test("keeps hidden fields from one version to the next", () => {
    const edited = { ...converter.convert(widget("v1", { tier: "t" }), "v2"), spec: { b: "new", size: 2 } };
    const third = converter.convert(edited, "v3");
    expect([third.spec, converter.convert(third, "v2").spec]).toEqual([{ c: "new", tier: "t" }, edited.spec]);
  });

  test("holds the laws", async () => {
    const [report] = await checkLaws(converter, { runs: 10 });
    expect([report.violations, report.edited > 0]).toEqual([[], true]);
  });
});

test("nobody can ask for an internal version or send an object of it", async () => {
  const converter = conversion(crd, links(), { internal: { hub: openApi } });
  expect(converter.versions).toEqual(["v1", "v2", "v3"]);
  expect(() => converter.convert(widget("v1", {}), "hub")).toThrow(
    '"hub" is not a version of this CRD, which has v1, v2, v3',
  );
  expect(() => converter.convert(widget("hub", {}), "v1")).toThrow("is not a version of this CRD");
  const request = { uid: "u", desiredAPIVersion: "example.com/hub", objects: [widget("v1", {})] };
  const answer = await createApp([converter], { log() {} }).request("/convert", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request }),
  });
  expect((await answer.json()).response.result.status).not.toBe("Success");
});

test("a rule may name an internal version, whose schema counts in the digest", () => {
  const define = (hub, ...more) => conversion(crd, links(...more), { internal: { hub } });
  const discarded = define(openApi, discard("hub", "spec.tier")).convert(widget("v1", { tier: "secret" }), "v2");
  expect(quietly(discarded)).toEqual({});
  expect(define(object({ spec: object({ name: string }) })).digest).not.toBe(define(openApi).digest);
});

test.for([
  ["v1 is a version of the CRD", { internal: { hub: openApi, v1: openApi } }],
  ['"My Hub" is not a version name', { internal: { "My Hub": openApi } }],
  ["internal version hub needs the schema of a whole object", { internal: { hub: { spec: openApi } } }],
  ["internal version hub: spec:", { internal: { hub: z.object({ spec: z.function() }) } }],
  ["no link reaches version spare", { internal: { hub: openApi, spare: openApi } }],
  ['Did you mean "internal"?', { internals: {} }],
  ['"hub" is not a version', {}],
])("a wrong internal version is refused: %s", ([message, options]) => {
  expect(() => conversion(crd, links(), options)).toThrow(message);
});
