import { expect, test } from "vitest";
import { openFunction } from "../../src/cli/shared/function.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { widgetCrd, writeWidgets } from "../support/widgets.ts";

function threeKinds() {
  const gadget = widgetCrd("a.io");
  gadget.spec.names = { kind: "Gadget", plural: "gadgets" };
  gadget.metadata.name = "gadgets.a.io";
  return writeWidgets(tempFolder(), [widgetCrd("a.io"), widgetCrd("b.io"), gadget]);
}

test.each([
  [[], ["widgets.a.io", "widgets.b.io", "gadgets.a.io"]],
  [["widget"], ["widgets.a.io", "widgets.b.io"]],
  [["Widget.b.io"], ["widgets.b.io"]],
  [
    ["gadgets", "widgets.b.io", "Gadget"],
    ["widgets.b.io", "gadgets.a.io"],
  ],
])("--kind %j leaves a command the conversions and CRDs of %j", async (kind, names) => {
  const loaded = await openFunction(threeKinds(), { kind });
  expect(loaded.conversions.map(({ crd }) => crd.name)).toEqual(names);
  expect(loaded.manifests().map(({ metadata }) => metadata.name)).toEqual(names);
});

test("a kind that the function lacks is wrong usage, and so is --kind on a bundle", async () => {
  const folder = threeKinds();
  const wrong = await crdshift(["crds", folder, "--url", "https://example.com/convert", "--kind", "Gadgte"]);
  expect(wrong).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining('Did you mean "Gadget"?') });
  const bundle = await crdshift(["bundle", folder, "--target", "node", "--out", tempFolder(), "--kind", "Gadget"]);
  expect(bundle).toMatchObject({ status: 2, stderr: expect.stringContaining("unknown option '--kind'") });
});
