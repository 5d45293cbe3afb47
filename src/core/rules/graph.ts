import { DefinitionError } from "../errors.ts";
import type { ExternalLink, Link } from "./types.ts";

type Edge = Pick<Link | ExternalLink, "from" | "to">;

/** The shortest way from one version to each that it reaches; of equal ones, that by the earlier edges. */
export function routesFrom<T extends Edge>(start: string, edges: readonly T[]): Map<string, readonly T[]> {
  const routes = new Map<string, readonly T[]>([[start, []]]);
  for (const [version, route] of routes) {
    for (const edge of edges) if (edge.from === version && !routes.has(edge.to)) routes.set(edge.to, [...route, edge]);
  }
  return routes;
}

function bothWays(edges: readonly Edge[]): Edge[] {
  return edges.flatMap(({ from, to }) => [
    { from, to },
    { from: to, to: from },
  ]);
}

/** Ordinary links must form a tree, external ones may form any graph, and together they must touch every version. */
export function checkGraph(versions: readonly string[], links: readonly (Link | ExternalLink)[]): void {
  const tree: Edge[] = [];
  const directions = new Set<string>();
  for (const link of links) {
    const label = `link ${link.from} -> ${link.to}`;
    if (link.from === link.to) throw new DefinitionError(`${label} joins a version to itself. Remove it.`);
    const other = link.crdshift === "link" ? routesFrom(link.from, bothWays(tree)).get(link.to) : undefined;
    if (other && other.length > 1) {
      const way = [link.from, ...other.map(({ to }) => to)].join(" -> ");
      throw new DefinitionError(`${label} closes a cycle with ${way}. Links must form a tree: remove one of them.`);
    }
    for (const { from, to } of link.crdshift === "link" ? bothWays([link]) : [link]) {
      if (directions.has(`${from} ${to}`)) {
        throw new DefinitionError(
          `${label}: these versions are linked twice, which is a cycle. One link serves both directions.`,
        );
      }
      directions.add(`${from} ${to}`);
    }
    if (link.crdshift === "link") tree.push(link);
  }
  const start = links[0]?.from ?? (versions[0] as string);
  const reached = routesFrom(start, bothWays(links));
  const lonely = versions.find((version) => !reached.has(version));
  if (lonely !== undefined) {
    throw new DefinitionError(
      `no link reaches version ${lonely} from ${start}. Add one, such as link("${start}", "${lonely}").`,
    );
  }
}
