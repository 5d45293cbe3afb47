import { conversion, custom, discard, durationToSeconds, exclusive, fill, hide, link, move, union } from "crdshift";
import { describe, expect, test } from "vitest";
import { explain } from "../../../src/check/explain/explain.ts";
import { formatExplanation } from "../../../src/check/explain/print.ts";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { pair } from "../conversions.ts";
import { boolean, int32, list, object, specs, string, widgetCrd } from "../schemas.ts";

const widget = (version, spec, more = {}) => ({
  apiVersion: `example.com/${version}`,
  kind: "Widget",
  metadata: { name: "a" },
  spec,
  ...more,
});

async function explained(checked, value, shown = checked.versions) {
  const version = value.apiVersion.split("/")[1];
  return formatExplanation(await explain(checked, value, { version, shown, manifest: () => checked.crd.manifest }));
}

test("it shows the object in each version, with the rules that act on it and no others", async () => {
  const checked = pair(
    { wait: string, pin: string, on: boolean, old: string, absent: string },
    { seconds: int32, off: boolean, kind: string, renamed: string },
    [
      move("spec.wait", "spec.seconds", durationToSeconds()),
      move("spec.absent", "spec.renamed"),
      discard("v1", "spec.pin"),
      fill("v2", "spec.kind", "plain"),
      custom({
        up: ({ spec }, draft) => Object.assign(draft.spec, { off: !spec.on }),
        down: ({ spec }, draft) => Object.assign(draft.spec, { on: !spec.off }),
      }),
    ],
  );
  expect(
    await explained(checked, widget("v1", { wait: "1m30s", pin: "1", on: true, old: "x" })),
  ).toMatchInlineSnapshot(`
    "Widget a, in v1:
      apiVersion: example.com/v1
      kind: Widget
      metadata:
        name: a
      spec:
        wait: 1m30s
        pin: "1"
        "on": true
        old: x

    It has no annotation of crdshift, so nothing is hidden in it.

    In v2:
      v1 -> v2
        moved      spec.wait -> spec.seconds  (durationToSeconds)
        discarded  spec.pin
        filled     spec.kind  (fill)
        by code    spec.off  (custom's up)
        hidden     spec.old, which an annotation keeps for v1

      apiVersion: example.com/v2
      kind: Widget
      metadata:
        name: a
      spec:
        seconds: 90
        kind: plain
        "off": false"
  `);
});

test("on the way back a move reads the other way, and an internal version is a step like any other", async () => {
  const members = { git: string, oci: string };
  const hub = object({ spec: object({ from: object(members), name: string, tags: list(string) }) });
  const checked = conversion(
    specs(
      { from: object({ ...members, type: string }), n: string, tags: list(string) },
      hub.properties.spec.properties,
    ),
    [
      link("v1", "hub", [move("spec.n", "spec.name"), union("v1", "spec.from", "type", { Git: "git", Oci: "oci" })]),
      link("hub", "v2", [hide("v2", "spec.tags", (tag) => tag === "new")]),
    ],
    { internal: { hub } },
  );
  const text = await explained(checked, widget("v2", { from: { git: "g" }, name: "x", tags: ["a", "new"] }));
  expect(text).toMatch(/v2 -> hub\n +left out +spec.tags {2}\(hide\)\n +hidden +.*spec.tags/);
  expect(text).toMatch(/hub -> v1\n +moved +spec.name -> spec.n\n +filled +spec.from.type {2}\(union/);
});

describe("a preserved value", () => {
  const root = (more, wait) => ({
    spec: object({ wait, p: object({ v: string, ...more }), items: list(object({ name: string, ...more })) }),
    status: object({ ready: boolean, ...more }),
  });
  const checked = conversion(widgetCrd({ v1: root({ h: string }, string), v2: root({}, int32) }), [
    link("v1", "v2", [move("spec.wait", "spec.wait", durationToSeconds()), exclusive("v1", "spec.p", ["v", "h"])]),
  ]);
  const edited = (before, spec) => ({ ...checked.convert(widget("v1", before), "v2"), spec });

  test("is named with its annotation, and would be restored if nothing touched it", async () => {
    const text = await explained(checked, checked.convert(widget("v1", { p: { h: "x" } }), "v2"), []);
    expect(text).toMatch(/preserved.crdshift.dev\/\S+ holds spec.p.h of v1, hidden in v2\n/);
    expect(text).toContain('would be restored in v1: spec.p.h: "x"');
  });

  test.each([
    ["a client has changed that value", { wait: "90m" }, { wait: 1 }],
    ["a client has deleted its parent", { p: { v: "a", h: "x" } }, {}],
    ["a client has set a field that excludes it", { p: { h: "x" } }, { p: { v: "a" } }],
    ["its list item was deleted", { items: [{ name: "a", h: "x" }] }, { items: [{ name: "b" }] }],
  ])("would not be restored because %s", async (reason, before, after) => {
    expect(await explained(checked, edited(before, after))).toMatch(
      new RegExp(`would not be restored in v1: .*because ${reason}`),
    );
  });

  test("of another object's status would not be restored", async () => {
    const first = checked.convert(widget("v1", {}, { metadata: { uid: "1" }, status: { h: "x" } }), "v2");
    const text = await explained(checked, { ...first, metadata: { ...first.metadata, uid: "2" } });
    expect(text).toContain("because it is the status of another object");
  });

  test("in an annotation that is of no use is told apart by the cause", async () => {
    const { metadata } = checked.convert(widget("v1", { p: { h: "x" } }), "v2");
    const annotated = (version, annotations) => widget(version, {}, { metadata: { annotations } });
    const [[name, text]] = Object.entries(metadata.annotations);
    const changed = (members) => annotated("v2", { [name]: JSON.stringify({ ...JSON.parse(text), ...members }) });
    for (const [value, said] of [
      [annotated("v2", { [`${PRESERVED_PREFIX}x`]: "{" }), "would be dropped, since it is malformed"],
      [annotated("v1", metadata.annotations), "the object shows those fields itself"],
      [changed({ f: 99 }), "has a newer format"],
      [changed({ l: "v7>v2" }), "the function has no such link"],
      [changed({ v: 7 }), "it would be dropped, or a part of it, since"],
      [changed({ g: "other" }), "copied from an object of another kind"],
    ]) {
      expect(await explained(checked, value)).toContain(said);
    }
  });
});

test("an object that does not convert is explained with the failure, and an unknown field is named", async () => {
  const up = () => {
    throw new Error("no");
  };
  const text = await explained(pair({ a: string }, { a: string }, [custom({ up })]), widget("v1", { b: 1 }));
  expect(text).toMatch(/lacks these fields.*\n {2}spec.b\n/);
  expect(text).toMatch(/In v2: it does not convert\n.*custom threw: no/);
});

test("it follows a field into a selected item and out of it", async () => {
  const params = list(object({ name: string, value: string }));
  const checked = pair({ theme: string }, { params }, [move("spec.theme", "spec.params[name=theme].value")]);
  expect(await explained(checked, widget("v1", { theme: "x" }))).toMatch(
    /moved +spec.theme -> spec.params\[name=theme].value\n/,
  );
  const listed = widget("v2", { params: [{ name: "theme", value: "x" }] });
  expect(await explained(checked, listed)).toMatch(/moved +spec.params\[name=theme].value -> spec.theme\n/);
});
