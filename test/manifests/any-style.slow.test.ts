import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/core/json/text.ts";
import { parseDocuments } from "../../src/files/read.ts";
import { convert, gadgets } from "./gadgets.ts";
import { styledGadgets } from "./styled.ts";

const notes = (text) => (text.match(/# note-\d+-/g) ?? []).sort();

test.each([
  ["v1", "v2"],
  ["v2", "v1"],
])("from %s to %s in any style, the text means the converted object and has each comment once", async (from, to) => {
  const property = fc.asyncProperty(styledGadgets(from), async (source) => {
    const { text } = await convert(source, to, true);
    const expected = gadgets.convert(parseDocuments(source, "source")[0].value, to);
    expect(canonicalJson(parseDocuments(text, "result")[0].value), source).toBe(canonicalJson(expected));
    expect(notes(text), `${source}\n${text}`).toEqual(notes(source));
  });
  await fc.assert(property, { seed: 1, numRuns: 100, endOnFailure: true });
});
