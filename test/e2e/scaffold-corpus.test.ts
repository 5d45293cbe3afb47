import { check } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { formatPath } from "../../src/core/json/path.ts";
import { stringifyJson } from "../../src/core/json/text.ts";
import { readCrds } from "../../src/files/crds.ts";
import { writeAtomically } from "../../src/files/write.ts";
import { planFunction } from "../../src/scaffold/plan.ts";
import { tempFolder } from "../support/cli.ts";
import { corpusEntries, corpusManifest, hasCorpus } from "../support/corpus.ts";

describe.skipIf(!hasCorpus)("scaffold, then check (skipped without CORPUS_DIR)", () => {
  test.each(hasCorpus ? corpusEntries() : ["the corpus"])(
    "%s breaks no law, and lacks only suggested rules",
    async (entry) => {
      const folder = tempFolder({ "crds/crd.json": stringifyJson(corpusManifest(entry)) });
      const { files, drafts } = planFunction(readCrds([folder]), folder);
      writeAtomically(files);
      const proposals = drafts[0].links.flatMap((link) => link.proposals);
      const suggested = proposals
        .filter(({ active }) => !active)
        .flatMap(({ paths }) => Object.values(paths).filter(Boolean).map(formatPath));
      const { errors } = await check(folder, { runs: 50 });
      expect(errors.filter(({ code, path }) => code !== "types-differ" || !suggested.includes(path))).toEqual([]);
    },
  );
});
