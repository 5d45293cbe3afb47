import { hasStatusSubresource } from "../../crd/constraints.ts";
import { ConversionError, isConversionError } from "../../errors.ts";
import { getAt } from "../../json/tree.ts";
import { equal, getOwn, type JsonObject, withField } from "../../json/value.ts";
import { locate, type Steps } from "../../preserve/direction.ts";
import { annotationsOf, hasPreserved, withPreservedOf } from "../../preserve/stored/annotations.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import { nameOf } from "../convert-object.ts";
import type { Model } from "../model.ts";
import type { Admission, Write } from "../types.ts";
import { CAUSES, type Doubt, findDoubts, raisesDoubts } from "./ambiguity.ts";
import { wereWiped, withMendedClaims, withoutClaimsOnOurs } from "./claims.ts";
import {
  type Crossing,
  cross,
  refusedValues,
  withOwnAnnotationsOf,
  withoutHiddenStatus,
  withRecaptured,
} from "./hidden-values.ts";
import { dropFormerValues, finishClientApply, finishPruning, keepEmptiedObjects, type Update } from "./removals.ts";
import { hasEntries, versionIn, withMetadata } from "./views.ts";

// A conversion sees one state of an object, and must trust its annotations. Admission sees the old state too. So here the
// annotations become ours alone: a client can neither drop nor forge them, and only its edits of what it sees have an effect.

export type AmbiguousEdits = "refuse" | "drop";

const AMBIGUOUS_EDITS = "crdshift.dev/ambiguous-edits";
const MAX_LISTED = 5;

/** The write is refused, although the object converts. */
class Refusal extends ConversionError {}

function listed(texts: readonly string[]): string {
  const more = texts.length > MAX_LISTED ? `; and ${texts.length - MAX_LISTED} more` : "";
  return texts.slice(0, MAX_LISTED).join("; ") + more;
}

function describe({ path, version, cause }: Doubt): string {
  return `${path} of ${version} ${CAUSES[cause]}`;
}

/** One write on its way through admission. */
class Review {
  readonly warnings: string[] = [];
  readonly #model: Model;
  readonly #write: Write;
  readonly #sent: JsonObject;
  readonly #version: string;
  readonly #dropsAmbiguous: boolean;

  constructor(model: Model, write: Write, ambiguousEdits: AmbiguousEdits) {
    this.#model = model;
    this.#write = write;
    this.#sent = write.object as JsonObject;
    this.#version = versionIn(this.#sent);
    this.#dropsAmbiguous = [ambiguousEdits, getAt(this.#sent, ["metadata", "annotations", AMBIGUOUS_EDITS])].includes(
      "drop",
    );
  }

  /** Whether the server ignores the status of a write to the resource itself. An older generated module does not say. */
  get #ignoresStatus(): boolean {
    return hasStatusSubresource(this.#model.crd, this.#version) ?? true;
  }

  /** Converts to every other version, since one object that cannot be converted stalls all lists of its kind. */
  *#crossAll(object: JsonObject): Steps<Crossing[]> {
    const { versions, crd, route } = this.#model;
    const crossings: Crossing[] = [];
    for (const version of hasPreserved(object) ? versions : Object.keys(crd.versions)) {
      if (route(this.#version, version)?.length) crossings.push(yield* cross(this.#model, object, version));
    }
    return crossings;
  }

  *#recapture(object: JsonObject, crossings: readonly Pick<Crossing, "view">[]): Steps<JsonObject> {
    let result = object;
    for (const { view } of hasPreserved(object) ? crossings : []) {
      const back = this.#model.route(this.#version, versionIn(view))?.at(-1)?.reverse;
      if (back) result = yield* withRecaptured(this.#model, result, view, back);
    }
    return result;
  }

  *#refuseInvalid(object: JsonObject, views: readonly JsonObject[]): Steps<void> {
    const refused = yield* refusedValues(this.#model, object, views);
    if (refused.length === 0) return;
    throw new Refusal(
      `its ${PRESERVED_PREFIX} annotations hold values that are not valid: ${listed(refused)}. ` +
        "Remove those annotations, or write the object in that version.",
    );
  }

  /** A create may bring annotations, as from a backup. Their values must be ones that the client could have written. */
  *create(): Steps<JsonObject> {
    const object = this.#ignoresStatus ? withField(this.#sent, "status", undefined) : this.#sent;
    const crossings = yield* this.#crossAll(object);
    if (!hasPreserved(object)) return this.#sent;
    const views: JsonObject[] = [];
    const rewritten: Pick<Crossing, "view">[] = [];
    for (const { view: whole, merge } of crossings) {
      const hasStatus = this.#ignoresStatus && merge?.patches.some(({ path }) => path[0] === "status");
      const view = this.#ignoresStatus ? yield* withoutHiddenStatus(this.#model, object, whole) : whole;
      views.push(view);
      if (hasStatus || !merge?.nowVisible.size) rewritten.push({ view });
    }
    yield* this.#refuseInvalid(object, views);
    return withPreservedOf(this.#sent, yield* this.#recapture(object, rewritten));
  }

  *#judgeEdit({ old, object }: Update, crossings: readonly Crossing[]): Steps<void> {
    const doubts: Doubt[] = [];
    for (const { view, merge } of crossings) {
      const earlier = merge && raisesDoubts(merge) && (yield* cross(this.#model, old, versionIn(view))).merge;
      if (earlier) doubts.push(...findDoubts(this.#model, { object: old, merge: earlier }, { object, merge }));
    }
    // A controller cannot act on a refusal of its status, and a changed key names another item.
    const refuses = this.#write.subresource === undefined && !this.#dropsAmbiguous;
    const refused = doubts.filter(({ cause }) => refuses && cause !== "keyChanged" && cause !== "overtaken");
    if (refused.length > 0) {
      throw new Refusal(
        `this edit may or may not be meant to drop values that ${this.#version} does not show: ` +
          `${listed(refused.map(describe))}. To keep them, make the edit in a version that has them. ` +
          `To drop them, set the annotation ${AMBIGUOUS_EDITS} to "drop", or delete them there first.`,
      );
    }
    this.warnings.push(...doubts.map((doubt) => `${describe(doubt)}, and may be lost.`));
  }

  /**
   * The API server validates an edit without the hidden values, and a rule may tie those to what was edited. An object that
   * was invalid before stays open to any edit, since its repair may take several.
   */
  *#refuseContradictions({ old, object }: Update, crossings: readonly Crossing[]): Steps<void> {
    if (this.#write.subresource !== undefined || !hasPreserved(object)) return;
    if (equal(withField(old, "metadata", undefined), withField(object, "metadata", undefined))) return;
    const viewsOf = (all: readonly Crossing[]): JsonObject[] => all.flatMap(({ view, merge }) => (merge ? [view] : []));
    const refused = yield* refusedValues(this.#model, object, viewsOf(crossings));
    if (refused.length === 0) return;
    if ((yield* refusedValues(this.#model, old, viewsOf(yield* this.#crossAll(old)))).length > 0) return;
    throw new Refusal(
      `together with values that ${this.#version} does not show, this edit makes the object invalid: ${listed(refused)}. ` +
        "Make the edit in that version, where you can change those values too.",
    );
  }

  /** The object as the server would store it, if it had the old object's annotations of ours. */
  asStored(old: JsonObject, sent: JsonObject = this.#sent): JsonObject {
    if (this.#write.subresource !== undefined) {
      const managers = getOwn(sent.metadata, "managedFields");
      return withMetadata(withField(old, "status", sent.status), "managedFields", managers);
    }
    // Hidden status belongs to one uid, which a replacement may lack.
    const object = withMetadata(withOwnAnnotationsOf(this.#model, sent, old), "uid", getOwn(old.metadata, "uid"));
    return this.#ignoresStatus ? withField(object, "status", old.status) : object;
  }

  /** What was sent, with the annotations and the managers of the object that is to be stored. */
  answer(old: JsonObject, stored: JsonObject, sent: JsonObject = this.#sent): JsonObject {
    const source = wereWiped(this.#model, old, this.#sent) ? old : stored;
    return withMetadata(withPreservedOf(sent, stored), "managedFields", getOwn(source.metadata, "managedFields"));
  }

  *update(old: JsonObject): Steps<JsonObject> {
    const [model, sent, { subresource, fieldManager }] = [this.#model, this.#sent, this.#write];
    let update: Update = { old, object: sent };
    if (subresource === undefined) {
      update = keepEmptiedObjects(model, update);
      update = yield* dropFormerValues(model, update, fieldManager, (message) => this.warnings.push(message));
      update = yield* finishPruning(model, yield* finishClientApply(model, update), fieldManager);
    }
    let object = this.asStored(update.old, update.object);
    const crossings = yield* this.#crossAll(object);
    const before = withPreservedOf(update.old, object);
    // A composite restores what it has copied from its claim, and anyone who may update it can write that.
    if (model.crd.claim && before !== update.old)
      yield* this.#refuseInvalid(
        object,
        crossings.map(({ view }) => view),
      );
    yield* this.#judgeEdit({ old: before, object }, crossings);
    yield* this.#refuseContradictions({ old: before, object }, crossings);
    if (!equal(object, sent) && hasEntries(old, "managedFields") && !wereWiped(model, old, sent)) {
      object = yield* withMendedClaims(
        model,
        { old, sent, admitted: object },
        update.old !== old || update.object !== sent,
      );
    }
    if (subresource !== undefined) return this.answer(old, object);

    // During an upgrade, the function that converts may know other fields than this one. What it wrote is then left alone.
    const current = crossings.filter(({ merge, dropped }) => !dropped && !merge?.nowVisible.size);
    const result = this.answer(old, yield* this.#recapture(object, current), update.object);
    const isForeign = ([name, text]: [string, unknown]): boolean =>
      name.startsWith(PRESERVED_PREFIX) && [old, result].every((one) => annotationsOf(one)[name] !== text);
    if (Object.entries(annotationsOf(sent)).some(isForeign)) {
      this.warnings.push(
        `The ${PRESERVED_PREFIX} annotations of this write were ignored. To change a hidden field, use a version that has it.`,
      );
    }
    return result;
  }

  /** Whether the object could not be converted before this write either. */
  *wasBroken(old: JsonObject): Steps<boolean> {
    try {
      yield* this.#crossAll(old);
      return false;
    } catch (error) {
      if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
      return true;
    }
  }
}

/** Decides on a write. It throws only for a failure that may pass, such as that of a busy hook. */
export function* admit(model: Model, write: Write, ambiguousEdits: AmbiguousEdits): Steps<Admission> {
  const [sent, old] = [write.object, write.oldObject] as [JsonObject, JsonObject | undefined];
  const isLeaving = getOwn(old?.metadata, "deletionTimestamp") !== undefined && !hasEntries(sent, "finalizers");
  if (!model.byApiVersion.has(sent.apiVersion) || isLeaving) return { allowed: true, object: sent, warnings: [] };
  const review = new Review(model, write, ambiguousEdits);
  const allow = (object: JsonObject, warnings: readonly string[]): Admission => ({
    allowed: true,
    object: withoutClaimsOnOurs(model, object),
    warnings: warnings.length > MAX_LISTED ? [listed(warnings)] : warnings,
  });
  try {
    return allow(old ? yield* review.update(old) : yield* review.create(), review.warnings);
  } catch (error) {
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    const { message } = locate(error, nameOf(model.crd.kind, sent)) as ConversionError;
    if (error instanceof Refusal) return { allowed: false, message, warnings: [] };
    // Such an object must stay open to a repair in several steps.
    if (old && (yield* review.wasBroken(old))) return allow(review.answer(old, review.asStored(old)), [message]);
    return { allowed: false, message: `The object could not be read in every version. ${message}`, warnings: [] };
  }
}
