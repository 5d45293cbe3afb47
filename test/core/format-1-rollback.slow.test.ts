import { readFileSync } from "node:fs";
import { parseJson, withoutPreserved } from "crdshift";
import { objects } from "crdshift/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { releasedConverter } from "./format-1/released.ts";

// Fleets roll back, so the first release must restore what this one writes.
const fixtures = parseJson(readFileSync(new URL("format-1/added-members.json", import.meta.url), "utf8"));
const scratch = scratchFolder();
const functions = {};
for (const name of ["definition", "added-definition"]) {
  const { converter } = await import(`./format-1/${name}.ts`);
  functions[name] = { current: converter, released: await releasedConverter(name, scratch) };
}

function restore(reader, stored, version) {
  return withoutPreserved(reader.convert(stored, version, { onDropped: ({ reason }) => expect.unreachable(reason) }));
}

test.for(fixtures)("the first release restores $name, which it would not have written", ({ stored, restored }) => {
  const { released } = functions["added-definition"];
  expect(restore(released, stored, restored.apiVersion)).toEqual(restored);
  expect(released.convert(restored, "b")).not.toEqual(stored);
});

test.for(Object.keys(functions))(
  "each release restores what the other stores of generated objects, with %s",
  (name) => {
    const { current, released } = functions[name];
    for (const [from, to] of ["ab", "ba"]) {
      for (const given of fc.sample(objects(current.crd.manifest, from), { seed: 1, numRuns: 200 })) {
        const object = { ...given, metadata: { ...given.metadata, uid: "u" } };
        const expected = restore(released, released.convert(object, to), from);
        expect(restore(released, current.convert(object, to), from)).toEqual(expected);
        expect(restore(current, released.convert(object, to), from)).toEqual(expected);
      }
    }
  },
);
