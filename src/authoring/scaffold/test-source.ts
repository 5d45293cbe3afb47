import { type JsonObject, mapFields } from "../../core/json/value.ts";
import { type Draft, define } from "./links.ts";
import { literal, objectLiteral } from "./literal.ts";

function linkTests({ crd, links }: Draft, index: number): string[] {
  const implied = define(
    crd,
    links.map((link) => ({ ...link, proposals: link.proposals.filter(({ active }) => active) })),
  );
  return links.map(({ from, to, example }) => {
    const object = { apiVersion: `${crd.group}/${from}`, kind: crd.kind, metadata: { name: "example" }, ...example };
    const converted: JsonObject = implied.convert(object, to, { preserve: false });
    const expected = mapFields(converted, (value, key) => (key === "kind" || key === "metadata" ? undefined : value));
    return `test(${literal(`a ${from} ${crd.kind} reaches ${to} and comes back unchanged`)}, () => {
  const object = ${objectLiteral(object, "  ")};
  const converted = conversions[${index}].convert(object, ${literal(to)});
  expect(converted).toMatchObject(${objectLiteral(expected, "  ")});
  expect(withoutPreserved(conversions[${index}].convert(converted, ${literal(from)}))).toEqual(object);
});`;
  });
}

/** The function's unit test: an example for each link, to extend, and the laws on generated objects. */
export function testSource(drafts: readonly Draft[]): string {
  const examples = drafts.flatMap(linkTests);
  const imports = [
    ...(examples.length > 0 ? ['import { withoutPreserved } from "crdshift";'] : []),
    'import { assertLaws } from "crdshift/testing";',
    `import { ${examples.length > 0 ? "expect, " : ""}test } from "vitest";`,
    ...(examples.length > 0 ? ['import conversions from "./index.ts";'] : []),
  ];
  const laws = `test("nothing is lost and edits win, on objects generated from the schemas", { timeout: 120_000 }, async () => {
  await assertLaws(new URL(".", import.meta.url), { runs: 100 });
});`;
  return `${[imports.join("\n"), ...examples, laws].join("\n\n")}\n`;
}
