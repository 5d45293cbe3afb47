import { checkLaws } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { keyedByIndex, overridingEdits } from "../check/laws/broken-cores.ts";
import { corpusManifest, hasCorpus } from "../support/corpus.ts";
import { corpusConversion, lawSuite } from "./law-suite.ts";

lawSuite((entry) => entry < "d");

describe.skipIf(!hasCorpus)("the same checks catch", () => {
  test.each([
    ["a restore that overrides edits", "capi-kubeadmconfig-alpha", overridingEdits, /overrides/],
    ["a restore that is keyed by index", "tekton-task", keyedByIndex, /spec\.steps\[\d\]/],
  ])("%s, on %s", async (_, entry, breaking, message) => {
    const broken = breaking(await corpusConversion(entry));
    const [{ violations }] = await checkLaws(broken, { manifest: corpusManifest(entry), runs: 300 });
    expect(violations).toContainEqual(expect.objectContaining({ law: 2, message: expect.stringMatching(message) }));
  });
});
