import { effectsOf } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { type Schema, schemaAt } from "../core/crd/schema.ts";
import { type Difference, differences } from "../core/json/diff.ts";
import { getAt, keysOf } from "../core/json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject, mapFields } from "../core/json/value.ts";
import { PRESERVED_PREFIX } from "../core/rules/metadata.ts";
import { groupPath } from "./group-path.ts";
import { versionOf } from "./kube-object.ts";
import { Groups } from "./tally.ts";

export interface ChangeOptions {
  /** More annotations in which the other webhook keeps hidden fields. */
  readonly ignoreAnnotations?: readonly string[];
  readonly showValues?: boolean;
}

/** Two answers to the same request. */
export interface AnswerPair {
  readonly input: JsonObject & { readonly apiVersion: string };
  readonly version: string;
  /** Of `version`. Its defaults say what an absent field means. */
  readonly schema: Schema;
  readonly theirs: JsonObject | Error;
  readonly ours: JsonObject | Error;
  /** Picks the differences that are reported elsewhere, or that say nothing. */
  readonly skip?: (difference: Difference) => boolean;
}

/** The two sides of one difference. A side that failed holds its reason. */
export interface Values {
  readonly theirs?: Json;
  readonly ours?: Json;
}

const ANNOTATIONS = ["metadata", "annotations"];

function isEmpty(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isEmpty) : !value;
}

/** Whether one side only leaves out what the other spells as an empty value or as the default, as Go's structs do. */
function isMerelyEmpty(schema: Schema, { path, before, after }: Difference): boolean {
  if ((before ?? null) !== null && (after ?? null) !== null) return false;
  const fallback = schemaAt(schema, path)?.default;
  return fallback === undefined ? isEmpty(before ?? after) : equal(before ?? after ?? fallback, fallback);
}

/** The annotations that the function's `consume` rules name. */
function consumedAnnotations(conversion: Conversion): string[] {
  const paths = effectsOf(conversion, "remove").flatMap(({ fate, path }) => (fate === "consumed" ? [path] : []));
  return paths.flatMap(([top, map, name]) => (top === "metadata" && map === "annotations" ? [String(name)] : []));
}

/** An answer as far as the API server takes it: of its metadata, only the labels and annotations. */
function comparable(answer: JsonObject, ignored: (annotation: string) => boolean): JsonObject {
  const annotations = getAt(answer, ANNOTATIONS);
  const metadata = {
    labels: getOwn(answer.metadata, "labels") ?? {},
    annotations: isObject(annotations)
      ? mapFields(annotations, (text, name) => (ignored(name) ? undefined : text))
      : {},
  };
  return { ...answer, metadata };
}

/** Collects how the answers of a function differ from those of another webhook, for one kind. */
export class Changes {
  /** By direction and path. */
  readonly changed = new Groups();
  /** Differences of mere empty values, likewise. */
  readonly empty = new Groups();
  /** The directions in which both sides fail. */
  readonly bothFail = new Groups();
  /** The annotations that were taken for the other webhook's way of preserving fields. */
  readonly ignored = new Groups();
  /** The first example of each group, by `changed v2 spec.size differs`, if values may be shown. */
  readonly values = new Map<string, Values>();
  readonly #named: readonly string[];
  readonly #showValues: boolean;

  constructor(conversion: Conversion, { ignoreAnnotations = [], showValues = false }: ChangeOptions) {
    this.#named = [...ignoreAnnotations, ...consumedAnnotations(conversion)];
    this.#showValues = showValues;
  }

  /** Takes all the answers about one object. */
  add(object: string, pairs: readonly AnswerPair[]): void {
    const found: Record<"changed" | "empty" | "bothFail" | "ignored", string[]> = {
      changed: [],
      empty: [],
      bothFail: [],
      ignored: [],
    };
    const note = (group: keyof typeof found, what: string, values: Values): void => {
      found[group].push(what);
      if (this.#showValues && !this.values.has(`${group} ${what}`)) this.values.set(`${group} ${what}`, values);
    };
    for (const { input, version, schema, theirs, ours, skip } of pairs) {
      const direction = versionOf(input) === version ? version : `${versionOf(input)} -> ${version}`;
      if (theirs instanceof Error || ours instanceof Error) {
        const [their, our] = [theirs, ours].map((side) => (side instanceof Error ? side.message : undefined));
        if (their !== undefined && our !== undefined) note("bothFail", direction, { theirs: their, ours: our });
        else if (our !== undefined) note("changed", `${direction} fails only in this function`, { ours: our });
        else note("changed", `${direction} fails only in the other`, { theirs: their });
        continue;
      }
      const stashes = this.#stashes(input, theirs, ours);
      found.ignored.push(...stashes);
      const ignored = (name: string): boolean => name.startsWith(PRESERVED_PREFIX) || stashes.includes(name);
      for (const difference of differences(comparable(theirs, ignored), comparable(ours, ignored), "byIndex")) {
        if (skip?.(difference)) continue;
        const { path, before, after } = difference;
        const how = after === undefined ? "is missing" : before === undefined ? "is added" : "differs";
        const what = `${direction} ${groupPath(schema, path)} ${how}`;
        note(isMerelyEmpty(schema, difference) ? "empty" : "changed", what, { theirs: before, ours: after });
      }
    }
    for (const group of ["changed", "empty", "bothFail", "ignored"] as const) this[group].add(object, found[group]);
  }

  /**
   * The other webhook's preservation annotations among those that differ: the ones that the user or the rules name,
   * and the ones that hold a JSON object or list and that this function leaves alone.
   */
  #stashes(input: JsonObject, theirs: JsonObject, ours: JsonObject): string[] {
    const maps = [input, theirs, ours].map((object) => getAt(object, ANNOTATIONS));
    return keysOf(...maps).filter((name) => {
      const [given, their, our] = maps.map((map) => getOwn(map, name));
      if (their === our || name.startsWith(PRESERVED_PREFIX)) return false;
      return this.#named.includes(name) || (our === given && /^[[{]/.test(String(their ?? given)));
    });
  }
}
