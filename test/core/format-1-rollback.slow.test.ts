import { readFileSync } from "node:fs";
import { parseJson, withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { equal } from "../../src/core/json/value.ts";
import { applyEdit, drawEdits } from "../../src/objects/edits.ts";
import { ObjectGenerator } from "../../src/objects/generator.ts";
import { Random } from "../../src/objects/random.ts";
import { versionShape } from "../../src/objects/shape.ts";
import { scratchFolder } from "../support/scratch.ts";
import { releasedConverter } from "./format-1/released.ts";

// Fleets roll back, so the last release must restore what this one writes.
const scratch = scratchFolder();

function restore(reader, stored, version) {
  return withoutPreserved(reader.convert(stored, version, { onDropped: ({ reason }) => expect.unreachable(reason) }));
}

describe.for([
  ["definition", "stored.json"],
  ["added-definition", "added-members.json"],
])("with %s", async ([name, file]) => {
  const { converter: current } = await import(`./format-1/${name}.ts`);
  const released = await releasedConverter(name, scratch);
  const fixtures = parseJson(readFileSync(new URL(`format-1/${file}`, import.meta.url), "utf8"));

  test.for(fixtures)("the release restores $name as it is written today", ({ stored, restored }) => {
    expect(restore(released, current.convert(restored, stored.apiVersion), restored.apiVersion)).toEqual(restored);
  });

  test("each release restores what the other stores of generated objects, also after a client's edit", () => {
    const random = new Random(1);
    let needed = 0;
    for (const [from, to] of ["ab", "ba"]) {
      const generator = new ObjectGenerator(current.crd.manifest, from);
      const client = { random, shape: versionShape(current, to), schema: current.schema(to), partial: false };
      for (let run = 0; run < 200; run++) {
        const given = generator.object(random, false);
        const object = { ...given, metadata: { ...given.metadata, uid: "u" } };
        const [theirs, ours] = [released.convert(object, to), current.convert(object, to)];
        const expected = restore(released, theirs, from);
        expect(restore(released, ours, from)).toEqual(expected);
        expect(restore(current, theirs, from)).toEqual(expected);
        if (!equal(restore(released, withoutPreserved(ours), from), expected)) needed++;

        // Only an edit makes the reader rely on the hashes in an annotation.
        const edits = drawEdits(withoutPreserved(theirs), client);
        const edited = (stored) => edits.reduce((result, edit) => applyEdit(result, edit, client.schema), stored);
        expect(restore(released, edited(ours), from)).toEqual(restore(released, edited(theirs), from));
      }
    }
    expect(needed, "objects that needed their annotations").toBeGreaterThan(50);
  });
});
