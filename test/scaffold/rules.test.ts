import { describe, expect, test } from "vitest";
import { orderVersions } from "../../src/core/rules/version-order.ts";
import { draftLinks } from "../../src/scaffold/draft.ts";
import { crd, flag, integer, list, map, object, text } from "./schemas.ts";

/** The proposals for two specs, the suggested ones marked with a question mark. */
function rules(v1, v2) {
  const [link] = draftLinks(crd({ v1, v2 })).links;
  return link.proposals.map(({ active, source }) => (active ? source : `? ${source}`).replaceAll('"spec.', '"'));
}

const modes = (values) => ({ mode: text({ enum: values }) });
const runs = flag({ description: "Decides whether the controller reconciles this object." });
const address = { host: text(), port: integer(), secure: flag() };

test("versions follow each other as Kubernetes releases them", () => {
  const ordered = ["legacy", "v1alpha1", "v1alpha2", "v1alpha10", "v1beta1", "v1", "v2alpha1", "v2", "v10"];
  expect(orderVersions([...ordered].reverse())).toEqual(ordered);
});

test("equal versions, and fields that merely come and go, need no rule", () => {
  expect(rules(address, address)).toEqual([]);
  const [gone, added] = [
    text({ description: "The colour of the paint." }),
    text({ description: "Who pays each monthly bill." }),
  ];
  const [link] = draftLinks(
    crd({ v1: { tint: gone, a: text(), b: text() }, v2: { owner: added, count: integer() } }),
  ).links;
  expect(link).toMatchObject({
    proposals: [],
    onlyInFrom: ["spec.a", "spec.b", "spec.tint"],
    onlyInTo: ["spec.count", "spec.owner"],
  });
});

describe("the types imply", () => {
  test("a singleton list, nested and in either direction", () => {
    const [listed, plain] = [{ a: list(object({ b: list(object(address)) })) }, { a: object({ b: object(address) }) }];
    expect(rules(listed, plain)).toEqual(['move("a", "a", singleton())', 'move("a[].b", "a.b", singleton())']);
    expect(rules(plain, listed)).toEqual([
      'move("a", "a", invert(singleton()))',
      'move("a.b", "a[].b", invert(singleton()))',
    ]);
  });

  test("a singleton list of strings only where it holds at most one", () => {
    expect(rules({ a: list(text(), { maxItems: 1 }) }, { a: text() })).toEqual(['move("a", "a", singleton())']);
    expect(rules({ a: list(text()) }, { a: text({ description: "Comma-separated." }) })).toEqual([
      '? move("a", "a", invert(split(",")))',
    ]);
  });

  test("a map against a list, whose key is evident", () => {
    const pairs = list(object({ value: text(), key: text() }));
    expect(rules({ a: map(text()) }, { a: pairs })).toEqual([
      'move("a", "a", mapToList({ key: "key", value: "value" }))',
    ]);
    expect(rules({ a: pairs }, { a: map(text()) })).toEqual([
      'move("a", "a", invert(mapToList({ key: "key", value: "value" })))',
    ]);
    expect(rules({ a: map(object(address)) }, { a: list(object({ ...address, id: text() })) })).toEqual([
      'move("a", "a", mapToList({ key: "id" }))',
    ]);
    expect(rules({ a: map(text()) }, { a: list(object({ x: text(), y: text() })) })).toEqual([
      '? move("a", "a", mapToList({ key: "x", value: "y" }))',
    ]);
  });

  test("a map of objects against a list, also where each has a field of its own", () => {
    const v1 = { a: list(object({ name: text(), host: text(), note: text() })) };
    const v2 = { a: map(object({ host: text(), weight: integer() })) };
    expect(rules(v1, v2)).toEqual(['move("a", "a", invert(mapToList({ key: "name" })))']);
  });

  test("a duration against seconds, but not against another or an unknown unit", () => {
    expect(rules({ grace: text() }, { graceSeconds: integer() })).toEqual([
      'move("grace", "graceSeconds", durationToSeconds())',
    ]);
    expect(rules({ ttl: integer({ description: "In seconds." }) }, { ttl: text() })).toEqual([
      'move("ttl", "ttl", invert(durationToSeconds()))',
    ]);
    expect(rules({ ttl: text() }, { ttl: integer() })).toEqual(['? move("ttl", "ttl", durationToSeconds())']);
    expect(rules({ ttl: text() }, { ttl: integer({ description: "In milliseconds." }) }).join()).not.toContain(
      "durationToSeconds",
    );
    expect(rules({ start: text({ format: "date-time" }) }, { startSeconds: integer() })).toEqual([]);
  });

  test("enums that differ in case, but not enums that differ in words", () => {
    const choice = (...values) => ({ a: list(text({ enum: values })) });
    expect(rules(choice("tcp", "same"), choice("TCP", "same", "SCTP"))).toEqual([
      'move("a[]", "a[]", enumMap({ tcp: "TCP" }))',
    ]);
    expect(rules(choice("Keep", "Drop"), choice("Keep", "Delete"))).toEqual([
      '? move("a[]", "a[]", enumMap({ Drop: "Delete" }))',
    ]);
    expect(rules(choice("Keep"), choice("Keep", "Delete"))).toEqual([]);
  });
});

describe("it suggests", () => {
  test("renames, each with the field that it is most like", () => {
    expect(rules({ username: text(), password: text() }, { pass: text(), user: text() })).toEqual([
      '? move("password", "pass")',
      '? move("username", "user")',
    ]);
    const description = "Where the nightly archive is uploaded.";
    expect(
      rules({ sink: text({ description }) }, { a: text(), out: object({ target: text({ description }) }) }),
    ).toEqual(['? move("sink", "out.target")']);
  });

  test("a moved structure once, and what changed inside it", () => {
    const v1 = { peers: list(object({ ...address, timeout: text() })) };
    const v2 = { mesh: object({ peers: list(object({ ...address, timeoutSeconds: integer() })) }) };
    expect(rules(v1, v2).filter((rule) => rule.includes("move"))).toEqual([
      '? move("peers", "mesh.peers")',
      '? move("peers[].timeout", "mesh.peers[].timeoutSeconds", durationToSeconds())',
    ]);
  });

  test("both halves where two fields trade places", () => {
    const [old, next] = [object(address), object({ host: text(), port: integer(), scheme: text() })];
    expect(rules({ a: old, next: object({ a: next }) }, { a: next, old: object({ a: old }) })).toEqual([
      '? move("a", "old.a")',
      '? move("next.a", "a")',
    ]);
  });

  test("a secret's name against the name in a reference to it", () => {
    const reference = object({ name: text(), namespace: text() });
    const others = (...names) => Object.fromEntries(names.map((name) => [name, text()]));
    expect(
      rules(
        { tlsSecret: text(), authSecretName: text(), ...others("x") },
        { tlsRef: reference, authSecretRef: reference },
      ),
    ).toEqual(['? move("authSecretName", "authSecretRef.name")', '? move("tlsSecret", "tlsRef.name")']);
    expect(rules({ credentialsRef: reference }, { credentialsSecret: text(), ...others("y") })).toEqual([
      '? move("credentialsRef.name", "credentialsSecret")',
    ]);
    expect(rules({ tlsSecret: text() }, { issuerRef: reference })).toEqual([]);
  });

  test.each([
    ["one string went and an unrelated one came", { colour: text() }, { owner: text() }],
    ["one number went and an unrelated one came", { retries: integer() }, { port: integer() }],
    [
      "one enum value is a part of another",
      ...[
        ["Read", "ReadWriteDelete"],
        ["Read", "Delete"],
      ].map(modes),
    ],
    [
      "as many enum values went as came",
      ...[
        ["Fast", "Slow"],
        ["Red", "Green"],
      ].map(modes),
    ],
    [
      "a deprecated list names a string as its successor",
      { hosts: list(text(), { description: "Deprecated: use host instead." }), host: text() },
      { host: text() },
    ],
    [
      "a deprecated string names a map as its successor",
      { tag: text({ description: "Deprecated: use tags instead." }), tags: map(text()) },
      { tags: map(text()) },
    ],
  ])("nothing where %s", (_, v1, v2) => {
    expect(rules(v1, v2)).toEqual([]);
  });

  test("an enumMap for values that only lost the name of their field", () => {
    expect(rules(modes(["ModeFast", "ModeSlow"]), modes(["Slow", "Fast"]))).toEqual([
      '? move("mode", "mode", enumMap({ ModeFast: "Fast", ModeSlow: "Slow" }))',
    ]);
  });

  test.each([
    [{ disableCache: flag() }, { enableCache: flag() }, 'move("disableCache", "enableCache", negate())'],
    [{ noCache: flag() }, { cache: object({ enabled: flag() }) }, 'move("noCache", "cache.enabled", negate())'],
    [{ paused: runs }, { active: runs }, 'move("paused", "active", negate())'],
    [{ paused: runs }, { suspend: runs }, 'move("paused", "suspend")'],
    [
      { noCache: flag() },
      { noCache: text({ enum: ["Enabled", "Disabled"] }) },
      'move("noCache", "noCache", enumMap({ false: "Enabled", true: "Disabled" }))',
    ],
    [
      { paused: flag({ description: "Deprecated: use active instead." }), active: flag() },
      { active: flag() },
      'fold("paused", "active", { prefer: "new", codec: negate() })',
    ],
    [{ keepFiles: runs }, { wipeFiles: runs }, undefined],
    [{ optional: runs }, { mandatory: runs }, undefined],
    [{ minSize: integer() }, { maxSize: integer() }, undefined],
    [{ allowedHosts: list(text()) }, { deniedHosts: list(text()) }, undefined],
    [{ enable: object({ metricsServer: flag() }) }, { disable: object({ metricsServer: flag() }) }, undefined],
    [modes(["WhenIdle"]), modes(["WhenNotIdle"]), undefined],
  ])("no inverted meaning: %j against %j", (v1, v2, rule) => {
    expect(rules(v1, v2)).toEqual(rule ? [`? ${rule}`] : []);
  });

  test("nothing between two components that only share a structure", () => {
    const component = (name) =>
      object(
        {
          image: text({ description: `The ${name} container image.` }),
          version: text(),
          env: list(text()),
          resources: object(address),
        },
        { description: `${name} defines the ${name} options for this installation.` },
      );
    expect(rules({ dex: component("Dex") }, { imageUpdater: component("ImageUpdater") })).toEqual([]);
  });

  test("no move into or out of a list", () => {
    expect(
      rules({ region: text(), a: list(object({ x: text() })) }, { a: list(object({ x: text(), region: text() })) }),
    ).toEqual([]);
  });

  test("a value that went into an object of its name", () => {
    expect(rules({ secret: text() }, { secret: object({ name: text(), key: text() }) })).toEqual([
      '? move("secret", "secret.name")',
    ]);
  });

  test("a fold where a deprecated field names a successor that both versions have", () => {
    const both = { tls: object({ issuer: text() }) };
    expect(rules({ ...both, ca: text({ description: "Deprecated: use `tls.issuer` instead." }) }, both)).toEqual([
      '? fold("ca", "tls.issuer", { prefer: "new" })',
    ]);
  });

  test("a codec to start from wherever two types differ", () => {
    const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
    expect(rules({ a: text() }, { a: open })).toEqual(['? move("a", "a", yamlText())']);
    expect(rules({ a: flag() }, { a: text({ enum: ["Enabled", "Disabled"] }) })).toEqual([
      '? move("a", "a", enumMap({ true: "Enabled", false: "Disabled" }))',
    ]);
    for (const [v1, v2] of [
      [text(), integer()],
      [flag(), text()],
      [integer(), { type: "number" }],
      [{ "x-kubernetes-int-or-string": true }, text()],
    ]) {
      expect(rules({ a: v1 }, { a: v2 })).toEqual(['? move("a", "a", coerce())']);
    }
    expect(rules({ a: flag() }, { a: integer() })).toEqual([expect.stringMatching(/^\? move\("a", "a", codec\(/)]);
  });
});

describe("a list whose items hold a hidden field", () => {
  const lists = (fields, more = {}, newList = {}) => [
    { a: list(object(fields, more)) },
    { a: list(object({ ...fields, extra: flag() }, more), newList) },
  ];

  test("is keyed by a required name", () => {
    expect(rules(...lists({ name: text() }, { required: ["name"] }))).toEqual(['listKey("v2", "a", ["name"])']);
  });

  test("is keyed as the other version declares, and needs nothing if it declares keys itself", () => {
    const [old, next] = lists(
      address,
      { required: ["host"] },
      { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["host"] },
    );
    expect(rules(old, next)).toEqual([]);
    old.a.items.properties.legacy = list(text());
    expect(rules(old, next)).toEqual(['listKey("v1", "a", ["host"])']);
  });

  test("only gets a suggestion where a name may be absent or repeat", () => {
    expect(rules(...lists({ name: text() }))).toEqual(['? listKey("v2", "a", ["name"])']);
    expect(rules(...lists({ name: text(), value: text() }, { required: ["name"] }))).toEqual([
      '? listKey("v2", "a", ["name"])',
    ]);
  });
});
