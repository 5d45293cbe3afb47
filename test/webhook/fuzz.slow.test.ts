import { deflateRawSync } from "node:zlib";
import { isDefinitionError, parseJson, stringifyJson } from "crdshift";
import { createHandler } from "crdshift/lambda";
import fc from "fast-check";
import { expect, test } from "vitest";
import { acceptsType, childSchema } from "../../src/core/crd/schema.ts";
import { formatPath, parsePath } from "../../src/core/json/path.ts";
import { countValues, isObject } from "../../src/core/json/value.ts";
import { PRESERVED_PREFIX } from "../../src/core/rules/metadata.ts";
import { outlineOf } from "../../src/webhook/outline.ts";
import { functionUrlEvent } from "./transports.ts";
import { review, widget, widgets } from "./widget.ts";

const runs = (numRuns: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.FUZZ_FACTOR ?? 1),
});
const handler = createHandler([widgets], { log() {} });
const post = (body: string | Buffer) => handler(functionUrlEvent({ body }));

const original = widget("v1", {
  colour: "red",
  legacy: "old",
  items: [
    { name: "a", note: "x" },
    { name: "b", note: "y" },
  ],
});
const stored = widgets.convert(original, "v2");
const entries = Object.entries<string>(stored.metadata.annotations);

const word = fc.constantFrom("spec", "metadata", "name", "legacy", "items", "note", "free", "__proto__", "constructor");
const { value: json } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(word, fc.constantFrom(null, true, 0, 1, -1, 1.5, 2 ** 40, 2n ** 63n, "")),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(word, tie("value"), { maxKeys: 3 }),
  ),
}));

/** The value with one of its places, chosen by `steps`, replaced. */
function replaced(value, [step, ...rest]: number[], replacement) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  const child = replaced(value[key], rest, replacement);
  return Array.isArray(value) ? value.with(Number(key), child) : { ...value, [key]: child };
}

const mutantOf = (value) =>
  fc
    .tuple(fc.array(fc.nat(20), { minLength: 1, maxLength: 7, size: "max" }), json)
    .map(([steps, replacement]) => replaced(value, steps, replacement));

/** The bytes of the text with a few stretches overwritten. */
const damaged = (text: string) => {
  const token = fc.constantFrom(...'{}[]",:\\0-e.\0\xff'.split(""), "", "null", "\\u", "9".repeat(25));
  return fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(3), token), { minLength: 1, maxLength: 3 })
    .map((cuts) => cuts.reduce((all, [at, length, put]) => all.slice(0, at) + put + all.slice(at + length), text));
};

test("a damaged review is refused with a cause or answered with its uid, and nothing unexpected is thrown", async () => {
  const { response: _, ...whole } = review([stored], "v1");
  const bodies = fc.oneof(
    damaged(JSON.stringify(whole)).map((text) => Buffer.from(text, "latin1")),
    mutantOf(whole).map((value) => stringifyJson(value)),
    mutantOf(stored).map((object) => stringifyJson(review([object], "v1"))),
  );
  const outcomes = new Set();
  const property = fc.asyncProperty(bodies, async (body) => {
    const answer = await post(body);
    const response = answer.statusCode === 200 ? parseJson(answer.body).response : undefined;
    outcomes.add(response?.result.status ?? answer.statusCode);
    expect(answer.body).not.toContain("unexpected");
    if (response) expect(response.uid).toBe(JSON.parse(String(body)).request.uid);
    else expect(answer.body).toMatch(/^The request body is not /);
  });
  await fc.assert(property, runs(2000));
  expect(outcomes).toEqual(new Set([400, "Failure", "Success"]));
});

/** Whether the API server would store only values of the right type. It prunes unknown and null fields, but no item. */
function isWellTyped(schema, value) {
  if (!acceptsType(schema, value)) return false;
  if (Array.isArray(value)) return value.every((item) => isWellTyped(childSchema(schema, 0), item));
  return Object.entries(isObject(value) ? value : {}).every(([key, field]) => {
    const known = childSchema(schema, key);
    return !known || field === null || isWellTyped(known, field);
  });
}

test("whatever stands in an annotation of ours, the object converts, well typed and with its own metadata", async () => {
  const forgery = ([name, text]) => {
    const entry = JSON.parse(text);
    const edit = fc.dictionary(fc.constantFrom(..."pvwmcxibosue"), json, { maxKeys: 3 });
    const pack = (edits) => deflateRawSync(stringifyJson(edits)).toString("base64");
    const texts = fc.oneof(
      damaged(text),
      mutantOf(entry).map((value) => stringifyJson(value)),
      edit.map((fields) => stringifyJson({ ...entry, ...fields })),
      fc.tuple(fc.array(word, { maxLength: 3 }), json).map(([p, v]) => stringifyJson({ ...entry, p, v })),
      fc.array(edit).map((edits) => JSON.stringify({ ...entry, z: pack(edits.map((one) => ({ p: [], ...one }))) })),
    );
    return texts.map((forged) => ({ [name]: forged }));
  };
  const property = fc.asyncProperty(fc.oneof(...entries.map(forgery)), async (forged) => {
    const metadata = { ...stored.metadata, annotations: { ...stored.metadata.annotations, ...forged } };
    const { response } = parseJson((await post(JSON.stringify(review([{ ...stored, metadata }], "v1")))).body);
    expect(response.result).toEqual({ status: "Success" });
    const [object] = response.convertedObjects;
    const { annotations = {}, ...rest } = object.metadata;
    expect([object.apiVersion, object.kind, rest]).toEqual([original.apiVersion, "Widget", original.metadata]);
    expect(Object.keys(annotations).filter((name) => !name.startsWith(PRESERVED_PREFIX))).toEqual([]);
    expect(isWellTyped(widgets.schema("v1"), object)).toBe(true);
  });
  await fc.assert(property, runs(2000));
  expect(Object.keys(Object.prototype)).toEqual([]);
});

test("any text is refused as a path, or is one that prints and reads back the same", () => {
  const piece = fc.constantFrom("a", "b", ".", ".", "[]", "[", "]", '"', '["', '"]', "*", "\\", " ", "語", "0", "\n");
  const outcomes = new Set();
  const property = fc.property(fc.string({ unit: piece, maxLength: 8 }), (text) => {
    let path: ReturnType<typeof parsePath>;
    try {
      path = parsePath(text);
    } catch (error) {
      outcomes.add("refused");
      expect(isDefinitionError(error)).toBe(true);
      return;
    }
    outcomes.add("read");
    expect(parsePath(formatPath(path))).toEqual(path);
  });
  fc.assert(property, runs(3000));
  expect(outcomes.size).toBe(2);
});

test("a path of any keys reads back as it was printed", () => {
  const keys = fc.array(fc.oneof(fc.string(), fc.string({ unit: "binary" })), { maxLength: 4 });
  const property = fc.property(keys, (path) => void expect(parsePath(formatPath(path))).toEqual(path));
  fc.assert(property, runs(1000));
});

test("the outline of a text counts the values of the parsed text, and keeps its five outer levels", () => {
  const emptied = (value, levels) => {
    if (Array.isArray(value)) return levels === 0 ? [] : value.map((item) => emptied(item, levels - 1));
    if (!isObject(value)) return value;
    const fields = levels === 0 ? [] : Object.entries(value);
    return Object.fromEntries(fields.map(([key, field]) => [key, emptied(field, levels - 1)]));
  };
  const property = fc.property(fc.jsonValue({ maxDepth: 4 }), fc.nat(5), (value, around) => {
    const text = "[".repeat(around) + JSON.stringify(value) + "]".repeat(around);
    const outline = outlineOf(text, 5);
    expect(outline.values + 1).toBe(countValues(JSON.parse(text)));
    expect(outline.text).toBe(JSON.stringify(emptied(JSON.parse(text), 5)));
  });
  fc.assert(property, runs(500));
});
