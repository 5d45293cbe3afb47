import { childShape, type Shape } from "../core/crd/openapi.ts";
import { ITEM, type Path, samePath, VALUE } from "../core/json/path.ts";
import { isObject, type Json, type JsonObject } from "../core/json/value.ts";
import type { Random } from "./random.ts";
import { allPlaces, differingPlaces, versionShape, versionShapes } from "./shape.ts";
import { type Aim, drawValue } from "./values.ts";

/** A place that objects should often have, and values worth trying there. */
export interface Focus {
  readonly path: Path;
  readonly examples?: readonly Json[];
}

/** Makes objects of one version. Each is small, and aims at a few places, most of them where the versions differ. */
export class ObjectGenerator {
  readonly shape: Shape;
  private readonly anywhere: readonly Focus[];
  private readonly groups: readonly (readonly Focus[])[];

  constructor(manifest: object, version: string, focus: readonly Focus[] = []) {
    const shape = versionShape(manifest, version);
    const others = [...versionShapes(manifest).values()].filter((other) => other !== shape);
    const differing = others.flatMap((other) => differingPlaces(shape, other)).map((path) => ({ path }));
    this.shape = shape;
    this.anywhere = allPlaces(shape).map((path) => ({ path }));
    this.groups = [differing, focus].filter((group) => group.length > 0);
  }

  /** Adds the focus's path to the tree of places that an object should have, and often a random path below it. */
  private extend(root: Aim, { path, examples }: Focus, random: Random): void {
    let aim = root;
    let shape: Shape | undefined = this.shape;
    for (let depth = 0; shape !== undefined; depth++) {
      let step = path[depth];
      if (step === undefined) {
        if (depth === path.length && examples?.length) aim.examples = examples;
        if (random.chance(0.15)) return;
        if (shape.names.length > 0) step = random.pick(shape.names);
        else if (shape.items ?? shape.values) step = shape.items ? ITEM : VALUE;
        else return;
      }
      const next = aim.below.get(step) ?? { below: new Map() };
      aim.below.set(step, next);
      aim = next;
      shape = childShape(shape, step);
    }
  }

  /** Picks a few places for one object. Places that follow each other in a group are often siblings, so runs are taken. */
  aim(random: Random): Aim {
    const aim: Aim = { below: new Map() };
    for (let count = 1 + random.below(2); count > 0; count--) {
      const group = this.groups.length > 0 && random.chance(0.8) ? random.pick(this.groups) : this.anywhere;
      let index = random.below(group.length);
      do this.extend(aim, group[index] as Focus, random);
      while (random.chance(0.4) && ++index < group.length);
    }
    return aim;
  }

  /** Adds one place to an aim, with the examples of the focus there. */
  aimAt(path: Path, random: Random, aim: Aim = { below: new Map() }): Aim {
    const focus = this.groups.at(-1)?.find((one) => one.examples && samePath(one.path, path));
    this.extend(aim, focus ?? { path }, random);
    return aim;
  }

  /** A valid object or, with `partial`, a part of one as a server-side apply sends it. */
  object(random: Random, partial: boolean, aim: Aim = this.aim(random)): JsonObject {
    const budget = random.chance(0.02) ? 40 : random.below(8);
    const drawn = drawValue(this.shape, { random, partial, budget }, aim) as JsonObject;
    const constant = (name: string): Json => this.shape.properties.get(name)?.enum?.[0] as Json;
    const object: JsonObject = { apiVersion: constant("apiVersion"), kind: constant("kind"), ...drawn };
    if (partial && isObject(object.spec) && random.chance(0.01)) object.spec = null;
    return object;
  }
}
