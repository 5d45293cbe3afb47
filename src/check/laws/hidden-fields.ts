import { ANY, schemaAt } from "../../core/crd/schema.ts";
import { asPattern, formatPath, ITEM, matchesPrefix, type Path, type Step } from "../../core/json/path.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { eachLeaf, keysOf, removeWhere, stepInto } from "../../core/json/tree.ts";
import { equal, isEmptyObject, isObject, isZero, type Json } from "../../core/json/value.ts";
import { lazy } from "../../core/lazy.ts";
import type { VersionHints } from "../../core/mapping/table.ts";
import { listToMapKey, structureOf } from "../../core/rules/codecs/definition.ts";
import {
  counterpartsOf,
  type EditedLink,
  fillsOf,
  isGone,
  type MaybeJson,
  mayBeDeletedThroughCode,
  seen,
  selectsFrom,
  unchangedForClient,
} from "./edited-link.ts";
import {
  differOnlyInZeros,
  type ItemTraits,
  identities,
  isSameItem,
  keptInPlace,
  matchItems,
  mayBeSameItem,
  traitsOf,
} from "./items.ts";
import { type Fault, show } from "./violation.ts";

// The oracle of law 2. It knows nothing of annotations or of how the core restores, so that it can catch the core's faults.
// An object of version A is converted to version B, where a client edits it, and is converted back.

/** The values at one place of version A. `held`, `sent`, `before` and `after` are converted without any annotations. */
export interface PlaceViews {
  /** The original object. */
  readonly source: MaybeJson;
  /** What the client read, converted back. Whatever else `source` has is hidden. */
  readonly held: MaybeJson;
  /** What the client sent, converted back. */
  readonly sent: MaybeJson;
  /** `held` and `sent` with B's defaults applied first. They are equal where the client touched nothing. */
  readonly before: MaybeJson;
  readonly after: MaybeJson;
  /** What the conversion under test gave. */
  readonly result: MaybeJson;
}

/** An untouched hidden value that the result lacks. It is a fault unless restoring it would have changed the edit. */
export interface LostValue {
  readonly path: Path;
  readonly value: MaybeJson;
}

export interface Judgement {
  readonly faults: Fault[];
  readonly losses: LostValue[];
}

/** A place's path before the edit (`old`) and after it. `owed` says whether its hidden fields have to survive. */
interface Position {
  readonly old: Path;
  readonly path: Path;
  readonly owed: boolean;
}

function below(views: PlaceViews, old: Step, step: Step): PlaceViews {
  return {
    source: stepInto(views.source, old),
    held: stepInto(views.held, old),
    before: stepInto(views.before, old),
    sent: stepInto(views.sent, step),
    after: stepInto(views.after, step),
    result: stepInto(views.result, step),
  };
}

function enter(at: Position, old: Step, step: Step, owed: boolean = at.owed): Position {
  return { old: [...at.old, old], path: [...at.path, step], owed };
}

function named(path: Path, pattern: Path): boolean {
  return path.length === pattern.length && matchesPrefix(path, pattern);
}

/** Walks all views side by side, and collects what is wrong with the result. */
class Judge {
  readonly verdict: Judgement = { faults: [], losses: [] };
  private readonly link: EditedLink;
  private readonly hints: VersionHints;

  constructor(link: EditedLink) {
    this.link = link;
    this.hints = link.conversion.hints(link.from);
  }

  private fault({ path }: Position, message: string): void {
    this.verdict.faults.push({ law: 2, path, message: `${formatPath(path)} ${message}` });
  }

  private lose(at: Position, value: MaybeJson): void {
    // The views do not show an edit of a folded field's successor, so ask whether the client changed any counterpart.
    if (at.owed && unchangedForClient(this.link, at)) this.verdict.losses.push({ path: at.path, value });
  }

  /** A filled value comes and goes with its parent, and that is no edit of the field. */
  private onlyFilled(at: Position): boolean {
    return fillsOf(this.link).some(({ path }) => matchesPrefix(at.path, path)) && unchangedForClient(this.link, at);
  }

  place(views: PlaceViews, at: Position): void {
    const { source, held, sent, before, after, result } = views;
    if (equal(source, held) && equal(result, sent)) return;
    const all = [source, held, sent, before, after, result];
    if (all.every((value) => value === undefined || isObject(value))) this.object(views, at);
    else if (all.every((value) => value === undefined || Array.isArray(value))) this.list(views, at);
    else this.leaf(views, at);
  }

  private leaf({ source, held, sent, before, after, result }: PlaceViews, at: Position): void {
    const untouched = equal(before, after);
    if ((untouched || equal(held, sent)) && equal(result, source)) return;
    if (equal(result, sent)) {
      // A field that the source lacked may be there now because the server supplied it.
      if (untouched && (source !== undefined || (equal(held, before) && equal(held, sent)))) this.lose(at, source);
    } else if (equal(result, source)) {
      if (!this.onlyFilled(at)) this.fault(at, `is ${show(result)} again, although the edit made it ${show(sent)}`);
    } else if (isObject(result) || Array.isArray(result)) {
      this.anywhere(source, sent, result, at);
    } else {
      const origin = at.path.some((step) => typeof step === "number") ? "another item's" : "neither edited nor its own";
      this.fault(
        at,
        `is ${show(result)}, which is ${origin}: it had ${show(source)}, and the edit gives ${show(sent)}`,
      );
    }
  }

  private object(views: PlaceViews, at: Position): void {
    const { source, held, sent, before, after, result } = views;
    let { owed } = at;
    // The client's version may have this parent only for fields of its own, and deleting it there counts all the same.
    const wasDeleted = (): boolean =>
      seen(this.link, "read", at.old)[0] !== undefined && seen(this.link, "edited", at.path)[0] === undefined;
    if (sent === undefined && (held !== undefined || wasDeleted())) {
      const permanent = at.path.length === 1 && ["spec", "status", "metadata"].includes(at.path[0] as string);
      const read = seen(this.link, "read", at.old);
      if (!permanent && read.length === 0 && mayBeDeletedThroughCode(this.link)) owed = false;
      if (!permanent && read.length > 0 && !this.hints.keep.some((path) => named(at.path, path))) {
        owed = false;
        const kept = this.hints.keep.some((path) => matchesPrefix(at.path, path.slice(0, at.path.length)));
        const deleted = held !== undefined && wasDeleted();
        if (result !== undefined && after === undefined && deleted && !kept && at.path[0] !== "metadata") {
          this.fault(at, `was deleted, and is back as ${show(result)}`);
          return;
        }
      }
    }
    if (isEmptyObject(source) && held === undefined && result === undefined && equal(before, after)) {
      this.lose({ ...at, owed }, source);
    }
    const groups = this.hints.exclusive.filter(({ path }) => named(at.path, path));
    for (const key of keysOf(source, held, sent, result)) {
      const others = groups.flatMap(({ fields }) => (fields.includes(key) ? fields : [])).filter((one) => one !== key);
      // Go clients write zero values that nobody set. An object of them may also be a choice, so both results pass.
      const isSet = (one: string): boolean =>
        isEmptyObject(stepInto(after, one))
          ? stepInto(before, one) === undefined
          : !isZero(stepInto(after, one)) && isZero(stepInto(before, one));
      const set = others.find(isSet);
      const mayBeSet = (one: string): boolean => !isZero(stepInto(after, one)) || isObject(stepInto(after, one));
      const union = this.inUnion(views, at, key);
      if (union === "either way") continue;
      const inner = enter(at, key, key, owed && !others.some(mayBeSet) && union !== "deselected");
      if (union === "deselected" && !isZero(stepInto(result, key))) {
        this.fault(inner, "is restored, although the discriminator of its union no longer names it");
        continue;
      }
      if (set !== undefined && stepInto(result, key) !== undefined && stepInto(sent, key) === undefined) {
        this.fault(inner, `is restored beside ${set}, which the client set and which excludes it`);
      } else this.place(below(views, key, key), inner);
    }
  }

  /** What an edit of a union's discriminator means for one field of that object. */
  private inUnion({ before, after }: PlaceViews, at: Position, key: string): "deselected" | "either way" | undefined {
    for (const { path, discriminator, members } of this.hints.unions ?? []) {
      if (!named(at.path, path)) continue;
      const [old, tag] = [stepInto(before, discriminator), stepInto(after, discriminator)];
      const names = members.filter(({ field }) => field === key).map(({ value }) => value);
      const isHiddenMember = names.length > 0 && isZero(stepInto(after, key));
      if (!(isHiddenMember || key === discriminator)) continue;
      // If only an empty member decides the discriminator, it may be a Go client's zero value, and any result passes.
      const supplied = seen(this.link, "edited", [...at.path, discriminator]).length === 0;
      const vague = (value: MaybeJson, object: MaybeJson): boolean =>
        isZero(value) ||
        (supplied && members.some((one) => one.value === value && isZero(stepInto(object, one.field))));
      if (equal(old, tag)) {
        if (vague(old, before) === vague(tag, after)) continue;
        return "either way";
      }
      if (vague(old, before) && vague(tag, after) && (supplied || isHiddenMember)) return "either way";
      if (isHiddenMember && !names.some((name) => equal(name, tag))) return "deselected";
    }
    return undefined;
  }

  private list(views: PlaceViews, at: Position): void {
    const list = (value: MaybeJson): Json[] => (value ?? []) as Json[];
    const [source, held, sent, result] = [list(views.source), list(views.held), list(views.sent), list(views.result)];
    const [before, after] = [list(views.before), list(views.after)];
    const { conversion, from } = this.link;
    if (views.held !== undefined && views.after === undefined && views.result !== undefined && held.length > 0) {
      // What is hidden inside a kept object comes back when that object is gone as a whole.
      const kept = this.hints.keep.some(
        (path) => matchesPrefix(at.path, path) && isGone(this.link, at.path.slice(0, path.length)),
      );
      // If a rule only takes one selected item out of this list, B has no list that the client could have deleted.
      const selected = selectsFrom(this.link, at.path) && seen(this.link, "read", at.old).length === 0;
      if (!kept && !selected && isGone(this.link, at.path)) {
        this.fault(at, `was deleted, and is back as ${show(result)}`);
        return;
      }
    }
    const [first] = counterpartsOf(this.link, at.path);
    const singleton = structureOf(first?.codecs[0]).kind === "listToItem";
    if (singleton && [held, before, sent, after].every(({ length }) => length === 1) && source[0] !== undefined) {
      this.place(below(views, 0, 0), enter(at, 0, 0));
      if (at.owed && !equal(result.slice(1), source.slice(1))) {
        this.verdict.losses.push({ path: at.path, value: [...result.slice(0, 1), ...source.slice(1)] });
      }
      return;
    }
    const mapKey = listToMapKey(first?.codecs[0]);
    const keys =
      (mapKey && [mapKey]) ||
      (schemaAt(conversion.schema(from), at.path)?.keys ??
        this.hints.listKeys.find(({ path }) => named(at.path, path))?.fields);
    const [old, now] = [identities(before, keys), identities(after, keys)];
    const even = held.length === before.length && sent.length === after.length && sent.length === result.length;
    if (!old || !now || !even || source.length === 0 || !keptInPlace(source, held)) {
      const untouched = equal(views.held, views.sent) && equal(views.before, views.after);
      if (untouched && !equal(views.result, views.source)) this.lose(at, views.source);
      this.anywhere(views.source, views.sent, views.result, at);
      return;
    }
    const isRestored = (index: number, origin: number): boolean =>
      !equal(result[index], sent[index]) && !equal(source[origin], held[origin]);
    const matches = matchItems(old, now, isRestored);
    const vanished = keys ? [] : [...old.keys()].filter((index) => !matches.includes(index));
    const traits = lazy(() => [this.traits(before, at.path), this.traits(after, at.path)] as const);
    for (const [index, unedited] of matches.entries()) {
      const isOrigin = (origin: number): boolean => {
        const [earlier, later] = traits();
        return isSameItem(earlier, later, earlier[origin] as ItemTraits, later[index] as ItemTraits);
      };
      const match = unedited >= 0 ? unedited : vanished.find(isOrigin);
      // An item that lost a zero value may now equal another, and either may be its origin.
      const isTwin = (origin: number): boolean =>
        differOnlyInZeros(traits()[0][origin] as ItemTraits, traits()[1][index] as ItemTraits);
      if (unedited >= 0 && vanished.some(isTwin)) this.anywhere(source, sent, result, at);
      else if (match !== undefined) this.place(below(views, match, index), enter(at, match, index));
      else if (!equal(result[index], sent[index])) this.newItem(views, at, index, vanished, traits());
    }
  }

  /** What the items of a list are recognised by. No client wrote a filled value or a supplied discriminator. */
  private traits(list: Json[], path: Path): ItemTraits[] {
    const discriminators = this.hints.unions
      .map(({ path, discriminator }) => [...path, discriminator])
      .filter((place) => counterpartsOf(this.link, place).length === 0)
      .map((place) => ({ path: place, value: () => {} }));
    const fills = [...fillsOf(this.link), ...discriminators].filter(
      (fill) => fill.path.length > path.length && matchesPrefix(path, fill.path.slice(0, path.length)),
    );
    const schema = schemaAt(this.link.conversion.schema(this.link.from), [...path, ITEM]) ?? ANY;
    const unfilled = (item: Json, fill: (typeof fills)[number]): Json => {
      const isFilled = (found: Json): boolean => typeof fill.value === "function" || equal(found, fill.value as Json);
      return removeWhere(item, fill.path.slice(path.length + 1), isFilled);
    };
    return list.map((item) => traitsOf(schema, fills.reduce(unfilled, item)));
  }

  /** An item with no certain origin may have the hidden fields of a vanished item that resembles it, and of no other. */
  private newItem(
    views: PlaceViews,
    at: Position,
    index: number,
    vanished: number[],
    [earlier, later]: readonly [ItemTraits[], ItemTraits[]],
  ): void {
    const heir = vanished.findIndex((old) => {
      if (!mayBeSameItem(earlier[old] as ItemTraits, later[index] as ItemTraits)) return false;
      const trial = new Judge(this.link);
      trial.place(below(views, old, index), enter(at, old, index, false));
      return trial.verdict.faults.length === 0;
    });
    if (heir >= 0) vanished.splice(heir, 1);
    else {
      const [sent, result] = [show(stepInto(views.sent, index)), show(stepInto(views.result, index))];
      this.fault(enter(at, index, index), `is the new item ${sent}, and has another item's hidden fields: ${result}`);
    }
  }

  /** Where the oracle cannot match items, it only demands that each value comes from the source or from the edit. */
  private anywhere(source: MaybeJson, sent: MaybeJson, result: MaybeJson, at: Position): void {
    const stock = new Map<string, number>();
    const count = (change: number) => (leaf: Json, path: Path) => {
      if (typeof leaf === "object" && leaf !== null) return;
      const key = canonicalJson([asPattern(path), leaf]);
      stock.set(key, (stock.get(key) ?? 0) + change);
      if (stock.get(key) === -1) this.fault(at, `has ${show(leaf)} more often than the source and the edit together`);
    };
    eachLeaf(source, count(1));
    eachLeaf(sent, count(1));
    eachLeaf(result, count(-1));
  }
}

/** Finds what overrides an edit, revives a deletion or lands on another item, and the hidden values that are gone. */
export function judgeHiddenFields(link: EditedLink, views: PlaceViews): Judgement {
  const judge = new Judge(link);
  judge.place(views, { old: [], path: [], owed: true });
  return judge.verdict;
}
