import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT, run } from "../../support/cli.ts";
import { corpusEntries, corpusFunction, hasCorpus } from "../../support/corpus.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { typeErrors } from "../../support/typecheck.ts";

const FOLDER = "test/core/rules/types";
const scratch = scratchFolder();
const refusals = readFileSync(join(ROOT, FOLDER, "wrong.ts"), "utf8")
  .split("\n")
  .flatMap((text, index, lines) => {
    const words = /^\s*\/\/ refused: (.*)/.exec(text)?.[1];
    return words ? { place: `${FOLDER}/wrong.ts(${index + 2},`, code: lines[index + 1].trim(), words } : [];
  });
let errors: string[];

beforeAll(async () => {
  const { stdout, stderr } = await run("node_modules/.bin/tsc", ["-p", FOLDER, "--noErrorTruncation"]);
  errors = `${stdout}${stderr}`.split(/^(?=\S)/m).filter(Boolean);
});

test("correct rules, helpers and custom code compile, with the types of the right versions", () => {
  expect(errors.filter((error) => !refusals.some(({ place }) => error.startsWith(place)))).toEqual([]);
});

test.for(refusals)("the compiler refuses $code and says why", ({ place, words }) => {
  expect(errors.filter((error) => error.startsWith(place))).toEqual([expect.stringContaining(words)]);
});

test.skipIf(!hasCorpus)("every function of the corpus compiles", async () => {
  const files = corpusEntries().map((entry) => join(corpusFunction(entry), "index.ts"));
  expect(await typeErrors(scratch, files)).toBe("");
});
