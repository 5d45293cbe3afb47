import { check } from "crdshift/testing";
import { expect, test } from "vitest";

test("the example with a union, a selected item and an internal hub passes a strict check", async () => {
  const report = await check("functions/sites", { strict: true, runs: 30 });
  expect(report).toMatchObject({ ok: true, errors: [], warnings: [] });
  expect(report.kinds[0].laws.edited).toBeGreaterThan(0);
});
