import { type Path, startsWith } from "../../json/path.ts";
import { getAt, removeAt } from "../../json/tree.ts";
import { equal, type JsonObject } from "../../json/value.ts";
import { capture } from "../../preserve/capture.ts";
import type { Steps } from "../../preserve/direction.ts";
import { restore } from "../../preserve/restore.ts";
import { runDirection } from "../../preserve/run-direction.ts";
import { verify } from "../../preserve/verify.ts";
import type { Model } from "../model.ts";

/**
 * The object less all that the way from its version to `to` discards. A secret that only comes to light further on, as
 * from inside YAML text or through custom code, is deleted there, and that edit is merged back like a client's.
 */
export function* scrub(model: Model, object: JsonObject, from: string, to: string): Steps<JsonObject> {
  const { paths, untraced } = model.discards(from, to);
  const source = removeAt(object, paths);
  const next = untraced ? model.route(from, to)?.[0] : undefined;
  if (!next?.reverse) return source;
  const forward = yield* runDirection(next, source);
  const cleaned = yield* scrub(model, forward, next.to, to);
  if (cleaned === forward) return source;
  // This edit reorders nothing, so an item without keys stays the same item.
  const direction = { ...next, root: next.root.byIndex() };
  const groups = yield* capture(direction, { source, target: forward, converted: forward });
  // A deprecated field would outlive an edit of its successor, with the secret in it.
  const stale = next.table.pairs.filter(
    ({ kind, to }) => kind === "fold" && !equal(getAt(forward, to), getAt(cleaned, to)),
  );
  const edits = groups
    .flatMap((group) => group.edits)
    .filter(({ path }) => !stale.some(({ from }) => startsWith(path as Path, from)));
  const input = { target: cleaned, roundTrip: yield* runDirection(next.reverse, cleaned), edits };
  return (yield* verify(direction, input, yield* restore(direction, input))).result.object;
}
