import { fingerprint } from "../json/hash.ts";
import { getOwn, type JsonObject } from "../json/value.ts";
import { suppliesValues } from "../mapping/mapper.ts";
import type { Direction, Steps } from "./direction.ts";
import { tryDirection } from "./run-direction.ts";

/** What edits are captured against, and later applied to: the target and its round trip. */
export interface Baseline {
  /** The object in the version that hides fields. */
  readonly target: JsonObject;
  /** The target, converted back by the rules alone. */
  readonly roundTrip: JsonObject;
  /**
   * Both again, without what a server defaulted or a rule filled. No client wrote that, so it must not look like an edit:
   * all fingerprints are taken from these two.
   */
  readonly explicitTarget: JsonObject;
  readonly explicitRoundTrip: JsonObject;
}

export function* baselineOf(
  direction: Direction,
  target: JsonObject,
  roundTrip: JsonObject,
  explicitTarget: JsonObject = direction.withoutDefaults(target),
): Steps<Baseline> {
  const differs = explicitTarget !== target || suppliesValues((direction.reverse as Direction).table);
  const explicit = differs ? yield* tryDirection(direction.reverse as Direction, explicitTarget, true) : undefined;
  return { target, roundTrip, explicitTarget, explicitRoundTrip: explicit ?? roundTrip };
}

/** The fingerprint of all that a link can read of its target. */
export function checksumOf(direction: Direction, target: JsonObject): string {
  const { metadata, ...content } = direction.withoutDefaults(target);
  const maps = ["labels", "annotations"].filter((map) => direction.root.mapsMetadata(map));
  return fingerprint([content, ...maps.map((map) => getOwn(metadata, map) ?? {})]) as string;
}
