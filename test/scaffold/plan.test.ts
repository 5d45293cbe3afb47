import { relative } from "node:path";
import { conversion, discard, fill, link, listKey, move, under } from "crdshift";
import { describe, expect, test } from "vitest";
import { planFunction } from "../../src/scaffold/plan.ts";
import { crd, flag, integer, list, object, text } from "./schemas.ts";

const plan = (manifests, existing) =>
  planFunction(
    manifests.map((manifest) => ({ manifest, file: "in.yaml" })),
    "nowhere",
    { existing },
  );
const sourceOf = (manifest, existing) => [...plan([manifest], existing).rules.values()].join();
/** The lines inside the conversion, without indentation and evidence. */
const linesOf = (...args) =>
  sourceOf(...args)
    .split("\n")
    .slice(7, -3)
    .map((line) => line.trim())
    .filter((line) => !/^\/\/ (?:Implied|Suggested| )/.test(line));

describe("the rules of a type that recurs", () => {
  const [old, next] = [
    { timeout: text(), username: text(), host: text() },
    { timeoutSeconds: integer(), user: text(), host: text() },
  ];

  test("stand once under all of its places, and a rule of only one place stands apart", () => {
    const v1 = { mail: object(old), hooks: list(object({ ...old, ttl: text() })) };
    const v2 = { mail: object(next), hooks: list(object({ ...next, ttlSeconds: integer() })) };
    expect(linesOf(crd({ v1, v2 }))).toEqual([
      'link("v1", "v2", [',
      'move("spec.hooks[].ttl", "spec.hooks[].ttlSeconds", durationToSeconds()),',
      'under(["spec.hooks[]", "spec.mail"], [',
      'move("timeout", "timeoutSeconds", durationToSeconds()),',
      '// move("username", "user"),',
      "]),",
      "]),",
    ]);
  });

  test("name both sides of a place that is spelled differently in each", () => {
    const v1 = { mail: object(old), chat: list(object(old), { maxItems: 1 }) };
    expect(linesOf(crd({ v1, v2: { mail: object(next), chat: object(next) } }))).toContain(
      'under([["spec.chat[]", "spec.chat"], "spec.mail"], [',
    );
  });
});

test("every field that could not be placed is listed", () => {
  const names = Array.from({ length: 40 }, (_, index) => `field${index}x`);
  const source = sourceOf(crd({ v1: Object.fromEntries(names.map((name) => [name, flag()])), v2: {} }));
  for (const name of names) expect(source).toContain(`spec.${name}`);
});

describe("a default that the stored version lacks", () => {
  function frozen(rule, fields = { mode: text({ default: "fast" }) }, stored = { mode: text() }) {
    const manifest = crd({ v1: { a: object({ b: text(), ...stored }) }, v2: { a: object({ b: text(), ...fields }) } });
    manifest.spec.versions[1].schema.openAPIV3Schema.properties.spec["x-kubernetes-validations"] = [{ rule }];
    return manifest;
  }

  test.each(["self == oldSelf", "oldSelf.a == self.a", "!has(oldSelf.a) || self.a == oldSelf.a"])(
    "is filled below the rule %s",
    (rule) => expect(linesOf(frozen(rule))).toContain('fill("v2", "spec.a.mode", "fast"),'),
  );

  test("is filled with the defaults inside it", () => {
    const fields = { retry: object({ times: integer({ default: 3 }) }, { default: {} }) };
    expect(
      linesOf(frozen("self == oldSelf", fields, { retry: object({}) })).filter((line) => line.startsWith("fill")),
    ).toEqual(['fill("v2", "spec.a.retry", { times: 3 }),']);
  });

  test("is not filled where it may change, has a fill already, or is of a hidden field, which the webhook supplies", () => {
    expect(sourceOf(frozen("self == oldSelf", undefined, {}))).not.toContain("fill(");
    expect(sourceOf(frozen("self.a.b == oldSelf.a.b"))).not.toContain("fill(");
    const manifest = frozen("self == oldSelf");
    const filled = conversion(manifest, [link("v1", "v2", [fill("v2", "spec.a.mode", "fast")])]);
    expect(sourceOf(manifest, [filled])).not.toContain("fill(");
  });
});

describe("beside an existing function's rules", () => {
  const item = (more) => list(object({ name: text(), ...more }, { required: ["name"] }));
  const v1 = { team: text(), colour: text(), pin: text(), peers: item({ wait: text(), username: text() }) };
  const v2 = { teamName: text(), tint: text(), pinName: text(), nodes: item({ waitSeconds: integer(), user: text() }) };
  const existing = (rules) => [{ kind: "Gadget", group: "example.com", links: [link("v1", "v2", rules)] }];

  test("only what they leave open is proposed, also inside what they move", () => {
    const rules = [
      under("spec", [move("colour", "tint"), move("peers[].username", "nodes[].user"), discard("v1", "pin")]),
      listKey("v2", "spec.nodes", ["name"]),
    ];
    expect(linesOf(crd({ v1, v2 }), existing(rules))).toEqual([
      'link("v1", "v2", [',
      "// Keep your existing rules here.",
      'move("spec.peers[].wait", "spec.nodes[].waitSeconds", durationToSeconds()),',
      '// move("spec.team", "spec.teamName"),',
      "// Only in v2, and preserved without a rule: spec.pinName.",
      "]),",
    ]);
  });

  test("its links stay as they are, and a new version is linked to the one before it", () => {
    const hub = [{ kind: "Gadget", group: "example.com", links: [link("v1", "v3", []), link("v2", "v3", [])] }];
    expect(linesOf(crd({ v1alpha1: {}, v1: {}, v2: {}, v3: {}, v4: {} }), hub)).toEqual(
      [
        ["v1", "v3"],
        ["v2", "v3"],
        ["v1alpha1", "v1"],
        ["v3", "v4"],
      ].map(([from, to]) => `link("${from}", "${to}", []),`),
    );
  });
});

test("each of several kinds gets a file of rules and a test of its own", () => {
  const versions = { v1: { a: text() }, v2: { a: text() } };
  const { files } = plan([crd(versions), crd(versions, "Index")]);
  expect([...files.keys()].map((path) => relative("nowhere", path)).filter((name) => !/^crds|gen/.test(name))).toEqual([
    ...["gadget.ts", "gadget.test.ts", "index-kind.ts", "index-kind.test.ts", "index.ts", "index.test.ts"],
  ]);
});
