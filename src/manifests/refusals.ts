import type { Conversion } from "../core/convert/types.ts";
import { withDefaults } from "../core/crd/defaults.ts";
import type { CrdManifest, CrdVersion } from "../core/crd/manifest.ts";
import { readRoot, type Shape } from "../core/crd/openapi.ts";
import { type Violation, violations } from "../core/crd/validation/violations.ts";
import type { Path } from "../core/json/path.ts";
import { eachLeaf } from "../core/json/tree.ts";
import { type JsonObject, withField } from "../core/json/value.ts";

const shapes = new WeakMap<CrdVersion, Shape>();

function shapeOf(version: CrdVersion): Shape {
  if (!shapes.has(version)) shapes.set(version, readRoot(version.schema.openAPIV3Schema));
  return shapes.get(version) as Shape;
}

/** The fields that are null, but for metadata, in which Go programs print `creationTimestamp: null` and mean nothing. */
function nullFields(object: JsonObject): Path[] {
  const found: Path[] = [];
  eachLeaf(withField(object, "metadata", undefined), (leaf, path) => {
    const name = path.at(-1);
    if (leaf === null && typeof name === "string" && name !== "creationTimestamp") found.push([...path]);
  });
  return found;
}

/** What would keep an object from reaching a cluster as it is written. Without the full CRD, only its nulls are known. */
export function refusals(
  conversion: Conversion,
  crd: CrdManifest | undefined,
  name: string,
  object: JsonObject,
): Violation[] {
  const version = crd?.spec.versions.find((candidate) => candidate.name === name);
  // With a status subresource, the API server ignores the status of a manifest.
  const applied = version?.subresources?.status ? withField(object, "status", undefined) : object;
  const broken = version ? [...violations(shapeOf(version), withDefaults(conversion.schema(name), applied))] : [];
  return [
    ...broken.map(({ path, reason }) => ({ path, reason: `${reason}, so ${name} would refuse the object.` })),
    ...nullFields(applied).map((path) => ({
      path,
      reason: "is null, which kubectl apply drops. Remove it, or use --server-side where the field is nullable.",
    })),
  ];
}
