import { EMBEDDED, PRESERVE_UNKNOWN } from "../core/crd/openapi.ts";
import type { Path } from "../core/json/path.ts";
import { getOwn, type Json, type JsonObject } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";
import { type Meta, refuse } from "./zod-node.ts";

export const INT_OR_STRING = "x-kubernetes-int-or-string";
export const RULES = "x-kubernetes-validations";
const LIST_TYPE = "x-kubernetes-list-type";
const LIST_KEYS = "x-kubernetes-list-map-keys";
const MAP_TYPE = "x-kubernetes-map-type";

const EXTENSIONS = [PRESERVE_UNKNOWN, INT_OR_STRING, RULES, LIST_TYPE, LIST_KEYS, MAP_TYPE, EMBEDDED];
/** The OpenAPI keywords that zod has no method for. Other metadata is the author's own, and is left out. */
const KEYWORDS = ["description", "title", "example", "externalDocs", "format", "minProperties", "maxProperties"];

function checkListKeys(items: JsonObject, keys: Json | undefined, path: Path): void {
  if (!Array.isArray(keys) || keys.length === 0) refuse(path, 'a list map needs keys: .meta({ listKeys: ["name"] }).');
  if (!items.properties || items.nullable) refuse(path, "a list with keys must hold objects, and no null.");
  for (const key of keys.map(String)) {
    const field = getOwn(items.properties, key) as JsonObject | undefined;
    const subject = `the list key ${JSON.stringify(key)}`;
    if (!field)
      refuse(path, `${subject} is not a field of its items.${suggestion(key, Object.keys(items.properties))}`);
    if (field.type === "object" || field.type === "array" || field.nullable) {
      refuse(path, `${subject} must be a string, a number or a boolean, and never null.`);
    }
    if (field.default === undefined && !(items.required as Json[] | undefined)?.includes(key)) {
      refuse(path, `${subject} must be required or have a default.`);
    }
  }
}

function checkList(node: JsonObject, path: Path): void {
  const type = node[LIST_TYPE];
  if (node.type !== "array") refuse(path, `${LIST_TYPE} and listKeys belong on a z.array().`);
  const items = node.items as JsonObject;
  if (type === "map") checkListKeys(items, node[LIST_KEYS], path);
  else if (node[LIST_KEYS] || (type !== "set" && type !== "atomic")) {
    refuse(path, `${LIST_TYPE} is "atomic", "set", or "map" for a list with keys.`);
  } else if (type === "set" && (items.nullable || (items.type === "object" && items[MAP_TYPE] !== "atomic"))) {
    refuse(path, "a set holds scalars or atomic objects, and no null. Give a list of objects listKeys instead.");
  }
}

/** Adds what `.meta()` says, and refuses what the API server would. */
export function addMeta(node: JsonObject, meta: Meta, path: Path): void {
  for (const [name, value] of Object.entries(meta)) {
    const key = name === "listKeys" ? LIST_KEYS : name;
    if (value === undefined || (value === false && key === PRESERVE_UNKNOWN)) continue;
    if (EXTENSIONS.includes(key) || KEYWORDS.includes(key)) node[key] = value as Json;
    else if (key.startsWith("x-kubernetes")) refuse(path, `Kubernetes has no ${key}.${suggestion(key, EXTENSIONS)}`);
  }
  if (node[LIST_KEYS]) node[LIST_TYPE] ??= "map";
  if (node[LIST_TYPE]) checkList(node, path);
  if (node[INT_OR_STRING]) {
    for (const key of ["type", PRESERVE_UNKNOWN]) delete node[key];
  }
  if (node[EMBEDDED]) node.type ??= "object";
  if ((node[EMBEDDED] || node[MAP_TYPE]) && node.type !== "object") {
    refuse(path, `${node[EMBEDDED] ? EMBEDDED : MAP_TYPE} belongs on an object.`);
  }
}
