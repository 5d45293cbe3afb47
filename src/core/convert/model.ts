import { constrainedSchema } from "../crd/constraints.ts";
import type { Crd } from "../crd/crd.ts";
import { crossplanePaths } from "../crd/crossplane-fields.ts";
import { readRoot, shapeAt } from "../crd/openapi.ts";
import type { Schema } from "../crd/schema.ts";
import { packSchemas, unpackSchemas } from "../crd/schema-table.ts";
import { defining } from "../errors.ts";
import { getOwn, type JsonObject } from "../json/value.ts";
import { lazy, memoized } from "../lazy.ts";
import { refuseRulesOn } from "../mapping/copied-fields.ts";
import { withoutDerived } from "../mapping/derived.ts";
import { compileMapping } from "../mapping/mapper.ts";
import { compileNormalizing } from "../mapping/normalize.ts";
import { readTables } from "../mapping/read-tables.ts";
import { compileStorable } from "../mapping/storable.ts";
import type { Table, VersionHints } from "../mapping/table.ts";
import type { Direction } from "../preserve/direction.ts";
import { SourceNode } from "../preserve/source-node.ts";
import type { InternalVersions } from "../rules/internal-versions.ts";
import type { ExternalLink, Link } from "../rules/links.ts";
import { checkGraph, routesFrom } from "../rules/links.ts";
import type { Version } from "../rules/resolve-path.ts";
import { type CompiledRule, Site } from "../rules/rule.ts";
import { carryHints, defaultsRemover } from "./cross-version.ts";
import { type Discards, NO_DISCARDS, traceDiscards } from "./discard/trace.ts";

/** A conversion's schemas and links, checked and joined. Every version is named by a valid short name. */
export interface Model {
  readonly crd: Crd;
  /** Those of the CRD, and the internal ones. */
  readonly versions: readonly string[];
  readonly rules: readonly CompiledRule[];
  readonly directions: readonly Direction[];
  readonly discardsAnything: boolean;
  /** The CRD's versions, by their `apiVersion`. */
  readonly byApiVersion: ReadonlyMap<unknown, string>;
  schema(version: string): Schema;
  route(from: string, to: string): readonly Direction[] | undefined;
  discards(from: string, to: string): Discards;
  hints(version: string): VersionHints;
}

/** A link's rules, checked, and the table of each of its directions. */
function compileLink(
  crd: Crd,
  link: Link | ExternalLink,
  version: (name: string) => Version,
): { rules: CompiledRule[]; tables: Table[] } {
  const [from, to] = [version(link.from), version(link.to)];
  const copied = crossplanePaths(crd.crossplane);
  if (link.crdshift !== "link")
    return { rules: [], tables: [{ ...readTables([], from, to)[0], opaque: true, copied }] };
  return defining(`link ${link.from} -> ${link.to}`, () => {
    const rules = new Site(crd.group, [from, to]).compile(link.rules);
    refuseRulesOn(copied, rules);
    return { rules, tables: readTables(rules, from, to).map((table) => ({ ...table, copied })) };
  });
}

function makeDirection(model: Model, table: Table, external: ExternalLink | undefined): Direction {
  const [from, to] = [table.source.name, table.target.name];
  const reverse = lazy(() => model.directions.find((other) => other.from === to && other.to === from));
  const mapping = lazy(() => compileMapping(table, `${model.crd.group}/${to}`));
  const storable = lazy(() => compileStorable(table, reverse()?.table, model.crd.coercions ?? []));
  const normalizing = lazy(() => compileNormalizing(table));
  const root = lazy(() =>
    SourceNode.root(table, model.hints(from), (object) => (reverse() as Direction).map(mapping()(object))),
  );
  const remover = lazy(() => {
    const inbound = Object.keys(model.crd.versions).map((version) => model.route(version, to) ?? []);
    return defaultsRemover(
      table.target.schema,
      inbound.filter((route) => route.length > 0 && route.at(-1)?.from !== from),
    );
  });
  return {
    from,
    to,
    table,
    external,
    map: (object, unfilled) => mapping()(object, unfilled),
    storable: (object) => storable()(object),
    withNormalSpellings: (object) => normalizing()(object),
    withoutDefaults: (object) => remover()(withoutDerived(table.target.derived, object)),
    get reverse() {
      return reverse();
    },
    get root() {
      return root();
    },
  };
}

function gatherHints(model: Model, version: string): VersionHints {
  const sides = [...new Set(model.directions.flatMap(({ table }) => [table.source, table.target]))];
  // The version's own hints come first, and so win.
  const all = [...new Set([version, ...model.versions])].flatMap((origin) => {
    const route = model.route(origin, version);
    return route
      ? [
          carryHints(
            model.schema(origin),
            sides.filter(({ name }) => name === origin),
            route,
          ),
        ]
      : [];
  });
  return {
    listKeys: all.flatMap(({ listKeys }) => listKeys),
    exclusive: all.flatMap(({ exclusive }) => exclusive),
    keep: all.flatMap(({ keep }) => keep),
    unions: all.flatMap(({ unions }) => unions),
  };
}

function schemasOf({ versions, schemas }: Pick<Crd, "versions" | "schemas">): [string, Schema][] {
  const table = unpackSchemas(schemas);
  return Object.entries(versions).map(([name, row]) => [name, table[row] as Schema]);
}

/** Checks a whole definition. What only converting needs is compiled when it is first used. */
export function buildModel(crd: Crd, links: readonly (Link | ExternalLink)[], internal: InternalVersions): Model {
  const schemas = new Map([...schemasOf(crd), ...schemasOf(packSchemas(new Map(Object.entries(internal))))]);
  const versions = [...schemas.keys()];
  checkGraph(versions, links);
  const schema = (version: string): Schema => schemas.get(version) as Schema;
  const shape = memoized((name) => readRoot((getOwn(internal, name) as JsonObject) ?? constrainedSchema(crd, name)));
  const version = (name: string): Version => ({
    name,
    schema: schema(name),
    formatAt: (path) => shapeAt(shape(name), path)?.node.format,
  });
  const compiled = links.map((link) => ({ link, ...compileLink(crd, link, version) }));
  const tables = compiled.flatMap(({ link, tables }) => tables.map((table) => ({ table, link })));
  const directions: Direction[] = [];
  const routes = memoized((from) => routesFrom(from, directions));
  const discards = memoized((from) => memoized((to) => traceDiscards(routes(from).get(to) ?? [])));
  const discardsAnything = tables.some(({ table }) => table.source.discarded.length > 0);
  const model: Model = {
    crd,
    versions,
    rules: compiled.flatMap(({ rules }) => rules),
    directions,
    discardsAnything,
    byApiVersion: new Map(Object.keys(crd.versions).map((name) => [`${crd.group}/${name}`, name])),
    schema,
    route: (from, to) => routes(from).get(to),
    discards: (from, to) => (discardsAnything ? discards(from)(to) : NO_DISCARDS),
    hints: memoized((version) => gatherHints(model, version)),
  };
  for (const { table, link } of tables)
    directions.push(makeDirection(model, table, link.crdshift === "link" ? undefined : link));
  return model;
}
