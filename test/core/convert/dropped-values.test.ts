import { gunzipSync, gzipSync } from "node:zlib";
import {
  consume,
  conversion,
  copy,
  custom,
  derive,
  discard,
  fill,
  hide,
  link,
  move,
  split,
  under,
  withoutDiscarded,
  withoutPreserved,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import { boolean, list, object, ours, pair, quietly, string, widget, widgetCrd } from "../widget.ts";

const labelled = (resource) => ({ ...resource, metadata: { ...resource.metadata, labels: { team: "a" } } });

describe("what custom makes of a consumed value", () => {
  const dex = object({ url: string });
  const up = ({ spec }, draft) => spec?.dex && Object.assign(draft.spec, { sso: { dex: spec.dex } });
  const { converter } = pair({ dex, sso: object({ dex }), h: string }, { sso: object({ dex }) }, [
    consume("a", "spec.dex"),
    custom({ up }),
  ]);

  test("shows in the old version, and survives a label that is added there (case 91)", () => {
    const read = converter.convert(converter.convert(widget("a", { dex: { url: "u" }, h: "h" }), "b"), "a");
    expect(read).toEqual(widget("a", { sso: { dex: { url: "u" } }, h: "h" }));
    expect(converter.convert(labelled(read), "b").spec).toEqual({ sso: { dex: { url: "u" } } });
  });

  test("repeats no item beside one that is hidden", () => {
    const items = pair(
      { l: list(object({ old: string, v: string, off: boolean })) },
      { l: list(object({ v: string, off: boolean })) },
      [
        consume("a", "spec.l[].old"),
        hide("b", "spec.l", ({ off }) => off),
        under("spec.l[]", [custom({ up: ({ old }, draft) => old && Object.assign(draft, { v: old }) })]),
      ],
    ).converter;
    const stored = items.convert(widget("a", { l: [{ off: true }, { old: "x" }] }), "b");
    expect(items.convert(stored, "a").spec.l).toEqual([{ off: true }, { v: "x" }]);
  });

  test("leaves each hidden field on its item, although nothing else tells the items apart", () => {
    const items = pair({ l: list(object({ old: string, v: string, h: string })) }, { l: list(object({ v: string })) }, [
      consume("a", "spec.l[].old"),
      under("spec.l[]", [custom({ up: ({ old }, draft) => old && Object.assign(draft, { v: old }) })]),
    ]).converter;
    const stored = items.convert(widget("a", { l: [{ old: "x", h: "1" }, { h: "2" }, { old: "y", h: "3" }] }), "b");
    expect(items.convert(stored, "a").spec.l).toEqual([{ v: "x", h: "1" }, { h: "2" }, { v: "y", h: "3" }]);
  });
});

describe.for([
  [
    "code computes",
    custom({ up: ({ spec }, draft) => spec?.pw && Object.assign(draft.spec, { auth: "basic" }) }),
    "basic",
  ],
  ["a fill computes", fill("b", "spec.auth", ({ spec }) => (spec?.pw ? "basic" : "none")), "basic"],
  ["a rule copies", copy("spec.pw", "spec.auth"), "hunter2"],
])("a field that %s from one that a later link discards (case 92)", ([, rule, auth]) => {
  test.for([
    ["lacks", {}],
    ["has", { auth: string }],
  ])("is the same in one call and in two, if the first version %s it", ([, more]) => {
    const crd = widgetCrd({
      a: { pw: string, h: string, ...more },
      b: { pw: string, auth: string },
      c: { auth: string },
    });
    const converter = conversion(crd, [link("a", "b", [rule]), link("b", "c", [discard("b", "spec.pw")])]);
    const source = widget("a", { pw: "hunter2", h: "h" });
    const stored = converter.convert(source, "c");
    expect(stored.spec).toEqual({ auth });
    expect(converter.convert(converter.convert(source, "b"), "c")).toEqual(stored);
    expect(JSON.stringify(stored.metadata)).not.toContain("hunter2");
    expect(converter.convert(labelled(converter.convert(stored, "a")), "c").spec).toEqual({ auth });
  });
});

describe.for(["a later link", "the same link"])("where %s discards a part of a text (case 95)", (where) => {
  const parts = object({ user: string, pw: string });
  const define = (codec) => {
    const [own, later] =
      where === "a later link" ? [[], [discard("b", "spec.x.pw")]] : [[discard("b", "spec.x.pw")], []];
    return conversion(widgetCrd({ a: { x: string, h: string }, b: { x: parts }, c: { x: parts } }), [
      link("a", "b", [move("spec.x", "spec.x", codec), ...own]),
      link("b", "c", later),
    ]);
  };

  test.for([
    [split(":", ["user", "pw"]), "u:SECRET", "u:"],
    [split(":", ["user", "pw"]), "u:SECRET:b", undefined],
    [yamlText(), "user: u\npw: SECRET\nother: o\n", "other: o\nuser: u\n"],
    [yamlText(), "user: u\npw: [SECRET]\n", "user: u\n"],
    [yamlText(), "user: [\npw: SECRET\n", undefined],
    [yamlText(), "user=u pw=SECRET", undefined],
  ])("it leaves no trace of text %#", ([codec, x, back]) => {
    const converter = define(codec);
    const [one, other] = ["hunter2", "letmein"].map((pw) => widget("a", { x: x.replace("SECRET", pw), h: "h" }));
    const stored = converter.convert(one, "c");
    expect(stored).toEqual(converter.convert(other, "c"));
    expect(converter.convert(converter.convert(one, "b"), "c")).toEqual(stored);
    expect(converter.convert(stored, "a").spec).toEqual({ x: back, h: "h" });
  });
});

describe("another tool's copy of the manifest (case 95)", () => {
  const converter = conversion(
    widgetCrd({ a: { password: string, user: string }, b: { pass: string, user: string }, c: { user: string } }),
    [link("a", "b", [move("spec.password", "spec.pass")]), link("b", "c", [discard("b", "spec.pass")])],
  );
  const [secret, clean] = [{ password: "hunter2", user: "u" }, { user: "u" }];
  const kapp = (spec) => JSON.stringify(widget("a", spec));
  const kopf = (spec) =>
    `${JSON.stringify({ spec, metadata: { annotations: { "kapp.k14s.io/original": kapp(spec) } } })}\n`;
  const carrying = (annotations) => widget("a", secret, { annotations });

  test.for([
    ["kapp.k14s.io/original", kapp],
    ["kopf.zalando.org/last-handled-configuration", kopf],
  ])("loses the discarded value in %s", ([name, write]) => {
    const source = carrying({ [name]: write(secret) });
    expect(converter.convert(source, "c").metadata.annotations).toEqual({ [name]: write(clean) });
    expect(converter.convert(converter.convert(source, "c"), "a")).toEqual(withoutDiscarded(converter, source, "c"));
    expect(converter.convert(source, "b").metadata.annotations).toEqual(source.metadata.annotations);
  });

  test("loses it in Rancher's, which stays gzip in base64 without padding", () => {
    const name = "objectset.rio.cattle.io/applied";
    const packed = gzipSync(kapp(secret)).toString("base64").replace(/=+$/, "");
    const text = converter.convert(carrying({ [name]: packed }), "c").metadata.annotations[name];
    expect(text).not.toContain("=");
    expect(String(gunzipSync(Buffer.from(text, "base64")))).toBe(kapp(clean));
  });

  test("stays byte for byte if it holds no such value, is of another kind, or is no manifest", () => {
    const annotations = {
      clean: JSON.stringify({ spec: clean }, null, 1),
      other: JSON.stringify({ ...widget("a", secret), kind: "Gadget" }),
      settings: '{ "password": "x" }',
      damaged: "H4sIAAAA",
      bomb: gzipSync(`{"spec":"${"x".repeat(20 << 20)}"}`).toString("base64"),
    };
    expect(converter.convert(carrying(annotations), "c").metadata.annotations).toEqual(annotations);
  });

  test("loses those of our annotations that hold the value, and keeps any other", () => {
    const hiding = conversion(widgetCrd({ a: {}, b: { pass: string, h: string }, c: { h: string } }), [
      link("a", "b"),
      link("b", "c", [discard("b", "spec.pass")]),
    ]);
    const copyOf = (spec) => JSON.stringify(hiding.convert(widget("b", spec), "a"));
    const annotations = { one: copyOf({ pass: "hunter2" }), other: copyOf({ h: "h" }) };
    const converted = hiding.convert(widget("a", {}, { annotations }), "c").metadata.annotations;
    expect(converted).toEqual({ one: JSON.stringify(widget("a", {})), other: annotations.other });
  });
});

describe("a derived field", () => {
  const checks = list(object({ ok: boolean }));
  const allOk = ({ spec }) => spec?.checks?.every(({ ok }) => ok);
  const define = (rule, a = { ready: boolean, checks }) => pair(a, { checks }, [rule]).converter;
  const converter = define(derive("a", "spec.ready", allOk));

  test("follows its inputs, and is never preserved", () => {
    const read = converter.convert(widget("b", { checks: [{ ok: false }] }), "a");
    expect(quietly(read)).toEqual({ checks: [{ ok: false }], ready: false });
    const stored = converter.convert({ ...read, spec: { checks: [{ ok: true }], ready: false } }, "b");
    expect(quietly(stored)).toEqual({ checks: [{ ok: true }] });
    expect(converter.convert(stored, "a").spec.ready).toBe(true);
    expect(converter.convert(widget("b", {}), "a").spec).toEqual({});
  });

  test("costs its hidden inputs nothing when a client writes another value", () => {
    const hiding = define(derive("a", "spec.ready", allOk), { ready: boolean });
    const source = widget("b", { checks: [{ ok: true }] });
    for (const spec of [{ ready: false }, {}]) {
      expect(hiding.convert({ ...hiding.convert(source, "a"), spec }, "b")).toEqual(source);
    }
  });

  test("overrides what was preserved while it was a fill", () => {
    const stored = define(fill("a", "spec.ready", allOk)).convert(widget("a", { checks: [], ready: false }), "b");
    expect(ours(stored)).not.toEqual({});
    expect(converter.convert(stored, "a")).toEqual(widget("a", { checks: [], ready: true }));
  });

  test("gets its parents, short of spec or status, and takes them along when it goes", () => {
    const nested = define(
      derive("a", "spec.p.ready", () => true),
      { p: object({ ready: boolean }) },
    );
    const read = nested.convert(widget("b", {}), "a");
    expect(read.spec).toEqual({ p: { ready: true } });
    expect(nested.convert(read, "b")).toEqual(widget("b", {}));
    expect(withoutPreserved(nested.convert(widget("b", undefined), "a")).spec).toBeUndefined();
  });

  test("needs a function and a field", () => {
    expect(() => define(derive("a", "spec.ready", true))).toThrow("For a constant, use fill");
    expect(() => define(derive("a", "spec.checks[]", allOk))).toThrow("derive needs a field");
  });
});

test("admission lets a client write a derived field, and keeps the hidden field that it is derived from", () => {
  const rule = derive("a", "spec.ready", ({ spec }) => spec?.phase === "Ready");
  const { converter } = pair({ ready: boolean, v: string }, { phase: string, v: string }, [rule]);
  const oldObject = converter.convert(widget("b", { phase: "Ready", v: "1" }), "a");
  const { allowed, object, warnings } = converter.admit({ oldObject, object: widget("a", { ready: false, v: "2" }) });
  expect([allowed, warnings]).toEqual([true, []]);
  expect(converter.convert(object, "b")).toEqual(widget("b", { phase: "Ready", v: "2" }));
});
