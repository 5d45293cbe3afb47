import { ANY, acceptsType, childSchema, type Schema } from "../../crd/schema.ts";
import { ITEM } from "../../json/path.ts";
import { isEmptyObject, isObject, type Json } from "../../json/value.ts";
import { isMetadataKey, PRESERVED_PREFIX } from "../../rules/metadata.ts";
import type { Patch } from "../patch.ts";
import type { SourceNode } from "../source-node.ts";

/** A null field or an unknown one inside a value is let through: the API server prunes those that must go. */
function wellTyped(schema: Schema | undefined, value: Json): boolean {
  if (schema === undefined || schema === ANY || value === null) return true;
  if (!acceptsType(schema, value)) return false;
  const items = childSchema(schema, ITEM);
  if (Array.isArray(value)) return value.every((item) => (item !== null || items?.nullable) && wellTyped(items, item));
  return !isObject(value) || Object.keys(value).every((key) => wellTyped(childSchema(schema, key), value[key] as Json));
}

function mayTouchMetadata(root: SourceNode, patch: Patch): boolean {
  const [, map, key] = patch.path;
  const value = "value" in patch ? patch.value : undefined;
  if (map !== "labels" && map !== "annotations") return false;
  if (key === undefined) return value === undefined ? root.mapsMetadata(map) : isEmptyObject(value);
  if (typeof key !== "string" || !isMetadataKey(map, key) || key.startsWith(PRESERVED_PREFIX)) return false;
  return value !== null && root.mapsMetadata(map, key);
}

/** Anyone who may update an object may write our annotations. Gives the patch's node, or the reason to drop it. */
export function validatePatch(root: SourceNode, patch: Patch): SourceNode | string {
  const [top] = patch.path;
  if (top === undefined) return patch.kind === "checksum" ? root : "it is malformed";
  if (top === "apiVersion" || top === "kind" || (top === "metadata" && !mayTouchMetadata(root, patch))) {
    return "it names metadata that no rule names";
  }
  let node: SourceNode | undefined = root;
  for (const step of patch.path) node = node?.child(typeof step === "string" ? step : ITEM);
  const needsList = patch.kind === "reorder" || patch.kind === "describeList";
  if (node === undefined || (needsList && !node.child(ITEM))) return "it names a path that the schema lacks";
  if (!("value" in patch)) return node;
  const nullItem = patch.value === null && typeof patch.path.at(-1) !== "string";
  return (nullItem ? node.schema.nullable : wellTyped(node.schema, patch.value))
    ? node
    : "its value has the wrong type";
}
