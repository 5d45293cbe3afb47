import { conversion, custom, enumMap, link, move } from "crdshift";
import { expect, test } from "vitest";
import sites from "../../functions/sites/index.ts";
import { exampleReview } from "../../src/webhook/example.ts";

const text = { type: "string" };
const number = { type: "integer" };

/** A conversion between two schemas of `spec`. */
function between(older, newer, rules, kind = "Widget") {
  const versions = [older, newer].map((spec, index) => ({
    name: `v${index + 1}`,
    schema: {
      openAPIV3Schema: { type: "object", required: ["spec"], properties: { spec: { type: "object", ...spec } } },
    },
  }));
  const spec = { group: "example.com", names: { kind, plural: `${kind.toLowerCase()}s` }, versions };
  return conversion({ spec }, [link("v1", "v2", rules)]);
}

/** The `spec` that the example sends, and the one that comes back. */
async function exchange(converter) {
  const { objects, desiredAPIVersion } = (await exampleReview([converter])).request;
  return [objects[0].spec, converter.convert(objects[0], desiredAPIVersion).spec];
}

test("the example has the required fields, also of a list's item, and keeps to bounds and patterns", async () => {
  const schema = (name) => ({
    required: ["zone"],
    properties: {
      zone: { ...text, pattern: "^eu-[1-3]$" },
      ports: {
        type: "array",
        items: { type: "object", required: ["name"], properties: { name: text, [name]: { ...number, minimum: 1024 } } },
      },
    },
  });
  const rules = [move("spec.ports[].port", "spec.ports[].number")];
  const [sent, answered] = await exchange(between(schema("port"), schema("number"), rules));
  expect(sent).toEqual({
    zone: expect.stringMatching(/^eu-[1-3]$/),
    ports: [{ name: "example", port: expect.anything() }],
  });
  expect(sent.ports[0].port).toBeGreaterThanOrEqual(1024);
  expect(answered.ports).toEqual([{ name: "example", number: sent.ports[0].port }]);
});

test("a field with a codec gets a value that the codec can translate", async () => {
  const rules = [move("spec.mode", "spec.speed", enumMap({ fast: "Fast" }))];
  const converter = between(
    { properties: { mode: text } },
    { properties: { speed: { ...text, enum: ["Fast"] } } },
    rules,
  );
  expect(await exchange(converter)).toEqual([{ mode: "fast" }, { speed: "Fast" }]);
});

test("a value that the other version would refuse is passed over", async () => {
  const newer = { properties: { replicas: { ...number, maximum: 1 } } };
  const [, answered] = await exchange(
    between({ properties: { size: number } }, newer, [move("spec.size", "spec.replicas")]),
  );
  expect(answered.replicas).toBeLessThanOrEqual(1);
});

test("the example satisfies a CEL rule that asks for a field which no rule names", async () => {
  const older = {
    properties: { size: number, owner: text },
    "x-kubernetes-validations": [{ rule: "has(self.owner)" }],
  };
  const newer = { properties: { replicas: number, owner: text } };
  const [sent, answered] = await exchange(between(older, newer, [move("spec.size", "spec.replicas")]));
  expect(answered).toEqual({ owner: expect.any(String), replicas: expect.any(Number) });
  expect(sent).toEqual({ owner: answered.owner, size: answered.replicas });
});

test("what only custom code converts is shown too", async () => {
  const up = ({ spec }, draft) => {
    if (spec.size) draft.spec.replicas = spec.size * 2;
  };
  const converter = between({ properties: { size: number } }, { properties: { replicas: number } }, [custom({ up })]);
  expect(await exchange(converter)).toEqual([{ size: 3 }, { replicas: 6 }]);
});

test("the example of a function with an internal version is between two versions of the CRD", async () => {
  const [sent, answered] = await exchange(sites[0]);
  expect(answered).not.toEqual(sent);
});

test("a kind that shows a change is preferred to one that only hides a field, which serves if it is alone", async () => {
  const hiding = between({ properties: { size: number } }, {}, [], "Plain");
  const moving = between({ properties: { a: text } }, { properties: { b: text } }, [move("spec.a", "spec.b")]);
  expect((await exampleReview([hiding, moving])).request.objects).toMatchObject([{ kind: "Widget" }]);
  expect((await exampleReview([hiding])).request.objects).toMatchObject([{ kind: "Plain" }]);
});

test("the example falls back on the probe kind when an author's code refuses every made-up object", async () => {
  const refusing = { ...between({}, {}, []), convertAsync: () => Promise.reject(new Error("no")) };
  expect((await exampleReview([refusing])).request.objects).toMatchObject([
    { kind: "Probe", spec: { ping: "example" } },
  ]);
});
