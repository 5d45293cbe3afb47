import { isSelector, type Path, type Step } from "./path.ts";
import { putAt, stepInto } from "./tree.ts";
import { copyFields, isObject, type Json, type JsonObject, setOwn } from "./value.ts";

// Reading and writing many paths of one value at once, as the mapper does for each object.

interface Branch {
  /** The indexes of the paths that end here. */
  readonly ends: number[];
  readonly below: { readonly step: Step; readonly branch: Branch }[];
}

function collect({ ends, below }: Branch, value: Json, found: (Json | undefined)[]): void {
  for (const index of ends) found[index] = value;
  for (const { step, branch } of below) {
    const child = stepInto(value, step);
    if (child !== undefined) collect(branch, child, found);
  }
}

/** Gives what `getAt` would for each of many paths, but reads a parent once, and nothing below one that is absent. */
export function pathReader(paths: readonly Path[]): (root: Json) => (Json | undefined)[] {
  const trunk: Branch = { ends: [], below: [] };
  paths.forEach((path, index) => {
    let branch = trunk;
    for (const step of path) {
      const known = branch.below.find((one) => one.step === step);
      const next = known ?? { step, branch: { ends: [], below: [] } };
      if (!known) branch.below.push(next);
      branch = next.branch;
    }
    branch.ends.push(index);
  });
  return (root) => {
    const found: (Json | undefined)[] = new Array(paths.length);
    collect(trunk, root, found);
    return found;
  };
}

/** Gives what `putAt` would after each of many writes, but copies a parent only for the first write below it. */
export class TreeBuilder {
  root: Json | undefined;
  /** The objects that it made itself, and so may change. */
  readonly #own: Json[] = [];

  put(path: Path, value: Json): void {
    this.root = this.#putBelow(this.root, path, value, 0);
  }

  #putBelow(parent: Json | undefined, path: Path, value: Json, depth: number): Json {
    const step = path[depth];
    if (step === undefined || isSelector(step)) return putAt(parent, path, value, depth);
    const old = stepInto(parent, step);
    const child = this.#putBelow(old, path, value, depth + 1);
    if (child === old) return parent as Json;
    if (typeof step === "number") return putAt(parent, [step], child);
    const object = this.#owned(parent);
    setOwn(object, step, child);
    return object;
  }

  #owned(value: Json | undefined): JsonObject {
    if (isObject(value) && this.#own.includes(value)) return value;
    const copy = isObject(value) ? copyFields(value) : {};
    this.#own.push(copy);
    return copy;
  }
}
