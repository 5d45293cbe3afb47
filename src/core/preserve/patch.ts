import { formatPath, ITEM, type Step, selectorStep } from "../json/path.ts";
import { canonicalJson } from "../json/text.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Sketch } from "./lists/sketch.ts";

/** How a patch's path names one item of a list. */
export type ItemRef =
  | { readonly kind: "index"; readonly index: number }
  /** Keys that the API server or a map keeps unique. An absent one is null. */
  | { readonly kind: "key"; readonly key: JsonObject }
  /** Keys that a client may repeat. The hash of the content and the index then choose among the items that have them. */
  | { readonly kind: "repeatableKey"; readonly key: JsonObject; readonly hash: string; readonly index: number }
  /** The hash of the item's content, and where it stood. A member of a set has no index. */
  | { readonly kind: "content"; readonly hash: string; readonly index?: number };

export type PatchStep = string | ItemRef;
export type PatchPath = readonly PatchStep[];

interface Located {
  readonly path: PatchPath;
  /** Whether the target version had this place too when the patch was captured. */
  readonly hadCounterpart: boolean;
}

/** The fingerprints of a place at the time of capture. If they differ later, a client has edited it. */
export interface Precondition {
  /** Of what the round trip gave; undefined if it gave nothing. */
  readonly roundTrip: string | undefined;
  /** If it gave nothing: of what the target held there, which the source version cannot express. */
  readonly target: string | undefined;
}

interface AddsValue extends Located {
  readonly value: Json;
  /** How many of the nearest parents were missing already, so that their absence is no client's deletion. */
  readonly missingParents: number;
  /** Fingerprints of the fields that exclude this one and stood beside it all the same. */
  readonly toleratedSiblings: readonly string[];
}

/** Sets a value that the round trip lost or changed. */
export interface SetPatch extends AddsValue {
  readonly kind: "set";
  readonly precondition: Precondition;
}

/** Deletes a value that the round trip made up. */
export interface DeletePatch extends Located {
  readonly kind: "delete";
  readonly precondition: Precondition;
  /** How many of the nearest parents the source lacked too. They go with their last field. */
  readonly madeUpParents: number;
}

/** Puts back a list item that the target could not hold. */
export interface InsertItemPatch extends AddsValue {
  readonly kind: "insertItem";
  readonly index: number;
  /** The item that followed it. */
  readonly before: ItemRef | undefined;
}

/** Puts a list's items in their earlier order. */
export interface ReorderPatch extends Located {
  readonly kind: "reorder";
  readonly order: readonly ItemRef[];
}

/** Changes nothing. It records what the list looked like, so that the other patches can find their items. */
export interface DescribeListPatch extends Located {
  readonly kind: "describeList";
  /** The hash of each item, if some are equal; else none. */
  readonly hashes: readonly string[];
  /** A sketch of each item, by which an edited one is found. Without them only unedited items are. */
  readonly sketches: readonly Sketch[];
}

/** Changes nothing. While the whole target has this fingerprint nothing was edited, and verification is skipped. */
export interface ChecksumPatch extends Located {
  readonly kind: "checksum";
  readonly fingerprint: string;
}

/** One repair of what a round trip through the target version gets wrong. */
export type Patch = SetPatch | DeletePatch | InsertItemPatch | ReorderPatch | DescribeListPatch | ChecksumPatch;

/** The patches that share one annotation, because server-side apply owns the place `owner` as a whole. */
export interface PatchGroup {
  readonly owner: PatchPath;
  readonly patches: Patch[];
}

export function changesObject(patch: Patch): boolean {
  return patch.kind !== "describeList" && patch.kind !== "checksum";
}

/** The path as text, without the values that identify list items. */
export function describePath(path: PatchPath): string {
  return formatPath(path.map((step) => (typeof step === "string" ? step : ITEM)));
}

/** The path as text, with each item's keys, or else the index that it had. */
export function describeItems(path: PatchPath): string {
  const name = (step: ItemRef): Step => {
    const [field, value] = Object.entries("key" in step ? step.key : {})[0] ?? [];
    return field !== undefined && typeof value !== "object"
      ? selectorStep({ field, value: value as string })
      : (("index" in step ? step.index : undefined) ?? ITEM);
  };
  return formatPath(path.map((step) => (typeof step === "string" ? step : name(step))));
}

/** The distinct places that these patches restore. The fields of an item that is restored as a whole are not listed apart. */
export function restoredPaths(patches: readonly Patch[]): string[] {
  const items = new Set(patches.flatMap(({ kind, path }) => (kind === "insertItem" ? canonicalJson(path) : [])));
  const inItem = ({ path }: Patch): boolean =>
    path.some(
      (step, depth) =>
        typeof step !== "string" && depth + 1 < path.length && items.has(canonicalJson(path.slice(0, depth + 1))),
    );
  const own = patches.filter((patch) => changesObject(patch) && !(items.size > 0 && inItem(patch)));
  return [...new Set(own.map(({ path }) => describePath(path)))];
}
