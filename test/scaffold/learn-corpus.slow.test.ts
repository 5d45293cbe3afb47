import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { serve } from "../../src/webhook/adapters/node.ts";
import { tempFolder } from "../support/cli.ts";
import { crdshiftInProcess as crdshift } from "../support/cli-in-process.ts";
import { CORPUS_DIR, corpusEntries, corpusFunction, hasCorpus } from "../support/corpus.ts";

const declarative = corpusEntries().filter(
  (entry) => !/\b(?:custom|derive)\(/.test(readFileSync(join(corpusFunction(entry), "index.ts"), "utf8")),
);

describe.skipIf(!hasCorpus)("on the corpus (skipped without CORPUS_DIR)", () => {
  test.each(declarative)("%s is learned back from its own server", async (entry) => {
    const { conversions } = await loadFunction(corpusFunction(entry));
    const server = await serve(conversions, { port: 0, host: "127.0.0.1", log: () => {} });
    const out = join(tempFolder(), "learned");
    const crd = join(CORPUS_DIR, entry, "crd.yaml");
    const learned = await crdshift(["scaffold", crd, "--against", server.convertUrl, "--out", out]).finally(
      server.close,
    );
    expect(learned.stderr).toMatch(/ 0 left to you in comments\. .* \(100%\)/);
    // Other objects than the learner saw, with the huge numbers and missing defaults that it leaves out.
    const compared = await crdshift(["diff", out, "--against", corpusFunction(entry), "--seed", "7"]);
    expect(compared.status, compared.stdout).toBe(0);
  });
});
