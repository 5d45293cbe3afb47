import { type KubeObject, type ManagedFields, versionOf } from "../../compare/kube-object.ts";
import {
  type Field,
  fieldAt,
  fieldTree,
  isLeaf,
  readFieldSet,
  without,
  writeFieldSet,
} from "../../core/convert/admit/field-sets.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { Schema } from "../../core/crd/schema.ts";
import { isConversionError } from "../../core/errors.ts";
import type { Path } from "../../core/json/path.ts";
import { equal, isObject, type JsonObject, mapFields, withField } from "../../core/json/value.ts";
import { PRESERVED_PREFIX } from "../../core/rules/metadata.ts";

/** What translating needs to know of a kind. */
export interface Translation {
  readonly conversion: Conversion;
  /** The cluster's own, since its list types decide what a field is. */
  readonly schemas: ReadonlyMap<string, Schema>;
}

/** An object in a manager's version and in the one that its entry moves to. */
interface Sides {
  readonly from: string;
  readonly to: string;
  readonly source: Field;
  readonly target: Field;
}

function isPreserved([top, map, key]: Path): boolean {
  return top === "metadata" && map === "annotations" && String(key).startsWith(PRESERVED_PREFIX);
}

/** Where the declarative rules lead an owned field. Items that change their order or their kind are left to `byEffect`. */
function byRules({ conversion }: Translation, { from, to, target }: Sides, field: Field): Field[] {
  const { path } = field;
  if (isPreserved(path)) return [];
  const fixed = path[0] === "metadata" && (path.length < 3 || !["labels", "annotations"].includes(String(path[1])));
  const counterparts =
    fixed || from === to ? [{ path, codecs: [], oneWay: false }] : conversion.translate(from, to, path);
  return counterparts.flatMap(({ path, codecs, oneWay }) => {
    const found = oneWay ? undefined : fieldAt(target, path);
    if (!found) return [];
    // If only one version owns this collection as a whole, a claim on it means something else in the other.
    if (isLeaf(found) !== isLeaf(field)) return [];
    // Custom code and hooks may put something else at a path that the rules only copy.
    const replaced = typeof found.value !== "object" && codecs.length === 0 && !equal(found.value, field.value);
    return replaced ? [] : [found];
  });
}

/** The fields of `actual` that `all` has and `rest` lacks or has otherwise. */
function* affected(actual: Field, all: Field, rest: Field | undefined, ownsParents: boolean): Generator<Field> {
  for (const [element, field] of actual.children) {
    const [before, after] = [all.children.get(element), rest?.children.get(element)];
    if (!before || isPreserved(field.path) || (after && equal(before.value, after.value))) continue;
    if (!isLeaf(field)) {
      // An apply owns the items and map values that it makes, and an update every collection.
      if (!after && (ownsParents || !field.declared)) yield field;
      yield* affected(field, before, after, ownsParents);
    } else if (typeof field.value === "object" || equal(field.value, before.value)) yield field;
  }
}

/**
 * What changes in the other version when the owned fields are taken out. That follows codecs, custom functions and
 * hooks. A hidden field leads nowhere, since nobody owns our annotations.
 */
async function byEffect(
  { conversion, schemas }: Translation,
  { to, source, target }: Sides,
  owned: ReadonlySet<Field>,
  ownsParents: boolean,
): Promise<Field[]> {
  // Fields of the other version that these annotations hold belong to someone else, and would vanish with their parents.
  const annotations = source.children.get("f:metadata")?.children.get("f:annotations")?.children.values() ?? [];
  const foreign = [...annotations].filter((field) => isPreserved(field.path) && !owned.has(field));
  const ownable = [...owned].filter(({ path }) => path[0] !== "apiVersion" && path[0] !== "kind");
  const inputs = [foreign, [...foreign, ...ownable]].map((fields) => without(source, new Set(fields)) as JsonObject);
  const [all, rest] = (await conversion.convertAll(inputs, to)).map((object) =>
    fieldTree(schemas.get(to) as Schema, object),
  );
  // Taking the owned fields out may empty a collection that both versions have. That gives no claim on the collection.
  return [...affected(target, all as Field, rest, ownsParents)].filter(
    (field) => isLeaf(field) || field.keys || !fieldAt(source, field.path)?.children.size,
  );
}

async function translate(translation: Translation, sides: Sides, entry: ManagedFields): Promise<Field[]> {
  const owned = readFieldSet(sides.source, entry.fieldsV1);
  const traced = [...owned].map((field) => ({ field, found: byRules(translation, sides, field) }));
  const fields = traced.flatMap(({ found }) => found);
  if (sides.from === sides.to) return fields;
  const ownsParents = entry.operation !== "Apply";
  try {
    return [...fields, ...(await byEffect(translation, sides, owned, ownsParents))];
  } catch (error) {
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    // The author's code fails on a partial object. The manager then shares every field that differs between the versions.
    const untraced = traced.some(({ field, found }) => isLeaf(field) && found.length === 0);
    if (!untraced) return fields;
    const sections = new Set([...owned].map(({ path }) => path[0]));
    const differing = [...affected(sides.target, sides.target, sides.source, ownsParents)];
    return [...fields, ...differing.filter(({ path }) => sections.has(path[0]))];
  }
}

/**
 * The entries with those that `isGone` picks moved to the object's own version, each owning there what it owned.
 * Entries that the server would then take for one are merged. An entry of a version that the function cannot reach
 * keeps the paths that still exist.
 */
export async function moveManagers(
  translation: Translation,
  object: KubeObject,
  entries: readonly ManagedFields[],
  isGone: (version: string) => boolean,
): Promise<ManagedFields[]> {
  const { conversion, schemas } = translation;
  const to = versionOf(object);
  const bare = withField(object, "metadata", withField(object.metadata, "managedFields", undefined));
  const target = fieldTree(schemas.get(to) as Schema, bare);
  const sides = new Map<string, Sides>();
  for (const from of new Set(entries.map(versionOf).filter(isGone))) {
    if (conversion.versions.includes(from) && conversion.route(to, from) && conversion.route(from, to)) {
      const source = fieldTree(schemas.get(from) ?? conversion.schema(from), await conversion.convertAsync(bare, from));
      sides.set(from, { from, to, source, target });
    } else sides.set(from, { from: to, to, source: target, target });
  }

  const merged = new Map<string, ManagedFields>();
  for (const entry of entries) {
    const side = sides.get(versionOf(entry));
    const fieldsV1 = side && writeFieldSet(target, new Set(await translate(translation, side, entry)));
    const moved = fieldsV1 ? ({ ...entry, apiVersion: object.apiVersion, fieldsV1 } as ManagedFields) : entry;
    const key = JSON.stringify([moved.manager, moved.operation, moved.subresource, moved.apiVersion]);
    const twin = merged.get(key);
    const later = twin && (twin.time ?? "") > (moved.time ?? "") ? twin : moved;
    merged.set(
      key,
      twin ? ({ ...later, fieldsV1: union(twin.fieldsV1 ?? {}, moved.fieldsV1 ?? {}) } as ManagedFields) : moved,
    );
  }
  return [...merged.values()].filter(({ fieldsV1 }) => Object.keys(fieldsV1 ?? {}).length > 0);
}

function union(a: JsonObject, b: JsonObject): JsonObject {
  const spelledOut = (set: JsonObject): JsonObject => (Object.keys(set).length === 0 ? { ".": {} } : set);
  const shared = mapFields(a, (left, element) => {
    const right = b[element];
    return isObject(left) && isObject(right) && !equal(left, right) ? union(spelledOut(left), spelledOut(right)) : left;
  });
  return { ...b, ...shared };
}
