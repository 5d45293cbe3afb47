import { ConversionError, conversion } from "crdshift";
import { check } from "crdshift/testing";
import { expect, test } from "vitest";
import { boolean, short, specs } from "./schemas.ts";

/** External links such as "v1>v2" that keep each field, unless `each` says otherwise. `runs` counts their calls. */
function external(crd, directions, each = (objects) => objects) {
  const runs = [];
  const links = directions.map((direction) => {
    const [from, to] = direction.split(">");
    const run = async (objects) => {
      runs.push(objects.length);
      return each(objects.map((object) => ({ ...object, apiVersion: `example.com/${to}` })));
    };
    return { crdshift: "external-link", name: "converter", from, to, run };
  });
  return { checked: conversion(crd, links), runs };
}

const same = { a: short };

test("links in both directions hold every law, and the number of their runs does not follow that of the objects", async () => {
  const { checked, runs } = external(specs({ a: short, h: boolean }, same), ["v1>v2", "v2>v1"]);
  const report = await check(checked, { runs: 50, strict: true });
  expect(report).toMatchObject({ ok: true, kinds: [{ laws: { objects: 200 } }] });
  expect(report.kinds[0].laws.edited).toBeGreaterThan(190);
  expect(runs.length).toBeLessThan(60);
});

test("a ring of links is told that the way back differs", async () => {
  const { errors, warnings } = await check(external(specs(same, same, same), ["v1>v2", "v2>v3", "v3>v1"]).checked);
  expect(errors).toEqual([]);
  expect(warnings[0]).toMatchObject({
    code: "way-back-differs",
    message: expect.stringContaining("v1 -> v2, but the way back differs: v2 -> v3 -> v1"),
  });
});

test("a converter that answers only for the first of several objects is an error", async () => {
  const { errors } = await check(external(specs(same, same), ["v1>v2"], (objects) => objects.slice(0, 1)).checked);
  expect(errors).toMatchObject([{ code: "broken-law", message: expect.stringContaining("one object for each") }]);
});

test("an object that a hook refuses does not keep the others of its batch from being tried", async () => {
  const refusing = (objects) => {
    if (objects.some(({ spec }) => spec?.a === "z"))
      throw new ConversionError("hook converter failed", { detail: "no z" });
    return objects;
  };
  const report = await check(external(specs(same, same), ["v1>v2"], refusing).checked, { runs: 50 });
  expect(report).toMatchObject({ ok: true, kinds: [{ laws: { objects: 100 } }] });
  expect(report.warnings).toMatchObject([
    { code: "one-way" },
    { code: "hook-refuses", violation: { object: { spec: { a: "z" } } } },
  ]);
});

test("a hook is never sent an object with nothing but its apiVersion and kind, as the API server sends none", async () => {
  const sent = [];
  const noting = (objects) => {
    sent.push(...objects.map(({ apiVersion, kind, ...rest }) => JSON.stringify(rest)));
    return objects;
  };
  const report = await check(external(specs(same, same), ["v1>v2", "v2>v1"], noting).checked, { runs: 200 });
  expect(report.ok).toBe(true);
  expect(sent).toContain('{"spec":{},"metadata":{}}');
  expect(sent).not.toContain('{"metadata":{}}');
});
