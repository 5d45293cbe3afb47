import { expect, test } from "vitest";
import { databases } from "./index.ts";

const claim = {
  apiVersion: "example.com/v1alpha1",
  kind: "Database",
  metadata: { name: "orders" },
  spec: { parameters: { engine: "postgres", storageGB: 20 }, compositionRef: { name: "aws" } },
};

test("a claim converts by the composite's rules, and keeps Crossplane's fields", () => {
  const v1 = databases.convert(claim, "v1");
  expect(v1.spec).toEqual({ engine: "PostgreSQL", storage: { gigabytes: 20 }, compositionRef: { name: "aws" } });
  expect(databases.convert(v1, "v1alpha1")).toEqual(claim);
});

test("a composite keeps what v1alpha1 cannot hold", () => {
  const composite = { ...claim, apiVersion: "example.com/v1", kind: "XDatabase", spec: { highlyAvailable: true } };
  expect(databases.convert(databases.convert(composite, "v1alpha1"), "v1")).toEqual(composite);
});
