import { withDefaults } from "../core/crd/defaults.ts";
import { ANY_SHAPE, childShape, GOVERNED, type Shape } from "../core/crd/openapi.ts";
import type { Schema } from "../core/crd/schema.ts";
import { hasDuplicates } from "../core/crd/validation/keywords.ts";
import { formatPath, type Path, type Step } from "../core/json/path.ts";
import { stringifyJson } from "../core/json/text.ts";
import { getAt, putAt, stepInto } from "../core/json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { PRESERVED_PREFIX } from "../core/rules/metadata.ts";
import { rewritesOfGoClient } from "./go-client.ts";
import type { Random } from "./random.ts";
import { drawKey, drawValue } from "./values.ts";

/** One thing that a client, or the API server, does to an object. `add` inserts a list item at its index. */
export type Edit =
  | { readonly op: "set" | "add"; readonly path: Path; readonly value: Json }
  | { readonly op: "delete"; readonly path: Path }
  | { readonly op: "reorder"; readonly path: Path; readonly to: number }
  | { readonly op: "defaults" };

export function describeEdit(edit: Edit): string {
  if (edit.op === "defaults") return "the server applies its defaults";
  const place = formatPath(edit.path);
  if (edit.op === "delete") return `delete ${place}`;
  if (edit.op === "reorder") return `move ${place} to index ${edit.to}`;
  return edit.op === "set"
    ? `set ${place} to ${stringifyJson(edit.value)}`
    : `insert ${place}: ${stringifyJson(edit.value)}`;
}

/** The edited copy; the same object if it has no such place. */
export function applyEdit(object: JsonObject, edit: Edit, schema: Schema): JsonObject {
  if (edit.op === "defaults") return withDefaults(schema, object) as JsonObject;
  const parentPath = edit.path.slice(0, -1);
  const parent = getAt(object, parentPath);
  const step = edit.path.at(-1) as Step;
  let changed: Json | undefined;
  if (typeof step === "string" ? !isObject(parent) : !Array.isArray(parent)) return object;
  if (edit.op === "add") changed = (parent as Json[]).toSpliced(step as number, 0, edit.value);
  else if (edit.op === "set" && typeof step === "string") changed = putAt(parent, [step], edit.value);
  else if (stepInto(parent, step) === undefined) return object;
  else if (edit.op === "reorder") {
    changed = (parent as Json[]).toSpliced(step as number, 1).toSpliced(edit.to, 0, stepInto(parent, step) as Json);
  } else changed = putAt(parent, [step], edit.op === "set" ? edit.value : undefined);
  // The API server never sends empty labels or annotations.
  const emptied = parentPath[0] === "metadata" && equal(changed, {});
  return putAt(object, parentPath, emptied ? undefined : changed) as JsonObject;
}

/** A value that an edit may change, or the root. An object has many, and only the one that is picked needs its path. */
interface Editable {
  readonly shape: Shape;
  readonly value: Json;
  readonly within?: Editable;
  readonly step?: Step;
}

function pathOf({ within, step }: Editable): Path {
  return within ? [...pathOf(within), step as Step] : [];
}

function eachChild(within: Editable, visit: (child: Editable) => void): void {
  const { shape: parent, value: container } = within;
  const enter = (step: Step, value: Json): void => {
    const shape = childShape(parent, step);
    if (shape) visit({ shape, value, within, step });
  };
  if (Array.isArray(container)) for (const [index, item] of container.entries()) enter(index, item);
  else if (isObject(container)) for (const key in container) enter(key, container[key] as Json);
}

function editablePlaces(root: Editable): Editable[] {
  const places: Editable[] = [];
  const add = (place: Editable): void => {
    places.push(place);
    if (typeof place.value === "object") eachChild(place, add);
  };
  // Of metadata, a client edits only its own labels and annotations.
  const addUnlessOurs = (entry: Editable): void => {
    if (!String(entry.step).startsWith(PRESERVED_PREFIX)) places.push(entry);
  };
  eachChild(root, (part) => {
    if (part.step === "metadata") eachChild(part, (map) => eachChild(map, addUnlessOurs));
    else if (!GOVERNED.includes(part.step as Step)) add(part);
  });
  return places;
}

export interface EditOptions {
  readonly random: Random;
  readonly shape: Shape;
  readonly schema: Schema;
  /** Whether an edit may delete what is required. */
  readonly partial: boolean;
  /** Names that an added field should often have: beside a hidden field, an addition matters most. */
  readonly names?: () => ReadonlySet<string>;
}

function drawAddition(place: Editable, { random, partial, names }: EditOptions): Edit | undefined {
  const [{ shape, value }, path] = [place, pathOf(place)];
  const draw = { random, partial, budget: random.below(3) };
  if (Array.isArray(value)) {
    const item =
      value.length > 0 && random.chance(0.25) ? random.pick(value) : drawValue(shape.items ?? ANY_SHAPE, draw);
    return { op: "add", path: [...path, random.below(value.length + 1)], value: item };
  }
  const absent = shape.names.filter(
    (name) => getOwn(value, name) === undefined && (path.length || name !== "metadata"),
  );
  const likely = absent.filter((name) => names?.().has(name));
  const choices = likely.length > 0 && random.chance(0.5) ? likely : absent;
  if (choices.length === 0 && (path.length === 0 || shape.values === undefined)) return undefined;
  const key = choices.length > 0 ? random.pick(choices) : drawKey(shape, random);
  return { op: "set", path: [...path, key], value: drawValue(childShape(shape, key) ?? ANY_SHAPE, draw) };
}

function drawEdit(place: Editable, options: EditOptions): Edit | undefined {
  const { random, partial } = options;
  const [{ value, within, step }, path] = [place, pathOf(place)];
  const container = typeof value === "object" && value !== null;
  if (Array.isArray(value) && value.length > 1 && random.chance(0.6)) {
    return { op: "reorder", path: [...path, random.below(value.length)], to: random.below(value.length) };
  }
  if (step === undefined || (container && random.chance(0.5))) return drawAddition(place, options);
  if (random.chance(container ? 0.7 : 0.4) && (partial || !within?.shape.required.includes(step as string))) {
    return { op: "delete", path };
  }
  if (container && random.chance(0.4)) return { op: "set", path, value: Array.isArray(value) ? [] : {} };
  return { op: "set", path, value: drawValue(place.shape, { random, partial, budget: random.below(3) }) };
}

/** Whether a set or a list map on the way to the edit now has two items of one identity, which no server accepts. */
function collides(shape: Shape | undefined, value: Json | undefined, path: Path): boolean {
  const [step, ...rest] = path;
  if (shape === undefined || step === undefined) return false;
  if (Array.isArray(value) && hasDuplicates(shape, value)) return true;
  return collides(childShape(shape, step), stepInto(value, step), rest);
}

function drawGoEdits(object: JsonObject, { shape, random }: EditOptions): Edit[] {
  return ["spec", "status"]
    .flatMap((part) => [...rewritesOfGoClient(childShape(shape, part) ?? ANY_SHAPE, object[part], [part], random)])
    .map(({ path, value }) => (value === undefined ? { op: "delete", path } : { op: "set", path, value }));
}

/**
 * One to three edits, each of which changes the object. Now and then a Go client makes them, or only writes the object back,
 * and often the server's defaults follow.
 */
export function drawEdits(original: JsonObject, options: EditOptions): Edit[] {
  const { random, shape, schema } = options;
  const edits: Edit[] = [];
  const onlyDefaults = random.chance(0.1) && !equal(withDefaults(schema, original), original);
  let object = original;
  for (const edit of !onlyDefaults && random.chance(0.15) ? drawGoEdits(original, options) : []) {
    const edited = applyEdit(object, edit, schema);
    if ("path" in edit && collides(shape, edited, edit.path)) continue;
    edits.push(edit);
    object = edited;
  }
  const wanted = onlyDefaults ? 0 : edits.length + random.pick(edits.length > 0 ? [0, 1] : [1, 1, 1, 1, 2, 3]);
  let places: Editable[] | undefined;
  for (let tries = 0; edits.length < wanted && tries < 12; tries++) {
    const root: Editable = { shape, value: object };
    places ??= editablePlaces(root);
    const edit = drawEdit(places[random.below(places.length + 1)] ?? root, options);
    if (edit === undefined || edit.op === "defaults") continue;
    const edited = applyEdit(object, edit, schema);
    if (equal(edited, object) || collides(shape, edited, edit.path)) continue;
    edits.push(edit);
    object = edited;
    places = undefined;
  }
  return onlyDefaults || random.chance(0.3) ? [...edits, { op: "defaults" }] : edits;
}
