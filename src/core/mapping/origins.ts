import { schemaAt } from "../crd/schema.ts";
import { asPattern, ITEM, isSelector, matchesPrefix, type Path, type Step, VALUE } from "../json/path.ts";
import { isTwoWay } from "../rules/effects.ts";
import { movesAmong } from "./pairs.ts";
import type { Table } from "./table.ts";
import { isHidden, translate } from "./translate.ts";

/** The place, or those of its parts that no move takes somewhere other than `goal`. */
function partsBoundFor(table: Table, place: Path, goal: Path): Path[] {
  const escapes = movesAmong(table.pairs)
    .filter(({ from, to }) => matchesPrefix(from, place) && !matchesPrefix(to, goal))
    .filter(({ from, to }) => from.length > place.length || !matchesPrefix(goal, asPattern(to)));
  if (escapes.length === 0) return [place];
  const schema = schemaAt(table.source.schema, place);
  if (!schema || escapes.some(({ from }) => from.length === place.length)) return [];
  const steps: Step[] = [
    ...(schema.properties?.keys() ?? []),
    ...(schema.items ? [ITEM] : schema.values ? [VALUE] : []),
  ];
  return steps.flatMap((step) => partsBoundFor(table, [...place, step], goal));
}

export interface Origins {
  readonly paths: readonly Path[];
  /** False if more feeds the goal than paths can name: a part of a codec's value, or all items of a list but one. */
  readonly complete: boolean;
  /** The selected item, in the second case. */
  readonly except?: Path;
}

/** The places of the source that feed a place of the target. */
export function originsOf(table: Table, back: Table | undefined, goal: Path): Origins {
  const paths: Path[] = [];
  let complete = true;
  let except: Path | undefined;
  const add = (place: Path): void => {
    const selected = movesAmong(table.pairs).find(
      ({ from, to }) =>
        matchesPrefix(from, place) &&
        !matchesPrefix(to, goal) &&
        from.some((step, depth) => isSelector(step) && step !== place[depth]),
    );
    if (selected) except = selected.from;
    else if (!isHidden(table.source, place)) paths.push(...partsBoundFor(table, place, goal));
  };
  for (const { path, exact } of back ? translate(back, goal) : []) {
    if (exact) add(path);
    else complete = false;
  }
  for (const pair of table.pairs) {
    const { from, to, codec } = pair;
    if (isTwoWay(pair) && matchesPrefix(to, goal)) add(from);
    if (!pair.sharesTarget || !(matchesPrefix(to, goal) || matchesPrefix(goal, to))) continue;
    if (codec && goal.length > to.length) complete = false;
    else paths.push([...from, ...goal.slice(to.length)]);
  }
  return { paths: paths.map(asPattern), complete: complete && except === undefined, except };
}
