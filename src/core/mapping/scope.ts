import { conform } from "../crd/conform.ts";
import { acceptsType, childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { pathReader, TreeBuilder } from "../json/many-paths.ts";
import {
  asPattern,
  formatPath,
  ITEM,
  isSelector,
  isWildcard,
  type Path,
  selectorOf,
  startsWith,
} from "../json/path.ts";
import { getAt, removeAt } from "../json/tree.ts";
import { clone, getOwn, isEmptyObject, isObject, type Json, mapFields, mapItems } from "../json/value.ts";
import { listOfMap, mapOfList } from "../rules/codecs/collections.ts";
import type { CodecDefinition } from "../rules/codecs/definition.ts";
import { structureOf } from "../rules/codecs/definition.ts";
import { type Companion, companionPath, isTwoWay } from "../rules/effects.ts";
import { passesTest, runAuthorCode } from "./author-code.ts";
import { copier, keepingEmpty, type Mapper, unlessEmptied } from "./copier.ts";
import { FIRST, movesAmong, type Pair, wholeCodec, withoutFirst, withoutTakenItems } from "./pairs.ts";

/** Two nodes that correspond, and the pairs below them, relative to them: the roots, or members of two collections. */
interface Scope {
  readonly source: Schema;
  readonly target: Schema;
  readonly pairs: readonly Pair[];
  /** The source node's path, for messages. */
  readonly at: Path;
  /** What the roots get as their `apiVersion`. Written with the pairs, it takes no further copy of the object. */
  readonly apiVersion?: string;
}

/**
 * Those of the paths that lie below `parent`, relative to it. A singleton's item stands for its whole list. A selected
 * item is left out, since the rest of its list is still copied.
 */
function pathsBelow(parent: Path, paths: readonly Path[]): Path[] {
  return paths
    .filter((path) => path.length > parent.length && startsWith(path, parent))
    .map((path) => path.slice(parent.length))
    .filter((path) => !path.some(isSelector))
    .map((path) => (path.indexOf(FIRST) > 0 ? path.slice(0, path.indexOf(FIRST)) : path));
}

function codecMapper(codec: CodecDefinition, target: Schema, at: Path): Mapper {
  const path = formatPath(asPattern(at));
  return (value) => {
    if (value === null) return target.nullable ? null : undefined;
    return runAuthorCode("the codec", path, () => conform(target, codec.up(value, target)));
  };
}

function collectionMapper(pair: Pair, source: Schema, target: Schema, nested: readonly Pair[], at: Path): Mapper {
  const [first] = nested as [Pair];
  const [fromStep, toStep] = [first.from[pair.from.length] ?? ITEM, first.to[pair.to.length] ?? ITEM];
  const memberSchema = childSchema(target, toStep) as Schema;
  const scope = scopeMapper({
    source: childSchema(source, fromStep) as Schema,
    target: memberSchema,
    pairs: nested.map((inner) => ({
      ...inner,
      from: inner.from.slice(pair.from.length + 1),
      to: inner.to.slice(pair.to.length + 1),
    })),
    at: [...at, fromStep],
  });
  const member = keepingEmpty(scope, memberSchema);
  const structure = structureOf(pair.codec);
  return (value) => {
    if (value === null) return target.nullable || !source.nullable ? null : undefined;
    if (structure.kind === "mapToList") return listOfMap(value, structure.key, member);
    if (structure.kind === "listToMap") return mapOfList(value, structure.key, member);
    if (!acceptsType(target, value)) return undefined;
    if (fromStep === ITEM) return Array.isArray(value) ? unlessEmptied(value, mapItems(value, member)) : undefined;
    return isObject(value) ? unlessEmptied(value, mapFields(value, member)) : undefined;
  };
}

function without(value: Json | undefined, paths: readonly Path[]): Json | undefined {
  if (value === undefined) return undefined;
  const rest = removeAt<Json>(value, paths);
  return rest !== value && isEmptyObject(rest) ? undefined : rest;
}

/** The key of a selected item belongs to the selector, not to the value that moves in or out. */
function keyOfItem(path: Path): Path[] {
  const selector = selectorOf(path.at(-1));
  return selector ? [[selector.field]] : [];
}

/** Whether the value stays as `{}` when it is emptied, because an item of a list stands at either end. */
function endsAtItem({ from, to, sharesObject }: Pair): boolean {
  return !sharesObject && [from.at(-1), to.at(-1)].some((step) => step === FIRST || isSelector(step));
}

function valueMapper(pair: Pair, scope: Scope, local: readonly Pair[]): Mapper {
  const source = schemaAt(scope.source, pair.from) as Schema;
  const target = schemaAt(scope.target, pair.to) as Schema;
  const at = [...scope.at, ...pair.from];
  // We cannot tell which fields an author's codec works with, so only the author's own rules take any from it.
  const ownCode = structureOf(pair.codec).kind === "code";
  const others = isTwoWay(pair) ? local.filter(({ sibling }) => !(sibling && ownCode)) : [];
  const sources = others.filter(({ keepsSource }) => !keepsSource).map(({ from }) => from);
  const targets = others.filter(({ sharesTarget }) => !sharesTarget).map(({ to }) => to);
  const read = [...pathsBelow(pair.from, sources), ...keyOfItem(pair.from)];
  const written = [...pathsBelow(pair.to, targets), ...keyOfItem(pair.to)];
  const nested = scope.pairs.filter(
    ({ from }) => isTwoWay(pair) && startsWith(from, pair.from) && isWildcard(from[pair.from.length] ?? ""),
  );
  const codec = wholeCodec(pair);
  if (!codec && nested.length === 0) {
    const mapper = copier(source, target, [...read, ...written], at.length === 0);
    return endsAtItem(pair) ? keepingEmpty(mapper, target) : mapper;
  }
  const mapper = codec ? codecMapper(codec, target, at) : collectionMapper(pair, source, target, nested, at);
  if (read.length + written.length === 0) return mapper;
  return (value) => {
    const rest = without(value, read);
    return rest === undefined ? undefined : without(mapper(rest), written);
  };
}

function pairMapper(pair: Pair, scope: Scope, local: readonly Pair[]): Mapper {
  const mapper = valueMapper(pair, scope, local);
  const { when } = pair;
  if (when) {
    const path = formatPath(asPattern([...scope.at, ...pair.from]));
    return (value) => (passesTest("fold", path, when, value) ? mapper(value) : undefined);
  }
  const structure = structureOf(pair.codec);
  if (pair.sharesObject && structure.kind === "fieldsToText") {
    // The object may be there only for its other fields.
    return (object) =>
      structure.fields.some((field) => getOwn(object, field) !== undefined) ? mapper(object) : undefined;
  }
  const takers = local.filter(
    ({ from }) => startsWith(from, pair.from) && from.slice(pair.from.length).some(isSelector),
  );
  if (!isTwoWay(pair) || takers.length === 0) return mapper;
  return (value) => {
    const rest = unlessEmptied(value, withoutTakenItems(value, pair.from, takers));
    if (rest === undefined) return endsAtItem(pair) && isObject(value) ? {} : undefined;
    return mapper(rest);
  };
}

/** A value that is read from one place and written to another. */
interface Assignment {
  readonly from: Path;
  readonly to: Path;
  readonly ifAbsent: boolean;
  readonly map: Mapper;
  readonly companions?: readonly Companion[];
}

/** Server-side apply leaves null where it has emptied a singleton. The API server prunes that as a field, but refuses `[null]`. */
function emptiedSingletons(scope: Scope, local: readonly Pair[]): Assignment[] {
  return movesAmong(local)
    .filter(({ from, to }) => from.at(-1) === FIRST || to.at(-1) === FIRST)
    .map(({ from, to }) => ({ from: withoutFirst(from), to: withoutFirst(to) }))
    .filter(({ from, to }) => from.length > 0 && to.length > 0 && !schemaAt(scope.source, from)?.nullable)
    .map(({ from, to }) => ({ from, to, ifAbsent: false, map: (value) => (value === null ? null : undefined) }));
}

/** Applies all pairs of a scope at once: each reads the source, and deeper ones are written over shallower ones. */
export function scopeMapper(scope: Scope): Mapper {
  const local = scope.pairs.filter(({ from }) => !from.some(isWildcard));
  if (!movesAmong(local).some(({ from, to }) => from.length === 0 || to.length === 0)) {
    local.push({ from: [], to: [] });
  }
  const rank = (pair: Pair): number => (isTwoWay(pair) ? pair.to.length : Number.MAX_SAFE_INTEGER);
  const assignments: Assignment[] = local
    .sort((a, b) => rank(a) - rank(b))
    .map((pair) => ({
      from: pair.from,
      to: pair.to,
      ifAbsent: pair.ifAbsent === true,
      map: pairMapper(pair, scope, local),
      companions: pair.companions,
    }));
  assignments.push(...emptiedSingletons(scope, local));
  if (scope.apiVersion)
    assignments.push({ from: [], to: ["apiVersion"], ifAbsent: false, map: () => scope.apiVersion });
  const read = pathReader(assignments.map(({ from }) => from));
  return (source) => {
    const [sources, target] = [read(source), new TreeBuilder()];
    for (let index = 0; index < sources.length; index++) {
      const found = sources[index];
      if (found === undefined) continue;
      const { to, ifAbsent, map, companions } = assignments[index] as Assignment;
      const value = ifAbsent && getAt(target.root, to) !== undefined ? undefined : map(found);
      if (value === undefined) continue;
      target.put(to, value);
      if (companions && value !== null)
        for (const one of companions) target.put(companionPath(to, one), clone(one.value));
    }
    return target.root;
  };
}
