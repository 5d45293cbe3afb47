import { getAt, putAt, removeAt } from "../../json/tree.ts";
import { equal, getOwn, isEmptyObject, isObject, type JsonObject, mapFields } from "../../json/value.ts";
import type { Steps } from "../../preserve/direction.ts";
import { PatchStore } from "../../preserve/stored/store.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import { type Manager, managedFieldsOf, managersOf } from "../field-managers.ts";
import type { Model } from "../model.ts";
import { type Field, isLeaf, readFieldSet, sameIn, writeFieldSet } from "./field-sets.ts";
import { areLinked, treeOf, versionIn, viewIn, withMetadata } from "./views.ts";

// The API server updates `managedFields` before admission, from the object as it was sent. Where admission changes that
// object, the claims must follow.

const ANNOTATIONS = ["f:metadata", "f:annotations"];
const SORTED_BY = ["operation", "time", "manager", "apiVersion", "subresource"];

function withEntries(object: JsonObject, entries: JsonObject[]): JsonObject {
  if (equal(entries, managedFieldsOf(object))) return object;
  const claiming = entries.filter(({ fieldsV1 }) => !isEmptyObject(fieldsV1));
  return withMetadata(object, "managedFields", claiming.length > 0 ? claiming : undefined);
}

/** The entry less its claims on our annotations, and less those on the maps that it only claimed for them. */
function withoutOurs(entry: JsonObject, copies?: ReadonlySet<string>): JsonObject {
  const claimed = getAt(entry.fieldsV1, ANNOTATIONS);
  if (!isObject(claimed)) return entry;
  const rest = mapFields(claimed, (set, name) =>
    name.startsWith(`f:${PRESERVED_PREFIX}`) && !copies?.has(name.slice(2)) ? undefined : set,
  );
  if (rest === claimed) return entry;
  const fields = entry.fieldsV1 as JsonObject;
  const emptied = Object.keys(rest).every((name) => name === ".");
  return { ...entry, fieldsV1: emptied ? removeAt(fields, [ANNOTATIONS]) : putAt(fields, ANNOTATIONS, rest) };
}

export function claimsOurAnnotations({ entry }: Manager): boolean {
  return withoutOurs(entry) !== entry;
}

/** Nobody owns our annotations. An owner would conflict with each change of a hidden field, and could prune it. */
export function withoutClaimsOnOurs({ crd }: Model, object: JsonObject): JsonObject {
  const entries = managedFieldsOf(object);
  if (entries.every((entry) => withoutOurs(entry) === entry)) return object;
  const { copies } = new PatchStore(object, crd);
  return withEntries(
    object,
    entries.map((entry) => withoutOurs(entry, copies)),
  );
}

/** The API server keeps one entry for each applier, whatever its version, and one for each version of any other manager. */
export function isSameManager(a: JsonObject, b: JsonObject): boolean {
  const identity = ["manager", "operation", "subresource", ...(a.operation === "Apply" ? [] : ["apiVersion"])];
  return identity.every((key) => a[key] === b[key]);
}

/** When it cannot convert an object for one of its managers, the API server drops all their entries and goes on. */
export function wereWiped(model: Model, old: JsonObject, sent: JsonObject): boolean {
  // A client that resets the managers on purpose changes nothing else.
  const [before, after] = [old, sent].map((object) => withMetadata(object, "managedFields", undefined));
  return (
    getOwn(sent.metadata, "managedFields") === undefined &&
    managersOf(model, old).some(({ version }) => version !== versionIn(old)) &&
    !equal(before, after)
  );
}

/** The three states of an object in a write. */
export interface States<T = JsonObject> {
  readonly old: T;
  readonly sent: T;
  readonly admitted: T;
}

/** What a manager claims of the admitted object, given what it claimed before the write and what the server left it. */
function claimsOf(
  { old, sent, admitted }: States<Field>,
  before: Manager | undefined,
  after: Manager | undefined,
): JsonObject | undefined {
  const left = [...readFieldSet(sent, after?.fields)];
  // A client may also remove a claim on purpose. The server only takes those on what it saw change.
  const takenInError = [...readFieldSet(old, before?.fields)].filter((field) => {
    const [asSent, asAdmitted] = [sameIn(sent, field), sameIn(admitted, field)];
    if (!isLeaf(field)) return asSent === undefined;
    return !equal(asSent?.value, field.value) && equal(asAdmitted?.value, field.value);
  });
  const kept = left.flatMap((field) => sameIn(admitted, field) ?? []);
  const returned = takenInError.flatMap((field) => sameIn(admitted, field) ?? []);
  const unchanged = kept.length === left.length && returned.length === 0;
  return unchanged ? after?.fields : writeFieldSet(admitted, new Set([...kept, ...returned]));
}

/**
 * The managers of the admitted object: with the claims back that the server took in error, and, if admission has removed
 * values, with none on those.
 */
export function* withMendedClaims(model: Model, states: States, removedValues: boolean): Steps<JsonObject> {
  const { old, sent, admitted } = states;
  const [own, before, after] = [versionIn(sent), managersOf(model, old), managersOf(model, sent)];
  const entries = managedFieldsOf(sent).filter((entry) => !after.some((manager) => manager.entry === entry));
  const gone = before.filter(({ entry }) => !after.some((manager) => isSameManager(manager.entry, entry)));
  const trees = new Map<string, States<Field>>();
  for (const manager of [...after, ...gone]) {
    const { entry, version } = manager;
    const earlier = before.find((other) => other.version === version && isSameManager(other.entry, entry));
    const present = gone.includes(manager) ? undefined : manager;
    const hasLost = version !== own && earlier !== undefined && !equal(earlier.fields, present?.fields);
    const isAffected = (removedValues || hasLost) && (version === own || areLinked(model, own, version));
    if (isAffected && !trees.has(version)) {
      trees.set(version, {
        old: treeOf(model, yield* viewIn(model, old, version)),
        sent: treeOf(model, yield* viewIn(model, withMetadata(sent, "managedFields", undefined), version)),
        admitted: treeOf(model, yield* viewIn(model, admitted, version)),
      });
    }
    const fieldsV1 = isAffected ? claimsOf(trees.get(version) as States<Field>, earlier, present) : present?.fields;
    if (fieldsV1) entries.push({ ...entry, fieldsV1 });
  }
  // In the server's own order, so that a write which changes nothing stays one.
  const rank = (entry: JsonObject): string => SORTED_BY.map((key) => entry[key] ?? "").join("\0");
  return withEntries(
    admitted,
    entries.sort((a, b) => (rank(a) < rank(b) ? -1 : 1)),
  );
}
