import type { Path } from "../json/path.ts";
import type { Json } from "../json/value.ts";
import type { Codec } from "../rules/types.ts";

/** Where a place of one version lies in another. */
export interface Counterpart {
  /** Indexes and map keys of the given path are carried over where the two collections are alike; else a wildcard stands. */
  readonly path: Path;
  /** False if the place lies inside a value that a codec translates as a whole; `path` then names that value. */
  readonly exact: boolean;
  /** The codecs on the way, each with `up` pointing along it. */
  readonly codecs: readonly Codec[];
  /** Whether a `fold` or a `copy` feeds it, so that the way back does not lead here. */
  readonly oneWay: boolean;
}

/** An object whose discriminator says which of its members is set. */
export interface UnionHint {
  readonly path: Path;
  readonly discriminator: string;
  /** Each value of the discriminator with the field that it names. */
  readonly members: readonly { readonly value: Json; readonly field: string }[];
}

/** What the rules and schemas say of one version, with what other versions' rules imply for it. */
export interface VersionHints {
  readonly listKeys: readonly { readonly path: Path; readonly fields: readonly string[] }[];
  readonly exclusive: readonly { readonly path: Path; readonly fields: readonly string[] }[];
  readonly keep: readonly Path[];
  readonly unions?: readonly UnionHint[];
}
