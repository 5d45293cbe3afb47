import { schemaAt, typesOverlap } from "../crd/schema.ts";
import { ITEM, isWildcard, matchesPrefix, type Path, type Step } from "../json/path.ts";
import { listToMapKey, structureOf } from "../rules/codecs/structure.ts";
import { changesCollection, FIRST, type Pair, wholeCodec, withoutFirst } from "./pairs.ts";
import type { Table } from "./table.ts";
import type { Counterpart } from "./types.ts";

const BY_PATH: Pair = { kind: "move", from: [], to: [] };

function covers(prefix: Path, path: Path): boolean {
  const spelled = path.map((step, depth) => (step === ITEM && prefix[depth] === FIRST ? FIRST : step));
  return matchesPrefix(spelled, prefix);
}

function follow(pair: Pair, path: Path): Counterpart {
  const members = pair.from.flatMap((step, depth) => (isWildcard(step) ? [[step, path[depth] as Step] as const] : []));
  let exact = true;
  const to = pair.to.map((step) => {
    if (!isWildcard(step)) return step;
    const [wildcard, member] = members.shift() as readonly [Step, Step];
    if (wildcard !== step && !isWildcard(member)) exact = false;
    return wildcard === step ? member : step;
  });
  const rest = path.slice(pair.from.length);
  const oneWay = pair.kind !== "move";
  const codecs = pair.codec && (rest.length === 0 || wholeCodec(pair)) ? [pair.codec] : [];
  if (rest.length > 0 && (wholeCodec(pair) || changesCollection(pair)))
    return { path: to, exact: false, codecs, oneWay };
  // The item of a singleton is the value itself: only the list goes through the codec.
  const atItem = structureOf(pair.codec).kind === "listToItem" && path.length === pair.from.length;
  return { path: [...to, ...rest], exact, codecs: atItem ? [] : codecs, oneWay };
}

/** The deepest move that covers the path. The key of a `mapToList` item belongs to the map as a whole. */
function governingMove(moves: readonly Pair[], path: Path): Pair {
  let best = BY_PATH;
  for (const move of moves) {
    if (!covers(withoutFirst(move.from), path)) continue;
    const key = listToMapKey(move.codec);
    if (key !== undefined && path[move.from.length + 1] === key) return move;
    if (move.from.length > best.from.length) best = move;
  }
  return best;
}

function exists(table: Table, from: Path, { path, exact, codecs }: Counterpart): boolean {
  const { source, target } = table;
  if ([...target.discarded, ...target.consumed].some((dropped) => matchesPrefix(path, dropped))) return false;
  const [fromSchema, toSchema] = [schemaAt(source.schema, from), schemaAt(target.schema, path)];
  if (toSchema === undefined) return false;
  return fromSchema === undefined || !exact || codecs.length > 0 || typesOverlap(fromSchema, toSchema);
}

/** Where the declarative rules of one direction put a place. The item of a singleton comes out as index 0. */
export function translate(table: Table, path: Path): Counterpart[] {
  if ([...table.source.discarded, ...table.source.consumed].some((dropped) => matchesPrefix(path, dropped))) return [];
  const move = governingMove(
    table.pairs.filter(({ kind }) => kind === "move"),
    path,
  );
  const feeds = table.pairs.filter((pair) => pair.kind !== "move" && covers(pair.from, path));
  const moved = follow(move, path);
  const lost =
    (path.length >= move.from.length && !covers(move.from, path)) ||
    feeds.some((feed) => feed.kind === "fold" && feed.from.length > move.from.length) ||
    table.pairs.some(
      (other) =>
        other.kind !== "fold" && other.to.length > move.to.length && matchesPrefix(moved.path, withoutFirst(other.to)),
    );
  return [...(lost ? [] : [moved]), ...feeds.map((feed) => follow(feed, path))].filter((found) =>
    exists(table, path, found),
  );
}
