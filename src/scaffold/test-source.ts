import { ITEM, startsWith, VALUE } from "../core/json/path.ts";
import { putAt } from "../core/json/tree.ts";
import { type Json, type JsonObject, mapFields } from "../core/json/value.ts";
import { conversion } from "../index.ts";
import { fieldLiterals, literal } from "./code.ts";
import { type Draft, inForce } from "./draft.ts";
import type { Pair } from "./schemas/alignment.ts";
import { type Field, isScalar } from "./schemas/field.ts";
import { holdsDuration } from "./schemas/translation.ts";

const LAWS_IMPORT = 'import { assertLaws } from "crdshift/testing";';

const SHOWN_FIELDS = 3;

function sample(field: Field, { translation }: Pair): Json | undefined {
  const { type, schema } = field;
  if (!isScalar(field)) return undefined;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  if (type !== "string") return type === "boolean" || 90;
  if (translation?.codec.imports.includes("durationToSeconds") || holdsDuration(field)) return "1m30s";
  return schema.pattern || schema.format ? undefined : "example";
}

/** A few fields of the older version that no suggestion touches, those that an implied rule translates first. */
function exampleOf(pairs: readonly Pair[]): JsonObject {
  const sure = pairs.filter(({ certain, clash, translation }) => certain && !clash && translation?.certain !== false);
  const translated = sure.filter(({ translation }) => translation).map(({ left }) => left.path);
  const rank = ({ left }: Pair): number =>
    left.path.length +
    (left.path[0] === "spec" ? 0 : 50) +
    (translated.some((path) => startsWith(left.path, path)) ? 0 : 100);
  const shown = sure
    .filter((pair) => sample(pair.left, pair) !== undefined)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, SHOWN_FIELDS);
  const withSample = (object: Json, pair: Pair): Json => {
    const place = pair.left.path.map((step) => (step === ITEM ? 0 : step === VALUE ? "example" : step));
    return putAt(object, place, sample(pair.left, pair) as Json);
  };
  return shown.reduce(withSample, {}) as JsonObject;
}

/** An object with a line for each of its fields, for a statement inside a test. */
function objectLiteral(object: JsonObject): string {
  return ["{", ...fieldLiterals(object).map((field) => `    ${field},`), "  }"].join("\n");
}

function lawsTest(kinds: number): string {
  const timeout = String(60_000 * (kinds + 1)).replace(/\B(?=(\d{3})+$)/g, "_");
  return `test("nothing is lost and edits win, on objects generated from the schemas", { timeout: ${timeout} }, async () => {
  await assertLaws(new URL(".", import.meta.url), { runs: 100 });
});`;
}

/** An example for each link, to extend. `converter` is the expression that gives the conversion. */
function linkTests({ crd, links }: Draft, converter: string): string[] {
  const implied = conversion(crd, links.map(inForce));
  return links.map(({ from, to, pairs }) => {
    const head = { apiVersion: `${crd.group}/${from}`, kind: crd.kind, metadata: { name: "example" } };
    const object = { ...head, ...exampleOf(pairs) };
    const converted: JsonObject = implied.convert(object, to, { preserve: false });
    const expected = mapFields(converted, (value, key) => (key === "kind" || key === "metadata" ? undefined : value));
    return `test(${literal(`a ${from} ${crd.kind} reaches ${to} and comes back unchanged`)}, () => {
  const object = ${objectLiteral(object)};
  const converted = ${converter}.convert(object, ${literal(to)});
  expect(converted).toMatchObject(${objectLiteral(expected)});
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
