import { getOwn, isEmptyObject, isObject, type Json, type JsonObject, mapFields } from "../json/value.ts";

type Reducer = (value: Json) => Json | undefined;

const text: Reducer = (value) => (typeof value === "string" && value !== "" ? value : undefined);
const integer: Reducer = (value) => (Number.isSafeInteger(value) ? value : undefined);

/** The API server respells any other time. */
const time: Reducer = (value) =>
  typeof value === "string" && new Date(value).toJSON() === value.replace(/Z$/, ".000Z") && value.endsWith("Z")
    ? value
    : undefined;

const textMap: Reducer = (value) => {
  const texts = isObject(value) ? mapFields(value, (member) => (typeof member === "string" ? member : undefined)) : {};
  return isEmptyObject(texts) ? undefined : texts;
};

function listOf(fits: (item: Json) => boolean): Reducer {
  return (value) => {
    const items = Array.isArray(value) ? value.filter(fits) : [];
    return items.length > 0 ? items : undefined;
  };
}

function isOwnerReference(item: Json): boolean {
  const [required, flags] = [
    ["apiVersion", "kind", "name", "uid"],
    ["controller", "blockOwnerDeletion"],
  ];
  return (
    required.every((key) => typeof getOwn(item, key) === "string") &&
    Object.entries(item as JsonObject).every(
      ([key, value]) => required.includes(key) || (flags.includes(key) && typeof value === "boolean"),
    )
  );
}

const FIELDS: ReadonlyMap<string, Reducer> = new Map<string, Reducer>([
  ...["name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"].map((key) => [key, text] as const),
  ["generation", (value) => integer(value) || undefined],
  ["creationTimestamp", time],
  ["deletionTimestamp", time],
  ["deletionGracePeriodSeconds", integer],
  ["labels", textMap],
  ["annotations", textMap],
  ["finalizers", listOf((item) => typeof item === "string")],
  ["ownerReferences", listOf(isOwnerReference)],
]);

/**
 * The part of an embedded resource's metadata that the API server stores unchanged. It would drop unknown keys and empty
 * values, and a value of the wrong type would fail every read.
 */
export function toObjectMeta(metadata: Json): Json | undefined {
  return isObject(metadata) ? mapFields(metadata, (value, key) => FIELDS.get(key)?.(value)) : undefined;
}
