import { expect, test } from "vitest";
import { read } from "./sources.ts";

test("the lockfile pins every package by its hash and names no registry, so it installs from any mirror", () => {
  const packages = Object.entries(JSON.parse(read("package-lock.json")).packages).filter(([path]) => path !== "");
  expect(packages.length).toBeGreaterThan(50);
  expect(packages.filter(([, { resolved }]) => resolved).map(([path]) => path)).toEqual([]);
  expect(packages.filter(([, { integrity, inBundle }]) => !integrity && !inBundle).map(([path]) => path)).toEqual([]);
});

// AWS drops Node 20 within the SDK's major version, and its packages name each other by open ranges. Our lockfile does not
// reach users, so package.json names each of them.
test("every package of the AWS SDK is held at a version that runs on Node 20", () => {
  const packages = Object.entries(JSON.parse(read("package-lock.json")).packages);
  const sdk = packages.filter(([path, { dev }]) => /@(aws|aws-sdk|smithy)\//.test(path) && !dev);
  const versions = Object.fromEntries(sdk.map(([path, { version }]) => [path.replace("node_modules/", ""), version]));
  expect(Object.keys(versions)).toContain("@aws-sdk/core");
  expect(JSON.parse(read("package.json")).dependencies).toMatchObject(versions);
  expect(sdk.filter(([, { engines }]) => !/^>= ?(1\d|20)(\.0)*$/.test(engines.node)).map(([path]) => path)).toEqual([]);
});
