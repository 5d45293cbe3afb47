import { type Path, samePath } from "../../json/path.ts";
import type { JsonObject } from "../../json/value.ts";
import { originsOf } from "../../mapping/origins.ts";
import type { Direction } from "../../preserve/direction.ts";
import { compilePartsRemover } from "./parts.ts";

/** The places of one version that a route discards. */
export interface Discards {
  /** Whether any link on it discards at all. */
  readonly any: boolean;
  readonly paths: readonly Path[];
  /** Removes the discarded parts of values that a codec of the first link takes apart. */
  readonly withoutParts: (object: JsonObject) => JsonObject;
  /** Whether more may be discarded: a part that a later link's codec finds, or whatever custom code or a hook moves there. */
  readonly untraced: boolean;
}

export const NO_DISCARDS: Discards = { any: false, paths: [], withoutParts: (object) => object, untraced: false };

function traceBack({ table, reverse }: Direction, later: Discards): Discards {
  const origins = later.paths.map((secret) => originsOf(table, reverse?.external ? undefined : reverse?.table, secret));
  const found = [...table.source.discarded, ...origins.flatMap(({ paths }) => paths)];
  const withoutParts = compilePartsRemover(table, [...table.target.discarded, ...later.paths]);
  const hasLaterParts = later.withoutParts !== NO_DISCARDS.withoutParts;
  return {
    any: later.any || found.length > 0 || withoutParts !== undefined,
    paths: found.filter((path, index) => found.findIndex((other) => samePath(other, path)) === index),
    withoutParts: withoutParts ?? NO_DISCARDS.withoutParts,
    untraced: later.untraced || hasLaterParts || origins.some(({ complete }) => !complete || table.opaque),
  };
}

/** What any link of the route discards, spelled as in its first version. */
export function traceDiscards(route: readonly Direction[]): Discards {
  return route.reduceRight((later, direction) => traceBack(direction, later), NO_DISCARDS);
}
