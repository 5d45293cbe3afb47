import { withoutPreserved } from "crdshift";
import { expect, test } from "vitest";
import exported from "../../../functions/databases/index.ts";
import { lossless, ours } from "../widget.ts";

const [databases] = [exported].flat();
const object = (kind, version, spec, annotations?) => ({
  apiVersion: `example.com/${version}`,
  kind,
  metadata: { name: "a", ...(annotations && { annotations }) },
  spec,
});

test.for([
  ["XDatabase", "claimRef"],
  ["Database", "resourceRef"],
])("the version in the %s's %s follows its own, and one that differs is preserved", ([kind, field]) => {
  const named = (version) => ({ [field]: { apiVersion: `example.com/${version}`, kind: "K", name: "a" } });
  expect(lossless(databases, object(kind, "v1alpha1", named("v1alpha1")), "v1")).toEqual(
    object(kind, "v1", named("v1")),
  );
  expect(lossless(databases, object(kind, "v1alpha1", named("v1")), "v1").spec).toEqual(named("v1"));
});

/** A composite as Crossplane writes it for a claim whose `highlyAvailable` is hidden in the referenceable version. */
function compositeOf(highlyAvailable) {
  const claim = databases.convert(object("Database", "v1", { highlyAvailable }), "v1alpha1");
  return object("XDatabase", "v1alpha1", claim.spec, ours(claim));
}

test("a composite has the hidden fields of its claim, and keeps no copy that could outlive them", () => {
  const composite = compositeOf(true);
  const read = databases.convert(composite, "v1");
  expect(read.spec).toEqual({ highlyAvailable: true });
  expect(databases.convert(read, "v1alpha1")).toEqual(composite);
});

test("admission lets Crossplane change and remove them, and nobody bring an invalid one", () => {
  const oldObject = compositeOf(true);
  const after = (sent) => databases.convert(databases.admit({ object: sent, oldObject }).object, "v1").spec;
  expect(after(compositeOf(false))).toEqual({ highlyAvailable: false });
  expect(after(withoutPreserved(oldObject))).toEqual({});
  const claim = databases.convert(object("Database", "v1", { engine: "Other" }), "v1alpha1");
  const forged = databases.admit({ object: object("XDatabase", "v1alpha1", claim.spec, ours(claim)), oldObject });
  expect(forged.message).toMatch(/spec\.engine breaks enum/);
});
