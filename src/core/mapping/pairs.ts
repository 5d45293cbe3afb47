import { isWildcard, type Path, samePath } from "../json/path.ts";
import { mapsMembers, structureOf } from "../rules/codecs/structure.ts";
import type { Codec } from "../rules/types.ts";

/** The step into a list that `singleton` maps. It is no wildcard, so rules may move fields in and out of that item. */
export const FIRST = 0;

/** A path of the source and its path in the target. Both have the same number of wildcards, which correspond in order. */
export interface Pair {
  readonly kind: "move" | "copy" | "fold";
  readonly from: Path;
  readonly to: Path;
  readonly codec?: Codec;
  /** Whether it writes only where nothing else has, as a `fold` that prefers the new field. */
  readonly ifAbsent?: boolean;
}

export function wildcardDepths(path: Path): number[] {
  return path.flatMap((step, depth) => (isWildcard(step) ? [depth] : []));
}

export function moveBetween(pairs: readonly Pair[], from: Path, to: Path): Pair | undefined {
  return pairs.find((pair) => pair.kind === "move" && samePath(pair.from, from) && samePath(pair.to, to));
}

/** The list, if the path is that of a singleton's item, whose pair stands for the whole list; else the path itself. */
export function withoutFirst(path: Path): Path {
  return path.at(-1) === FIRST ? path.slice(0, -1) : path;
}

/** The codec that maps the pair's value as a whole, as opposed to one that only says how members correspond. */
export function wholeCodec(pair: Pair): Codec | undefined {
  return pair.kind === "move" && mapsMembers(pair.codec) ? undefined : pair.codec;
}

/** Whether the pair leads from a map to a list of its entries, or back. */
export function changesCollection({ codec }: Pair): boolean {
  return "key" in structureOf(codec);
}
