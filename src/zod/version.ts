import { PRESERVE_UNKNOWN } from "../core/crd/openapi.ts";
import { DefinitionError, defining } from "../core/errors.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";
import {
  type PrinterColumn,
  refuseUnknown,
  SHARED_OPTIONS,
  type Subresources,
  type VersionOptions,
} from "./options.ts";
import { structural } from "./structural.ts";
import { refuse } from "./zod-node.ts";

const COLUMN_TYPES: readonly Json[] = ["string", "integer", "number", "boolean", "date"];

function constrains(node: Json | undefined): boolean {
  if (!isObject(node)) return false;
  const { type, description, nullable, properties, additionalProperties, items, [PRESERVE_UNKNOWN]: _, ...rest } = node;
  return (
    Object.keys(rest).length > 0 || [additionalProperties, items, ...Object.values(properties ?? {})].some(constrains)
  );
}

/** The API server lets a CRD constrain only the name. Other fields of metadata may be there for their types alone. */
function metadataNode(given: Json | undefined): JsonObject {
  const { name, generateName, ...others } = (getOwn(given, "properties") ?? {}) as JsonObject;
  const required = (getOwn(given, "required") ?? []) as string[];
  for (const [key, node] of Object.entries(others)) {
    if (constrains(node) || (key !== "namespace" && required.includes(key))) {
      refuse(["metadata", key], "of metadata, a CRD can only constrain name and generateName.");
    }
  }
  const properties = { ...(name ? { name } : {}), ...(generateName ? { generateName } : {}) };
  return { type: "object", ...(name || generateName ? { properties } : {}) };
}

function rootNode(schema: unknown, subresources: Subresources | undefined): [JsonObject, hasStatus: boolean] {
  const { properties, required, ...root } = structural(schema, []);
  if (root.type !== "object" || root.nullable || root.additionalProperties || root.default !== undefined) {
    throw new DefinitionError("its schema must be a z.object() of the whole object, such as z.object({ spec }).");
  }
  const fields = (properties ?? {}) as JsonObject;
  const hasStatus = subresources ? Boolean(subresources.status) : "status" in fields;
  // With the subresource, the API server takes status out of a new object, so none could be created.
  const needed = ((required ?? []) as string[]).filter((key) => key !== "status" || !hasStatus);
  const all: JsonObject = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: {}, ...fields };
  all.metadata = metadataNode(fields.metadata);
  return [{ ...root, properties: all, ...(needed.length > 0 && { required: needed }) }, hasStatus];
}

/** The node that a JSONPath names; undefined where the schema does not tell, as past a filter. */
function nodeAt(root: JsonObject, jsonPath: string): JsonObject | undefined {
  if (!String(jsonPath).startsWith("."))
    throw new DefinitionError('its path must start with a dot, as ".spec.size" does.');
  if (jsonPath === ".metadata.creationTimestamp") return { type: "date" };
  if (jsonPath.startsWith(".metadata.")) return undefined;
  const [plain = ""] = /^(?:\.[\w-]+(?=[.[]|$))*/.exec(jsonPath) ?? [];
  let node = root;
  for (const key of plain.split(".").slice(1)) {
    const child = getOwn(node.properties, key) ?? node.additionalProperties;
    if (!child && node[PRESERVE_UNKNOWN]) return undefined;
    if (!isObject(child)) {
      throw new DefinitionError(
        `${jsonPath} is not in the schema.${suggestion(key, Object.keys(node.properties ?? {}))}`,
      );
    }
    node = child;
  }
  return plain === jsonPath ? node : undefined;
}

function columnOf(root: JsonObject, column: PrinterColumn): JsonObject {
  refuseUnknown(column, ["name", "jsonPath", "type", "description", "format", "priority"]);
  const node = nodeAt(root, column.jsonPath);
  const own = node?.format === "date-time" ? "date" : (node?.type ?? "");
  const type = column.type ?? (COLUMN_TYPES.includes(own) ? own : "string");
  if (!COLUMN_TYPES.includes(type)) throw new DefinitionError(`its type must be one of ${COLUMN_TYPES.join(", ")}.`);
  return { ...column, type };
}

/** One entry of a CRD's `spec.versions`. */
export function versionEntry(name: string, options: VersionOptions, storage: boolean): JsonObject {
  refuseUnknown(options, ["schema", "storage", "served", "deprecated", "deprecationWarning", ...SHARED_OPTIONS]);
  const { subresources, selectableFields, deprecationWarning, deprecated = deprecationWarning !== undefined } = options;
  const [root, hasStatus] = rootNode(options.schema, subresources);
  const scale = subresources?.scale;
  defining("subresources", () => {
    refuseUnknown(subresources ?? {}, ["status", "scale"]);
    for (const path of Object.values(scale ?? {})) if (path !== undefined) nodeAt(root, path);
  });
  for (const { jsonPath } of selectableFields ?? []) defining("selectableFields", () => nodeAt(root, jsonPath));
  const columns = (options.printerColumns ?? options.additionalPrinterColumns)?.map((column) =>
    defining(`printer column ${JSON.stringify(column.name)}`, () => columnOf(root, column)),
  );
  return {
    name,
    served: options.served ?? true,
    storage,
    ...(deprecated && { deprecated, ...(deprecationWarning && { deprecationWarning }) }),
    ...(columns && { additionalPrinterColumns: columns }),
    ...(selectableFields && { selectableFields: [...selectableFields] }),
    ...((hasStatus || scale) && { subresources: { ...(hasStatus && { status: {} }), ...(scale && { scale }) } }),
    schema: { openAPIV3Schema: root },
  };
}
