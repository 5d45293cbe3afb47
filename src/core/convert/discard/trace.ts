import { type Path, samePath } from "../../json/path.ts";
import { originsOf } from "../../mapping/origins.ts";
import type { Direction } from "../../preserve/direction.ts";

/** The places of one version that a route discards. */
export interface Discards {
  /** Whether any link on it discards at all. */
  readonly any: boolean;
  readonly paths: readonly Path[];
  /** Whether more may be: a part of a value that a codec takes apart, or whatever custom code or a hook moves there. */
  readonly untraced: boolean;
}

export const NO_DISCARDS: Discards = { any: false, paths: [], untraced: false };

function traceBack({ table, reverse }: Direction, later: Discards): Discards {
  const origins = later.paths.map((secret) => originsOf(table, reverse?.external ? undefined : reverse?.table, secret));
  const found = [...table.source.discarded, ...origins.flatMap(({ paths }) => paths)];
  return {
    any: later.any || table.source.discarded.length > 0,
    paths: found.filter((path, index) => found.findIndex((other) => samePath(other, path)) === index),
    untraced: later.untraced || origins.some(({ complete }) => !complete || table.opaque),
  };
}

/** What any link of the route discards, spelled as in its first version. */
export function traceDiscards(route: readonly Direction[]): Discards {
  return route.reduceRight((later, direction) => traceBack(direction, later), NO_DISCARDS);
}
