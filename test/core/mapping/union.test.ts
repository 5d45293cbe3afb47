import { conversion, custom, enumMap, exclusive, fill, link, move, union } from "crdshift";
import { describe, expect, test } from "vitest";
import { list, object, pair, quietly, string, widget, widgetCrd } from "../widget.ts";

const [git, oci] = [{ url: "u" }, { image: "i" }];
const members = { git: object({ url: string }), oci: object({ image: string }) };
const full = { source: object({ type: string, ...members, dir: string }) };
const source = (version) => union(version, "spec.source", "type", { Git: "git", Oci: "oci" });

describe("where the other version has no discriminator", () => {
  const bare = { source: object({ ...members, dir: string }) };

  test("it is supplied from the member that is set, on either side of the link and with no annotation", () => {
    const [right, left] = [pair(bare, full, [source("b")]), pair(full, bare, [source("a")])];
    for (const [supply, drop] of [
      [right.up, right.down],
      [left.down, left.up],
    ]) {
      expect(quietly(supply({ source: { oci } }))).toEqual({ source: { type: "Oci", oci } });
      expect(quietly(supply({ source: { dir: "d" } }))).toEqual({ source: { dir: "d" } });
      expect(quietly(drop({ source: { type: "Git", git } }))).toEqual({ source: { git } });
    }
  });

  test("of several members the first with content decides, and an empty one counts by itself", () => {
    const { up } = pair(bare, full, [source("b")]);
    const types = [{ git, oci }, { git: { url: "" }, oci }, { oci: {} }].map(
      (fields) => up({ source: fields }).spec.source.type,
    );
    expect(types).toEqual(["Git", "Oci", "Oci"]);
  });

  test("it follows a client that changes the member", () => {
    const { edited } = pair(full, bare, [source("a")]);
    expect(edited({ source: { type: "Git", git } }, (spec) => (spec.source = { oci }))).toEqual({
      source: { type: "Oci", oci },
    });
  });

  test("a hidden member survives other edits, and goes when the client sets another", () => {
    const { edited } = pair(full, { source: object({ git: members.git, dir: string }) }, [source("a")]);
    const stored = { source: { type: "Oci", oci, dir: "d" } };
    expect(edited(stored, (spec) => (spec.source.dir = "e"))).toEqual({ source: { ...stored.source, dir: "e" } });
    expect(edited(stored, (spec) => (spec.source.git = git))).toEqual({ source: { type: "Git", git, dir: "d" } });
  });

  test("a hidden member survives the empty one that a Go client writes", () => {
    const { edited } = pair(full, { source: object({ git: members.git, dir: string }) }, [source("a")]);
    const written = edited({ source: { type: "Oci", oci, dir: "d" } }, (spec) => (spec.source.git = { url: "" }));
    expect(written.source).toMatchObject({ type: "Oci", oci });
  });

  test("it sees the members that moves and custom code set, in list items too, and comes before a fill", () => {
    const { up } = pair({ l: list(object({ url: string, image: string })) }, { l: list(full.source) }, [
      move("spec.l[].url", "spec.l[].git.url"),
      custom({
        up(from, draft) {
          for (const [index, { image }] of from.spec.l.entries()) if (image) draft.spec.l[index].oci = { image };
        },
      }),
      union("b", "spec.l[]", "type", { Git: "git", Oci: "oci" }),
    ]);
    expect(up({ l: [{ url: "u" }, { image: "i" }] }).spec.l).toEqual([
      { type: "Git", git },
      { type: "Oci", oci },
    ]);
    const filled = pair(bare, full, [fill("b", "spec.source.type", "None"), source("b")]);
    expect([{ oci }, {}].map((fields) => filled.up({ source: fields }).spec.source.type)).toEqual(["Oci", "None"]);
  });
});

describe.for([
  ["a discriminator", string],
  ["a discriminator with a default", { ...string, default: "Git" }],
  ["a discriminator that defaults to the hidden member", { ...string, default: "Oci" }],
])("where the other version has %s", ([, type]) => {
  const { edited, down } = pair(full, { source: object({ type, git: members.git, dir: string }) }, [source("a")]);
  const stored = { source: { type: "Oci", oci } };

  test("a client that changes only the discriminator does not get the former member back", () => {
    expect(edited(stored, (spec) => (spec.source.type = "Git"))).toEqual({ source: { type: "Git" } });
  });

  test("other edits keep the hidden member, also one that the discriminator never named", () => {
    for (const type of ["Oci", "Git"]) {
      expect(edited({ source: { type, oci } }, (spec) => (spec.source.dir = "d"))).toEqual({
        source: { type, oci, dir: "d" },
      });
    }
  });

  test("a client that names the hidden member gets it", () => {
    expect(edited({ source: { type: "Git", oci } }, (spec) => (spec.source.type = "Oci"))).toEqual(stored);
  });

  test("none is supplied", () => {
    expect(quietly(down({ source: { git } }))).toEqual({ source: { git } });
  });
});

test("a client that removes the discriminator loses the hidden member", () => {
  const { edited } = pair(full, { source: object({ type: string, dir: string }) }, [source("a")]);
  expect(edited({ source: { type: "Oci", oci, dir: "d" } }, (spec) => delete spec.source.type)).toEqual({
    source: { dir: "d" },
  });
});

test("a union holds in an earlier version of a chain, under other names and values", () => {
  const crd = widgetCrd({
    a: { from: object({ kind: string, dir: string }) },
    b: { from: object({ kind: string, bundle: members.oci, dir: string }) },
    c: full,
  });
  const converter = conversion(crd, [
    link("a", "b"),
    link("b", "c", [
      move("spec.from", "spec.source"),
      move("spec.from.kind", "spec.source.type", enumMap({ git: "Git", bundle: "Oci" })),
      move("spec.from.bundle", "spec.source.oci"),
      source("c"),
    ]),
  ]);
  const old = converter.convert(widget("c", { source: { type: "Oci", oci } }), "a");
  const written = (from) => converter.convert({ ...old, spec: { from } }, "c").spec.source;
  expect(written({ kind: "bundle", dir: "d" })).toEqual({ type: "Oci", oci, dir: "d" });
  expect(written({ kind: "git" })).toEqual({ type: "Git" });
});

describe("where the other version has only emptyDir, and a client sets it to {} (case 93)", () => {
  const [emptyDir, pvc] = [object({ medium: string }), object({ claim: string })];
  const [rich, poor] = [
    { v: object({ type: string, emptyDir, pvc, dir: string }) },
    { v: object({ emptyDir, dir: string }) },
  ];
  const choose = (spec) => (spec.v = { ...spec.v, emptyDir: {} });
  const tagged = union("a", "spec.v", "type", { EmptyDir: "emptyDir", Pvc: "pvc" });

  test("the hidden member of a union goes, and the discriminator follows", () => {
    const { edited } = pair(rich, poor, [tagged]);
    expect(edited({ v: { type: "Pvc", pvc: { claim: "c" } } }, choose).v).toEqual({ type: "EmptyDir", emptyDir: {} });
  });

  test("the hidden field that it excludes goes", () => {
    const { edited } = pair(rich, poor, [exclusive("a", "spec.v", ["emptyDir", "pvc"])]);
    expect(edited({ v: { pvc: { claim: "c" } } }, choose).v).toEqual({ emptyDir: {} });
  });

  test("one that stood there already chooses nothing", () => {
    const v = { type: "Pvc", pvc: { claim: "c" }, emptyDir: {} };
    expect(pair(rich, poor, [tagged]).edited({ v }, (spec) => (spec.v.dir = "d")).v).toEqual({ ...v, dir: "d" });
  });
});
