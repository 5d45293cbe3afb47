import { ANY, childSchema, type Schema, schemaAt } from "../crd/schema.ts";
import { asPattern, ITEM, isWildcard, matchesPrefix, type Path, type Step, samePath, VALUE } from "../json/path.ts";
import { getAt, LASTING_FIELDS, putAt } from "../json/tree.ts";
import type { Json, JsonObject } from "../json/value.ts";
import { FIRST, selectsFrom } from "../mapping/pairs.ts";
import type { Table, UnionHint, VersionHints } from "../mapping/table.ts";
import type { Counterpart } from "../mapping/translate.ts";
import { translate } from "../mapping/translate.ts";
import { listToMapKey, mapsMembers } from "../rules/codecs/definition.ts";
import { keyPath } from "../rules/resolve-path.ts";

interface LinkContext {
  readonly table: Table;
  readonly hints: VersionHints;
  /** The paths that the rules name, the steps in those paths, and the length of the longest path. */
  readonly paths: readonly Path[];
  readonly names: ReadonlySet<Step>;
  readonly depth: number;
  /** Converts an object there and back. */
  readonly roundTrip: (object: JsonObject) => JsonObject;
  readonly byIndex: boolean;
}

/** One place of an object in the source version. The indexes in `indexed` are those of the round trip. */
export interface SourcePlace {
  readonly node: SourceNode;
  readonly indexed: Path;
}

/** What preservation knows of one node of the source schema, in one direction. Children are made when first needed. */
export class SourceNode {
  readonly schema: Schema;
  readonly path: Path;
  /** Whether the target version has this place too. */
  readonly hasCounterpart: boolean;
  /** Whether a client of the target can delete it: it has a counterpart, or is a member of a map that has. */
  readonly deletable: boolean;
  /** Whether it is `spec`, `status` or in `metadata`, and so is never taken for deleted. */
  readonly permanent: boolean;
  /** The depth of the nearest place, this one included, that `keep` names; 0 if there is none. */
  readonly keptDepth: number;
  /** For an object: the groups of its fields that exclude each other, and its unions. */
  readonly exclusive: readonly (readonly string[])[];
  readonly unions: readonly UnionHint[];
  /** For a list: the sets of fields that may identify an item, the best first, and the field that `mapToList` makes a key. */
  readonly keySets: readonly (readonly string[])[];
  readonly mapKey: string | undefined;
  /** For a list: a key with fields deeper in the item. Format 1 has no reference for that, so it names the item's sketch. */
  readonly nestedKey: readonly Path[];
  /** For a list: whether `singleton` maps it, so that position identifies an item. */
  readonly isSingleton: boolean;
  /** For a list: whether conversion keeps its items in order. */
  readonly ordered: boolean;
  /** Whether converting back may write below this node: through its counterpart, a rule for a child, or code. */
  readonly writtenInside: boolean;
  /** Whether a codec maps it as a whole. */
  readonly hasValueCodec: boolean;
  readonly #context: LinkContext;
  /** The schema of its counterpart, which may name fields that this one only preserves. */
  readonly #targetSchema: Schema;
  /** Caches the last lookup of counterparts. Outside lists and maps, every lookup has the same path. */
  #last: { readonly indexed: Path; readonly counterparts: readonly Counterpart[] };
  readonly #children = new Map<Step, SourceNode | undefined>();

  private constructor(context: LinkContext, schema: Schema, path: Path, parent?: SourceNode) {
    const { table, hints } = context;
    const here = (pattern: Path): boolean => pattern.length === path.length && matchesPrefix(path, pattern);
    const counterparts = translate(table, path);
    const reshaping = table.pairs.find((pair) => listToMapKey(pair.codec) !== undefined && here(asPattern(pair.from)));
    const mapKey = listToMapKey(reshaping?.codec);
    this.#context = context;
    this.#last = { indexed: path, counterparts };
    this.#targetSchema = (counterparts[0]?.exact && schemaAt(table.target.schema, counterparts[0].path)) || ANY;
    this.schema = schema;
    this.path = path;
    this.hasCounterpart = counterparts.length > 0;
    const member = path.at(-1) === VALUE && schema !== ANY;
    this.deletable = this.hasCounterpart || (member && parent !== undefined && (parent.deletable || table.opaque));
    this.permanent = path[0] === "metadata" || (path.length === 1 && LASTING_FIELDS.includes(path[0] as Step));
    this.keptDepth = hints.keep.some(here) ? path.length : (parent?.keptDepth ?? 0);
    this.exclusive = hints.exclusive.filter((hint) => here(hint.path)).map((hint) => hint.fields);
    this.unions = hints.unions.filter((hint) => here(hint.path));
    this.mapKey = mapKey;
    const hinted = hints.listKeys.filter((hint) => here(hint.path)).map((hint) => hint.fields);
    const pathsOf = (fields: readonly string[]): Path[] => fields.map((field) => keyPath(schema, field));
    const isNested = (fields: readonly string[]): boolean => pathsOf(fields).some((path) => path.length > 1);
    const direct = hinted.filter((fields) => !isNested(fields));
    this.keySets = [...(mapKey === undefined ? [] : [[mapKey]]), ...(schema.keys ? [schema.keys] : []), ...direct];
    this.nestedKey = pathsOf(hinted.find(isNested) ?? []);
    this.isSingleton = table.pairs.some(({ from }) => from.at(-1) === FIRST && here(asPattern(from.slice(0, -1))));
    this.hasValueCodec = counterparts.some(({ codecs }) => codecs.some((codec) => !mapsMembers(codec)));
    const inside = (written: Path): boolean => written.length > path.length && matchesPrefix(written, path);
    this.writtenInside = this.hasCounterpart || table.opaque || table.source.written.some(inside);
    // A selected item comes back last.
    this.ordered =
      !table.opaque && !selectsFrom(table.pairs, path) && counterparts.every(({ codecs }) => codecs.length === 0);
  }

  static root(table: Table, hints: VersionHints, roundTrip: LinkContext["roundTrip"]): SourceNode {
    const { source, target, pairs } = table;
    const paths = [
      ...pairs.flatMap(({ from, to }) => [from, to]),
      ...[source, target].flatMap((side) => [
        ...side.discarded,
        ...side.consumed,
        ...side.fills.map(({ path }) => path),
      ]),
      ...[...hints.listKeys, ...hints.exclusive, ...hints.unions].map(({ path }) => path),
      ...hints.keep,
      ...source.hidden.map(({ path }) => path),
    ];
    const depth = Math.max(0, ...paths.map((path) => path.length));
    const context = { table, hints, paths, names: new Set(paths.flat()), depth, roundTrip, byIndex: false };
    return new SourceNode(context, source.schema, []);
  }

  /** The same root, for patches that are known to leave every list in order. */
  byIndex(): SourceNode {
    return new SourceNode({ ...this.#context, byIndex: true }, this.schema, []);
  }

  get refersByIndex(): boolean {
    return this.#context.byIndex;
  }

  /** Whether code that we cannot read takes part in this link. */
  get opaque(): boolean {
    return this.#context.table.opaque;
  }

  /** The node of a field, or with `ITEM` of the items; undefined if the schema lacks it. */
  child(step: Step): SourceNode | undefined {
    const known = this.#children.get(step);
    if (known) return known;
    // Keys that come from objects must not grow the cache: all that no schema or rule names share one node.
    const { names, depth } = this.#context;
    if (this.schema === ANY && this.#targetSchema === ANY && this.path.length > depth) return this;
    const declared = [this.schema, this.#targetSchema].some(({ properties }) => properties?.has(step as string));
    const key = step === ITEM || declared || names.has(step) ? step : VALUE;
    if (!this.#children.has(key)) {
      const schema = childSchema(this.schema, key);
      this.#children.set(key, schema && new SourceNode(this.#context, schema, [...this.path, key], this));
    }
    return this.#children.get(key);
  }

  /** The places on the way from this root to a path, the outermost first; none beyond what the schema has. */
  placesTo(indexed: Path): SourcePlace[] {
    let node: SourceNode | undefined = this;
    return indexed.flatMap((step, depth) => {
      node = node?.child(typeof step === "string" ? step : ITEM);
      return node ? { node, indexed: indexed.slice(0, depth + 1) } : [];
    });
  }

  /** Whether the link may read or write this label or annotation, or without a key any at all. */
  mapsMetadata(map: string, key?: string): boolean {
    const named = (path: Path): boolean => path[0] === "metadata" && path[1] === map && (key ?? path[2]) === path[2];
    return this.opaque || this.#context.paths.some(named);
  }

  knowsFields(object: JsonObject): boolean {
    return Object.keys(object).every((key) => this.child(key) !== undefined);
  }

  #counterpartsAt(indexed: Path): readonly Counterpart[] {
    if (!samePath(this.#last.indexed, indexed)) {
      this.#last = { indexed, counterparts: translate(this.#context.table, indexed) };
    }
    return this.#last.counterparts;
  }

  /** Where in the target this place lies when it is reached by `indexed`; undefined if we cannot tell. */
  counterpart(indexed: Path): Path | undefined {
    if (!this.hasCounterpart) return undefined;
    const found = this.#counterpartsAt(indexed).find(({ oneWay }) => !oneWay);
    return found?.exact && !found.path.some(isWildcard) ? found.path : undefined;
  }

  presentIn(target: JsonObject, indexed: Path): boolean | undefined {
    const path = this.counterpart(indexed);
    return path && (getAt(target, path) ?? undefined) !== undefined;
  }

  /** For a list: whether this item would come back if it were the only one. */
  comesBack(indexed: Path, item: Json): boolean {
    const path = [...indexed.map((step) => (typeof step === "string" ? step : 0)), 0];
    try {
      return getAt(this.#context.roundTrip(putAt({ metadata: {} }, path, item) as JsonObject), path) !== undefined;
    } catch {
      // An author's function wants more of the object.
      return false;
    }
  }
}
