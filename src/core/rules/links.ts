import type { Crd, Untyped } from "../crd/crd.ts";
import { DefinitionError, defining, hasTag } from "../errors.ts";
import type { JsonObject } from "../json/value.ts";
import { suggestion } from "../nearest.ts";
import type { Rule } from "./rule.ts";
import type { LinkScope } from "./typed-arguments.ts";
import { linksFor } from "./version-order.ts";

/** The correspondence between two versions, used in both directions. */
export interface Link<Versions = Untyped> {
  readonly crdshift: "link";
  readonly from: string;
  readonly to: string;
  readonly rules: readonly Rule[];
  /** Never present: it only carries the types. They are partial, so that an untyped link suits every CRD. */
  readonly types?: Partial<Versions>;
}

export interface ExternalCall {
  /** The final target of the conversion; on the way back, which preservation runs too, this link's own target. */
  readonly desiredAPIVersion: string;
  /** The `request` option of the conversion: one object for all the runs that serve one review. */
  readonly request: ConvertRequest;
}

/** One direction that another program converts. Where the opposite direction exists too, the pair is lossless. */
export interface ExternalLink {
  readonly crdshift: "external-link";
  readonly from: string;
  readonly to: string;
  /** Names the converter in messages and in the digest. */
  readonly name: string;
  /** Gives one object for each, in order, and changes none of its input. It fails with a `ConversionError`. */
  run(objects: readonly JsonObject[], call: ExternalCall): Promise<JsonObject[]>;
}

/** What the caller knows of the review that it serves. The core only hands it to external links. */
export interface ConvertRequest {
  readonly uid?: string;
  /** How long the caller will wait for the whole review. */
  readonly timeoutMs?: number;
}

export type VersionName<Versions> = keyof Versions & string;

/**
 * Relates two versions. Left paths are spelled as in `from`, right paths as in `to`; all rules apply at once.
 *
 * @example
 * link("v1", "v2", [move("spec.username", "spec.user")]);
 */
export function link<
  Versions = Untyped,
  From extends VersionName<Versions> = VersionName<Versions>,
  To extends VersionName<Versions> = VersionName<Versions>,
>(
  from: From | `${string}/${From}`,
  to: To | `${string}/${To}`,
  rules: readonly Rule<LinkScope<Versions, From, To>>[] = [],
): Link<Versions> {
  return { crdshift: "link", from, to, rules };
}

/** A CRD as far as its versions' names go. */
type Versioned = Pick<Crd, "group"> & { readonly versions: object };

/** The short name of a version that is given as `v1` or `group/v1`, or else what is wrong with it. */
export function readVersion(crd: Versioned, given: unknown): { name: string } | { problem: string } {
  if (typeof given !== "string") return { problem: 'the version is missing. Give one such as "v1".' };
  const slash = given.lastIndexOf("/");
  const name = given.slice(slash + 1);
  const ownGroup = slash < 0 || (slash === crd.group.length && given.startsWith(crd.group));
  if (ownGroup && Object.hasOwn(crd.versions, name)) return { name };
  const shown = JSON.stringify(given.slice(0, 320));
  if (!ownGroup) {
    return { problem: `${shown} is of another group than ${crd.group}. A conversion never leaves its CRD's group.` };
  }
  const known = Object.keys(crd.versions);
  return { problem: `${shown} is not a version of this CRD, which has ${known.join(", ")}.${suggestion(name, known)}` };
}

function shortName(crd: Versioned, given: string): string {
  const version = readVersion(crd, given);
  if ("problem" in version) throw new DefinitionError(version.problem);
  return version.name;
}

/** The links as one flat list, with their versions checked and named without the group. */
export function readLinks(crd: Versioned, given: unknown): (Link | ExternalLink)[] {
  if (!Array.isArray(given)) throw new DefinitionError('the links must be a list, such as [link("v1", "v2")].');
  return given.flat().map((link: Link | ExternalLink, index) => {
    if (!hasTag(link, "link") && !hasTag(link, "external-link")) {
      throw new DefinitionError(
        `item ${index + 1} of the links is not a link. Rules belong inside link(from, to, [...]).`,
      );
    }
    return defining(`link ${link.from} -> ${link.to}`, () => {
      const ends = { from: shortName(crd, link.from), to: shortName(crd, link.to) };
      return ends.from === link.from && ends.to === link.to ? link : { ...link, ...ends };
    });
  });
}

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
    const [from, to] = linksFor(versions, [...reached.keys()]).find((ends) => ends.includes(lonely)) ?? [start, lonely];
    throw new DefinitionError(
      `no link reaches version ${lonely} from ${start}. Add one, such as link("${from}", "${to}"). ` +
        '"crdshift scaffold" with --dry-run prints its rules.',
    );
  }
}
