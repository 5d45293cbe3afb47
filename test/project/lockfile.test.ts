import { expect, test } from "vitest";
import { read } from "./sources.ts";

test("the lockfile pins every package by its hash and names no registry, so it installs from any mirror", () => {
  const packages = Object.entries(JSON.parse(read("package-lock.json")).packages).filter(([path]) => path !== "");
  expect(packages.length).toBeGreaterThan(50);
  expect(packages.filter(([, { resolved }]) => resolved).map(([path]) => path)).toEqual([]);
  expect(packages.filter(([, { integrity, inBundle }]) => !integrity && !inBundle).map(([path]) => path)).toEqual([]);
});

// AWS drops Node 20 within the SDK's major version. For the SDK's own dependencies npm chooses versions that fit the Node in use.
test("the AWS SDK is held at a version that runs on Node 20", () => {
  const packages = Object.entries(JSON.parse(read("package-lock.json")).packages);
  const sdk = packages.filter(([path, { dev }]) => /@(aws-sdk|smithy)\//.test(path) && !dev);
  const { version } = Object.fromEntries(sdk)["node_modules/@aws-sdk/client-lambda"];
  expect(JSON.parse(read("package.json")).dependencies["@aws-sdk/client-lambda"]).toBe(version);
  expect(sdk.filter(([, { engines }]) => !/^>= ?(1\d|20)(\.0)*$/.test(engines.node)).map(([path]) => path)).toEqual([]);
});
