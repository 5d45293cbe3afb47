import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crdshift, tempFolder } from "../support/cli.ts";

test.each([
  ["lambda", "adapters/node"],
  ["node", "adapters/lambda"],
])("the %s bundle holds the core, the webhook and one runtime, and nothing else of ours", async (target, other) => {
  const out = tempFolder();
  expect(await crdshift(["bundle", "functions/users", "--target", target, "--out", out])).toMatchObject({ status: 0 });
  const { sources } = JSON.parse(readFileSync(join(out, "index.mjs.map"), "utf8"));
  const found = (pattern) => [...new Set(sources.flatMap((source) => pattern.exec(source)?.[1] ?? []))].sort();
  expect(found(/(?:^|\/)(?:src\/|(?=infra\/))([\w-]+)\//)).toEqual(["core", "webhook", "zod"]);
  const packages = found(/node_modules\/((?:@[^/]+\/)?[^/]+)/);
  expect(packages).toContain("zod");
  // Admission validates the hidden values of a new object, which takes CEL and Go's patterns.
  const validators = ["@marcbachmann/cel-js", "re2js"];
  const allowed = ["crdshift", "fflate", "hono", "@hono/node-server", "zod", ...validators];
  expect(packages.filter((name) => !allowed.includes(name))).toEqual([]);
  // `conversion` reads the zod schema of an internal version, but needs nothing else of `defineCrd`.
  expect(sources.filter((source) => source.includes(other) || /zod\/(define-crd|version)\./.test(source))).toEqual([]);
});
