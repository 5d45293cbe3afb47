import type { Schema } from "../crd/schema.ts";
import { asPattern, type Path } from "../json/path.ts";
import type { Json } from "../json/value.ts";
import { invert } from "../rules/codecs/codec.ts";
import { mapToListFields } from "../rules/codecs/collections.ts";
import { resolvePath, type Version } from "../rules/resolve-path.ts";
import type { CustomFunctions, FlatRule } from "../rules/types.ts";
import { originsOf } from "./origins.ts";
import { type Pair, readPairs } from "./pairs.ts";
import { checkFolds, checkRule } from "./rule-checks.ts";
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

/** One direction of a link, checked against the schemas. */
export interface Table {
  readonly source: Side;
  readonly target: Side;
  readonly pairs: readonly Pair[];
  readonly customs: readonly NonNullable<CustomFunctions<unknown, unknown>["up"]>[];
  /** Whether code that we cannot read takes part in this link, in either direction. */
  readonly opaque: boolean;
}

/** `pairs` lead away from this version. */
function readSide(version: Version, rules: readonly FlatRule[], pairs: readonly Pair[]): Side {
  const mapKeys = pairs.flatMap(({ from, codec }) => {
    const key = codec?.inverted ? mapToListFields(codec)?.key : undefined;
    return key === undefined ? [] : [{ path: asPattern(from), fields: [key] }];
  });
  const own = rules.filter((rule) => "version" in rule).filter((rule) => rule.version === version.name);
  const paths = (name: string): Path[] =>
    own.filter(({ rule }) => rule === name).map(({ path }) => resolvePath(version, path).path);
  const fields = (name: string): VersionHints["listKeys"] =>
    own.flatMap((rule) =>
      rule.rule === name && "fields" in rule
        ? [{ path: resolvePath(version, rule.path).path, fields: rule.fields }]
        : [],
    );
  return {
    ...version,
    fills: own
      .flatMap((rule) => (rule.rule === "fill" ? [{ ...resolvePath(version, rule.path), value: rule.value }] : []))
      .sort((a, b) => a.path.length - b.path.length),
    discarded: paths("discard"),
    consumed: paths("consume"),
    keep: paths("keep"),
    listKeys: [...fields("listKey"), ...mapKeys],
    exclusive: fields("exclusive"),
  };
}

/** A field that both versions have is discarded in both, in whichever of them the rule spells it. */
function withSharedDiscards(there: Table, back: Table): Side {
  const open = { ...back, source: { ...back.source, discarded: [] } };
  const shared = there.target.discarded.flatMap((path) => originsOf(there, open, path).paths);
  return { ...there.source, discarded: [...there.source.discarded, ...shared] };
}

/** Checks a link's rules, and gives the table of the way up and of the way down. */
export function readTables(rules: readonly FlatRule[], from: Version, to: Version): [up: Table, down: Table] {
  if (typeof CRDSHIFT_PRECHECKED === "undefined") for (const rule of rules) checkRule(rule, [from, to]);
  const pairs = readPairs(rules, from, to);
  const back = pairs
    .filter(({ kind }) => kind === "move")
    .map((pair) => ({ ...pair, from: pair.to, to: pair.from, codec: pair.codec && invert(pair.codec) }));
  const [left, right] = [readSide(from, rules, pairs), readSide(to, rules, back)];
  const customs = rules.filter((rule) => rule.rule === "custom");
  const opaque = customs.length > 0;
  const up = { source: left, target: right, pairs, customs: customs.flatMap((rule) => rule.up ?? []), opaque };
  const down = {
    source: right,
    target: left,
    pairs: back,
    customs: customs.flatMap((rule) => rule.down ?? []),
    opaque,
  };
  if (typeof CRDSHIFT_PRECHECKED === "undefined") checkFolds(up, down);
  const [first, second] = [withSharedDiscards(up, down), withSharedDiscards(down, up)];
  return [
    { ...up, source: first, target: second },
    { ...down, source: second, target: first },
  ];
}
