import { conform } from "../crd/conform.ts";
import { hasDefaults, withoutDefaults } from "../crd/defaults.ts";
import { ANY, type Schema, schemaAt, walkSchema } from "../crd/schema.ts";
import { asPattern, formatPath, ITEM, type Path, samePath, startsWith, withoutSelectors } from "../json/path.ts";
import { updateAt } from "../json/tree.ts";
import { equal, getOwn, isEmptyObject, isObject, type Json, type JsonObject, withField } from "../json/value.ts";
import type { Side, UnionHint, VersionHints } from "../mapping/table.ts";
import type { Counterpart } from "../mapping/translate.ts";
import { translate } from "../mapping/translate.ts";
import type { Direction } from "../preserve/direction.ts";
import type { CodecDefinition } from "../rules/codecs/definition.ts";
import { keyPath } from "../rules/resolve-path.ts";

// What one version's schema and rules imply for another. A route is the directions that lead from one to the other.

type ListKey = VersionHints["listKeys"][number];

export function translateAlong(route: readonly Direction[], path: Path): Counterpart[] {
  let found: Counterpart[] = [{ path, exact: true, codecs: [], oneWay: false }];
  for (const { table } of route) {
    found = found.flatMap((earlier) =>
      translate(table, earlier.path).map((next) => ({
        // Index 0 comes from a singleton, and stands for its item as `[]` does.
        path: earlier.path.includes(0) ? next.path : next.path.map((step) => (step === 0 ? ITEM : step)),
        exact: earlier.exact && next.exact,
        codecs: [...earlier.codecs, ...next.codecs],
        oneWay: earlier.oneWay || next.oneWay,
      })),
    );
  }
  return found;
}

/** The place that holds the same field at the end of the route, if one does. */
export function sameField(route: readonly Direction[], path: Path): Counterpart | undefined {
  const found = translateAlong(route, path).find(({ exact, oneWay }) => exact && !oneWay);
  return found && { ...found, path: asPattern(found.path) };
}

/** The object's counterpart, and the names there of those fields that stay directly inside it. */
function carryFields(
  route: readonly Direction[],
  object: Path,
  fields: readonly string[],
): { path: Path; fields: string[] } | undefined {
  const path = sameField(route, object)?.path;
  if (path === undefined) return undefined;
  const names = fields.map((field) => sameField(route, [...object, field])?.path);
  return {
    path,
    fields: names.flatMap((name) => (name && samePath(name.slice(0, -1), path) ? [String(name.at(-1))] : [])),
  };
}

/** A list's counterpart and its key there, if all of the key's fields stay inside the item. */
function carryKey(route: readonly Direction[], schema: Schema, { path, fields }: ListKey): ListKey[] {
  const list = schemaAt(schema, path) as Schema;
  const found = fields.map((field) => sameField(route, [...path, ITEM, ...keyPath(list, field)])?.path ?? []);
  // A rule may nest the item in its counterpart, or lift it out.
  const counterpart = sameField(route, path)?.path;
  const item = counterpart && [...counterpart, ITEM];
  const inside = found.map((key) => (item && startsWith(key, item) ? key.slice(item.length) : []));
  if (!counterpart || inside.some((key) => key.length === 0 || key.some((step) => typeof step !== "string"))) return [];
  return [{ path: counterpart, fields: inside.map((key) => (key.length === 1 ? String(key[0]) : formatPath(key))) }];
}

/** The union as the route's last version spells it; undefined if that lacks the discriminator beside the members. */
function carryUnion(route: readonly Direction[], { path, discriminator, members }: UnionHint): UnionHint | undefined {
  const carried = carryFields(route, path, [discriminator]);
  if (carried?.fields[0] === undefined) return undefined;
  const { path: tagPath, codecs } = sameField(route, [...path, discriminator]) as Counterpart;
  const schema = schemaAt(route.at(-1)?.table.target.schema ?? ANY, tagPath) ?? ANY;
  return {
    path: withoutSelectors(carried.path),
    discriminator: carried.fields[0],
    members: members.flatMap((member) => {
      const [field] = carryFields(route, path, [member.field])?.fields ?? [];
      // A value that this version cannot express is none that its clients can set.
      return field === undefined ? [] : { field, value: throughCodecs(codecs, member.value, schema) ?? null };
    }),
  };
}

/** An author's codec that refuses a value fails the objects that hold it, and no others. */
export function throughCodecs(
  codecs: readonly CodecDefinition[],
  start: Json | undefined,
  target: Schema,
): Json | undefined {
  try {
    return conform(
      target,
      codecs.reduce((value, codec) => (value === undefined ? value : codec.up(value, target)), start),
    );
  } catch {
    return undefined;
  }
}

/** What the rules on a version say, and the list keys of its schema, spelled as at the end of the route. */
export function carryHints(schema: Schema, sides: readonly Side[], route: readonly Direction[]): VersionHints {
  const keyed = sides.flatMap(({ listKeys }) => listKeys);
  walkSchema(schema, ({ keys, type }, path) => {
    if (keys) keyed.push({ path, fields: keys });
    return type === "object" || type === "array";
  });
  const unions = sides.flatMap((side) => side.unions).map((union) => ({ union, carried: carryUnion(route, union) }));
  // Without a discriminator, the members of a union still exclude each other.
  const bareUnions = unions
    .filter(({ carried }) => carried === undefined)
    .map(({ union }) => ({ path: union.path, fields: union.members.map(({ field }) => field) }));
  return {
    listKeys: keyed.flatMap((key) => carryKey(route, schema, key)),
    unions: unions.flatMap(({ carried }) => carried ?? []),
    exclusive: [...sides.flatMap(({ exclusive }) => exclusive), ...bareUnions]
      .flatMap(({ path, fields }) => carryFields(route, path, fields) ?? [])
      .filter(({ fields }) => fields.length > 1),
    keep: sides
      .flatMap(({ keep }) => keep)
      .flatMap((path) => (sameField(route, path) ? [sameField(route, path)?.path as Path] : [])),
  };
}

interface CarriedDefault {
  readonly path: Path;
  readonly value: Json;
  /** Whether its parent here may exist only to hold it, because there it has another. */
  readonly lifted: boolean;
}

/** The defaults of the route's first version, as values of its last one. */
function carryDefaults(route: readonly Direction[], last: Schema): CarriedDefault[] {
  const carried: CarriedDefault[] = [];
  walkSchema(route[0]?.table.source.schema, (node, path) => {
    const found = node.default === undefined ? undefined : sameField(route, path);
    const schema = found && schemaAt(last, found.path);
    if (found && schema && typeof found.path.at(-1) === "string") {
      const value = throughCodecs(found.codecs, node.default, schema);
      const lifted = !samePath(sameField(route, path.slice(0, -1))?.path ?? [], found.path.slice(0, -1));
      if (value !== undefined && !equal(value, schema.default)) carried.push({ path: found.path, value, lifted });
    }
    return hasDefaults(node);
  });
  return carried;
}

function removeIf(root: Json, path: Path, test: (value: Json | undefined) => boolean): Json {
  const key = path.at(-1) as string;
  return updateAt(root, path.slice(0, -1), (parent) =>
    isObject(parent) && test(getOwn(parent, key)) ? withField(parent, key, undefined) : parent,
  );
}

/**
 * Removes what an API server may have defaulted: in this version, or in one beyond it through which the object has been
 * stored since. `inbound` holds the route from each of those.
 */
export function defaultsRemover(
  schema: Schema,
  inbound: readonly (readonly Direction[])[],
): (object: JsonObject) => JsonObject {
  const carried = inbound
    .flatMap((route) => carryDefaults(route, schema))
    .sort((a, b) => b.path.length - a.path.length);
  return (object) => {
    let rest: Json = withoutDefaults(schema, object);
    for (const { path, value, lifted } of carried) {
      rest = removeIf(rest, path, (found) => equal(found, value));
      for (let depth = path.length - 1; lifted && depth > 1 && typeof path[depth - 1] === "string"; depth--) {
        rest = removeIf(rest, path.slice(0, depth), isEmptyObject);
      }
    }
    return rest as JsonObject;
  };
}
