import { conversion, link, move, singleton } from "crdshift";
import { expect, test } from "vitest";
import { convertText } from "../../src/manifests/convert-text.ts";

const string = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items, more = {}) => ({ type: "array", items, ...more });
const target = object({ name: string, host: string }, { required: ["name"] });
const shared = {
  mode: string,
  note: { ...string, nullable: true },
  free: { "x-kubernetes-preserve-unknown-fields": true },
};
const specs = {
  v1: object({
    ...shared,
    size: { type: "integer" },
    owner: string,
    ports: list(object({ port: { type: "integer" } })),
    targets: list(object({ ...target.properties, legacy: string }, { required: ["name"] }), {
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["name"],
    }),
  }),
  v2: object(
    {
      ...shared,
      mode: { ...string, enum: ["Fast", "Safe"] },
      scale: object({ replicas: { type: "integer", maximum: 9 } }),
      owner: string,
      tier: { ...string, default: "free" },
      listeners: list(object({ number: { type: "integer", minimum: 1 } })),
      target,
    },
    { required: ["owner", "tier"], "x-kubernetes-validations": [{ rule: "!has(self.owner) || self.owner != 'root'" }] },
  ),
};
const crd = {
  spec: {
    group: "example.com",
    names: { kind: "Pool", plural: "pools" },
    versions: Object.entries(specs).map(([name, spec]) => ({
      name,
      subresources: { status: {} },
      schema: { openAPIV3Schema: object({ spec, status: object({ phase: string }, { required: ["phase"] }) }) },
    })),
  },
};
const pools = conversion(crd, [
  link("v1", "v2", [
    move("spec.size", "spec.scale.replicas"),
    move("spec.ports", "spec.listeners"),
    move("spec.ports[].port", "spec.listeners[].number"),
    move("spec.targets", "spec.target", singleton()),
  ]),
]);

async function messages(spec, head = "apiVersion: example.com/v1\nkind: Pool\n") {
  const settings = { conversions: [pools], to: "v2", preserve: false, manifestOf: () => crd };
  const { messages } = await convertText(`${head}spec:\n${spec}`, "p.yaml", settings);
  return messages.map(({ text }) => text.replace(", so v2 would refuse the object.", ""));
}

test.each([
  ["a required field", "  mode: Fast\n", "3: warning: Pool: spec.owner is required"],
  ["an enum", "  owner: a\n  mode: hunter2\n", '5: warning: Pool: spec.mode breaks enum: ["Fast","Safe"]'],
  ["the bound of a moved field", "  owner: a\n  size: 10\n", "5: warning: Pool: spec.scale.replicas breaks maximum: 9"],
  [
    "a bound in an item",
    "  owner: a\n  ports:\n  - port: 1\n  - port: 0\n",
    "7: warning: Pool: spec.listeners[1].number breaks minimum: 1",
  ],
  [
    "a CEL rule",
    "  owner: root\n",
    `3: warning: Pool: spec breaks the rule "!has(self.owner) || self.owner != 'root'"`,
  ],
])("a result that breaks %s of the target gets a warning at the line that it came from", async (_, spec, expected) => {
  expect(await messages(spec)).toEqual([`p.yaml:${expected}`]);
});

test("a null that kubectl apply would drop gets a warning, also among unknown fields", async () => {
  expect(await messages("  owner: a\n  note: null\n  free:\n  - a:\n")).toEqual([
    expect.stringMatching(/^p.yaml:5: warning: Pool: spec.note is null, which kubectl apply drops/),
    expect.stringMatching(/^p.yaml:7: warning: Pool: spec.free\[0\].a is null/),
  ]);
});

test("what the API server defaults or ignores gets no warning", async () => {
  const exported =
    "  owner: a\n  free: {metadata: {creationTimestamp: null}}\nmetadata: {creationTimestamp: null}\nstatus: {}\n";
  expect(await messages(exported)).toEqual([]);
});

test("a value of the wrong type is reported once", async () => {
  const warnings = (await messages("  owner: a\n  mode: 3\n")).filter((text) => text.includes("warning"));
  expect(warnings).toEqual([expect.stringContaining("spec.mode reads as a number")]);
});

test("of a list that becomes one object, only what was lost is named", async () => {
  const targets = "  targets:\n  - name: a\n    host: a\n    legacy: a\n  - name: b\n    host: b\n";
  expect(await messages(`  owner: a\n${targets}`)).toEqual([
    "p.yaml:5: Pool: an item of spec.targets was dropped: v2 cannot hold it.",
    "p.yaml:8: Pool: spec.targets[].legacy was dropped: v2 cannot hold it.",
  ]);
});

test.each([
  "apiVersion: example.com/v1\nkind: POOL\n",
  "apiVersion: Example.com/v1\nkind: Pool\n",
  "apiVersion: example.com/v1\nkind: 'Pool '\n",
  "apiVersion: example.com/v1\nkind: Ｐool.\n",
  "apiversion: example.com/v1\nkind: Pool\n",
  "apiVersion: example.com/v1\nKind: Pool\n",
])("an object whose type is misspelt gets a warning: %j", async (head) => {
  expect(await messages("  size: 1\n", head)).toEqual([
    expect.stringMatching(/^p.yaml:\d: warning: .*left as it is.*"kind: Pool" with "apiVersion: example.com\/VERSION"/),
  ]);
});
