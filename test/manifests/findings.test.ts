import { conversion, fill, link, move } from "crdshift";
import { expect, test } from "vitest";
import { convertText } from "../../src/manifests/convert-text.ts";
import { string, widgetCrd } from "../core/widget.ts";
import { convert, head } from "./gadgets.ts";

const messages = async (...args) => (await convert(...args)).messages.map(({ text }) => text);
const lossy = `${head("v1")}spec:\n  legacy: hunter2\n  password: hunter2\n  checks:\n  - name: a\n  - timeout: 90m\n    legacy: b\n`;

test("what went into annotations or was discarded is told with its line, and without its value", async () => {
  expect(await messages(lossy, "v2", true)).toEqual([
    "g.yaml:6: Gadget g: spec.legacy went into an annotation: v2 cannot hold it.",
    "g.yaml:7: Gadget g: spec.password was discarded, as the function's rules say.",
    "g.yaml:10: Gadget g: the exact form of spec.checks[].timeout went into an annotation: v2 cannot hold it.",
    "g.yaml:11: Gadget g: spec.checks[].legacy went into an annotation: v2 cannot hold it.",
  ]);
});

test("a preserved value that an edit has cost is told, and one that comes back is not", async () => {
  const { text } = await convert(`${head("v1")}spec:\n  checks:\n  - name: first\n    legacy: hunter2\n`, "v2", true);
  expect(await messages(text, "v1")).toEqual([]);
  expect(await messages(text.replace("name: first", "name: second"), "v1")).toEqual([
    expect.stringMatching(
      /^g.yaml:\d+: warning: Gadget g: the preserved spec.checks\[0\].legacy of v1 was not restored: its list item was deleted, renamed or changed beyond recognition.$/,
    ),
  ]);
});

test("without preservation the same fields are told as dropped, and no annotation is written", async () => {
  expect((await messages(lossy, "v2", false))[0]).toBe(
    "g.yaml:6: Gadget g: spec.legacy was dropped: v2 cannot hold it.",
  );
  expect((await convert(lossy, "v2", false)).text).not.toContain("annotations");
});

test("an unknown field is reported with its line and kept, also where the version is the wanted one already", async () => {
  const source = `kind: Other\n---\n${head("v1")}spec:\n  checks:\n  - name: a\n  - nmae: b\n`;
  const warning =
    'g.yaml:10: warning: Gadget g: unknown field spec.checks[1].nmae: v1 does not have it. Did you mean "name"?';
  for (const to of ["v1", "v2"]) {
    const result = await convert(source, to);
    expect(result.messages).toEqual([{ level: "warning", text: warning }]);
    expect(result.text).toContain("- nmae: b\n");
  }
});

test("a line is found in JSON too", async () => {
  const source = '{"a": 1}\n{"apiVersion": "example.com/v1", "kind": "Gadget",\n "spec": {\n  "nope": 1}}';
  expect(await messages(source)).toEqual([expect.stringMatching(/^g.yaml:4: warning: .*unknown field spec.nope/)]);
});

test("text that kubectl would read as a boolean gets a warning", async () => {
  expect(await messages(`${head("v1")}spec:\n  note: no\n`)).toContain(
    "g.yaml:6: warning: Gadget g: spec.note reads as a boolean, but its type in v1 is string. Put it in quotes.",
  );
});

test("an object of a version that the CRD lacks is an error with its line", async () => {
  expect((await convert(`---\n${head("v9")}`)).messages).toEqual([
    { level: "error", text: expect.stringMatching(/^g.yaml:2: Gadget g: .*v9/) },
  ]);
});

test("in a List only the function's kinds change, and not a kind of the same name in another group", async () => {
  const list = (version, field) =>
    "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: other.example.com/v1, kind: Gadget, spec: {owner: a}}\n" +
    `- apiVersion: example.com/${version}\n  kind: Gadget\n  spec:\n    ${field}: a # kept\n`;
  expect((await convert(list("v1", "first"))).text).toBe(list("v2", "second"));
});

test("a typed list changes its own version, and lends its type to items without one", async () => {
  const { values } = await convert("apiVersion: example.com/v1\nkind: GadgetList\nitems:\n- spec: {first: a}\n");
  const apiVersion = "example.com/v2";
  expect(values).toEqual([
    { apiVersion, kind: "GadgetList", items: [{ apiVersion, kind: "Gadget", spec: { second: "a" } }] },
  ]);
});

test("what a later link cannot hold is told by its path in the file, also where that is only an absence", async () => {
  const crd = widgetCrd({ v1: { a: string }, v2: { a: string }, v3: { b: string } });
  const links = [link("v1", "v2", [fill("v1", "spec.a", "main")]), link("v2", "v3", [move("spec.a", "spec.b")])];
  const text = "apiVersion: example.com/v3\nkind: Widget\nmetadata: {name: w}\nspec: {}\n";
  const { messages } = await convertText(text, "w.yaml", { conversions: [conversion(crd, links)], to: "v1" });
  expect(messages).toMatchObject([{ text: expect.stringContaining("the absence of spec.b was dropped") }]);
});
