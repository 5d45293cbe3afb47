import { defineCrd } from "crdshift";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";

const NAMES = { group: "example.com", kind: "Widget", plural: "widgets" };
const define = (versions, more = {}) => defineCrd({ ...NAMES, versions, ...more }).manifest;
const versionsOf = (...args) => define(...args).spec.versions;
const nodeOf = (field) =>
  versionsOf({ v1: z.object({ spec: z.object({ field }) }) })[0].schema.openAPIV3Schema.properties.spec.properties
    .field;
const plain = z.object({ spec: z.object({ size: z.int32() }) });

test("a schema alone gives a whole CRD", () => {
  const v1 = z.object({ spec: z.object({ name: z.string().describe("Its name.") }), status: z.object({}) });
  expect(define({ v1 })).toStrictEqual({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      names: { kind: "Widget", listKind: "WidgetList", plural: "widgets", singular: "widget" },
      scope: "Namespaced",
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: {
            openAPIV3Schema: {
              type: "object",
              required: ["spec"],
              properties: {
                apiVersion: { type: "string" },
                kind: { type: "string" },
                metadata: { type: "object" },
                spec: {
                  type: "object",
                  required: ["name"],
                  properties: { name: { type: "string", description: "Its name." } },
                },
                status: { type: "object" },
              },
            },
          },
        },
      ],
    },
  });
});

test("zod/mini gives the same CRD as zod", () => {
  const keys = { listKeys: ["name"], description: "Ports." };
  const full = z.array(z.object({ name: z.string().min(1), port: z.int().gt(0).default(80) })).meta(keys);
  const item = mini.object({
    name: mini.string().check(mini.minLength(1)),
    port: mini._default(mini.int().check(mini.gt(0)), 80),
  });
  expect(nodeOf(mini.array(item).register(mini.globalRegistry, keys))).toEqual(nodeOf(full));
  expect(nodeOf(mini.array(item).check(mini.meta(keys)))).toEqual(nodeOf(full));
  expect(nodeOf(full)).toMatchObject({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] });
});

test.each([
  ["the highest-ranked version", { v1beta2: plain, v1: plain, v2alpha1: plain }, {}, "v1"],
  ["the marked version", { v1: { schema: plain, storage: true }, v2: plain }, {}, "v1"],
  ["the named version", { v1: plain, v2: plain }, { storage: "v1" }, "v1"],
  [
    "the highest of a list that is not ruled out",
    ["v9", "v10", "v11"].map((name) => ({ name, schema: plain, storage: name === "v11" ? false : undefined })),
    {},
    "v10",
  ],
])("the storage version is %s", (_, versions, more, expected) => {
  expect(versionsOf(versions, more).filter(({ storage }) => storage)).toMatchObject([{ name: expected }]);
});

test("a printer column takes the type of its field, and a version's own columns replace the shared ones", () => {
  const own = { schema: plain, printerColumns: [{ name: "Age", jsonPath: ".metadata.creationTimestamp" }] };
  const versions = versionsOf({ v1: plain, v2: own }, { printerColumns: [{ name: "Size", jsonPath: ".spec.size" }] });
  expect(versions.map((version) => version.additionalPrinterColumns)).toMatchObject([
    [{ type: "integer" }],
    [{ type: "date" }],
  ]);
});

test("of several bounds the tightest stays", () => {
  expect(nodeOf(z.number().gt(1).min(2).min(0).max(9).lt(9))).toEqual({
    type: "number",
    minimum: 2,
    maximum: 9,
    exclusiveMaximum: true,
  });
});

describe("what a CRD cannot express is refused with its path", () => {
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  const keyed = (name) => z.array(z.object({ name })).meta({ listKeys: ["name"] });
  test.each([
    [z.date(), "field: a CRD cannot express zod's date. Use z.iso.datetime()"],
    [z.array(z.record(z.string(), z.set(z.string()))), "field[].*: a CRD cannot express zod's set"],
    [z.tuple([z.string(), z.int()]), "field: a CRD cannot express zod's tuple"],
    [z.string().transform(Number), "field: a CRD cannot express a transform"],
    [z.coerce.number(), "field: a CRD cannot express z.coerce"],
    [z.string().catch("x"), "field: a CRD cannot express zod's catch"],
    [z.string().trim(), "field: the API server cannot change a value"],
    [z.string().refine(Boolean).optional(), "field: a refinement is code"],
    [z.jwt(), 'field: the format "jwt" is checked by code'],
    [z.string().regex(/^(?!x)/), "field: its pattern uses a lookahead"],
    [z.string().regex(/(a)\1/), "field: its pattern uses a backreference"],
    [z.string().regex(/a{1,1001}/), "field: its pattern uses a count above 1000"],
    [tree, "field.children[]: a CRD cannot express a recursive schema"],
    [z.union([z.boolean(), z.string()]), "field: a CRD cannot express a union of boolean and string"],
    [z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]), "field: a CRD cannot express a union of objects"],
    [z.xor([z.string().min(2), z.string().max(4)]), "field: a CRD cannot express z.xor"],
    [z.literal([true, "auto"]), "field: a field has one type"],
    [z.null(), "field: a CRD cannot express a field that has no value but null"],
    [z.object({ a: z.int() }).catchall(z.string()), "field: a CRD's object has named fields or typed other keys"],
    [z.record(z.string().max(3), z.int()), "field: a CRD cannot constrain the keys"],
    [z.int().min(1).default(0), "field: its default is invalid"],
    [z.number().default(Math.random), "field: a CRD's default is a constant"],
    [keyed(z.string().optional()), 'field: the list key "name" must be required or have a default'],
    [keyed(z.object({})), 'field: the list key "name" must be a string'],
    [
      keyed(z.string()).meta({ listKeys: ["nam"] }),
      'field: the list key "nam" is not a field of its items. Did you mean "name"?',
    ],
    [z.string().meta({ "x-kubernetes-validation": [] }), "field: Kubernetes has no x-kubernetes-validation."],
    ["string", "field: this is not a zod 4 schema"],
  ])("$1", (field, message) => {
    expect(() => nodeOf(field)).toThrow(`defineCrd Widget: version v1: spec.${message}`);
  });
});

test.each([
  [{ group: "example" }, "group must be a domain"],
  [{ plural: "Widgets" }, "plural must be a word in lower case"],
  [{ scope: "Global" }, "scope must be"],
  [{ versions: {} }, "versions must name at least one"],
  [{ versions: { v1: { type: "object" } } }, "version v1: give a zod 4 schema"],
  [{ versions: { V1: plain } }, '"V1" is not a version name'],
  [{ versions: { v1: z.string() } }, "version v1: its schema must be a z.object()"],
  [{ versions: { v1: { schema: plain, stored: true } } }, '"stored" is not an option. Did you mean'],
  [{ versions: { v1: plain, v2: { schema: plain, storage: true } }, storage: "v1" }, "not v1 and v2"],
  [{ versions: { v1: z.object({ metadata: z.object({ namespace: z.string().max(9) }) }) } }, "metadata.namespace: "],
  [
    { printerColumns: [{ name: "S", jsonPath: ".spec.sise" }] },
    '.spec.sise is not in the schema. Did you mean "size"?',
  ],
])("a wrong definition is refused: $1", (options, message) => {
  expect(() => define({ v1: plain }, options)).toThrow(message);
});
