import { withoutNulls } from "../../crd/nulls.ts";
import { formatPath, type Path } from "../../json/path.ts";
import { getAt, putAt } from "../../json/tree.ts";
import {
  equal,
  getOwn,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  mapFields,
  withField,
} from "../../json/value.ts";
import type { Direction, Steps } from "../../preserve/direction.ts";
import { hasPreserved, withoutPreserved, withPreservedOf } from "../../preserve/stored/annotations.ts";

import { translateAlong } from "../cross-version.ts";
import { lastAppliedText, readLastApplied } from "../discard/manifest-copies.ts";

import { Claims, type Manager, managersOf } from "../field-managers.ts";
import type { Model } from "../model.ts";
import { claimsOurAnnotations, isSameManager } from "./claims.ts";
import { type Field, isLeaf, readFieldSet, sameIn, without } from "./field-sets.ts";
import { areLinked, plainViewIn, treeOf, versionIn, viewIn, withMetadata } from "./views.ts";

// Tools that apply manifests remove what a manifest no longer has. They can only do that within one version, so these
// functions finish their work where a second version takes part.

type Value = Json | undefined;

/** An update. `old` has the annotations that the object is to keep. */
export interface Update {
  readonly old: JsonObject;
  readonly object: JsonObject;
}

function withParents(field: Field | undefined): Field[] {
  return field ? [field, ...withParents(field.parent)] : [];
}

function withParts(field: Field): Field[] {
  return [field, ...[...field.children.values()].flatMap(withParts)];
}

/** Tells whether one of these managers claims a field of a tree or a part of it, in whichever version. */
function claimedBy(model: Model, managers: readonly Manager[], tree: Field): (field: Field) => boolean {
  const view = tree.value as JsonObject;
  const direction = model.directions.find(({ from }) => from === versionIn(view)) as Direction;
  const here = managers.filter(({ version }) => version === direction.from);
  const owned = new Set(here.flatMap(({ fields }) => [...readFieldSet(tree, fields)].flatMap(withParents)));
  const elsewhere = new Claims(
    model,
    direction,
    managers.filter((manager) => !here.includes(manager)),
  );
  return (field) => {
    const place = direction.root.placesTo(field.path).at(-1);
    return owned.has(field) || place === undefined || elsewhere.at(place, view).length > 0;
  };
}

/**
 * The entries that the writer has in other versions and that stand for its earlier manifest. Helm patches on the client,
 * and leaves its entry behind. A manifest that holds our annotations means to keep the hidden fields.
 */
function formerEntries(model: Model, { old, object }: Update, name: string | undefined): Manager[] {
  const isWriter = ({ entry }: Manager): boolean => entry.manager === name && entry.subresource === undefined;
  const present = managersOf(model, object).filter((one) => isWriter(one) && one.version === versionIn(object));
  if (present.some(claimsOurAnnotations)) return [];
  return managersOf(model, old).filter(
    (one) =>
      isWriter(one) &&
      areLinked(model, versionIn(object), one.version) &&
      (name === "helm" || present.some(({ entry }) => isSameManager(entry, one.entry))),
  );
}

/** For a writer whose manifest has changed its version: removes the hidden values that only its earlier manifest had. */
export function* dropFormerValues(
  model: Model,
  update: Update,
  fieldManager: string | undefined,
  warn: (message: string) => void,
): Steps<Update> {
  let { old } = update;
  const own = versionIn(old);
  const former = hasPreserved(old) ? formerEntries(model, update, fieldManager) : [];
  const others = managersOf(model, old).filter(({ entry }) => !former.some((one) => one.entry === entry));
  for (const version of new Set(former.map((one) => one.version))) {
    const view = yield* viewIn(model, old, version);
    const [tree, plain] = [treeOf(model, view), treeOf(model, yield* plainViewIn(model, old, version))];
    const isShared = claimedBy(
      model,
      others.filter((one) => one.version !== own),
      tree,
    );
    const claimed = former.flatMap((one) => (one.version === version ? [...readFieldSet(tree, one.fields)] : []));
    // As in the server's own pruning, a parent that nobody else claims goes as a whole, with its defaults.
    const released = [...new Set(claimed.flatMap(withParents))].filter(
      (field) =>
        (isLeaf(field) ? !equal(field.value, sameIn(plain, field)?.value) : !sameIn(plain, field)) && !isShared(field),
    );
    const hidden = [...new Set(released.flatMap(withParts))];
    if (hidden.length === 0) continue;
    const rest = without(tree, new Set(hidden), plain) as JsonObject;
    const entries = others.map(({ entry }) => entry);
    old = withPreservedOf(old, yield* viewIn(model, withMetadata(rest, "managedFields", entries), own));
    if (fieldManager !== "helm") continue;
    for (const { path } of hidden.filter(isLeaf))
      warn(`${formatPath(path)} was removed, since Helm set it in ${version} and now writes ${own}, which lacks it.`);
  }
  return { ...update, old };
}

/** The parts of a last-applied manifest that a client may remove. */
function removableOf(manifest: JsonObject): JsonObject {
  const maps = mapFields(isObject(manifest.metadata) ? manifest.metadata : {}, (value, key) =>
    key === "labels" || key === "annotations" ? value : undefined,
  );
  return withoutPreserved({ ...withField(manifest, "status", undefined), metadata: maps });
}

/** Two manifests and the object, all in the version of the earlier manifest. */
interface Reapplying {
  readonly earlier: JsonObject;
  readonly later: JsonObject;
  readonly plain: JsonObject;
  /** Whether the later manifest has this object in its own version, where it may hold fields that this one lacks. */
  keeps(path: Path): boolean;
}

/** A value less what only the earlier manifest had. What both have, the later one replaces, so nothing stays hidden in it. */
function reapplied(state: Reapplying, value: Json, path: Path): Value {
  const earlier = getAt(state.earlier, path);
  if (earlier === undefined) return value;
  if (getAt(state.later, path) === undefined && !(isObject(value) && state.keeps(path))) return undefined;
  if (!isObject(value) || !isObject(earlier)) return getAt(state.plain, path);
  return mapFields(value, (field, key) => reapplied(state, field, [...path, key]));
}

/** Makes the change from `before` to `after` in what was sent, wherever the manifest has no value of its own. */
function changedAlike(sent: Value, before: Value, after: Value, manifest: Value): Value {
  if (equal(before, after)) return sent;
  if (!isObject(sent) || !isObject(before)) return manifest === undefined && equal(sent, before) ? after : sent;
  const rest = mapFields(sent, (field, key) =>
    changedAlike(field, getOwn(before, key), getOwn(after, key), getOwn(manifest, key)),
  );
  return after === undefined && manifest === undefined && isEmptyObject(rest) ? undefined : rest;
}

/** For `kubectl apply` on the client, which compares two manifests path by path even if their versions differ. */
export function* finishClientApply(model: Model, update: Update): Steps<Update> {
  const { old, object } = update;
  // Most writes leave the manifest as it is, and need not pay for parsing it twice.
  if (lastAppliedText(old) === lastAppliedText(object)) return update;
  const [earlier, later] = [readLastApplied(old), readLastApplied(object)];
  const [own, version] = [versionIn(object), model.byApiVersion.get(earlier?.apiVersion)];
  if (!earlier || !later || !version || later.apiVersion !== object.apiVersion) return update;
  if (!areLinked(model, own, version) || hasPreserved(later)) return update;
  const [view, plain] = [yield* viewIn(model, old, version), yield* plainViewIn(model, old, version)];
  const wanted = yield* viewIn(model, later, version, { preserve: false });
  const keeps = (path: Path): boolean =>
    path[0] === "metadata" ||
    translateAlong(model.route(version, own) ?? [], path).some((there) => getAt(later, there.path) !== undefined);
  const rest = reapplied({ earlier: removableOf(earlier), later: wanted, plain, keeps }, view, []) as JsonObject;
  if (equal(rest, view)) return update;
  const [before, after] = [yield* viewIn(model, view, own), yield* viewIn(model, rest, own)];
  const change = (state: JsonObject, manifest?: JsonObject): JsonObject =>
    changedAlike(state, withoutPreserved(before), withoutPreserved(after), manifest) as JsonObject;
  return { old: withPreservedOf(change(old), after), object: change(object, later) };
}

/**
 * Where server-side apply empties an object that another manager claims, it leaves null, which the API server then refuses.
 * Hidden fields make that common: the claim may be on fields that this version lacks. So the object stays, empty.
 */
export function keepEmptiedObjects(model: Model, { old, object }: Update): Update {
  const { nulls } = withoutNulls(model.schema(versionIn(object)), object);
  const emptied = nulls.filter((path) => isObject(getAt(old, path)));
  return { old, object: emptied.reduce((result, path) => putAt(result, path, {}) as JsonObject, object) };
}

/**
 * Server-side apply prunes a field, converts for the other managers, and keeps the old value of whatever comes back. So it
 * cannot prune a field that a rule fills. This gives such a field the value that the rule supplies.
 */
export function* finishPruning(model: Model, update: Update, fieldManager: string | undefined): Steps<Update> {
  const { old, object } = update;
  const [own, managers] = [versionIn(object), managersOf(model, object)];
  const other = managers.find(({ version }) => areLinked(model, own, version))?.version;
  const isApplier = ({ entry, applies, version }: Manager): boolean =>
    applies && version === own && entry.manager === fieldManager && entry.subresource === undefined;
  const [before, after] = [managersOf(model, old).find(isApplier), managers.find(isApplier)];
  if (!other || !before || equal(before.fields, after?.fields)) return update;
  const tree = treeOf(model, object);
  const isClaimed = claimedBy(model, managers, tree);
  const stuck = [...readFieldSet(tree, before.fields)].filter(
    (field) => isLeaf(field) && equal(field.value, getAt(old, field.path)) && !isClaimed(field),
  );
  if (stuck.length === 0) return update;
  // Where code runs, another manager may own the field under a name that the rules do not know. What it gives must stay.
  const runsCode = model.directions.some(({ table }) => table.opaque);
  const start = runsCode ? object : (without(tree, new Set(stuck)) as JsonObject);
  const supplied = treeOf(model, yield* plainViewIn(model, yield* viewIn(model, start, other), own));
  const filled = stuck.filter(
    (field) => sameIn(supplied, field) && !equal(sameIn(supplied, field)?.value, field.value),
  );
  return filled.length === 0 ? update : { old, object: without(tree, new Set(filled), supplied) as JsonObject };
}
