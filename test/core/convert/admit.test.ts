import {
  ConversionError,
  conversion,
  custom,
  discard,
  durationToSeconds,
  exclusive,
  hide,
  keep,
  link,
  listKey,
  move,
  readPreserved,
  singleton,
  withoutPreserved,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import {
  boolean,
  deepFreeze,
  integer,
  list,
  listMap,
  map,
  object,
  ours,
  string,
  widget,
  widgetCrd,
} from "../widget.ts";

const cluster = { supplyDefaults: true };
const two = (v1, v2, rules = [], options = {}) => conversion(widgetCrd({ v1, v2 }), [link("v1", "v2", rules)], options);
const annotated = (resource, annotations) => ({ ...resource, metadata: { ...resource.metadata, annotations } });

/** A client of v1 reads an object that was written in the last version, and sends this spec. */
function edit(converter, stored, spec, more = {}) {
  const last = converter.versions.at(-1);
  const oldObject = deepFreeze(converter.convert(widget(last, stored), "v1", cluster));
  const sent = deepFreeze(annotated({ ...oldObject, spec }, { ...ours(oldObject), ...more }));
  const answer = converter.admit({ object: sent, oldObject });
  return { ...answer, result: answer.object && converter.convert(answer.object, last, cluster).spec };
}

describe("an edit that a hidden value makes invalid in its own version", () => {
  const crd = widgetCrd({ v1: { type: string, note: string }, v2: { type: string, note: string, branch: string } });
  crd.spec.versions[1].schema.openAPIV3Schema.properties.spec["x-kubernetes-validations"] = [
    { rule: "self.type == 'git' || !has(self.branch)" },
    { rule: "self.type != 'ftp'" },
  ];
  const converter = conversion(crd, [link("v1", "v2", [])]);

  test("is refused with the rule, and without the value", () => {
    const { allowed, message } = edit(converter, { type: "git", branch: "s3cret" }, { type: "oci" });
    expect(allowed).toBe(false);
    expect(message).toMatch(/values that v1 does not show.*spec breaks the rule .*has\(self.branch\).* in v2/);
    expect(message).not.toContain("s3cret");
  });

  test.each([
    ["keeps the rule", { type: "git", branch: "main" }, { type: "git", note: "x" }],
    ["is made to an object that broke the rule before", { type: "oci", branch: "main" }, { type: "oci", note: "x" }],
    ["breaks a rule with no help from a hidden value", { type: "git" }, { type: "ftp" }],
  ])("is not one that %s", (_, stored, spec) => {
    expect(edit(converter, stored, spec)).toMatchObject({ allowed: true, result: { ...stored, ...spec } });
  });
});

test("an item that is invalid by itself is not blamed on a hidden item before it", () => {
  const item = object({ name: string, port: integer });
  const converter = two({ items: list(item) }, { items: list({ ...item, required: ["port"] }) }, [
    hide("v2", "spec.items", ({ name }) => name === "hidden"),
  ]);
  const [hidden, shown] = ["hidden", "shown"].map((name) => ({ name, port: 1 }));
  expect(edit(converter, { items: [hidden, shown] }, { items: [{ name: "shown" }] })).toMatchObject({
    allowed: true,
    result: { items: [hidden, { name: "shown" }] },
  });
});

test("a parent that an edit leaves with only the client's own fields keeps its hidden ones, if a middle version is stored", () => {
  const parent = (more) => ({ p: object({ shared: string, ...more }) });
  const crd = widgetCrd({ v1: parent({ first: string }), v2: parent({}), v3: parent({ third: string }) });
  const converter = conversion(crd, [link("v1", "v2"), link("v2", "v3")]);
  const { object: admitted } = edit(converter, { p: { shared: "a", third: "b" } }, { p: { first: "c" } });
  expect(converter.convert(converter.convert(admitted, "v2"), "v3").spec).toEqual({ p: { third: "b" } });
});

test("an object that server-side apply has emptied to null stays, with its hidden fields", () => {
  const converter = two({ p: object({ v: string }) }, { p: object({ v: string, h: string }) });
  const { object: admitted, result } = edit(converter, { p: { v: "a", h: "b" } }, { p: null });
  expect([admitted.spec, result]).toEqual([{ p: {} }, { p: { h: "b" } }]);
});

describe("our annotations", () => {
  const bounded = { ...integer, maximum: 10 };
  const crd = widgetCrd({ v1: { a: string }, v2: { a: string, h: bounded } }, { v2: { ready: boolean } });
  const converter = conversion(crd, [link("v1", "v2", [])]);
  const inV1 = (spec, more = {}) => converter.convert({ ...widget("v2", spec), ...more }, "v1");
  const oldObject = inV1({ a: "1", h: 5 });

  test("come back when an update drops them, without a warning", () => {
    const answer = converter.admit({ object: widget("v1", { a: "2" }), oldObject });
    expect(answer).toEqual({ allowed: true, object: inV1({ a: "2", h: 5 }), warnings: [] });
  });

  test("are ignored with a warning when an update brings others, and admitting twice changes nothing more", () => {
    const answer = converter.admit({ object: inV1({ a: "1", h: 99 }, { status: { ready: true } }), oldObject });
    expect(ours(answer.object)).toEqual(ours(oldObject));
    expect(answer.warnings).toEqual([expect.stringContaining("annotations of this write were ignored")]);
    expect(converter.admit({ object: answer.object, oldObject })).toEqual({ ...answer, warnings: [] });
  });

  test("bring a new object its hidden spec, no status, and no value that their version refuses", () => {
    const backup = converter.admit({ object: inV1({ h: 5 }, { status: { ready: true } }) });
    expect(readPreserved(backup.object).flatMap(({ paths }) => paths)).toEqual(["spec.h"]);
    expect(converter.admit({ object: inV1({ h: 99 }) })).toMatchObject({
      allowed: false,
      message: expect.stringMatching(/^Widget n\/w: .*spec\.h breaks maximum: 10 in v2\. Remove/),
    });
  });

  test("may hold a new object's value that one version accepts and another does not", () => {
    const three = conversion(widgetCrd({ v1: {}, v2: { h: bounded }, v3: { h: integer } }), [
      link("v1", "v2", []),
      link("v2", "v3", []),
    ]);
    expect(three.admit({ object: three.convert(widget("v3", { h: 99 }), "v1") }).allowed).toBe(true);
  });

  test("have no owner afterwards, and an entry that owned nothing else goes", () => {
    const claim = { ".": {}, [`f:${Object.keys(ours(oldObject))[0]}`]: {} };
    const entry = (manager, fieldsV1) => ({ manager, operation: "Update", apiVersion: "example.com/v1", fieldsV1 });
    const managedFields = [
      entry("a", { "f:metadata": { "f:annotations": claim } }),
      entry("b", { "f:metadata": { "f:annotations": claim }, "f:spec": { "f:a": {} } }),
    ];
    const { object } = converter.admit({
      object: { ...oldObject, metadata: { ...oldObject.metadata, managedFields } },
    });
    expect(object.metadata.managedFields).toEqual([entry("b", { "f:spec": { "f:a": {} } })]);
  });

  test("stay as they are where another release of the function wrote them for other fields", () => {
    const older = two({ a: string }, { a: string });
    const newer = two({ a: string, h: integer }, { a: string, h: integer });
    for (const other of [older, newer]) {
      const answer = other.admit({ object: { ...oldObject, spec: { a: "2" } }, oldObject });
      expect(ours(answer.object)).toEqual(ours(oldObject));
    }
  });

  test("are the writer's own, with their claims, if they were copied from another kind", () => {
    const gadgets = conversion({ spec: { ...crd.spec, names: { kind: "Gadget" } } }, [link("v1", "v2", [])]);
    const copy = (h) => ours(gadgets.convert({ ...widget("v2", { h }), kind: "Gadget" }, "v1"));
    const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${Object.keys(copy(2))[0]}`]: {} } } };
    const managedFields = [{ manager: "m", operation: "Update", apiVersion: "example.com/v1", fieldsV1 }];
    const answer = converter.admit({
      object: widget("v1", { a: "1" }, { annotations: copy(2), managedFields }),
      oldObject: annotated(oldObject, { ...ours(oldObject), ...copy(1) }),
    });
    expect(ours(answer.object)).toEqual({ ...ours(oldObject), ...copy(2) });
    expect([answer.object.metadata.managedFields, answer.warnings]).toEqual([managedFields, []]);
  });

  test("pass unchanged in a version that the function lacks", () => {
    const object = { ...oldObject, apiVersion: "example.com/v9" };
    expect(converter.admit({ object })).toEqual({ allowed: true, object, warnings: [] });
  });
});

describe("an ambiguous edit", () => {
  const item = (more = {}) => object({ url: string, name: string, port: integer, ...more });
  const items = (rules = [], options = {}) =>
    two({ items: list(item()) }, { items: list(item({ h: integer })) }, rules, options);
  const parent = (rules = []) => two({ p: object({ v: boolean }) }, { p: object({ v: boolean, h: integer }) }, rules);
  const chain = conversion(
    widgetCrd({
      v1: { q: object({ v: string }) },
      v2: { p: object({ v: string }) },
      v3: { p: object({ v: string, h: integer }) },
    }),
    [link("v1", "v2", [move("spec.q.v", "spec.p.v")]), link("v2", "v3", [])],
  );
  const inverse = (v1, v2, rules) => conversion(widgetCrd({ v1, v2 }), [link("v2", "v1", rules)]);
  const seconds = inverse({ t: integer }, { t: string }, [move("spec.t", "spec.t", durationToSeconds())]);
  const parsed = inverse({ c: object({ a: integer }) }, { c: string }, [move("spec.c", "spec.c", yamlText())]);
  const twins = conversion(
    widgetCrd({
      v1: { items: list(object({ own: string, x: string })) },
      v2: { items: list(object({ h: integer, x: string })) },
    }),
    [link("v1", "v2", [])],
  );

  test.for([
    [
      "replaces an item's only value",
      items(),
      { items: [{ url: "a", h: 1 }] },
      { items: [{ url: "b" }] },
      "spec.items[0].h",
    ],
    [
      "renames an item",
      items(),
      { items: [{ name: "a", port: 1, h: 1 }] },
      { items: [{ name: "b", port: 1 }] },
      "spec.items[0].h",
    ],
    [
      "makes an item as like another",
      items(),
      {
        items: [
          { url: "a", port: 1, h: 1 },
          { url: "b", port: 1 },
        ],
      },
      {
        items: [
          { url: "c", port: 1 },
          { url: "b", port: 1 },
        ],
      },
      "spec.items[0].h",
    ],
    [
      "deletes one of two equal items",
      items(),
      {
        items: [
          { url: "a", h: 1 },
          { url: "a", h: 2 },
        ],
      },
      { items: [{ url: "a" }] },
      "spec.items[0].h",
    ],
    [
      "replaces the item of a list that is a default",
      two({ items: list(item(), { default: [{ url: "a" }] }) }, { items: list(item({ h: integer })) }),
      { items: [{ url: "a", h: 1 }] },
      { items: [{ url: "b" }] },
      "spec.items[0].h",
    ],
    [
      "deletes one of two equal items, of which the first hides a value",
      items(),
      { items: [{ url: "a", h: 1 }, { url: "a" }] },
      { items: [{ url: "a" }] },
      "spec.items[0].h",
    ],
    [
      "makes an item equal to its neighbour",
      items(),
      { items: [{ url: "a", h: 1 }, { url: "b" }] },
      { items: [{ url: "b" }, { url: "b" }] },
      "spec.items[0].h",
    ],
    [
      "replaces an item whose empty value keeps a default away",
      two({ items: list(item()) }, { items: list(item({ h: { ...string, default: "d" } })) }),
      { items: [{ url: "a", h: "" }] },
      { items: [{ url: "b" }] },
      "spec.items[0].h",
    ],
    [
      "deletes all that it sees of a list",
      inverse({ x: string }, { x: list(string) }, [move("spec.x", "spec.x", singleton())]),
      { x: ["a", "b"] },
      {},
      "spec.x[]",
    ],
    ["edits data whose text has a zero more", parsed, { c: "a: 1\nb: 0\n" }, { c: { a: 2 } }, "spec.c"],
    ["omits an object of zero values", parent(), { p: { v: false, h: 1 } }, {}, "spec.p.h"],
    ["writes a zero where it saw nothing", seconds, { t: "Never" }, { t: 0 }, "spec.t"],
    ["edits data whose text has more", parsed, { c: "a: 1\nb: 2\n" }, { c: { a: 2 } }, "spec.c"],
    ["empties a parent that only a further link has", chain, { p: { v: "x", h: 1 } }, {}, "spec.p.h"],
  ])("is refused if it %s, and admitted with the annotation", ([, converter, stored, spec, path]) => {
    const { allowed, message } = edit(converter, stored, spec);
    expect(allowed).toBe(false);
    expect(message).toContain(`show: ${path} of ${converter.versions.at(-1)} `);
    expect(message).toMatch(/make the edit in a version that has them.*crdshift\.dev\/ambiguous-edits to "drop"/);
    const dropped = edit(converter, stored, spec, { "crdshift.dev/ambiguous-edits": "drop" });
    expect([dropped.allowed, dropped.warnings[0]]).toEqual([true, expect.stringContaining(path)]);
  });

  test("is refused if it swaps items that differ only in its own fields", () => {
    const first = twins.convert(
      widget("v1", {
        items: [
          { own: "a", x: "x" },
          { own: "b", x: "x" },
        ],
      }),
      "v2",
    );
    const stored = {
      ...first,
      spec: {
        items: [
          { x: "x", h: 1 },
          { x: "x", h: 2 },
        ],
      },
    };
    const oldObject = twins.convert(stored, "v1");
    const swapped = { ...oldObject, spec: { items: oldObject.spec.items.toReversed() } };
    expect(twins.admit({ object: oldObject, oldObject }).allowed).toBe(true);
    expect(twins.admit({ object: swapped, oldObject }).message).toContain("spec.items[0].h of v2 is in one of several");
  });

  test.for([
    [
      "deletes an item",
      items(),
      { items: [{ url: "a", h: 1 }, { url: "b" }] },
      { items: [{ url: "b" }] },
      { items: [{ url: "b" }] },
    ],
    [
      "deletes an item and edits a named one",
      items(),
      {
        items: [
          { url: "a", h: 1 },
          { name: "b", port: 1, h: 2 },
        ],
      },
      { items: [{ name: "b", port: 2 }] },
      { items: [{ name: "b", port: 2, h: 2 }] },
    ],
    [
      "replaces an item that hides nothing",
      items(),
      { items: [{ url: "a", h: 1 }, { url: "b" }] },
      { items: [{ url: "a" }, { url: "c" }] },
      { items: [{ url: "a", h: 1 }, { url: "c" }] },
    ],
    [
      "replaces an item that is a part of a default",
      two({ items: list(item()) }, { items: list(item({ h: integer }), { default: [{ url: "a", h: 1 }] }) }),
      { items: [{ url: "a", h: 1 }] },
      { items: [{ url: "b" }] },
      { items: [{ url: "b" }] },
    ],
    ["deletes an object that held something", parent(), { p: { v: true, h: 1 } }, {}, {}],
    ["omits an object that keep names", parent([keep("v1", "spec.p")]), { p: { v: false, h: 1 } }, {}, { p: { h: 1 } }],
    ["sets a value of its own", seconds, { t: "Never" }, { t: 60 }, { t: "1m0s" }],
    [
      "edits data whose text is only spelled otherwise",
      parsed,
      { c: "{a:   1} # one" },
      { c: { a: 2 } },
      { c: "a: 2\n" },
    ],
  ])("is none that %s", ([, converter, stored, spec, expected]) => {
    expect(edit(converter, stored, spec)).toMatchObject({ allowed: true, warnings: [] });
    expect(edit(converter, stored, spec).result).toEqual(expected);
  });

  test("is none if only a spelling or a claimed default goes with the item", () => {
    const converter = inverse(
      { items: list(object({ url: string, t: integer })) },
      { items: list(object({ url: string, t: string, d: { ...integer, default: 1 } })) },
      [move("spec.items[].t", "spec.items[].t", durationToSeconds())],
    );
    const oldObject = converter.convert(widget("v2", { items: [{ url: "a", t: "90m", d: 1 }] }), "v1");
    expect(readPreserved(oldObject)[0].paths).toEqual(["spec.items[].d", "spec.items[].t"]);
    const answer = converter.admit({ object: { ...oldObject, spec: { items: [{ url: "b", t: 1 }] } }, oldObject });
    expect(answer).toEqual({ allowed: true, object: widget("v1", { items: [{ url: "b", t: 1 }] }), warnings: [] });
  });

  test("is none that chooses another member of a union, which warns of the hidden one", () => {
    const converter = two({ v: object({ a: object({}) }) }, { v: object({ a: object({}), h: integer }) }, [
      exclusive("v2", "spec.v", ["a", "h"]),
    ]);
    const { result, warnings } = edit(converter, { v: { h: 1 } }, { v: { a: {} } });
    expect([result, warnings]).toEqual([{ v: { a: {} } }, [expect.stringContaining("spec.v.h of v2 contradicts")]]);
  });

  test("only warns of a changed key, of status, and for a kind that chose so", () => {
    const keyed = (more) => ({
      items: listMap(["name"], { name: string, ...more }),
      m: map(object({ v: string, ...more })),
    });
    const stored = { items: [{ name: "a", h: 1 }] };
    const answers = [
      edit(two(keyed(), keyed({ h: integer })), stored, { items: [{ name: "b" }] }),
      edit(two(keyed(), keyed({ h: integer })), { m: { a: { v: "1", h: 1 } } }, { m: { b: { v: "1" } } }),
      edit(items([listKey("v2", "spec.items", ["name"])]), stored, { items: [{ name: "b" }] }),
      edit(items([], { ambiguousEdits: "drop" }), stored, { items: [{ name: "b" }] }),
    ];
    const statuses = { v1: { items: list(item()) }, v2: { items: list(item({ h: integer })) } };
    const converter = conversion(widgetCrd({ v1: {}, v2: {} }, statuses), [link("v1", "v2", [])]);
    const oldObject = converter.convert({ ...widget("v2", {}), status: stored }, "v1");
    answers.push(
      converter.admit({
        object: { ...oldObject, status: { items: [{ name: "b" }] } },
        oldObject,
        subresource: "status",
      }),
    );
    for (const answer of answers)
      expect(answer).toMatchObject({ allowed: true, warnings: [expect.stringMatching(/\.h of v2 /)] });
    expect(() => items([], { ambiguousEdits: "warn" })).toThrow('ambiguousEdits is "refuse" or "drop"');
  });
});

test("what was deleted is forgotten at once, in every link of a chain and through an internal hub", () => {
  const p = (more) => ({ p: object({ v: string, ...more }) });
  const crd = widgetCrd({ v1: p(), v2: p({ h: integer }), v3: p({ h: integer, i: integer }) });
  const hub = object({ spec: object(p({ h: integer, i: integer })) });
  const converters = [
    conversion(crd, [link("v1", "v2", []), link("v2", "v3", [])]),
    conversion(
      crd,
      ["v1", "v2", "v3"].map((version) => link(version, "hub", [])),
      { internal: { hub } },
    ),
  ];
  for (const converter of converters) {
    expect(edit(converter, { p: { v: "1", h: 1, i: 2 } }, { p: { v: "2" } }).result).toEqual({
      p: { v: "2", h: 1, i: 2 },
    });
    expect(ours(edit(converter, { p: { v: "1", h: 1, i: 2 } }, {}).object)).toEqual({});
  }
});

test("a value that a further link discards stays with the versions that have it", () => {
  const converter = conversion(widgetCrd({ v1: { a: string }, v2: { a: string, pw: string }, v3: { a: string } }), [
    link("v1", "v2", []),
    link("v2", "v3", [discard("v2", "spec.pw")]),
  ]);
  const oldObject = converter.convert(widget("v2", { a: "1", pw: "secret" }), "v1");
  const { object } = converter.admit({ object: widget("v1", { a: "2" }), oldObject });
  expect(converter.convert(object, "v2").spec).toEqual({ a: "2", pw: "secret" });
});

describe("an object that cannot be converted", () => {
  const converter = two({ a: string, b: string }, { a: string, b: string }, [
    custom({
      up(source) {
        if (source.spec?.a === "bad") throw new Error("no");
      },
    }),
  ]);
  const [good, bad] = [widget("v1", { a: "good" }), widget("v1", { a: "bad" })];

  test("is refused, by name", () => {
    for (const oldObject of [undefined, good]) {
      expect(converter.admit({ object: bad, oldObject }).message).toMatch(/every version\. Widget n\/w: link v1 -> v2/);
    }
  });

  test("can be repaired in steps, and deleted, if it was stored earlier", () => {
    const step = converter.admit({ object: widget("v1", { a: "bad", b: "1" }), oldObject: bad });
    expect([step.allowed, step.warnings]).toEqual([true, [expect.stringContaining("link v1 -> v2")]]);
    const leaving = widget("v1", { a: "good" }, { deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: ["a/b"] });
    expect(converter.admit({ object: bad, oldObject: leaving }).allowed).toBe(true);
  });
});

test("external links take part, and a failure that may pass is thrown", async () => {
  let busy = false;
  const rename = (from, to, a, b) => ({
    crdshift: "external-link",
    name: `hook ${from}`,
    from,
    to,
    async run(objects) {
      if (busy) throw new ConversionError("busy", { retryAfter: 1 });
      return objects.map((one) => ({ ...one, apiVersion: `example.com/${to}`, spec: { [b]: one.spec[a] } }));
    },
  });
  const converter = conversion(widgetCrd({ v1: { a: string }, v2: { b: string, h: integer } }), [
    rename("v1", "v2", "a", "b"),
    rename("v2", "v1", "b", "a"),
  ]);
  const oldObject = await converter.convertAsync(widget("v2", { b: "1", h: 5 }), "v1");
  const write = { object: widget("v1", { a: "2" }), oldObject };
  const { object } = await converter.admitAsync(write);
  expect(withoutPreserved(await converter.convertAsync(object, "v2")).spec).toEqual({ b: "2", h: 5 });
  busy = true;
  await expect(converter.admitAsync(write)).rejects.toMatchObject({ retryAfter: 1 });
});
