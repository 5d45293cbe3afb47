import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as crdshift from "crdshift";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/cli.ts";
import { PAGES } from "./pages.ts";

const page = PAGES.find(({ file }) => file === "docs/rules.md");
const evaluate = (code) => new Function(...Object.keys(crdshift), `return ${code}`)(...Object.values(crdshift));

/** The smallest schema that holds all these values. */
function schemaOf(values) {
  const [first] = values;
  if (Array.isArray(first)) return { type: "array", items: schemaOf(values.flat()) };
  if (typeof first !== "object") return { type: typeof first === "number" ? "integer" : typeof first };
  const names = new Set(values.flatMap(Object.keys));
  const valuesAt = (name) => values.filter((value) => name in value).map((value) => value[name]);
  return { type: "object", properties: Object.fromEntries([...names].map((name) => [name, schemaOf(valuesAt(name))])) };
}

function converter(schemas, rules) {
  const versions = Object.entries(schemas).map(([name, spec]) => ({
    ...{ name, served: true, storage: name === "v2" },
    schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
  }));
  const spec = { group: "example.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions };
  const crd = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: {}, spec };
  return crdshift.conversion(crd, [crdshift.link("v1", "v2", rules)]);
}

/** The specs that an object has as it goes through these steps. Each is a version to convert to, or a client's edit. */
function follow(conversion, [first, ...steps]) {
  let object = { apiVersion: `example.com/${first.label}`, kind: "Widget", spec: first.spec };
  return [first].concat(
    steps.map(({ label, spec }) => {
      object = label === "edit" ? { ...object, spec } : conversion.convert(object, label);
      return { label, spec: object.spec ?? {} };
    }),
  );
}

const EXAMPLES = page.blocks
  .filter(({ language }) => language === "js")
  .map(({ code }) => ({
    rules: code.slice(0, code.indexOf("\n//")),
    stories: code
      .split("\n\n")
      .map((part) =>
        [...part.matchAll(/^\/\/ (\w+) +(.*)/gm)].map(([, label, text]) => ({ label, spec: parse(text) })),
      ),
  }));

test.each(EXAMPLES)("$rules does what the page shows, and the example needs it", ({ rules, stories }) => {
  const specsOf = (...labels) => stories.flat().flatMap(({ label, spec }) => (labels.includes(label) ? spec : []));
  const schemas = { v1: schemaOf(specsOf("v1", "edit")), v2: schemaOf(specsOf("v2")) };
  const told = (conversion) => stories.map((steps) => follow(conversion, steps));
  expect(told(converter(schemas, evaluate(`[${rules}]`)))).toEqual(stories);
  expect(told(converter(schemas, []))).not.toEqual(stories);
});

const CODECS = [...page.prose.matchAll(/^\| `(.*?)` \| `(.*?)` \| `(.*?)` \|$/gm)].map(([, ...cells]) => cells);

test.each(CODECS)("%s turns %s into %s", (code, ...texts) => {
  const [left, right] = texts.map((text) => ({ value: parse(text) }));
  const schemas = { v1: schemaOf([left]), v2: schemaOf([right]) };
  if (code.startsWith("mapToList"))
    schemas.v1.properties.value = { type: "object", additionalProperties: { type: "integer" } };
  const conversion = converter(schemas, [crdshift.move("spec.value", "spec.value", evaluate(code))]);
  expect(conversion.convert({ apiVersion: "example.com/v1", kind: "Widget", spec: left }, "v2").spec).toEqual(right);
});

test("every rule has an example", () => {
  const shown = EXAMPLES.map(({ rules }) => /^\w+/.exec(rules)[0]);
  const builders = readFileSync(join(ROOT, "src/index.ts"), "utf8").matchAll(/(\w+) \} from ".*\/builders\//g);
  expect(new Set(shown)).toEqual(new Set([...builders].map(([, name]) => name)));
});
