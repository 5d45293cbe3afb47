import { expect, test } from "vitest";
import { run } from "../../support/cli.ts";

test("an editor gives custom code, fill and convert the types of the right versions", async () => {
  const { status, stdout } = await run("node_modules/.bin/tsc", ["-p", "test/core/rules/types"]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
