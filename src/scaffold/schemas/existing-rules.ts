import { effectsOf } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { asPattern, formatPath, isWildcard, type Path, samePath } from "../../core/json/path.ts";
import { isTwoWay, type Place } from "../../core/rules/effects.ts";
import type { Match } from "./alignment.ts";
import { type Field, fieldAt } from "./field.ts";

/** What the rules of a link have settled, in the terms in which two versions are aligned. */
export interface ExistingRules {
  /** The two versions, less the fields that a rule drops, hides or feeds. */
  readonly left: Field;
  readonly right: Field;
  readonly matches: readonly Match[];
  /** Whether a rule moves this field of the left version. */
  moves(field: Field): boolean;
}

function without(field: Field, gone: readonly Path[]): Field {
  const children = [...field.children].filter(([, child]) => !gone.some((path) => samePath(path, child.path)));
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

export function readExistingRules(
  conversion: Conversion,
  roots: ReadonlyMap<string, Field>,
  from: string,
  to: string,
): ExistingRules {
  const pairs = effectsOf(conversion, "pair", from, to);
  const listed = ({ version, path }: Place): boolean => fieldAt(roots.get(version) as Field, path) !== undefined;
  const gone = [
    // Where both versions have a field that is removed, it goes from both.
    ...effectsOf(conversion, "remove", from, to).flatMap(({ path, when }) =>
      when ? [] : [from, to].map((version) => ({ version, path })),
    ),
    ...effectsOf(conversion, "hint", from, to).flatMap(({ version, path, union }) =>
      union ? { version, path: [...path, union.discriminator] } : [],
    ),
    // The other end of a move may be a label, or something else that the schemas do not list.
    ...pairs.flatMap((pair) => (pair.sharesTarget || !listed(pair.to) ? pair.from : [])),
    ...pairs.flatMap((pair) => (pair.keepsSource || !listed(pair.from) ? pair.to : [])),
  ];
  const [left, right] = [from, to].map((version) =>
    without(
      roots.get(version) as Field,
      gone.flatMap((place) => (place.version === version ? [place.path] : [])),
    ),
  ) as [Field, Field];
  const moved = pairs.filter(isTwoWay).flatMap((pair) => [pair.from.path, ...collectionsOn(pair.from.path)]);
  const sources = new Set(moved.flatMap((path) => fieldAt(left, path) ?? []));
  const matches = [...sources].flatMap((source): Match[] => {
    const counterpart = conversion.translate(from, to, source.path).find(({ oneWay }) => !oneWay);
    const target = counterpart && fieldAt(right, asPattern(counterpart.path));
    if (!target || samePath(source.path, target.path) || typeof source.path.at(-1) !== "string") return [];
    const scope = formatPath(collectionsOn(source.path).at(-1) ?? []);
    return [{ left: source, right: target, scope, evidence: "", certain: true }];
  });
  const written = new Set(pairs.filter(isTwoWay).map((pair) => fieldAt(left, pair.from.path)));
  return { left, right, matches, moves: (field) => written.has(field) || matches.some((one) => one.left === field) };
}
