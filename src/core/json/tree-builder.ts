import type { Path } from "./path.ts";
import { isSelector } from "./selector.ts";
import { putAt, stepInto } from "./tree.ts";
import { copyFields, isObject, type Json, type JsonObject, setOwn } from "./value.ts";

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
