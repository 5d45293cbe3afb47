import { conversion, custom, discard, durationToSeconds, link, move } from "crdshift";
import { expect, test } from "vitest";
import { findStranded } from "../../src/cluster/inspect/stranded.ts";
import { widget, widgetCrd } from "../support/widgets.ts";

const release = (...rules) => conversion(widgetCrd("x.io"), [link("v1", "v2", rules)]);
const rule = move("spec.size", "spec.replicas");
const found = async (today, object) => (await findStranded(today, [object])).get(object);

test.for([
  ["v1", { size: 7, legacy: "x" }, "v2", "spec.replicas"],
  ["v2", { replicas: 7 }, "v1", "spec.size"],
])(
  "a value of %s that a release hid for lack of a rule is stranded once the rule is back",
  async ([from, spec, to, path]) => {
    const written = widget("x.io", from, "one", spec);
    expect(await found(release(rule), release().convert(written, to))).toMatchObject([
      { through: from, paths: [path], loses: false },
    ]);
    expect(await found(release(), release().convert(written, to))).toBeUndefined();
    expect(await found(release(rule), release(rule).convert(written, to))).toBeUndefined();
  },
);

test("a write that would free a value and discard another is told apart", async () => {
  const stored = release().convert(widget("x.io", "v1", "one", { size: 7 }), "v2");
  stored.spec.mode = "Manual";
  expect(await found(release(rule, discard("v2", "spec.mode")), stored)).toMatchObject([{ loses: true }]);
});

test("freeing keeps what is rightly hidden in either version", async () => {
  const stored = release().convert(widget("x.io", "v1", "one", { timeout: "90m", legacy: "x" }), "v2");
  stored.spec.mode = "Manual";
  const today = release(move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()));
  const [{ write }] = await found(today, stored);
  const freed = today.convert(write, "v2");
  expect(freed.spec).toEqual({ timeoutSeconds: 5400, mode: "Manual" });
  expect(today.convert(freed, "v1").spec).toEqual({ timeout: "90m", legacy: "x" });
  expect(await found(today, freed)).toBeUndefined();
});

test("a field that is derived from a hidden one, and that a client has removed, is not brought back", async () => {
  const today = release(
    custom({
      up(source, draft) {
        if (source.spec.legacy) draft.spec = { mode: "Legacy" };
      },
    }),
  );
  const stored = today.convert(widget("x.io", "v1", "one", { legacy: "x" }), "v2");
  expect(stored.spec).toEqual({ mode: "Legacy" });
  expect(await found(today, { ...stored, spec: {} })).toBeUndefined();
});

test("a value that is stranded in an internal version is found through a version that shows it", async () => {
  const crd = widgetCrd("x.io");
  const internal = { hub: crd.spec.versions[0].schema.openAPIV3Schema };
  const via = (...rules) => conversion(crd, [link("v1", "hub"), link("hub", "v2", rules)], { internal });
  const stored = via().convert(widget("x.io", "v1", "one", { size: 7, legacy: "x" }), "v2");
  expect(await found(via(rule), stored)).toMatchObject([{ through: "v1", paths: ["spec.replicas"], loses: false }]);
});
