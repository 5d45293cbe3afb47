import { objects } from "crdshift/testing";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { everyKeyword } from "../check/schemas.ts";
import { resourcePath, startCluster } from "../support/cluster.ts";

let cluster: Awaited<ReturnType<typeof startCluster>>;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.installCrd(everyKeyword);
});
afterAll(() => cluster?.stop());

test("the API server accepts every whole object that is generated, and prunes nothing from it", async () => {
  const path = `${resourcePath(everyKeyword, "v1")}?dryRun=All&fieldValidation=Strict`;
  const refusals = new Set();
  for (const object of fc.sample(objects(everyKeyword, "v1"), { seed: 1, numRuns: 1000 })) {
    const metadata = { ...object.metadata, namespace: "default" };
    const { status, body } = await cluster.request("POST", path, { ...object, metadata });
    if (status !== 201) refusals.add(body.message);
  }
  expect([...refusals]).toEqual([]);
});
