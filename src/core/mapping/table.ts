import type { Schema } from "../crd/schema.ts";
import type { Path } from "../json/path.ts";
import type { Json } from "../json/value.ts";
import type { Version } from "../rules/resolve-path.ts";
import type { CustomFunctions } from "../rules/types.ts";
import type { Pair } from "./pairs.ts";
import type { VersionHints } from "./types.ts";

export interface Fill {
  readonly path: Path;
  readonly schema: Schema;
  readonly value: Json | ((source: unknown) => unknown);
}

/** What a link's rules say of one of its two versions. */
export interface Side extends Version, VersionHints {
  readonly fills: readonly Fill[];
  readonly discarded: readonly Path[];
  readonly consumed: readonly Path[];
}

/** One direction of a link: its rules with parsed paths, checked against the schemas. */
export interface Table {
  readonly source: Side;
  readonly target: Side;
  readonly pairs: readonly Pair[];
  readonly customs: readonly NonNullable<CustomFunctions<unknown, unknown>["up"]>[];
  /** Whether code that we cannot read takes part in this link, in either direction. */
  readonly opaque: boolean;
}
