import { ANY_SHAPE, childShape, type Shape } from "../core/crd/openapi.ts";
import { ITEM, type Path, type Step, VALUE } from "../core/json/path.ts";
import { equal } from "../core/json/value.ts";

/** The children that a shape declares. */
export function childrenOf(shape: Shape): [Step, Shape][] {
  const children: [Step, Shape][] = [...shape.properties];
  if (shape.values) children.push([VALUE, shape.values]);
  if (shape.items) children.push([ITEM, shape.items]);
  return children;
}

/** Every place below a shape. */
export function allPlaces(shape: Shape, path: Path = [], found: Path[] = []): Path[] {
  for (const [step, child] of childrenOf(shape)) {
    const below = [...path, step];
    found.push(below);
    allPlaces(child, below, found);
  }
  return found;
}

function alike(a: Shape, b: Shape): boolean {
  const same = (keyword: string): boolean => equal(a.node[keyword], b.node[keyword]);
  return a.type === b.type && a.nullable === b.nullable && ["enum", "default", "format"].every(same);
}

/** The topmost places of `shape` that `other` lacks or declares otherwise, path for path. */
export function differingPlaces(shape: Shape, other: Shape, path: Path = [], found: Path[] = []): Path[] {
  for (const [step, child] of childrenOf(shape)) {
    if (path.length === 0 && step === "apiVersion") continue;
    const namesake = childShape(other, step);
    if (namesake === undefined || !alike(child, namesake)) found.push([...path, step]);
    if (namesake?.type === child.type) differingPlaces(child, namesake, [...path, step], found);
  }
  // A free key here may be a declared field there, with a type of its own.
  if (shape.values || (shape.type === "any" && other !== ANY_SHAPE)) {
    for (const name of other.names) if (!shape.properties.has(name)) found.push([...path, name]);
  }
  return found;
}
