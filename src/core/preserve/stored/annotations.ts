import {
  copyFields,
  equal,
  getOwn,
  isEmptyObject,
  isObject,
  type JsonObject,
  mapFields,
  withField,
} from "../../json/value.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import { restoredPaths } from "../patch.ts";
import { fullBudget } from "./compression.ts";
import { directionEnds, type Entry, openEntry, originOf, readEntry } from "./format.ts";

export function annotationsOf(object: object): JsonObject {
  const annotations = getOwn(getOwn(object, "metadata"), "annotations");
  return isObject(annotations) ? annotations : {};
}

function withAnnotations(object: JsonObject, annotations: JsonObject | undefined): JsonObject {
  return withField(object, "metadata", withField(object.metadata as JsonObject, "annotations", annotations));
}

/**
 * The object without our annotations.
 *
 * @example
 * expect(withoutPreserved(users.convert(users.convert(user, "v2"), "v1"))).toEqual(user);
 */
export function withoutPreserved<T extends object>(object: T): T {
  const annotations = annotationsOf(object);
  const others = mapFields(annotations, (text, name) => (name.startsWith(PRESERVED_PREFIX) ? undefined : text));
  return others === annotations
    ? object
    : (withAnnotations(object as JsonObject, isEmptyObject(others) ? undefined : others) as T);
}

/** Whether one of our annotations, by its name, is to be taken. */
type Choice = (name: string) => boolean;

/** The object with our annotations of another one in place of its own: all, or those that are chosen in each. */
export function withPreservedOf(
  object: JsonObject,
  other: JsonObject,
  [replaced, taken]: [Choice, Choice] = [() => true, () => true],
): JsonObject {
  const own = annotationsOf(object);
  const annotations = {
    ...mapFields(own, (text, name) => (name.startsWith(PRESERVED_PREFIX) && replaced(name) ? undefined : text)),
    ...mapFields(annotationsOf(other), (text, name) =>
      name.startsWith(PRESERVED_PREFIX) && taken(name) ? text : undefined,
    ),
  };
  if (equal(annotations, own)) return object;
  return withAnnotations(object, isEmptyObject(annotations) ? undefined : annotations);
}

export function hasPreserved(object: JsonObject): boolean {
  return Object.keys(annotationsOf(object)).some((name) => name.startsWith(PRESERVED_PREFIX));
}

/** Our annotations in the order of their names; undefined for one that is malformed. */
export function openEntries(object: object): [name: string, entry: Entry | undefined][] {
  const annotations = annotationsOf(object);
  const names = Object.keys(annotations).filter((name) => name.startsWith(PRESERVED_PREFIX));
  return names.sort().map((name) => [name, openEntry(annotations[name])]);
}

export function withEntries(object: JsonObject, entries: ReadonlyMap<string, Entry>): JsonObject {
  const annotations = copyFields(annotationsOf(object));
  for (const name of [...entries.keys()].sort()) annotations[name] = (entries.get(name) as Entry).text;
  return withAnnotations(object, annotations);
}

/** What one of our annotations holds. */
export interface PreservedAnnotation {
  readonly annotation: string;
  /** The version whose fields these are, and the one that could not hold them; absent if we cannot read it. */
  readonly link?: readonly [from: string, to: string];
  readonly paths: readonly string[];
  /** Set if it was copied from an object of another kind. It then has no link and no paths, and restores nothing. */
  readonly otherKind?: true;
}

/**
 * Lists what an object's annotations hold, without the values.
 *
 * @example
 * readPreserved(backups.convert(backup, "v1beta1"));
 * // [{ annotation: "preserved.crdshift.dev/...", link: ["v1", "v1beta1"], paths: ["spec.policy.keepLast"] }]
 */
export function readPreserved(object: object): PreservedAnnotation[] {
  const budget = fullBudget();
  const [apiVersion, kind] = [getOwn(object, "apiVersion"), getOwn(object, "kind")];
  const group = typeof apiVersion === "string" ? /^(.*)\//.exec(apiVersion)?.[1] : undefined;
  const own = group && typeof kind === "string" ? originOf(group, kind, undefined).kind : undefined;
  return openEntries(object).map(([annotation, entry]) => {
    if (entry?.link === undefined) return { annotation, paths: [] };
    if (own && entry.kind && entry.kind !== own) return { annotation, paths: [], otherKind: true };
    const patches = readEntry(entry, budget);
    return {
      annotation,
      link: directionEnds(entry.link),
      paths: typeof patches === "string" ? [] : restoredPaths(patches),
    };
  });
}
