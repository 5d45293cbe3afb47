import { type JsonObject, mapFields } from "../core/json/value.ts";
import { exampleOf } from "./example.ts";
import { type Draft, define, impliedOnly } from "./links.ts";
import { literal, objectLiteral } from "./literal.ts";

const LAWS_IMPORT = 'import { assertLaws } from "crdshift/testing";';

function lawsTest(kinds: number): string {
  const timeout = String(60_000 * (kinds + 1)).replace(/\B(?=(\d{3})+$)/g, "_");
  return `test("nothing is lost and edits win, on objects generated from the schemas", { timeout: ${timeout} }, async () => {
  await assertLaws(new URL(".", import.meta.url), { runs: 100 });
});`;
}

/** An example for each link, to extend. `converter` is the expression that gives the conversion. */
function linkTests({ crd, links }: Draft, converter: string): string[] {
  const implied = define(crd, impliedOnly(links));
  return links.map(({ from, to, pairs }) => {
    const head = { apiVersion: `${crd.group}/${from}`, kind: crd.kind, metadata: { name: "example" } };
    const object = { ...head, ...exampleOf(pairs) };
    const converted: JsonObject = implied.convert(object, to, { preserve: false });
    const expected = mapFields(converted, (value, key) => (key === "kind" || key === "metadata" ? undefined : value));
    return `test(${literal(`a ${from} ${crd.kind} reaches ${to} and comes back unchanged`)}, () => {
  const object = ${objectLiteral(object, "  ")};
  const converted = ${converter}.convert(object, ${literal(to)});
  expect(converted).toMatchObject(${objectLiteral(expected, "  ")});
  expect(withoutPreserved(${converter}.convert(converted, ${literal(from)}))).toEqual(object);
});`;
  });
}

function file(imports: readonly string[], tests: readonly string[]): string {
  return `${[imports.join("\n"), ...tests].join("\n\n")}\n`;
}

const EXAMPLE_IMPORTS = ['import { withoutPreserved } from "crdshift";', 'import { expect, test } from "vitest";'];

/** The unit test of one of several kinds, whose conversion is in the module `specifier`. */
export function kindTestSource(draft: Draft, specifier: string): string {
  return file([...EXAMPLE_IMPORTS, `import conversion from ${literal(specifier)};`], linkTests(draft, "conversion"));
}

/** The function's unit test: the laws on generated objects, after the examples if there is only one kind. */
export function testSource(drafts: readonly Draft[]): string {
  const examples = drafts.length === 1 ? linkTests(drafts[0] as Draft, "conversions[0]") : [];
  const imports =
    examples.length > 0
      ? [...EXAMPLE_IMPORTS.toSpliced(1, 0, LAWS_IMPORT), 'import conversions from "./index.ts";']
      : [LAWS_IMPORT, 'import { test } from "vitest";'];
  return file(imports, [...examples, lawsTest(drafts.length)]);
}
