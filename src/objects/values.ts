import { ANY_SHAPE, childShape, type Shape } from "../core/crd/openapi.ts";
import { brokenKeyword, itemIdentity } from "../core/crd/validation/keywords.ts";
import { ITEM, type Step, VALUE } from "../core/json/path.ts";
import { clone, getOwn, isObject, type Json, type JsonObject, setOwn } from "../core/json/value.ts";
import type { Random } from "./random.ts";
import { MAP_KEYS, QUALIFIED_KEYS } from "./samples.ts";
import { isSafe, scalarPool } from "./scalars.ts";
import { hasQualifiedKeys, toShape } from "./shape.ts";

function merge(node: Json | undefined, branch: Json | undefined): JsonObject {
  const merged: JsonObject = isObject(node) ? { ...node } : {};
  for (const [keyword, value] of Object.entries(isObject(branch) ? branch : {})) {
    if (keyword === "required" && Array.isArray(merged.required) && Array.isArray(value)) {
      merged.required = [...new Set([...merged.required, ...value])];
    } else if (keyword === "properties" && isObject(value)) {
      const fields = isObject(merged.properties) ? { ...merged.properties } : {};
      for (const [name, field] of Object.entries(value)) {
        if (Object.hasOwn(fields, name)) setOwn(fields, name, merge(getOwn(fields, name), field));
      }
      merged.properties = fields;
    } else setOwn(merged, keyword, keyword === "items" ? merge(merged.items, value) : value);
  }
  return merged;
}

const knownVariants = new WeakMap<Shape, readonly Shape[]>();

/** The shape with each branch of its `anyOf` or `oneOf` merged in. A value of one is likely to satisfy the whole. */
function variantsOf(shape: Shape): readonly Shape[] {
  let variants = knownVariants.get(shape);
  if (variants === undefined) {
    const { allOf, anyOf, oneOf, not: _, ...plain } = shape.node;
    const base = (Array.isArray(allOf) ? allOf : []).reduce<JsonObject>(merge, plain);
    const branches = [anyOf, oneOf].flatMap((list) => (Array.isArray(list) ? list : []));
    variants = (branches.length > 0 ? branches : [{}]).map((branch) => toShape(merge(base, branch)));
    knownVariants.set(shape, variants);
  }
  return variants;
}

/** The places that one value should reach, as a tree. Everything else appears only while the budget lasts. */
export interface Aim {
  readonly below: Map<Step, Aim>;
  examples?: readonly Json[];
}

/** The state of making one value. */
export interface Draw {
  readonly random: Random;
  readonly partial: boolean;
  /** How many more optional fields and items may be added. */
  budget: number;
}

const OPEN_OBJECT = toShape({ type: "object", additionalProperties: true });
const OPEN_LIST = toShape({ type: "array" });
const LIST_LENGTHS = [0, 1, 1, 1, 2, 2, 3, 3];
const TRIES = 30;

export function drawKey(shape: Shape, random: Random): string {
  return random.pick(hasQualifiedKeys(shape) ? QUALIFIED_KEYS : MAP_KEYS);
}

function drawObject(shape: Shape, draw: Draw, aim: Aim | undefined): JsonObject {
  const { random, partial } = draw;
  const object: JsonObject = {};
  let size = 0;
  const add = (key: string, inner: Aim | undefined): void => {
    const child = childShape(shape, key);
    if (child === undefined || Object.hasOwn(object, key)) return;
    setOwn(object, key, drawValue(child, draw, inner));
    size++;
  };
  const addAny = (): void => {
    const declared = shape.names.length > 0 && (shape.values === undefined || random.chance(0.7));
    const key = declared ? random.pick(shape.names) : drawKey(shape, random);
    if (size < shape.most) add(key, aim?.below.get(declared ? key : VALUE));
  };
  for (const key of shape.required) if (!partial || random.chance(0.5)) add(key, aim?.below.get(key));
  for (const [step, inner] of aim?.below ?? []) {
    if (step === ITEM || size >= shape.most || random.chance(0.06)) continue;
    add(typeof step === "string" ? step : drawKey(shape, random), inner);
  }
  if (shape.names.length === 0 && shape.values === undefined) return object;
  // Often add a sibling: a parent that holds only hidden fields is restored differently from one with a visible field.
  if (aim && random.chance(0.35)) addAny();
  for (; draw.budget > 0 && random.chance(0.5); draw.budget--) addAny();
  const least = partial && !hasQualifiedKeys(shape) ? 0 : shape.least;
  for (let tries = 0; size < least && tries < TRIES + 4 * least; tries++) {
    if (shape.values && tries > 8) add(`key${tries}`, undefined);
    else addAny();
  }
  return object;
}

/** The same item again, or nearly: telling such copies apart is the hard part of lists without keys. */
function drawNearCopy(items: Shape, model: Json, draw: Draw, aim: Aim | undefined): Json {
  const copy = clone(model);
  const other = drawValue(items, draw, aim);
  if (!isObject(copy) || !isObject(other) || items.logical) return copy;
  for (const [key, value] of Object.entries(other)) {
    const varied = aim?.below.has(key) ? draw.random.chance(0.8) : draw.random.chance(0.1);
    if (varied && Object.keys(copy).length < items.most) setOwn(copy, key, value);
  }
  return copy;
}

function drawList(shape: Shape, draw: Draw, aim: Aim | undefined): Json[] {
  const { random } = draw;
  const items = shape.items ?? ANY_SHAPE;
  const inner = aim?.below.get(ITEM);
  const least = draw.partial ? 0 : shape.least;
  // Lists within lists would multiply, so a long one uses up the budget of those inside it.
  let length = draw.budget > 0 || (aim && random.chance(0.3)) ? random.pick(LIST_LENGTHS) : random.below(2);
  if (inner && length === 0 && random.chance(0.85)) length = 1;
  length = Math.min(Math.max(length, least), shape.most);
  draw.budget -= length;
  const seen = shape.keys || shape.set ? new Set<string>() : undefined;
  const list: Json[] = [];
  for (let tries = 0; list.length < length && (tries <= length || list.length < least); tries++) {
    if (tries > TRIES * length) break;
    const nearCopy = list.length > 0 && !seen && random.chance(0.3);
    const item = nearCopy ? drawNearCopy(items, random.pick(list), draw, inner) : drawValue(items, draw, inner);
    if (seen && length > 1 && seen.size === seen.add(itemIdentity(shape, item)).size) continue;
    list.push(item);
  }
  return list;
}

function drawLogical(shape: Shape, draw: Draw, aim: Aim | undefined): Json {
  let value: Json = null;
  for (let tries = 0; tries < TRIES; tries++) {
    // An optional field may satisfy a second branch of a `oneOf`, so later tries have no aim and few optional fields.
    const variant = draw.random.pick(variantsOf(shape));
    value = tries < 3 ? drawValue(variant, draw, aim) : drawValue(variant, { ...draw, budget: tries % 3 });
    if (value === null || (draw.partial && typeof value === "object") || !brokenKeyword(shape.node, value)) break;
  }
  return value;
}

function drawScalar(shape: Shape, random: Random): Json {
  const value = random.pick(scalarPool(shape));
  if (shape.enum || !random.chance(0.04) || shape.node.pattern !== undefined) return clone(value);
  const fresh = typeof value === "string" ? `w${random.below(1e6)}` : random.below(10 ** (1 + random.below(5)));
  return isSafe(shape, fresh) ? fresh : value;
}

/** A random value that the shape allows, or a part of one. */
export function drawValue(shape: Shape, draw: Draw, aim?: Aim): Json {
  const { random } = draw;
  if (shape.nullable && random.chance(0.12) && (shape.enum?.includes(null) ?? true)) return null;
  if (aim?.examples && random.chance(0.6)) return clone(random.pick(aim.examples));
  if (shape.enum) return drawScalar(shape, random);
  if (shape.logical && shape.type !== "int-or-string") return drawLogical(shape, draw, aim);
  if (shape.type === "object") return drawObject(shape, draw, aim);
  if (shape.type === "array") return drawList(shape, draw, aim);
  if (shape.type === "any" && random.chance(aim?.below.size ? 0.85 : 0.3)) {
    const list = aim?.below.size ? aim.below.has(ITEM) : random.chance(0.4);
    return list ? drawList(OPEN_LIST, draw, aim) : drawObject(shape.names.length > 0 ? shape : OPEN_OBJECT, draw, aim);
  }
  return drawScalar(shape, random);
}
