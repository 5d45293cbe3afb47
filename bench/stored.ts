import { liveSchemas } from "../src/cluster/api/schemas.ts";
import { versionOf } from "../src/compare/kube-object.ts";
import { type Field, fieldTree, writeFieldSet } from "../src/core/convert/admit/field-sets.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { withDefaults } from "../src/core/crd/defaults.ts";
import type { CrdManifest } from "../src/core/crd/manifest.ts";
import type { Schema } from "../src/core/crd/schema.ts";
import { canonicalJson } from "../src/core/json/text.ts";
import { corpusManifest } from "../test/support/corpus.ts";
import { ENTRY } from "./contestants.ts";

// What a cluster adds to a manifest. It makes an object two to three times as long, and a webhook must read all of it.

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const TIME = "2026-01-01T00:00:00Z";
const SET_BY_SERVER = {
  creationTimestamp: TIME,
  generation: 1,
  resourceVersion: "4711",
  uid: "3f0c2f6e-5b0a-4a3e-9d55-0c1d7b1f2a10",
};

const schemas = new Map<string, ReadonlyMap<string, Schema>>();

function schemaOf(entry: string, { apiVersion }: Untyped): Schema {
  if (!schemas.has(entry)) schemas.set(entry, liveSchemas(corpusManifest(entry) as CrdManifest));
  return schemas.get(entry)?.get(versionOf({ apiVersion })) as Schema;
}

/** JSON as Go writes a map: with sorted keys, and with escapes for the characters that HTML reserves. */
function goJson(value: Untyped): string {
  return canonicalJson(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function fieldsBelow(field: Field): Field[] {
  return [...field.children.values()].flatMap((child) => [child, ...fieldsBelow(child)]);
}

/** The entry of a manager whose update has set all these parts of an object. It owns each field, but not `metadata` itself. */
function updateBy(manager: string, apiVersion: string, schema: Schema, parts: Untyped): Untyped {
  const tree = fieldTree(schema, parts);
  const owned = fieldsBelow(tree).filter(({ path }) => path.join() !== "metadata");
  const fieldsV1 = writeFieldSet(tree, new Set(owned));
  return { apiVersion, fieldsType: "FieldsV1", fieldsV1, manager, operation: "Update", time: TIME };
}

/**
 * An object of a corpus entry as the API server sends it, once `kubectl apply` has created it and a controller has written
 * its status: with defaults, `managedFields` and kubectl's copy of the manifest, and with sorted keys.
 */
export function asStored({ status: givenStatus, ...manifest }: Untyped, entry: string = ENTRY): Untyped {
  const schema = schemaOf(entry, manifest);
  const given = { namespace: "default", annotations: {}, ...manifest.metadata };
  const annotations = { ...given.annotations, [LAST_APPLIED]: `${goJson({ ...manifest, metadata: given })}\n` };
  const object: Untyped = withDefaults(schema, { ...manifest, ...(givenStatus && { status: givenStatus }) });
  const { apiVersion, spec, status } = object;
  const applied = { metadata: { annotations, ...(given.labels && { labels: given.labels }) }, ...(spec && { spec }) };
  const managedFields = [updateBy("kubectl-client-side-apply", apiVersion, schema, applied)];
  if (status) managedFields.push({ ...updateBy("manager", apiVersion, schema, { status }), subresource: "status" });
  const metadata = { ...given, ...SET_BY_SERVER, annotations, managedFields };
  return JSON.parse(canonicalJson({ ...object, metadata }));
}

/** The two forms in which objects are measured, by the words that the report has for them. */
export const FORMS: Readonly<Record<string, (object: Untyped, entry?: string) => Untyped>> = {
  "as in a cluster": asStored,
  bare: (object) => object,
};
