import { schemaAt } from "../crd/schema.ts";
import { asPattern, ITEM, matchesPrefix, type Path, type Step, VALUE } from "../json/path.ts";
import type { Table } from "./table.ts";
import { translate } from "./translate.ts";

/** The place, or those of its parts that no move takes somewhere other than `goal`. */
function partsBoundFor(table: Table, place: Path, goal: Path): Path[] {
  const escapes = table.pairs
    .filter(({ kind, from, to }) => kind === "move" && matchesPrefix(from, place) && !matchesPrefix(to, goal))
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

/** The places of the source that feed a place of the target. It is incomplete if one of them is part of a codec's value. */
export function originsOf(table: Table, back: Table | undefined, goal: Path): { paths: Path[]; complete: boolean } {
  const paths: Path[] = [];
  let complete = true;
  for (const { path, exact } of back ? translate(back, goal) : []) {
    if (exact) paths.push(...partsBoundFor(table, path, goal));
    else complete = false;
  }
  for (const { kind, from, to, codec } of table.pairs) {
    if (kind === "move" && matchesPrefix(to, goal)) paths.push(...partsBoundFor(table, from, goal));
    if (kind !== "fold" || !(matchesPrefix(to, goal) || matchesPrefix(goal, to))) continue;
    if (codec && goal.length > to.length) complete = false;
    else paths.push([...from, ...goal.slice(to.length)]);
  }
  return { paths: paths.map(asPattern), complete };
}
