import { acceptsType, schemaAt, typesOverlap } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { asPattern, formatPath, ITEM, type Path, samePath, startsWith, VALUE } from "../json/path.ts";
import { mapToListFields } from "../rules/codecs/collections.ts";
import { quote, resolvePath, type Version } from "../rules/resolve-path.ts";
import type { Codec } from "../rules/types.ts";
import { moveBetween, type Pair, type PairRule, wholeCodec, wildcardDepths } from "./pairs.ts";

// What is wrong with a link's moves, copies and folds. None of this is in a bundle.

export function spell(path: Path): string {
  return quote(asPattern(path));
}

function checkCodecTypes({ from, to, codec }: Pair, left: Version, right: Version): void {
  const [source, target] = [schemaAt(left.schema, from), schemaAt(right.schema, to)];
  if (!codec || !source || !target) return;
  const fits = ([a, b]: Codec["types"]): boolean =>
    typesOverlap(source, { type: a }) && typesOverlap(target, { type: b });
  if (fits(codec.types)) return;
  const remedy = fits([codec.types[1], codec.types[0]]) ? "Wrap it in invert(...)." : "Choose another codec.";
  throw new DefinitionError(
    `${codec.name}() maps ${codec.types.join(" to ")}, but ${quote(from)} is ${source.type} and ${quote(to)} is ${target.type}. ${remedy}`,
  );
}

export function checkPair(rule: PairRule, pair: Pair, left: Version, right: Version): void {
  if (rule.rule === "fold" && rule.prefer !== "old" && rule.prefer !== "new") {
    throw new DefinitionError(`The fold of ${quote(pair.from)} needs { prefer: "old" } or { prefer: "new" }.`);
  }
  checkCodecTypes(pair, left, right);
  const fields = mapToListFields(rule.codec);
  const [version, text] = rule.codec?.inverted ? [left, rule.from] : [right, rule.to];
  if (rule.codec?.name === "split")
    for (const name of (rule.codec.args[1] ?? []) as string[]) resolvePath(version, text, name);
  if (rule.codec?.name === "enumMap" && ["array", "object"].includes(resolvePath(version, text).schema.type)) {
    throw new DefinitionError(
      `enumMap() maps one value, and ${JSON.stringify(text)} holds several. End both paths with [] or .*.`,
    );
  }
  if (!fields) return;
  if (!acceptsType(resolvePath(version, text, ITEM, fields.key).schema, "")) {
    throw new DefinitionError(
      `The key of mapToList() must be a string field, and ${JSON.stringify(fields.key)} is none. Use a codec.`,
    );
  }
  const members = rule.codec?.inverted ? resolvePath(right, rule.to, VALUE) : resolvePath(left, rule.from, VALUE);
  if (fields.value !== undefined) resolvePath(version, text, ITEM, fields.value);
  else if (!acceptsType(members.schema, {})) {
    throw new DefinitionError(
      `${quote(members.path)} is no object, so mapToList() needs a field for it: { key, value }.`,
    );
  }
}

export function checkOverlaps(pairs: readonly Pair[]): void {
  for (const [side, other, remedy] of [
    ["from", "to", "To write it to a second place, use copy."],
    ["to", "from", "To let a deprecated field feed another, use fold."],
  ] as const) {
    const seen = new Map<string, Pair>();
    for (const pair of pairs.filter(({ kind }) => kind === "move")) {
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
    if ((mapToListFields(collection.codec) !== undefined) === (pair.from[depth] === pair.to[right[index] as number])) {
      throw new DefinitionError(
        `${rule} need a move of ${spell(from)} with mapToList(...), since one is a list and one a map.`,
      );
    }
  }
}
