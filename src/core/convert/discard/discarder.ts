import { type Path, startsWith } from "../../json/path.ts";
import { getAt, removeAt } from "../../json/tree.ts";
import { equal, type JsonObject } from "../../json/value.ts";
import { capture } from "../../preserve/capture.ts";
import type { Direction, Steps } from "../../preserve/direction.ts";
import { runDirection } from "../../preserve/direction.ts";
import { restore } from "../../preserve/restore.ts";
import type { PatchStore } from "../../preserve/stored/store.ts";
import type { Model } from "../model.ts";

// A discarded value must reach no annotation, not even as a fingerprint, in any link between its version and the one that
// discards it. This file is what a conversion does about that.

/** Both ends of a hop as they may be compared, and the places that were removed from the source. */
interface Scrubbed {
  readonly source: JsonObject;
  readonly target: JsonObject;
  readonly dropped: readonly Path[];
}

/**
 * Keeps what one hop and the hops after it discard out of what that hop stores. Stored fingerprints may be of list items with
 * the secret in them, so while entries wait to be restored the secret travels on to the link that discards it, and is only
 * kept out of what is captured. Otherwise it goes at once.
 */
export class Discarder {
  readonly #model: Model;
  readonly #direction: Direction;
  readonly #destination: string;
  readonly #when: "never" | "atOnce" | "beforeCapturing";

  constructor(model: Model, direction: Direction, destination: string, store: PatchStore) {
    this.#model = model;
    this.#direction = direction;
    this.#destination = destination;
    // A detour away from the destination discards nothing yet.
    const discards = model.discardsAnything && model.route(direction.from, destination)?.[0] === direction;
    this.#when = !discards ? "never" : store.isEmpty ? "atOnce" : "beforeCapturing";
  }

  #scrub(object: JsonObject, version: string): Steps<JsonObject> {
    return scrub(this.#model, object, version, this.#destination);
  }

  *beforeConverting(object: JsonObject): Steps<JsonObject> {
    return this.#when === "atOnce" ? yield* this.#scrub(object, this.#direction.from) : object;
  }

  *beforeCapturing(source: JsonObject, target: JsonObject): Steps<Scrubbed> {
    const { from, to, table } = this.#direction;
    const { consumed } = table.source;
    if (this.#when === "never") return { source: removeAt(source, consumed), target, dropped: consumed };
    return {
      target: yield* this.#scrub(target, to),
      source: removeAt(this.#when === "atOnce" ? source : yield* this.#scrub(source, from), consumed),
      dropped: [...this.#model.discards(from, this.#destination).paths, ...consumed],
    };
  }
}

/**
 * The versions to visit before the way from `from` to `to`. The annotations of links behind the object may hold a value that
 * the way ahead discards, so the object first goes back through those links, which stores them anew without it.
 */
export function detoursToDiscard(model: Model, from: string, to: string, store: PatchStore): string[] {
  if (store.isEmpty || !model.discards(from, to).any) return [];
  return model.directions
    .filter((direction) => store.has(direction) && model.route(direction.from, to)?.[0] === direction)
    .map((direction) => direction.from)
    .filter((version) => model.route(from, version));
}

/**
 * The object less all that the way from its version to `to` discards. A secret that only comes to light further on, as
 * from inside YAML text or through custom code, is deleted there, and that edit is merged back like a client's.
 */
export function* scrub(model: Model, object: JsonObject, from: string, to: string): Steps<JsonObject> {
  const { paths, untraced } = model.discards(from, to);
  const source = removeAt(object, paths);
  const next = untraced ? model.route(from, to)?.[0] : undefined;
  if (!next?.reverse) return source;
  const forward = yield* runDirection(next, source);
  const cleaned = yield* scrub(model, forward, next.to, to);
  if (cleaned === forward) return source;
  // This edit reorders nothing, so an item without keys stays the same item.
  const direction = { ...next, root: next.root.byIndex() };
  const groups = yield* capture(direction, { source, target: forward, converted: forward });
  // A deprecated field would outlive an edit of its successor, with the secret in it.
  const stale = next.table.pairs.filter(
    ({ sharesTarget, to }) => sharesTarget && !equal(getAt(forward, to), getAt(cleaned, to)),
  );
  const patches = groups
    .flatMap((group) => group.patches)
    .filter(({ path }) => !stale.some(({ from }) => startsWith(path as Path, from)));
  const input = { target: cleaned, roundTrip: yield* runDirection(next.reverse, cleaned), patches };
  return (yield* restore(direction, input)).object;
}
