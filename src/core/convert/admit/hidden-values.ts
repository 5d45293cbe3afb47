import { versionViolations } from "../../crd/validation/version.ts";
import type { Violation } from "../../crd/validation/violations.ts";
import { asPattern, formatPath } from "../../json/path.ts";
import { type JsonObject, withField } from "../../json/value.ts";
import type { Direction, Steps } from "../../preserve/direction.ts";
import { indexesByName } from "../../preserve/lists/keys.ts";
import { withPreservedOf } from "../../preserve/stored/annotations.ts";
import { PatchStore } from "../../preserve/stored/store.ts";
import { sameField } from "../cross-version.ts";
import type { Model } from "../model.ts";
import type { MergeRecord } from "../reporter.ts";
import { plainViewIn, versionIn, viewIn } from "./views.ts";

/** An object in another version, and how the last link on the way there restored its hidden values. */
export interface Crossing {
  readonly view: JsonObject;
  readonly merge?: MergeRecord;
  /** Whether an annotation names a field that this function's schemas lack, or is malformed. */
  readonly dropped: boolean;
}

/** Defaults are left as they are, so that the way back finds just the values that were stored. */
export function* cross(model: Model, object: JsonObject, version: string): Steps<Crossing> {
  let [merge, dropped]: [MergeRecord | undefined, boolean] = [undefined, false];
  const view = yield* viewIn(model, object, version, {
    onMerge(record) {
      if (record.direction.from === version) merge ??= record;
    },
    onDropped() {
      dropped = true;
    },
  });
  return { view, merge, dropped };
}

/**
 * The object with the annotations of one link written anew from a view, so that a value which has lost its place is forgotten
 * at once. The view goes back only that one link: a longer way could discard what the other links hold.
 */
export function* withRecaptured(
  model: Model,
  object: JsonObject,
  view: JsonObject,
  back: Direction,
): Steps<JsonObject> {
  const returned = yield* viewIn(model, view, back.to, {});
  const [stale, fresh] = [object, returned].map((one) => new PatchStore(one, model.crd)) as [PatchStore, PatchStore];
  const replaced = new Set([...stale.namesOf(back), ...stale.malformed.map(({ annotation }) => annotation)]);
  const taken = new Set(fresh.namesOf(back));
  return withPreservedOf(object, returned, [(name) => replaced.has(name), (name) => taken.has(name)]);
}

/**
 * What was sent, with the old object's annotations of ours. Those that a controller has copied from another kind are
 * that controller's to change.
 */
export function withOwnAnnotationsOf({ crd }: Model, sent: JsonObject, old: JsonObject): JsonObject {
  if (withPreservedOf(sent, old) === sent) return sent;
  const [present, former] = [new PatchStore(sent, crd).copies, new PatchStore(old, crd).copies];
  return withPreservedOf(sent, old, [(name) => !present.has(name), (name) => !former.has(name)]);
}

export function* withoutHiddenStatus(model: Model, object: JsonObject, view: JsonObject): Steps<JsonObject> {
  return withField(view, "status", (yield* plainViewIn(model, object, versionIn(view))).status);
}

/** A hidden item moves the items after it, so an index does not identify a fault. */
function withoutIndexes({ path, reason }: Violation): string {
  return formatPath(asPattern(path)) + reason;
}

/**
 * What the versions that hold an object's hidden values would refuse of them. The API server validates only the version
 * that the client uses. A value passes if any version that holds it accepts it, since it may have been written there.
 */
export function* refusedValues(model: Model, object: JsonObject, views: readonly JsonObject[]): Steps<string[]> {
  const judged = views
    .filter(({ apiVersion }) => model.byApiVersion.has(apiVersion))
    .map((view) => ({ view, version: versionIn(view) }))
    .map((one) => ({ ...one, violations: versionViolations(model.crd, one.version, one.view) }));
  const refused: string[] = [];
  for (const { version, violations } of judged.filter((one) => one.violations.length > 0)) {
    const plain = versionViolations(model.crd, version, yield* plainViewIn(model, object, version));
    const anyway = indexesByName(plain.map(withoutIndexes));
    for (const violation of violations) {
      const { path, reason, keyword } = violation;
      // Each fault of the visible values accounts for one here.
      if (anyway.get(withoutIndexes(violation))?.pop() !== undefined) continue;
      const place = keyword === "required" ? path.slice(0, -1) : path;
      const holds = (other: string): boolean => sameField(model.route(version, other) ?? [], place) !== undefined;
      const accepted =
        !holds(versionIn(object)) && judged.some((one) => one.violations.length === 0 && holds(one.version));
      if (!accepted) refused.push(`${formatPath(path) || "the object"} ${reason} in ${version}`);
    }
  }
  return refused;
}
