import type { Path } from "../json/path.ts";
import type { JsonObject } from "../json/value.ts";
import type { SourceNode } from "./source-node.ts";

/** A place of the source version, with the round trip's indexes in its path. */
export interface Location {
  readonly node: SourceNode;
  readonly indexed: Path;
}

/**
 * What an object's field managers say of its places. They witness two things that its fields do not show: that a missing
 * parent was only pruned by server-side apply, and that a parent which is there was deleted and added again.
 */
export interface Ownership {
  /** Whether a manager claims a field below this parent. */
  claimsBelow(parent: Location, roundTrip: JsonObject): boolean;
  /** Short names for the managers that claim this place. */
  ownersOf(place: Location, roundTrip: JsonObject): string[];
  /** Whether one of these former owners is still a manager of the object, while nobody claims the place any more. */
  isAbandoned(place: Location, roundTrip: JsonObject, owners: readonly string[]): boolean;
}
