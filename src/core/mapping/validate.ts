import { schemaAt } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { asPattern, formatPath, type Path, samePath, startsWith } from "../json/path.ts";
import { quote, type Version } from "../rules/resolve-path.ts";
import type { Origins } from "./origins.ts";
import { changesCollection, moveBetween, movesAmong, type Pair, wholeCodec, wildcardDepths } from "./pairs.ts";
import type { Table } from "./table.ts";
import { translate } from "./translate.ts";

// The faults of a definition that show only once its rules are read together. Each builder finds its own.

function spell(path: Path): string {
  return quote(asPattern(path));
}

/** A discard must reach the same field in the other version, and no path says "every item but this one". */
export function checkDiscard(path: Path, { except }: Origins, version: string): void {
  if (except === undefined) return;
  throw new DefinitionError(
    `${spell(path)} of ${version} is discarded, but a move keeps ${spell(except)} of the same list. ` +
      "Discard the other items one by one, each with its selector.",
  );
}

/** Without a successor on the left, what a client writes on the right would never show there. */
export function checkFolds(up: Table, down: Table): void {
  const stray = up.pairs.find(({ sharesTarget, to }) => sharesTarget && !up.opaque && translate(down, to).length === 0);
  if (!stray) return;
  throw new DefinitionError(
    `${spell(stray.from)} is folded into ${spell(stray.to)}, which ${up.source.name} has no field for. Use move instead.`,
  );
}

export function checkOverlaps(pairs: readonly Pair[]): void {
  for (const [side, other, remedy] of [
    ["from", "to", "To write it to a second place, use copy."],
    ["to", "from", "To let a deprecated field feed another, use fold."],
  ] as const) {
    const seen = new Map<string, Pair>();
    for (const pair of movesAmong(pairs)) {
      const earlier = seen.get(formatPath(pair[side]));
      if (earlier) {
        throw new DefinitionError(
          `${spell(pair[side])} is paired twice, with ${spell(earlier[other])} and with ${spell(pair[other])}. ${remedy}`,
        );
      }
      seen.set(formatPath(pair[side]), pair);
    }
  }
}

/** Between two lists that both versions have, the author more likely meant one field than the whole list. */
export function checkImpliedMoves(
  implied: readonly Pair[],
  given: readonly Pair[],
  left: Version,
  right: Version,
): void {
  const moved = (path: Path, side: "from" | "to"): boolean =>
    given.some((pair) => startsWith(asPattern(path), pair[side]));
  for (const { from, to } of implied) {
    if (samePath(from, to) || moved(from, "from") || moved(to, "to")) continue;
    if (!schemaAt(right.schema, from) || !schemaAt(left.schema, to)) continue;
    throw new DefinitionError(
      `A rule leads from inside ${spell(from)} into ${spell(to)}, and both versions have both. Use custom, or move the whole of it.`,
    );
  }
}

export function checkWildcards(pair: Pair, all: readonly Pair[]): void {
  const [left, right] = [wildcardDepths(pair.from), wildcardDepths(pair.to)];
  const rule = `${spell(pair.from)} and ${spell(pair.to)}`;
  if (left.length !== right.length) {
    throw new DefinitionError(
      `${rule} lie in different numbers of lists and maps. Add a move with singleton(), or use custom.`,
    );
  }
  for (const [index, depth] of left.entries()) {
    const from = pair.from.slice(0, depth);
    const collection = moveBetween(all, from, pair.to.slice(0, right[index])) as Pair;
    if (wholeCodec(collection)) {
      throw new DefinitionError(
        `${rule} lie inside a value that a codec maps as a whole. Let that codec do this work.`,
      );
    }
    if (changesCollection(collection) === (pair.from[depth] === pair.to[right[index] as number])) {
      throw new DefinitionError(
        `${rule} need a move of ${spell(from)} with mapToList(...), since one is a list and one a map.`,
      );
    }
  }
}
