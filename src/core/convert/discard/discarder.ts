import { differences } from "../../json/diff.ts";
import { type Path, startsWith } from "../../json/path.ts";
import { getAt, removeAt } from "../../json/tree.ts";
import { equal, type JsonObject } from "../../json/value.ts";
import { withoutDerived } from "../../mapping/derived.ts";
import { type CaptureInput, capture } from "../../preserve/capture.ts";
import type { Direction, Steps } from "../../preserve/direction.ts";
import { runDirection, tryDirection } from "../../preserve/direction.ts";
import { checksumOf } from "../../preserve/edited-values.ts";
import type { Patch } from "../../preserve/patch.ts";
import { type Restored, restore } from "../../preserve/restore.ts";
import type { PatchStore } from "../../preserve/stored/store.ts";
import type { Model } from "../model.ts";

// A discarded value must reach no annotation, not even as a fingerprint, in any link between its version and the one that
// discards it. It still travels to that link, since the links before it may compute something from it. So each hop converts
// the whole object, and only what it captures is scrubbed.

/** The two ends of a hop, and what the rules alone made of the source. */
type Crossing = Required<Pick<CaptureInput, "source" | "converted" | "target">>;

/** The source after a client has changed its conversion from `before` to `after`. `adjust` changes the patches first. */
function* mergeEdit(
  direction: Direction,
  source: JsonObject,
  [before, after]: readonly [JsonObject, JsonObject],
  adjust: (patches: Patch[]) => Patch[],
): Steps<Restored> {
  const groups = yield* capture(direction, { source, target: before, converted: before });
  const patches = adjust(groups.flatMap((group) => group.patches));
  const roundTrip = yield* runDirection(direction.reverse as Direction, after);
  return yield* restore(direction, { target: after, roundTrip, patches });
}

/** For an edit that reorders nothing, so that an item without keys stays the same item. */
function inPlace(direction: Direction): Direction {
  return { ...direction, root: direction.root.byIndex() };
}

/** Like `mergeEdit`, except that no hidden field yields to this edit. Verification only keeps an item from being repeated. */
function* mergeOutcome(
  direction: Direction,
  source: JsonObject,
  edit: readonly [JsonObject, JsonObject],
): Steps<Restored> {
  const verified = yield* mergeEdit(direction, source, edit, (patches) => patches);
  if (![...verified.decisions].some(([{ kind }, { outcome }]) => kind === "set" && outcome === "conflict"))
    return verified;
  const checksum: Patch = {
    kind: "checksum",
    path: [],
    hadCounterpart: false,
    fingerprint: checksumOf(direction, edit[1]),
  };
  return yield* mergeEdit(direction, source, edit, (patches) => [...patches, checksum]);
}

/**
 * The source, which has lost its dropped values, with what the link made of them. That counts as a client's edit. Otherwise we
 * would store its removal, and the way back would delete the only copy.
 */
function* withOutcome(direction: Direction, source: JsonObject, outcome: JsonObject): Steps<JsonObject> {
  const bare = yield* tryDirection(direction, source);
  if (bare === undefined || equal(bare, outcome)) return source;
  const merged = yield* mergeOutcome(direction, source, [bare, outcome]);
  const missesItem = [...merged.decisions.values()].some((decision) => decision.outcome === "itemGone");
  const isResized = (): boolean => differences(bare, outcome, "byIndex").some(({ before }) => Array.isArray(before));
  if (!missesItem || isResized()) return merged.object;
  return (yield* mergeOutcome(inPlace(direction), source, [bare, outcome])).object;
}

/** Both ends of a hop as they may be compared: without what it consumes, and what it or a later hop discards. */
export function* withoutDropped(
  model: Model,
  direction: Direction,
  destination: string,
  crossing: Crossing,
): Steps<Pick<CaptureInput, "source" | "target" | "dropped">> {
  const { from, to, table } = direction;
  const { consumed, derived } = table.source;
  const { any, paths } = model.discards(from, destination);
  // A detour away from the destination comes back, and so must drop nothing.
  if (!(any || consumed.length > 0) || model.route(from, destination)?.[0] !== direction) return crossing;
  const dropped = [...paths, ...consumed];
  const withoutOwn = (object: JsonObject): JsonObject => removeAt(withoutDerived(derived, object), dropped);
  const source = withoutOwn(yield* scrub(model, crossing.source, from, destination));
  const target = yield* scrub(model, crossing.target, to, destination);
  if (source === crossing.source && target === crossing.target) return { ...crossing, dropped };
  const { converted } = crossing;
  const outcome = converted === crossing.target ? target : yield* scrub(model, converted, to, destination);
  return { source: withoutOwn(yield* withOutcome(direction, source, outcome)), target, dropped };
}

/**
 * The versions to visit before the way from `from` to `to`. The annotations of links behind the object may hold a value that
 * the way ahead discards, so the object first goes back through those links, which stores them anew without it.
 */
export function detoursToDiscard(model: Model, from: string, to: string, store: PatchStore): string[] {
  if (store.isEmpty || !model.discards(from, to).any) return [];
  return model.directions
    .filter((direction) => store.has(direction) && model.route(direction.from, to)?.[0] === direction)
    .map((direction) => direction.from)
    .filter((version) => model.route(from, version));
}

/**
 * The object less all that the way from its version to `to` discards. A secret that only comes to light further on, as
 * through custom code, is deleted there, and that edit is merged back like a client's.
 */
export function* scrub(model: Model, object: JsonObject, from: string, to: string): Steps<JsonObject> {
  const { paths, withoutParts, untraced } = model.discards(from, to);
  const source = withoutParts(removeAt(object, paths));
  const next = untraced ? model.route(from, to)?.[0] : undefined;
  if (!next?.reverse) return source;
  const forward = yield* runDirection(next, source);
  const cleaned = yield* scrub(model, forward, next.to, to);
  if (cleaned === forward) return source;
  // A deprecated field would outlive an edit of its successor, with the secret in it.
  const stale = next.table.pairs
    .filter(({ sharesTarget, to }) => sharesTarget && !equal(getAt(forward, to), getAt(cleaned, to)))
    .map((fold) => fold.from);
  const withoutStale = (patches: Patch[]): Patch[] =>
    patches.filter(({ path }) => !stale.some((place) => startsWith(path as Path, place)));
  return (yield* mergeEdit(inPlace(next), source, [forward, cleaned], withoutStale)).object;
}
