import { expect, test } from "vitest";
import { Validity } from "../../src/cluster/inspect/validity.ts";
import { widgetCrd } from "../support/widgets.ts";

const object = { apiVersion: "x.io/v1", kind: "Widget", metadata: { name: "w" }, spec: { note: "long" } };
const bounded = widgetCrd("x.io", { fields: { v1: { note: { type: "string", maxLength: 1 } } } });

test.each([
  ["the cluster accepts it today", object, /would newly refuse/],
  ["the cluster cannot convert it today", new Error("connection refused"), /since it refuses/],
])("an object is newly invalid only if that is known: %s", (_, today, message) => {
  const validity = new Validity(widgetCrd("x.io"), bounded, undefined);
  validity.add(object, new Map([["v1", today]]), [new Map([["v1", object]])]);
  expect(validity.findings()).toMatchObject([{ message: expect.stringMatching(message) }]);
});
