import type { Path } from "../json/path.ts";
import type { RemoveEffect, Union } from "../rules/effects.ts";
import type { Version } from "../rules/resolve-path.ts";
import type { Supply } from "./derived.ts";
import type { Pair } from "./pairs.ts";

/** An object whose discriminator says which of its members is set. */
export interface UnionHint extends Union {
  readonly path: Path;
}

/** What the rules and schemas say of one version, with what other versions' rules imply for it. */
export interface VersionHints {
  readonly listKeys: readonly { readonly path: Path; readonly fields: readonly string[] }[];
  readonly exclusive: readonly { readonly path: Path; readonly fields: readonly string[] }[];
  readonly keep: readonly Path[];
  readonly unions: readonly UnionHint[];
}

export interface Custom {
  readonly run: (source: unknown, draft: unknown) => unknown;
  /** The values that it runs on; without it, the whole object. */
  readonly prefix: Pair | undefined;
}

export interface SuppliedUnion extends UnionHint {
  /** Whether the source has several of the members. Go then has pointers for them, and writes only the chosen one. */
  readonly offersChoice: boolean;
}

/** What a link's rules say of one of its two versions. */
export interface Side extends Version, VersionHints {
  readonly fills: readonly Supply[];
  readonly derived: readonly Supply[];
  readonly discarded: readonly Path[];
  /** The derived fields are among these. */
  readonly consumed: readonly Path[];
  readonly hidden: readonly RemoveEffect[];
  /** The places of this version that a move, copy or fold writes. */
  readonly written: readonly Path[];
  /** The lists whose items may have another index in the other version, because a rule takes some out or hides them. */
  readonly shiftingLists: readonly Path[];
}

/** One direction of a link: its rules with parsed paths, checked against the schemas. */
export interface Table {
  /** The fields that are copied as they are, whatever the rules and the code do. */
  readonly copied?: readonly Path[];
  readonly source: Side;
  readonly target: Side;
  readonly pairs: readonly Pair[];
  readonly customs: readonly Custom[];
  /** The target's unions whose discriminator the source version lacks. */
  readonly suppliedUnions: readonly SuppliedUnion[];
  /** Whether code that we cannot read takes part in this link, in either direction. */
  readonly opaque: boolean;
}
