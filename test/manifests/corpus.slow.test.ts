import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutNulls } from "../../src/core/crd/nulls.ts";
import { canonicalJson } from "../../src/core/json/text.ts";
import { listFiles, parseDocuments, readText } from "../../src/files/read.ts";
import { convertText } from "../../src/manifests/convert-text.ts";
import { CORPUS_DIR, corpusEntries, corpusFunction, hasCorpus } from "../support/corpus.ts";

const valuesOf = (text) => parseDocuments(text, "text").map(({ value }) => value);

/** Gives each line that starts with a key a comment of its own, unless that would change a value. */
function commented(text) {
  const meaning = canonicalJson(valuesOf(text));
  const marked = text.replace(/^[ -]*\w+:(?: [\w./-]+)?$/gm, (line, offset) => `${line} # mark-${offset}-`);
  return canonicalJson(valuesOf(marked)) === meaning ? marked : text;
}

const marks = (text) => (text.match(/# mark-\d+-/g) ?? []).sort();

test("real manifests convert to every version and back with their meaning and comments", async ({ skip }) => {
  skip(!hasCorpus, "needs the corpus in CORPUS_DIR");
  let kept = 0;
  for (const entry of corpusEntries()) {
    const conversions = (await import(join(corpusFunction(entry), "index.ts"))).default;
    for (const file of listFiles([join(CORPUS_DIR, entry, "samples")])) {
      const source = commented(readText(file));
      const [object] = valuesOf(source);
      for (const to of conversions[0].versions) {
        const { text } = await convertText(source, file, { conversions, to, preserve: true });
        const back = await convertText(text, file, { conversions, to: object.apiVersion, preserve: true });
        const taken = withoutNulls(conversions[0].schema(object.apiVersion), object).object;
        const expected = conversions[0].convert(object.apiVersion.endsWith(`/${to}`) ? object : taken, to);
        expect(valuesOf(text), file).toEqual([expected]);
        expect(valuesOf(back.text), file).toEqual([conversions[0].convert(expected, object.apiVersion)]);
        expect(marks(back.text), file).toEqual(marks(source));
        kept += marks(source).length;
      }
    }
  }
  expect(kept).toBeGreaterThan(1000);
});
