import { formatPath, type Path, startsWith } from "../core/json/path.ts";
import type { Proposal, Side } from "./proposal.ts";
import type { Pair } from "./schemas/alignment.ts";

/** Two objects that correspond, such as one use of a type that recurs. */
export type Prefix = Readonly<Record<Side, Path>>;

/** Rules that are the same below each of several prefixes. Without prefixes, their paths are whole. */
export interface RuleGroup {
  readonly prefixes: readonly Prefix[];
  readonly rules: readonly (Pick<Proposal, "name" | "active" | "evidence"> & { readonly args: readonly string[] })[];
}

/** One proposal, as it would read below one prefix. */
interface Occurrence {
  readonly proposal: Proposal;
  readonly prefix: Prefix;
  readonly args: readonly string[];
}

function occurrencesOf(proposal: Proposal, prefixes: readonly Prefix[]): Occurrence[] {
  const { left, right } = proposal.paths;
  const below = (path: Path | undefined, prefix: Path): boolean =>
    path === undefined || (path.length > prefix.length && startsWith(path, prefix));
  return prefixes
    .filter((prefix) => below(left, prefix.left) && below(right, prefix.right))
    .map((prefix) => {
      const paths = { left: left?.slice(prefix.left.length), right: right?.slice(prefix.right.length) };
      return { proposal, prefix, args: proposal.argumentsWith(paths) };
    });
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  }
  return groups;
}

/** The rules that share their prefixes and save the most lines, each with all of its occurrences. */
function bestGroup(occurrences: readonly Occurrence[]): Occurrence[][] | undefined {
  const repeated = [
    ...groupBy(occurrences, ({ proposal, args }) => `${proposal.active} ${proposal.name} ${args}`).values(),
  ].filter((same) => same.length > 1);
  const groups = [
    ...groupBy(repeated, (same) =>
      same
        .map(({ prefix }) => formatPath(prefix.left))
        .sort()
        .join(" "),
    ).values(),
  ];
  const saving = (rules: Occurrence[][]): number => rules.flat().length - rules.length;
  const depth = (rules: Occurrence[][]): number => rules[0]?.[0]?.prefix.left.length ?? 0;
  return groups.sort((a, b) => saving(b) - saving(a) || depth(b) - depth(a))[0];
}

/** Gathers the rules of each type that recurs, for one `under`. The rules that are left come first. */
export function groupRecurring(proposals: readonly Proposal[], pairs: readonly Pair[]): RuleGroup[] {
  const prefixes = pairs
    .filter(({ left, right }) => left.path.length > 0 && left.type === "object" && right.type === "object")
    .map(({ left, right }) => ({ left: left.path, right: right.path }));
  const grouped = new Set<Proposal>();
  const groups: RuleGroup[] = [];
  let open = proposals.flatMap((proposal) => occurrencesOf(proposal, prefixes));
  for (let best = bestGroup(open); best?.[0]; best = bestGroup(open)) {
    const rules = best.map((same) => {
      const { proposal, args } = same[0] as Occurrence;
      const evidence = new Set(same.flatMap((one) => one.proposal.evidence.split("; ")));
      return { ...proposal, args, evidence: [...evidence].join("; ") };
    });
    groups.push({ prefixes: best[0].map(({ prefix }) => prefix), rules });
    for (const { proposal } of best.flat()) grouped.add(proposal);
    open = open.filter(({ proposal }) => !grouped.has(proposal));
  }
  const single = proposals.filter((proposal) => !grouped.has(proposal));
  return [{ prefixes: [], rules: single.map((one) => ({ ...one, args: one.argumentsWith(one.paths) })) }, ...groups];
}
