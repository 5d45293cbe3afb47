import { schemaAt, typesOverlap } from "../crd/schema.ts";
import {
  ITEM,
  isSelector,
  isWildcard,
  matchesPrefix,
  matchesStep,
  type Path,
  type Step,
  selectorOf,
  selectorStep,
} from "../json/path.ts";
import type { CodecDefinition } from "../rules/codecs/definition.ts";
import { listToMapKey, structureOf } from "../rules/codecs/definition.ts";
import { isTwoWay } from "../rules/effects.ts";
import { changesCollection, FIRST, type Pair, wholeCodec, withoutFirst } from "./pairs.ts";
import type { Side, Table } from "./table.ts";

/** Where a place of one version lies in another. */
export interface Counterpart {
  /** Indexes and map keys of the given path are carried over where the two collections are alike; else a wildcard stands. */
  readonly path: Path;
  /** False if the place lies inside a value that a codec translates as a whole; `path` then names that value. */
  readonly exact: boolean;
  /** The codecs on the way, each with `up` pointing along it. */
  readonly codecs: readonly CodecDefinition[];
  /** Whether a `fold` or a `copy` feeds it, so that the way back does not lead here. */
  readonly oneWay: boolean;
}

const BY_PATH: Pair = { from: [], to: [] };

function coversStep(step: Step, wanted: Step): boolean {
  return matchesStep(step, wanted) || (step === ITEM && wanted === FIRST);
}

function covers(prefix: Path, path: Path): boolean {
  return matchesPrefix(path, prefix, coversStep);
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
  const oneWay = !isTwoWay(pair);
  const codecs = pair.codec && (rest.length === 0 || wholeCodec(pair)) ? [pair.codec] : [];
  if (rest.length > 0 && (wholeCodec(pair) || changesCollection(pair)))
    return { path: to, exact: false, codecs, oneWay };
  // The item of a singleton is the value itself: only the list goes through the codec.
  const atItem = structureOf(pair.codec).kind === "listToItem" && path.length === pair.from.length;
  return { path: [...to, ...rest], exact, codecs: atItem ? [] : codecs, oneWay };
}

/** The deepest move that covers the path. The key of a `mapToList` item belongs to the map as a whole. */
function governingMove(pairs: readonly Pair[], path: Path): Pair {
  let best = BY_PATH;
  for (const move of pairs) {
    if (!isTwoWay(move) || !covers(withoutFirst(move.from), path)) continue;
    const key = listToMapKey(move.codec);
    if (key !== undefined && path[move.from.length + 1] === key) return move;
    if (move.from.length > best.from.length) best = move;
  }
  return best;
}

function exists(table: Table, from: Path, { path, exact, codecs }: Counterpart): boolean {
  const { source, target } = table;
  if (isDropped(target, path)) return false;
  const [fromSchema, toSchema] = [schemaAt(source.schema, from), schemaAt(target.schema, path)];
  if (toSchema === undefined) return false;
  return fromSchema === undefined || !exact || codecs.length > 0 || typesOverlap(fromSchema, toSchema);
}

function isDropped({ discarded, consumed }: Side, path: Path): boolean {
  const holdsIt = (dropped: Path): boolean => matchesPrefix(path, dropped);
  return discarded.some(holdsIt) || consumed.some(holdsIt);
}

/** Whether `hide` hides this place whatever its value. */
export function isHidden({ hidden }: Side, path: Path): boolean {
  return hidden.some((hide) => hide.when === undefined && matchesPrefix(path, hide.path));
}

/** Whether the move leaves the place behind: it is no part of what `split` joins, or is in an item that is taken out. */
function leftBehind(table: Table, move: Pair, path: Path): boolean {
  const [structure, next] = [structureOf(move.codec), path[move.from.length]];
  if (structure.kind === "fieldsToText" && next !== undefined && !structure.fields.includes(next as string))
    return true;
  const depth = path.findIndex((step, index) => index >= move.from.length && isSelector(step));
  return (
    depth >= 0 &&
    table.pairs.some(
      ({ keepsSource, from }) => !keepsSource && covers(from.slice(0, depth + 1), path) && isSelector(from[depth]),
    )
  );
}

/** Whether a deeper rule writes where the move would put the place. A selected item is only added to its list. */
function overwritten(table: Table, move: Pair, path: Path): boolean {
  return table.pairs.some(
    ({ sharesTarget, to }) =>
      !sharesTarget &&
      to.length > move.to.length &&
      matchesPrefix(path, withoutFirst(to)) &&
      !to.slice(move.to.length).some(isSelector),
  );
}

function counterpartsOf(table: Table, path: Path): Counterpart[] {
  const move = governingMove(table.pairs, path);
  const feeds = table.pairs.filter((pair) => !isTwoWay(pair) && covers(pair.from, path));
  const moved = follow(move, path);
  const lost =
    (path.length >= move.from.length && !covers(move.from, path)) ||
    feeds.some((feed) => feed.sharesTarget && feed.from.length > move.from.length) ||
    leftBehind(table, move, path) ||
    overwritten(table, move, moved.path);
  return [...(lost ? [] : [moved]), ...feeds.map((feed) => follow(feed, path))].filter((found) =>
    exists(table, path, found),
  );
}

/** A selector that is carried over selects by what the target calls its key, or else by nothing that we can name. */
function withCarriedSelectors(table: Table, path: Path, found: Counterpart): Counterpart {
  let { exact } = found;
  const steps = found.path.map((step, depth) => {
    const selector = path.includes(step) ? selectorOf(step) : undefined;
    if (
      selector === undefined ||
      table.pairs.some(({ to }) => to[depth] === step && covers(to.slice(0, depth), found.path))
    )
      return step;
    const [key] = counterpartsOf(table, [...path.slice(0, path.indexOf(step)), ITEM, selector.field]);
    const field = key?.codecs.length === 0 && key.path.length === depth + 2 ? key.path.at(-1) : undefined;
    if (typeof field === "string") return selectorStep({ ...selector, field });
    exact = false;
    return ITEM;
  });
  return { ...found, path: steps, exact };
}

/** Where the declarative rules of one direction put a place. The item of a singleton comes out as index 0. */
export function translate(table: Table, path: Path): Counterpart[] {
  const { source, copied = [] } = table;
  if (copied.some((field) => matchesPrefix(path, field))) return [follow(BY_PATH, path)];
  if (isDropped(source, path) || isHidden(source, path)) return [];
  const shifts = (step: Step, depth: number): boolean =>
    typeof step === "number" &&
    step >= 0 &&
    source.shiftingLists.some((list) => list.length === depth && matchesPrefix(path, list));
  if (path.some(shifts)) {
    const pattern = path.map((step, depth) => (shifts(step, depth) ? ITEM : step));
    return translate(table, pattern).map((found) => ({ ...found, exact: false }));
  }
  const found = counterpartsOf(table, path);
  return path.some(isSelector) ? found.map((one) => withCarriedSelectors(table, path, one)) : found;
}
