import type { Path } from "../../json/path.ts";
import { removeAt } from "../../json/tree.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Direction, Steps } from "../../preserve/direction.ts";
import type { EditStore } from "../../preserve/stored/store.ts";
import type { Model } from "../model.ts";
import { scrub } from "./scrub.ts";

// A discarded value must reach no annotation, not even as a fingerprint, in any link between its version and the one that
// discards it. This file is what a conversion does about that.

/** Keeps what one hop and the hops after it discard out of what that hop stores. */
export interface Discarder {
  beforeConverting(object: JsonObject): Steps<JsonObject>;
  /** Both ends of the hop as they may be compared, and the places that were removed from the source. */
  beforeCapturing(
    source: JsonObject,
    target: JsonObject,
  ): Steps<{ source: JsonObject; target: JsonObject; dropped: readonly Path[] }>;
}

/**
 * Stored fingerprints may be of list items with the secret in them. So while entries wait to be restored, the secret travels
 * on to the link that discards it, and is only kept out of what is captured. Otherwise it goes at once.
 */
export function discarderOf(model: Model, direction: Direction, destination: string, entriesWait: boolean): Discarder {
  const { from, to, table } = direction;
  // A detour away from the destination discards nothing yet.
  const active = model.discardsAnything && model.route(from, destination)?.[0] === direction;
  const { consumed } = table.source;
  return {
    *beforeConverting(object) {
      return active && !entriesWait ? yield* scrub(model, object, from, destination) : object;
    },
    *beforeCapturing(source, target) {
      if (!active) return { source: removeAt(source, consumed), target, dropped: consumed };
      return {
        target: yield* scrub(model, target, to, destination),
        source: removeAt(entriesWait ? yield* scrub(model, source, from, destination) : source, consumed),
        dropped: [...model.discards(from, destination).paths, ...consumed],
      };
    },
  };
}

/**
 * The versions to visit before the way from `from` to `to`. The annotations of links behind the object may hold a value that
 * the way ahead discards, so the object first goes back through those links, which stores them anew without it.
 */
export function detoursToDiscard(model: Model, from: string, to: string, store: EditStore): string[] {
  if (store.isEmpty || !model.discards(from, to).any) return [];
  return model.directions
    .filter((direction) => store.has(direction) && model.route(direction.from, to)?.[0] === direction)
    .map((direction) => direction.from)
    .filter((version) => model.route(from, version));
}
