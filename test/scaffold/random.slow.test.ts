import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPath } from "../../src/core/json/path.ts";
import { draftLinks } from "../../src/scaffold/draft.ts";
import { subjectOf, tryRules } from "../../src/scaffold/proposal.ts";
import { testSource } from "../../src/scaffold/test-source.ts";
import { crd, flag, integer, list, map, object, text } from "./schemas.ts";

// Few names, so that two unrelated schemas meet at the same paths with every mix of types.
const names = fc.constantFrom("name", "value", "ttl", "ttlSeconds", "host", "hosts", "a.b", "apiVersion", "group");
const leaf = fc.constantFrom(
  text(),
  text({ enum: ["on", "off"] }),
  text({ enum: ["On", "Off", "Host"] }),
  text({ description: "Deprecated: use host instead." }),
  integer({ description: "How many seconds a lease lasts." }),
  flag(),
  { "x-kubernetes-int-or-string": true },
  { "x-kubernetes-preserve-unknown-fields": true },
  { type: "object", "x-kubernetes-preserve-unknown-fields": true },
);

function fields(depth) {
  return fc.dictionary(names, depth === 0 ? leaf : fc.oneof(leaf, structure(depth - 1)), {
    minKeys: 1,
    maxKeys: 5,
    noNullPrototype: true,
  });
}

function structure(depth) {
  const inner = fields(depth).map((properties) => object(properties));
  const member = fc.oneof(leaf, inner, inner);
  return fc.oneof(
    inner,
    member.map((items) => list(items)),
    member.map(map),
  );
}

test("whatever two schemas hold, the active rules, and each suggestion with those that it names, make a conversion", () => {
  let suggestions = 0;
  const property = fc.property(fields(2), fields(2), (v1, v2) => {
    const draft = draftLinks(crd({ v1, v2 }));
    expect(testSource([draft])).toContain("a v1 Gadget reaches v2");
    const [link] = draft.links;
    for (const chosen of link.proposals.filter(({ active }) => !active)) {
      const needed = (one) => `${chosen.evidence};`.includes(`only with the rule for ${formatPath(subjectOf(one))};`);
      const uncommented = link.proposals.filter((one) => one.active || one === chosen || needed(one));
      expect(tryRules(draft.crd, link, uncommented)).toBeDefined();
      suggestions++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(suggestions).toBeGreaterThan(300);
});
