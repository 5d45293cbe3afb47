import { conversion, discard, hide, link, move, under } from "crdshift";
import { expect, test } from "vitest";
import { list, lossless, map, object, pair, quietly, string, widget, widgetCrd } from "../widget.ts";

const fields = { mode: string, steps: list(object({ name: string, type: string })), labels: map(string) };
const [run, wait, last] = [
  { name: "a", type: "Run" },
  { name: "b", type: "Wait" },
  { name: "c", type: "Run" },
];

test("a hidden value does not show where the other version could hold it, and survives edits", () => {
  const { up, edited, converter } = pair(fields, fields, [hide("a", "spec.mode")]);
  expect(up({ mode: "new", steps: [] }).spec).toEqual({ steps: [] });
  expect(edited({ mode: "new" }, (spec) => (spec.steps = []))).toEqual({ mode: "new", steps: [] });
  expect(converter.translate("a", "b", ["spec", "mode"])).toEqual([]);
});

test("what a client of the other version writes there wins, unless that is hidden too", () => {
  const write = (spec) => (spec.mode = "theirs");
  expect(pair(fields, fields, [hide("a", "spec.mode")]).edited({ mode: "ours" }, write)).toEqual({ mode: "theirs" });
  const unrelated = pair(fields, fields, [hide("a", "spec.mode"), hide("b", "spec.mode")]);
  expect(unrelated.edited({ mode: "ours" }, write)).toEqual({ mode: "ours" });
});

test("with a test, only the values that pass it are hidden, on either side of the link", () => {
  const { down } = pair(fields, fields, [
    hide("b", "spec.mode", (mode) => mode === "new"),
    hide("b", "spec.labels.*", (text) => text === ""),
  ]);
  expect(down({ mode: "new", labels: { a: "", b: "b" } }).spec).toEqual({ labels: { b: "b" } });
  expect(quietly(down({ mode: "old" }))).toEqual({ mode: "old" });
});

test.for([
  hide("a", "spec.steps", (step) => step.type === "Wait"),
  under("spec.steps[]", [hide("a", "", (step) => step.type === "Wait")]),
  hide("a", "spec.steps[type=Wait]"),
])("hidden items keep their places among edited ones", (rule) => {
  const { up, edited } = pair(fields, fields, [rule]);
  const steps = [run, wait, last];
  expect([up({ steps }).spec, up({ steps: [wait] }).spec]).toEqual([{ steps: [run, last] }, {}]);
  expect(edited({ steps }, (spec) => spec.steps.shift()).steps).toEqual([wait, last]);
  expect(edited({ steps: [wait] }, (spec) => (spec.steps = [run])).steps).toEqual([wait, run]);
  expect(edited({ steps: [run] }, (spec) => spec.steps.push(wait)).steps).toEqual([run, wait]);
});

test("the test reads its own version's spelling, gets a copy, and fails the object by path without its values", () => {
  const renamed = { tasks: list(object({ name: string, kind: string })) };
  const define = (when) =>
    pair(fields, renamed, [move("spec.steps[].type", "spec.tasks[].kind"), hide("b", "spec.tasks", when)]);
  const tasks = [{ name: "private", kind: "Wait" }, { kind: "Run" }];
  expect(define((task) => delete task.name && task.kind === "Wait").down({ tasks }).spec).toEqual({
    steps: [{ type: "Run" }],
  });
  const failing = define((task) => {
    throw new Error(`not ${task.name}`);
  });
  expect(() => failing.down({ tasks })).toThrow("link b -> a: at spec.tasks[]: hide threw: not ***");
});

test("a later link that discards a field of the same name spares the hidden one", () => {
  const converter = conversion(widgetCrd({ a: fields, b: fields, c: {} }), [
    link("a", "b", [hide("a", "spec.mode")]),
    link("b", "c", [discard("b", "spec.mode")]),
  ]);
  expect(lossless(converter, widget("a", { mode: "ours" }), "c").spec).toEqual({});
});
