import { readFileSync } from "node:fs";
import { conversion, custom, discard, link, move, readPreserved } from "crdshift";
import { check } from "crdshift/testing";
import { createApp } from "crdshift/webhook";
import { describe, expect, test } from "vitest";
import { compactCrd, withClaims } from "../../../src/core/crd/crd.ts";
import { readCrds } from "../../../src/files/crds.ts";

const string = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const SPECS = {
  v1: object({ parameters: object({ size: string }, { "x-kubernetes-preserve-unknown-fields": true }) }),
  v2: object({ size: string }),
};

function xrd(more = { claimNames: { kind: "Disk", plural: "disks" } }, version = "v1") {
  const versions = Object.entries(SPECS).map(([name, spec]) => ({
    ...{ name, served: true, referenceable: name === "v2" },
    schema: { openAPIV3Schema: object({ spec }) },
  }));
  return {
    apiVersion: `apiextensions.crossplane.io/${version}`,
    kind: "CompositeResourceDefinition",
    metadata: { name: "xdisks.example.com" },
    spec: { group: "example.com", names: { kind: "XDisk", plural: "xdisks" }, versions, ...more },
  };
}

const disk = (kind, version, spec, status?) => ({
  ...{ apiVersion: `example.com/${version}`, kind, metadata: { name: "a" }, spec },
  ...(status && { status }),
});
const SIZE = [link("v1", "v2", [move("spec.parameters.size", "spec.size")])];

test("the CRDs of every scope and of a claim are those that Crossplane's xcrd package derives", () => {
  const theirs = readFileSync(new URL("xcrd/crds.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const ours = withClaims(readCrds(["test/core/crd/xcrd/xrds.yaml"]).map(({ manifest }) => compactCrd(manifest)));
  expect(new Set(ours.map(({ crossplane }) => crossplane)).size).toBe(4);
  const compared = ({ metadata, spec }) => ({
    name: metadata.name,
    ...spec,
    names: [spec.names.kind, spec.names.plural],
  });
  expect(ours.map(({ manifest }) => compared(manifest))).toEqual(theirs.map((line) => compared(JSON.parse(line))));
});

test("one conversion takes composites and claims, also mixed, and the webhook serves both kinds", async () => {
  const disks = conversion(xrd(), SIZE);
  const kinds = ["Disk", "XDisk", "Disk"];
  const objects = kinds.map((kind, index) => disk(kind, "v1", { parameters: { size: `${index}` } }));
  const expected = kinds.map((kind, index) => disk(kind, "v2", { size: `${index}` }));
  expect(objects.map((one) => disks.convert(one, "v2"))).toEqual(expected);
  expect(await disks.convertAll(objects, "v2")).toEqual(expected);

  const request = { uid: "1", desiredAPIVersion: "example.com/v2", objects };
  const body = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
  for (const served of [disks, [disks, disks.claim]]) {
    const app = createApp(served);
    const answer = await app.request("/convert", {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    expect((await answer.json()).response.convertedObjects).toEqual(expected);
    expect((await (await app.request("/info")).json()).kinds.map(({ name }) => name)).toEqual([
      "xdisks.example.com",
      "disks.example.com",
    ]);
  }
});

describe("Crossplane's own fields are copied, and neither hidden nor unknown", () => {
  const status = { conditions: [{ type: "Ready", status: "True" }] };
  const kinds = [
    [xrd(), "Disk", { resourceRef: { name: "a" }, compositeDeletePolicy: "Foreground" }],
    [xrd(), "XDisk", { claimRef: { name: "a" }, resourceRefs: [] }],
    [xrd({}, "v2"), "XDisk", { crossplane: { compositionRef: { name: "a" } } }],
  ];
  const replacing = custom({
    up: ({ spec }, draft) => void Object.assign(draft, { spec: { size: spec.parameters?.size }, status: {} }),
    down: ({ spec }, draft) => void Object.assign(draft, { spec: { parameters: { size: spec.size } }, status: {} }),
  });
  const external = (from, to, spec) => ({
    ...{ crdshift: "external-link", from, to, name: "forgetful" },
    run: async (objects) => objects.map((one) => ({ ...disk(one.kind, to, spec), metadata: one.metadata })),
  });
  const hub = { internal: { hub: object({ spec: object({ bytes: string }) }) } };

  test.each([
    ["rules on other fields", SIZE],
    ["a move of all of spec", [link("v1", "v2", [move("spec.parameters", "spec")])]],
    ["code that replaces spec and status", [link("v1", "v2", [replacing])]],
    [
      "hooks that leave them out",
      [external("v1", "v2", { size: "1" }), external("v2", "v1", { parameters: { size: "1" } })],
    ],
    [
      "an internal version",
      [
        link("v1", "hub", [move("spec.parameters.size", "spec.bytes")]),
        link("hub", "v2", [move("spec.bytes", "spec.size")]),
      ],
      hub,
    ],
  ])("with %s", async (_, links, options) => {
    for (const [source, kind, own] of kinds) {
      const disks = conversion(source, links, options);
      const [v1, v2] = [
        disk(kind, "v1", { parameters: { size: "1" }, ...own }, status),
        disk(kind, "v2", { size: "1", ...own }, status),
      ];
      const unknown = [];
      const onUnknownField = (path) => unknown.push(path);
      expect(await disks.convertAsync(v1, "v2", { onUnknownField })).toEqual(v2);
      expect(await disks.convertAsync(v2, "v1", { onUnknownField })).toEqual(v1);
      expect(unknown).toEqual([]);
    }
  });

  test("check accounts for them in both kinds, also in an internal version", async () => {
    const links = [link("v1", "hub", [move("spec.parameters", "spec")]), link("hub", "v2")];
    const report = await check(conversion(xrd(), links, { internal: { hub: object({ spec: SPECS.v2 }) } }), {
      runs: 10,
    });
    expect(report.kinds.map(({ kind }) => kind)).toEqual(["XDisk", "Disk"]);
    expect(report.ok).toBe(true);
    expect(JSON.stringify(report)).not.toMatch(/composition|resourceRef|conditions/);
  });
});

test("check reports a forgotten rule once, not again for the claim", async () => {
  const { kinds, warnings } = await check(conversion(xrd(), [link("v1", "v2")]), { runs: 10 });
  expect(kinds.map(({ links, laws }) => [links.length, laws.objects])).toEqual([
    [1, 40],
    [0, 40],
  ]);
  expect(warnings.filter(({ code }) => code === "missing-move")).toMatchObject([{ kind: "XDisk" }]);
});

test("a field of another Crossplane stays in spec when a rule nests or lifts all of spec", () => {
  const disks = conversion(xrd(), [link("v1", "v2", [move("spec.parameters", "spec")])]);
  const theirs = { publishConnectionDetailsTo: { name: "a" }, compositionRef: { name: "b" } };
  const nested = disk("Disk", "v1", { parameters: { size: "1" }, ...theirs });
  const lifted = disk("Disk", "v2", { size: "1", ...theirs });
  expect(disks.convert(lifted, "v1")).toEqual(nested);
  expect(disks.convert(nested, "v2")).toEqual(lifted);
});

test("the laws hold where all of spec moves, also for the null that server-side apply leaves of it", async () => {
  const report = await check(conversion(xrd(), [link("v1", "v2", [move("spec.parameters", "spec")])]), { runs: 300 });
  expect(report.errors).toEqual([]);
});

test("a field that a later Crossplane adds passes through", () => {
  const later = { crossplane: { later: { a: 1 } }, alsoLater: true };
  const converted = conversion(xrd({}, "v2"), SIZE).convert(disk("XDisk", "v2", { size: "1", ...later }, later), "v1");
  expect(converted).toEqual(disk("XDisk", "v1", { parameters: { size: "1" }, ...later }, later));
  expect(readPreserved(converted)).toEqual([]);
});

test.each([
  [xrd(), [discard("v1", "spec.claimRef.name")], "XDisk: link v1 -> v2: spec.claimRef is Crossplane's own field"],
  [xrd(), [move("spec.parameters.size", "spec.compositionRef.name")], "spec.compositionRef is Crossplane's own field"],
  [xrd(undefined, "v2"), [], "Crossplane offers no claim in the scope Namespaced"],
  [
    xrd({ claimNames: { kind: "XDisk", plural: "disks" } }),
    [],
    "spec.claimNames needs a kind and a plural that differ",
  ],
  [xrd({ scope: "namespaced" }), [], "spec.scope must be one of Namespaced, Cluster, LegacyCluster"],
  [xrd({}, "v3"), [], "apiextensions.crossplane.io/v3 is unknown to this release"],
  [xrd({ group: undefined }), [], "The CompositeResourceDefinition lacks spec.group"],
])("a wrong definition is refused: %$", (source, rules, message) => {
  expect(() => conversion(source, [link("v1", "v2", rules)])).toThrow(message);
});
