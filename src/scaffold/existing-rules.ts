import { formatPath, ITEM, isWildcard, type Path, VALUE } from "../core/json/path.ts";
import { effectsIn, isTwoWay } from "../core/rules/effects.ts";
import type { CompiledRule } from "../core/rules/rule.ts";
import type { Match } from "./alignment.ts";
import type { Field } from "./field.ts";

/** Two versions to link, and the rules that the author has written for them so far. */
export interface LinkStart {
  readonly from: string;
  readonly to: string;
  readonly existing?: readonly CompiledRule[];
}

/** What an author's rules have settled, in the terms in which two versions are aligned. */
export interface ExistingRules {
  /** The two versions, less the fields that a rule drops, hides or feeds. */
  readonly left: Field;
  readonly right: Field;
  readonly matches: readonly Match[];
  /** Whether a rule moves this field of the left version. */
  moves(field: Field): boolean;
  /** Whether a `listKey` names this list. */
  hasKeys(list: Field): boolean;
}

function fieldAt(root: Field, path: Path): Field | undefined {
  let field: Field | undefined = root;
  for (const step of path) {
    field = step === ITEM ? field?.items : step === VALUE ? field?.values : field?.children.get(String(step));
  }
  return field;
}

function without(field: Field, gone: ReadonlySet<string>): Field {
  const children = [...field.children].filter(([, { text }]) => !gone.has(text));
  return {
    ...field,
    children: new Map(children.map(([name, child]) => [name, without(child, gone)])),
    items: field.items && without(field.items, gone),
    values: field.values && without(field.values, gone),
  };
}

/** The path of each list or map on the way, outermost first. */
function collectionsOn(path: Path): Path[] {
  return path.flatMap((step, depth) => (isWildcard(step) ? [path.slice(0, depth)] : []));
}

/** A move, and those that its wildcards imply: `a[].x` to `b[].y` also moves `a` to `b`. */
function withImplied(from: Path, to: Path): [Path, Path][] {
  const [sources, targets] = [collectionsOn(from), collectionsOn(to)];
  const implied = sources.length === targets.length ? sources : [];
  return [[from, to], ...implied.map((source, index): [Path, Path] => [source, targets[index] as Path])];
}

export function readExistingRules(
  { from, existing = [] }: LinkStart,
  leftRoot: Field,
  rightRoot: Field,
): ExistingRules {
  const gone = { left: new Set<string>(), right: new Set<string>() };
  const keyed = new Set<string>();
  const [written, moves] = [new Set<string>(), new Map<string, [Path, Path]>()];
  for (const { version, path, keys, union } of effectsIn(existing, "hint")) {
    if (keys) keyed.add(formatPath(path));
    if (union) gone[version === from ? "left" : "right"].add(formatPath([...path, union.discriminator]));
  }
  for (const { path, when } of effectsIn(existing, "remove")) {
    // Where both versions have the field, it goes from both.
    if (!when) for (const side of [gone.left, gone.right]) side.add(formatPath(path));
  }
  for (const pair of effectsIn(existing, "pair")) {
    const [source, target] = [pair.from.path, pair.to.path];
    if (pair.sharesTarget) gone.left.add(formatPath(source));
    if (pair.keepsSource) gone.right.add(formatPath(target));
    if (!isTwoWay(pair)) continue;
    written.add(formatPath(source));
    // One end is a label, or something else that the schemas do not list.
    if (!fieldAt(leftRoot, source)) gone.right.add(formatPath(target));
    if (!fieldAt(rightRoot, target)) gone.left.add(formatPath(source));
    for (const move of withImplied(source, target)) moves.set(formatPath(move[0]), move);
  }
  const [left, right] = [without(leftRoot, gone.left), without(rightRoot, gone.right)];
  const matches = [...moves.values()].flatMap(([source, target]): Match[] => {
    const ends = { left: fieldAt(left, source), right: fieldAt(right, target) };
    const keepsItsPath = formatPath(source) === formatPath(target);
    if (!ends.left || !ends.right || keepsItsPath || typeof source.at(-1) !== "string") return [];
    const scope = formatPath(collectionsOn(source).at(-1) ?? []);
    return [{ left: ends.left, right: ends.right, scope, evidence: "", certain: true }];
  });
  return {
    left,
    right,
    matches,
    moves: (field) => written.has(field.text) || matches.some((match) => match.left === field),
    hasKeys: ({ text }) => keyed.has(text),
  };
}
