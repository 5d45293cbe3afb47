import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson, withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { PRESERVED_PREFIX } from "../../src/core/rules/metadata.ts";
import { listFiles, readDocuments } from "../../src/files/read.ts";
import { CORPUS_DIR, corpusEntries, corpusFunction, corpusSamples, hasCorpus } from "../support/corpus.ts";
import { goldenContent, goldens, likeUpstream } from "./compare.ts";

const load = async (entry) => (await import(`./${entry}/index.ts`)).default[0];

function annotationBytes(object) {
  const ours = Object.entries(object.metadata.annotations ?? {}).filter(([name]) => name.startsWith(PRESERVED_PREFIX));
  return Buffer.byteLength(ours.flat().join(""));
}

describe.skipIf(!hasCorpus)("the corpus", () => {
  test.for(goldens())("$entry: $name at $from converts to upstream's $to", async (golden) => {
    const converted = (await load(golden.entry)).convert(golden.source, golden.to);
    expect(likeUpstream(goldenContent(golden, converted))).toEqual(
      likeUpstream(goldenContent(golden, golden.expected)),
    );
  });

  test.for(corpusEntries())("%s: every sample comes back whole from every version", async (entry) => {
    const converter = await load(entry);
    const samples = corpusSamples(entry);
    expect(samples.length).toBeGreaterThan(0);
    for (const { object, version } of samples) {
      for (const other of converter.versions) {
        expect(withoutPreserved(converter.convert(converter.convert(object, other), version))).toEqual(object);
      }
    }
  });

  test.for(["capi-kubeadmconfig", "capi-machinehealthcheck"])(
    "%s agrees with Cluster API's own webhook, in at most a fifth of its annotation bytes",
    async (entry) => {
      const converter = await load(entry);
      const lines = readFileSync(join(CORPUS_DIR, entry, "upstream.jsonl"), "utf8")
        .trim()
        .split("\n")
        .map(parseJson);
      let [ours, theirs] = [0, 0];
      for (const { input, upstream, upstreamAnnotationBytes } of lines) {
        const converted = converter.convert(input, upstream.apiVersion);
        expect(likeUpstream(converted)).toEqual(likeUpstream(upstream));
        expect(withoutPreserved(converter.convert(converted, input.apiVersion))).toEqual(input);
        if (upstreamAnnotationBytes > 0) ours += annotationBytes(converted);
        theirs += upstreamAnnotationBytes;
      }
      console.log(`${entry}: ${ours} annotation bytes against upstream's ${theirs}, over ${lines.length} objects`);
      expect(theirs).toBeGreaterThan(0);
      expect(ours).toBeLessThanOrEqual(theirs / 5);
    },
  );

  test("the inputs that upstream cannot convert come back whole", async () => {
    const entry = "otel-opentelemetrycollector";
    const converter = await load(entry);
    const objects = listFiles([join(CORPUS_DIR, entry, "unconvertible")]).flatMap((file) => readDocuments(file));
    expect(objects.length).toBeGreaterThan(0);
    for (const { value } of objects) {
      expect(converter.convert(converter.convert(value, "v1beta1"), value.apiVersion)).toEqual(value);
    }
  });

  test("KubeadmConfig takes at most 100 lines, and at least nine entries need no custom code", async () => {
    const source = readFileSync(join(corpusFunction("capi-kubeadmconfig"), "index.ts"), "utf8");
    expect(source.split("\n").length).toBeLessThanOrEqual(100);
    const converters = await Promise.all(corpusEntries().map(load));
    const declarative = converters.filter(({ rules }) => rules.every(({ name }) => name !== "custom"));
    expect(converters).toHaveLength(13);
    expect(declarative.length).toBeGreaterThanOrEqual(9);
  });
});
