import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { typeErrors } from "../support/typecheck.ts";

const scratch = scratchFolder();

test("the core compiles without Node's types", async () => {
  expect(await typeErrors(scratch, [join(ROOT, "src/core")], { types: [], lib: ["es2023", "webworker"] })).toBe("");
});
