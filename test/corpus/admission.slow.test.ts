import { withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { dropsAnything, routedPairs } from "../../src/core/convert/routes.ts";
import { withDefaults } from "../../src/core/crd/defaults.ts";
import { versionViolations } from "../../src/core/crd/validation/version.ts";
import { equal } from "../../src/core/json/value.ts";
import { applyEdit, drawEdits } from "../../src/objects/edits.ts";
import { ObjectGenerator } from "../../src/objects/generator.ts";
import { Random } from "../../src/objects/random.ts";
import { versionShape } from "../../src/objects/shape.ts";
import { corpusEntries, corpusManifest, hasCorpus } from "../support/corpus.ts";
import { corpusConversion } from "./law-suite.ts";

const RUNS = Math.ceil(Number(process.env.LAW_RUNS || 2000) / 10);
const cluster = { supplyDefaults: true };

describe("as a cluster converts and admits", () => {
  if (!hasCorpus) test.skip("these tests need the corpus: set CORPUS_DIR", () => {});

  test.for(corpusEntries())("%s loses nothing in a round trip, a replacement, a restore or an edit", async (entry) => {
    const converter = await corpusConversion(entry);
    const random = new Random(Number(process.env.LAW_SEED || 1));
    const pairs = routedPairs(converter);
    for (const [from, to] of pairs) {
      const generator = new ObjectGenerator(corpusManifest(entry), from);
      const client = {
        random,
        shape: versionShape(corpusManifest(entry), to),
        schema: converter.schema(to),
        partial: false,
      };
      const read = (object) =>
        withDefaults(converter.schema(from), withoutPreserved(converter.convert(object, from, cluster)));
      const same = (a, b, what) => equal(a, b) || expect(a, `${what}, ${from} to ${to}`).toEqual(b);
      for (let run = 0; run < RUNS / pairs.length; run++) {
        const drawn = withDefaults(converter.schema(from), generator.object(random, false));
        const stored = { ...drawn, metadata: { ...drawn.metadata, uid: "u" } };
        const oldObject = converter.convert(stored, to, cluster);
        if (!dropsAnything(converter)) same(read(oldObject), stored, "a round trip");

        const unchanged = converter.admit({ object: oldObject, oldObject });
        same(unchanged, { allowed: true, object: oldObject, warnings: [] }, "a write that changes nothing");
        const replaced = converter.admit({ object: withoutPreserved(oldObject), oldObject });
        same(read(replaced.object), read(oldObject), "a replacement");

        const restored = converter.admit({ object: oldObject });
        const isValid = versionViolations(converter.crd, from, stored).length === 0;
        if (isValid) expect(restored.message).toBeUndefined();
        if (restored.allowed) same(read(restored.object).spec, read(oldObject).spec, "a restored backup");

        const edits = drawEdits(withoutPreserved(oldObject), client).filter(({ path }) => path?.[0] !== "status");
        const object = edits.reduce((result, edit) => applyEdit(result, edit, client.schema), oldObject);
        const edited = converter.admit({ object, oldObject });
        const faults = (one) => versionViolations(converter.crd, from, read(one)).length;
        if (edited.allowed) same(read(edited.object).spec, read(object).spec, "an edit");
        else if (!edited.message.includes("makes the object invalid"))
          expect(edited.message).toContain("may or may not be meant");
        else expect(faults(object), edited.message).toBeGreaterThan(faults(withoutPreserved(object)));
      }
    }
  });
});
