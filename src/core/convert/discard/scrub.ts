import { type Path, startsWith } from "../../json/path.ts";
import { getAt, removeAt } from "../../json/tree.ts";
import { equal, type JsonObject } from "../../json/value.ts";
import type { Steps } from "../../preserve/direction.ts";
import { capture, merge } from "../../preserve/merge.ts";
import { runDirection } from "../../preserve/run-direction.ts";
import type { Model } from "../model.ts";

/**
 * The object less all that the way from its version to `to` discards. A secret that only comes to light further on, as
 * from inside YAML text or through custom code, is deleted there, and that edit is merged back like a client's.
 */
export function* scrub(model: Model, object: JsonObject, from: string, to: string): Steps<JsonObject> {
  const { whole, untraced } = model.discards(from, to);
  const source = removeAt(object, whole);
  const next = untraced ? model.route(from, to)?.[0] : undefined;
  if (!next?.reverse) return source;
  const forward = yield* runDirection(next, source);
  const cleaned = yield* scrub(model, forward, next.to, to);
  if (cleaned === forward) return source;
  // This edit reorders nothing, so an item without keys stays the same item.
  const direction = { ...next, place: next.place.byPosition() };
  const groups = yield* capture(direction, source, forward, { forward });
  // A deprecated field would outlive an edit of its successor, with the secret in it.
  const stale = next.table.pairs.filter(
    ({ kind, to }) => kind === "fold" && !equal(getAt(forward, to), getAt(cleaned, to)),
  );
  const edits = groups
    .flatMap((group) => group.edits)
    .filter(({ p }) => !stale.some(({ from }) => startsWith(p as Path, from)));
  return (yield* merge(direction, cleaned, yield* runDirection(next.reverse, cleaned), edits, new Set())).object;
}
