import type { Path } from "./path.ts";
import { isSelector } from "./selector.ts";
import { putAt } from "./tree.ts";
import { copyFields, getOwn, isObject, type Json, type JsonObject, setOwn } from "./value.ts";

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
    if (typeof step !== "string" || isSelector(step)) return putAt(parent, path, value, depth);
    const object = this.#owned(parent);
    const old = getOwn(object, step);
    const child = this.#putBelow(old, path, value, depth + 1);
    if (child !== old) setOwn(object, step, child);
    return object;
  }

  #owned(value: Json | undefined): JsonObject {
    if (isObject(value) && this.#own.includes(value)) return value;
    const copy = isObject(value) ? copyFields(value) : {};
    this.#own.push(copy);
    return copy;
  }
}
