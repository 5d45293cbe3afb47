import type { CrdManifest } from "../../core/crd/manifest.ts";
import { ANY_SHAPE, GOVERNED, propertiesOf, readRoot, type Shape } from "../../core/crd/openapi.ts";
import type { SchemaType } from "../../core/crd/schema.ts";
import { formatPath, ITEM, type Path, VALUE } from "../../core/json/path.ts";
import { type JsonObject, mapFields } from "../../core/json/value.ts";

/** One place in a version's schema, with the descriptions and validation that the core's compact schemas leave out. */
export interface Field {
  readonly path: Path;
  /** The path as a rule spells it. */
  readonly text: string;
  /** Its own name, or for an item or a map value that of its collection. */
  readonly name: string;
  readonly type: SchemaType;
  readonly description: string;
  readonly schema: JsonObject;
  /** The strings of its enum. */
  readonly choices: readonly string[];
  readonly required: readonly string[];
  /** The keys of a list map. */
  readonly keys: readonly string[];
  readonly children: ReadonlyMap<string, Field>;
  readonly items?: Field;
  /** The values of a map. */
  readonly values?: Field;
  /** Whether it keeps fields that its schema does not name. */
  readonly open: boolean;
}

function withoutGoverned(resource: JsonObject): JsonObject {
  const properties = mapFields(propertiesOf(resource), (node, key) => (GOVERNED.includes(key) ? undefined : node));
  return { ...resource, properties };
}

function toField(shape: Shape, path: Path, name: string): Field {
  const { node, type, properties, items, values, required, keys = [] } = shape;
  return {
    path,
    text: formatPath(path),
    name,
    type,
    description: typeof node.description === "string" ? node.description : "",
    schema: node,
    choices: shape.enum?.filter((value) => typeof value === "string") ?? [],
    required,
    keys,
    children: new Map([...properties].map(([key, child]) => [key, toField(child, [...path, key], key)])),
    items: items && toField(items, [...path, ITEM], name),
    values: values && values !== ANY_SHAPE ? toField(values, [...path, VALUE], name) : undefined,
    open: type === "any" || values === ANY_SHAPE,
  };
}

/** The root of each version, less the fields that the API server governs. */
export function readVersions(manifest: CrdManifest): Map<string, Field> {
  const read = (root: JsonObject): Field => toField(readRoot(withoutGoverned(root), withoutGoverned), [], "");
  return new Map(manifest.spec.versions.map(({ name, schema }) => [name, read(schema.openAPIV3Schema)]));
}

export function fieldAt(root: Field, path: Path): Field | undefined {
  let field: Field | undefined = root;
  for (const step of path) {
    field = step === ITEM ? field?.items : step === VALUE ? field?.values : field?.children.get(String(step));
  }
  return field;
}

export function isScalar(field: Field): boolean {
  return field.type !== "object" && field.type !== "array" && field.type !== "any";
}

/** The named fields of an object, or of the objects that a list or a map holds. */
export function members(field: Field): ReadonlyMap<string, Field> {
  const inner = field.items ?? field.values;
  return inner ? members(inner) : field.children;
}

/** The field and all that lie below it without a list or a map in between. */
export function withDescendants(field: Field): Field[] {
  return [field, ...[...field.children.values()].flatMap(withDescendants)];
}

/** Whether values of one can be copied to the other without a codec. */
export function copies(a: Field, b: Field): boolean {
  if (a.type === "any" || b.type === "any") return true;
  if (a.items && b.items) return copies(a.items, b.items);
  if (a.values && b.values) return copies(a.values, b.values);
  const both = (...types: SchemaType[]): boolean => types.includes(a.type) && types.includes(b.type);
  return (
    a.type === b.type ||
    both("integer", "number") ||
    both("integer", "int-or-string") ||
    both("string", "int-or-string")
  );
}

export function describeType(field: Field): string {
  if (field.items) return `list of ${describeType(field.items)}`;
  return field.values ? `map of ${describeType(field.values)}` : field.type;
}
