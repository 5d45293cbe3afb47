import { isObject } from "../../../src/core/json/value.ts";

/** A seeded source of whole numbers below a bound. */
export function randomSource(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 8) / 2 ** 24) * bound);
  };
}

export type Random = ReturnType<typeof randomSource>;

const keyOf = (schema) => schema["x-kubernetes-list-map-keys"]?.[0];

function someNames(random: Random) {
  const names = ["a", "b", "c"].filter(() => random(2));
  return random(2) ? names : names.reverse();
}

/** Few names and values, so that the managers meet often. No object or list in it is empty. */
export function randomValue(schema, random: Random, field = "") {
  if (schema.type === "string") return field === "timeout" ? `${1 + random(3)}s` : `v${random(3)}`;
  if (schema.type === "integer") return random(3);
  if (schema.type === "array") {
    const key = keyOf(schema);
    const items = someNames(random).map((name) => (key ? { ...randomValue(schema.items, random), [key]: name } : name));
    return items.length > 0 ? items : undefined;
  }
  const entries = (schema.properties ? Object.keys(schema.properties).filter(() => random(2)) : someNames(random))
    .map((key) => [key, randomValue(schema.properties?.[key] ?? schema.additionalProperties, random, key)])
    .filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** What a client with this schema sees. An empty object counts as none, since hidden fields alone leave no parent. */
export function project(schema, value) {
  if (Array.isArray(value)) return value.map((item) => project(schema.items, item));
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([key, child]) => {
      const field = schema.properties?.[key] ?? schema.additionalProperties;
      return [key, field && project(field, child)];
    })
    .filter(([, child]) => child !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** What a client of the twin writes to make the same edit: the visible part as given, beside all that it left alone. */
export function overlay(schema, whole, edited) {
  if (Array.isArray(edited)) {
    const key = keyOf(schema);
    return key
      ? edited.map((item) =>
          overlay(
            schema.items,
            whole?.find((old) => old[key] === item[key]),
            item,
          ),
        )
      : edited;
  }
  if (!schema.properties) return edited;
  const hidden = Object.entries(whole ?? {}).filter(([key]) => !(key in schema.properties));
  const seen = Object.keys(schema.properties)
    .map((key) => [key, overlay(schema.properties[key], whole?.[key], edited?.[key])])
    .filter(([, child]) => child !== undefined);
  return hidden.length + seen.length > 0 ? Object.fromEntries([...hidden, ...seen]) : undefined;
}

export function mergePatch(before, after) {
  if (!isObject(before) || !isObject(after)) return after ?? null;
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
  );
  return Object.fromEntries(changed.map((key) => [key, mergePatch(before[key], after[key])]));
}

export function jsonPatch(before, after, path = "") {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (after === undefined) return [{ op: "remove", path }];
  if (!isObject(before) || !isObject(after)) return [{ op: "add", path, value: after }];
  return Object.keys({ ...before, ...after }).flatMap((key) => jsonPatch(before[key], after[key], `${path}/${key}`));
}
