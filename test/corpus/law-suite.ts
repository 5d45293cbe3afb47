import { checkLaws } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { describeViolation } from "../../src/check/laws/violation.ts";
import { corpusEntries, corpusManifest, hasCorpus } from "../support/corpus.ts";

// A longer run: LAW_RUNS=50000 LAW_SEED=7 npx vitest run test/corpus/laws
const runs = Number(process.env.LAW_RUNS || 2000);
const seed = Number(process.env.LAW_SEED || 1);

export async function corpusConversion(entry) {
  return (await import(`./${entry}/index.ts`)).default[0];
}

/** Tries the laws on the entries that `chosen` picks. Two files share the corpus, so that two cores can work on it. */
export function lawSuite(chosen) {
  describe("the laws on the corpus", () => {
    if (!hasCorpus) test.skip("these tests need the corpus: set CORPUS_DIR", () => {});
    for (const entry of corpusEntries().filter(chosen)) {
      test(
        `${entry} holds them on ${runs} whole and ${runs} partial objects each way, edited in between`,
        async () => {
          const conversion = await corpusConversion(entry);
          const [report] = await checkLaws(conversion, { manifest: corpusManifest(entry), runs, seed });
          expect(report.violations.map(describeViolation).join("\n\n")).toBe("");
          const { length } = conversion.versions;
          expect(report.objects).toBe(2 * runs * length * (length - 1));
          expect(report.edited).toBeGreaterThan(0.95 * report.objects);
        },
        100 * runs,
      );
    }
  });
}
