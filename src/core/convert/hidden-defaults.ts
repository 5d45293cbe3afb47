import { hasDefaults, withDefaults } from "../crd/defaults.ts";
import { type Schema, schemaAt, walkSchema } from "../crd/schema.ts";
import { differences } from "../json/diff.ts";
import { matchesPrefix, type Path } from "../json/path.ts";
import { eachLeaf, removeAt, updatePlaces } from "../json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject, withField } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import { type Direction, type Steps, tryDirection } from "../preserve/direction.ts";
import type { SourcePlace } from "../preserve/source-node.ts";
import { isTwoWay } from "../rules/effects.ts";
import { translateAlong } from "./cross-version.ts";
import { Claims, type Manager, managersOf } from "./field-managers.ts";
import type { Model } from "./model.ts";

// A hidden value that equals its default is no information. For a cluster, it is left out before a conversion and supplied
// after the conversion back. So no client sees an annotation only because another version has a default, and each reads
// the defaults of its own version. What a field manager claims is kept exactly, or server-side apply could not prune it.

type Route = readonly Direction[];

/** The default of a field that the other end of a route cannot hold. */
interface HiddenDefault {
  readonly path: Path;
  readonly schema: Schema;
  /** With the defaults of its own fields. */
  readonly value: Json;
  /**
   * Whether its parent is hidden too. Such a default is stored like any value. Otherwise the emptied parent would get an
   * annotation under another name, and server-side apply, which compares annotations by name, would prune the parent.
   */
  readonly inHiddenParent: boolean;
}

const knownDefaults = new WeakMap<Route, HiddenDefault[]>();

function carriesPartOf(route: Route, parent: Path): boolean {
  let carries = parent.length < 2 || route.some(({ table }) => table.opaque);
  const visit = (_: Schema, path: Path): boolean => {
    carries ||= translateAlong(route, path).length > 0;
    return !carries;
  };
  walkSchema(schemaAt((route[0] as Direction).table.source.schema, parent), visit, parent);
  return carries;
}

/** The defaults of the route's first version that the rules carry no part of, the outermost first. */
function hiddenDefaults(route: Route): HiddenDefault[] {
  const known = knownDefaults.get(route);
  if (known) return known;
  const found: HiddenDefault[] = [];
  const source = route.every(({ reverse }) => reverse) ? route[0]?.table.source : undefined;
  walkSchema(source?.schema, (schema, path) => {
    if (source?.consumed.some((consumed) => matchesPrefix(path, consumed))) return false;
    if (schema.default !== undefined && typeof path.at(-1) === "string") {
      const value = withDefaults(schema, schema.default);
      const parts = [path];
      eachLeaf(value, (_, below) => parts.push([...path, ...below]));
      if (parts.every((part) => translateAlong(route, part).length === 0)) {
        found.push({ path, schema, value, inHiddenParent: !carriesPartOf(route, path.slice(0, -1)) });
      }
    }
    return hasDefaults(schema);
  });
  knownDefaults.set(route, found);
  return found;
}

/** Whether a link may read or write a field that has no counterpart. */
function reachesHiddenFields({ table }: Direction): boolean {
  const { opaque, source, target, pairs } = table;
  const sides = [source, target];
  return (
    opaque ||
    sides.some(({ fills, derived, unions }) => fills.length + derived.length + unions.length > 0) ||
    !pairs.every(isTwoWay)
  );
}

function* runRoute(route: Route, start: JsonObject | undefined): Steps<JsonObject | undefined> {
  let object = start;
  for (const direction of route) object &&= yield* tryDirection(direction, object);
  return object;
}

/**
 * Leaves out or supplies defaults, with `change`. Code, fills and unions may carry a field that the moves do not, so on such
 * a route only those defaults are changed that do not come back, and only if the other version does not notice.
 */
function* changeDefaults(
  route: Route,
  object: JsonObject,
  change: (object: JsonObject, hidden: HiddenDefault) => JsonObject,
): Steps<JsonObject> {
  const changed = hiddenDefaults(route).reduce(change, object);
  if (changed === object || !route.some(reachesHiddenFields)) return changed;
  const there = (start: JsonObject): Steps<JsonObject | undefined> =>
    runRoute(route, withDefaults(route[0]?.table.source.schema, start) as JsonObject);
  const back = yield* runRoute(route.map(({ reverse }) => reverse as Direction).reverse(), yield* there(object));
  if (back === undefined) return object;
  const unrelated = hiddenDefaults(route).filter(({ path }) => removeAt(back, [path]) === back);
  const result = unrelated.reduce(change, object);
  if (result === object) return object;
  const [before, after] = [yield* runRoute(route, object), yield* runRoute(route, result)];
  // A parent that holds only hidden fields is absent in the other version, and an empty one is there.
  const unnoticed = differences(before, after, "byIndex").every((one) => [one.before, one.after].every(holdsNothing));
  return unnoticed && after !== undefined ? result : object;
}

function holdsNothing(value: Json | undefined): boolean {
  return value === undefined || (isObject(value) && Object.values(value).every(holdsNothing));
}

/** Sets the field of a default, wherever its parent exists, to what `change` makes of its value. */
function changeField(
  object: JsonObject,
  { path }: HiddenDefault,
  change: (value: Json | undefined, indexed: Path) => Json | undefined,
): JsonObject {
  const key = path.at(-1) as string;
  return updatePlaces(object, path.slice(0, -1), (parent, indexed) => {
    if (!isObject(parent)) return parent;
    const value = change(getOwn(parent, key), [...indexed, key]);
    return value === getOwn(parent, key) ? parent : withField(parent, key, value);
  }) as JsonObject;
}

function isAtomic({ node: { schema } }: SourcePlace): boolean {
  return schema.atomic === true || (schema.type === "array" && !schema.keys);
}

/** Gives the managers that claim a field, or the atomic value around it, and whose version can hold that field. */
function claimsIn(model: Model, route: Route, object: JsonObject): (indexed: Path, around: boolean) => Manager[] {
  const direction = route[0] as Direction;
  const claims = lazy(() => new Claims(model, direction, managersOf(model, object)));
  return (indexed, around) => {
    if (getOwn(object.metadata, "managedFields") === undefined) return [];
    const places = direction.root.placesTo(indexed);
    const field = places.at(-1) as SourcePlace;
    const owned = (around && places.find(isAtomic)) || field;
    return claims()
      .at(owned, object)
      .filter((manager) => claims().spelling(field.node, manager));
  };
}

/** An object that is about to take this route, less the defaults that would be hidden and that nobody claims. */
export function leaveOutDefaults(model: Model, route: Route, source: JsonObject): Steps<JsonObject> {
  const claimants = claimsIn(model, route, source);
  // An update of status claims every default there, so only an apply's claim says that the value was chosen.
  const isChosen = (indexed: Path): boolean =>
    claimants(indexed, true).some(({ applies }) => applies || indexed[0] !== "status");
  return changeDefaults(route, source, (object, hidden) =>
    hidden.inHiddenParent
      ? object
      : changeField(object, hidden, (value, indexed) =>
          value !== undefined && equal(withDefaults(hidden.schema, value), hidden.value) && !isChosen(indexed)
            ? undefined
            : value,
        ),
  );
}

/** An object that has taken this route, with the defaults that its source could not hold. An apply may be pruning one. */
export function* supplyDefaults(model: Model, route: Route, result: JsonObject): Steps<JsonObject> {
  const [first, last] = [route[0], route.at(-1)] as [Direction, Direction];
  const back = route.every(({ reverse }) => reverse) ? model.route(last.to, first.from) : undefined;
  if (back === undefined) return result;
  const claimants = claimsIn(model, back, result);
  return yield* changeDefaults(back, result, (object, hidden) =>
    changeField(object, hidden, (value, indexed) =>
      value === undefined && !claimants(indexed, false).some(({ applies }) => applies) ? hidden.value : value,
    ),
  );
}
