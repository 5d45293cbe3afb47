import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { isObject, type Json, type JsonObject, MAX_DEPTH, setOwn } from "../core/json/value.ts";
import { duplicateKey, TextFault, TOO_DEEP } from "./faults.ts";
import { resolvePlain, type ScalarValue } from "./yaml-scalars.ts";

/** What the aliases of one file may still expand to, in characters. A node counts as `NODE_COST` of them. */
export interface AliasBudget {
  left: number;
}

const NODE_COST = 32;
const TAG = "tag:yaml.org,2002:";
const TAGGED_TYPES: Readonly<Record<string, readonly string[]>> = {
  [`${TAG}int`]: ["number", "bigint"],
  [`${TAG}float`]: ["number", "bigint"],
  [`${TAG}bool`]: ["boolean"],
  [`${TAG}null`]: ["object"],
};

function scalarValue({ source, tag, type, range }: Scalar.Parsed): ScalarValue {
  if (tag === `${TAG}binary`) return Buffer.from(source, "base64").toString("utf8");
  const types = tag === undefined ? undefined : TAGGED_TYPES[tag];
  if (!types && (tag !== undefined || type !== "PLAIN")) return source;
  const value = resolvePlain(source);
  if (types && !types.includes(typeof value)) throw new TextFault(range[0], "this value does not fit its tag.");
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new TextFault(range[0], "JSON has no infinity and no NaN. If this is text, put it in quotes.");
  }
  return value;
}

export function isMergeKey(key: unknown): boolean {
  return isScalar(key) && key.source === "<<" && (key.tag ? key.tag === `${TAG}merge` : key.type === "PLAIN");
}

/** Turns the nodes of one document into the JSON that kubectl would send. */
export class ValueReader {
  /** The node that each alias stands for. */
  readonly #targets = new Map<Alias, ParsedNode>();
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #open = new Set<ParsedNode>();
  readonly #budget: AliasBudget;
  readonly #values: Map<ParsedNode, Json> | undefined;
  /** The outermost alias that is being expanded. */
  #alias: Alias.Parsed | undefined;
  #nodes = 0;
  #aliased = 0;

  constructor(budget: AliasBudget, values?: Map<ParsedNode, Json>) {
    this.#values = values;
    this.#budget = budget;
  }

  read(node: ParsedNode | null, depth: number = 0): Json {
    if (node === null) return null;
    const value = this.#node(node, depth);
    this.#values?.set(node, value);
    return value;
  }

  #node(node: ParsedNode, depth: number): Json {
    if (depth > MAX_DEPTH) throw new TextFault(node.range[0], TOO_DEEP);
    this.#count(node);
    if (isAlias(node)) return this.#expand(node, depth);
    if (node.anchor && !this.#alias) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) return scalarValue(node);
    if (node.anchor) this.#open.add(node);
    const value = isMap(node) ? this.#map(node, depth) : node.items.map((item) => this.read(item, depth + 1));
    if (node.anchor) this.#open.delete(node);
    return value;
  }

  /** Refuses what kubectl refuses, a document that is 99% aliases, and bounds the expansion of the whole file too. */
  #count(node: ParsedNode): void {
    this.#nodes++;
    if (!this.#alias) return;
    this.#aliased++;
    this.#budget.left -= NODE_COST + (isScalar(node) ? node.source.length : 0);
    if (this.#budget.left >= 0 && (this.#nodes <= 1000 || this.#aliased <= 0.99 * this.#nodes)) return;
    throw new TextFault(this.#alias.range[0], "excessive aliasing (an alias bomb): the aliases expand too far.");
  }

  #expand(alias: Alias.Parsed, depth: number): Json {
    const target = this.#targets.get(alias) ?? this.#anchors.get(alias.source);
    if (!target) {
      throw new TextFault(alias.range[0], "this alias has no anchor before it. Put text that starts with * in quotes.");
    }
    if (this.#open.has(target)) throw new TextFault(alias.range[0], "this alias lies inside its own anchor.");
    this.#targets.set(alias, target);
    const outer = this.#alias;
    this.#alias ??= alias;
    const value = this.read(target, depth + 1);
    this.#alias = outer;
    return value;
  }

  #map(node: YAMLMap.Parsed, depth: number): JsonObject {
    const object: JsonObject = {};
    const written = new Set<string>();
    for (const { key, value } of node.items) {
      const offset = (key ?? node).range[0];
      if (isMergeKey(key)) {
        // As in kubectl, a merge overrides the keys above it, and the first of several maps wins.
        for (const merged of [this.read(value, depth + 1)].flat().reverse()) {
          if (!isObject(merged)) throw new TextFault(offset, '"<<" merges a map or a list of maps, and nothing else.');
          for (const name of Object.keys(merged)) setOwn(object, name, merged[name] as Json);
        }
        continue;
      }
      const name = this.read(key, depth + 1);
      if (typeof name === "object") throw new TextFault(offset, "a key must be text, not null, a map or a list.");
      if (written.has(String(name))) throw new TextFault(offset, duplicateKey(String(name)));
      written.add(String(name));
      setOwn(object, String(name), this.read(value, depth + 1));
    }
    return object;
  }
}
