import { derivedFields, effectsOf, runsCode } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults, withoutDefaults } from "../../core/crd/defaults.ts";
import { childSchema, type Schema, walkSchema } from "../../core/crd/schema.ts";
import { differences } from "../../core/json/diff.ts";
import { asPattern, formatPath, type Path, type Step, samePath } from "../../core/json/path.ts";
import { getAt, keysOf, putAt, stepInto, updateAt } from "../../core/json/tree.ts";
import { equal, isObject, isZero, type Json, type JsonObject } from "../../core/json/value.ts";
import { withoutDerived } from "../../core/mapping/derived.ts";
import { withoutDiscarded, withoutPreserved } from "../../index.ts";
import { throughCodecs } from "../compare.ts";
import { byRules, type Work } from "../running/driver.ts";
import { counterpartsOf, type EditedLink, type MaybeJson, seen } from "./edited-link.ts";
import { judgeHiddenFields, type LostValue } from "./hidden-fields.ts";
import { type Fault, show } from "./violation.ts";

/** An object of `to` without the defaults of that version, and of those that lie beyond it as seen from `from`. */
function withoutAnyDefaults(conversion: Conversion, from: string, to: string, object: JsonObject): JsonObject {
  const schema = conversion.schema(to);
  let rest: Json = withoutDefaults(schema, object);
  for (const beyond of conversion.versions) {
    if (beyond === to || !conversion.route(beyond, from)?.includes(to)) continue;
    const defaults: [Path, Json][] = [];
    walkSchema(conversion.schema(beyond), (node, place) => {
      // Children come first, since a parent equals its default only without theirs.
      if (node.default !== undefined) defaults.unshift([place, node.default]);
      return true;
    });
    for (const [place, preset] of defaults) {
      for (const counterpart of conversion.translate(beyond, to, place)) {
        const value = throughCodecs(counterpart, preset, schema);
        rest = updateAt(rest, counterpart.path, (old) => (equal(old, value) ? undefined : old)) ?? rest;
      }
    }
  }
  return rest as JsonObject;
}

/** One place of the version in which the client works. */
interface ClientViews {
  /** What the client read. */
  readonly read: MaybeJson;
  /** What it sent. */
  readonly sent: MaybeJson;
  /** What it sent, converted to the other version and back without annotations. */
  readonly expressible: MaybeJson;
  /** The result under test, converted to the client's version without annotations. */
  readonly shown: MaybeJson;
}

/** Whether a value says no more than its absence does. */
function saysNothing(schema: Schema | undefined, value: MaybeJson): boolean {
  if (value === undefined || equal(value, schema?.default)) return true;
  // The API server prunes it.
  if (value === null) return schema !== undefined && !schema.nullable;
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) && keysOf(value).every((key) => saysNothing(schema && childSchema(schema, key), value[key]));
}

function alike(schema: Schema | undefined, a: MaybeJson, b: MaybeJson): boolean {
  if (equal(a, b) || (saysNothing(schema, a) && saysNothing(schema, b))) return true;
  const lists = Array.isArray(a) && Array.isArray(b) && a.length === b.length;
  if (!lists && !(isObject(a) && isObject(b))) return false;
  const steps: Step[] = lists ? [...a.keys()] : keysOf(a, b);
  return steps.every((step) => alike(schema && childSchema(schema, step), stepInto(a, step), stepInto(b, step)));
}

/** The first place at which restoring has changed what the client sent, as far as the other version can express it. */
function overriddenPlace(schema: Schema | undefined, views: ClientViews): Path | undefined {
  const { read, sent, expressible, shown } = views;
  if (alike(schema, shown, sent) || alike(schema, shown, expressible)) return undefined;
  const three = [sent, expressible, shown];
  let steps: Step[];
  if (three.every((value) => value === undefined || isObject(value))) steps = keysOf(...three);
  else if (Array.isArray(sent) && three.every((value) => Array.isArray(value) && value.length === sent.length)) {
    steps = [...sent.keys()];
  } else {
    // If the other version cannot express what was sent, any result passes except the value from before the edit.
    const stale = typeof shown !== "object" && equal(shown, read);
    return stale || alike(schema, sent, expressible) ? [] : undefined;
  }
  for (const step of steps) {
    const below = overriddenPlace(schema && childSchema(schema, step), {
      read: stepInto(read, step),
      sent: stepInto(sent, step),
      expressible: stepInto(expressible, step),
      shown: stepInto(shown, step),
    });
    if (below) return [step, ...below];
  }
  return undefined;
}

/** An object of A less what the link discards, which a `fill` may have supplied and which no law covers. */
function kept({ conversion, to, drops }: EditedLink, object: JsonObject): JsonObject {
  return drops ? withoutDiscarded(conversion, object, to) : object;
}

/**
 * Whether a place that differs from the source is one end of a fold, or of code that acts like one. The client saw that value
 * in its successor, so it was never hidden, and may come back in either place.
 */
function* movedToSuccessor(
  link: EditedLink,
  { source, result }: SourceObjects,
  { path, value }: LostValue,
): Work<boolean> {
  const { conversion, from, to } = link;
  const folds = effectsOf(conversion, "pair", from, to).some((pair) => pair.sharesTarget && pair.from.version === from);
  if (!folds && !runsCode(conversion, from, to)) return false;
  const counterparts = counterpartsOf(link, path);
  // The successor: the source had nothing here, and yet the client read a value.
  if (value === undefined) return seen(link, "read", path).some((read) => read !== undefined);
  if (counterparts.some(({ oneWay }) => !oneWay)) return false;
  // The deprecated field: the client would have read something else without it. An edit may have shifted its indexes.
  const without = updateAt(source, asPattern(path), (found) => (equal(found, value) ? undefined : found)) as JsonObject;
  const [full, less] = [yield byRules(source, to), yield byRules(without, to)];
  if (differences(full, less, "byIndex").some(({ before, after }) => before !== undefined || !isZero(after)))
    return true;
  // A deprecated object that was outranked may go as a whole, if it would take the place of a successor that was deleted.
  const isOwn = (parent: Path): boolean => counterpartsOf(link, parent).every(({ oneWay }) => oneWay);
  const whole = path.map((_, depth) => path.slice(0, depth)).find((parent) => parent.length > 1 && isOwn(parent));
  if (whole === undefined || getAt(source, whole) === undefined) return false;
  const restored = putAt(result, whole, getAt(source, whole)) as JsonObject;
  return !equal(yield byRules(restored, to), yield byRules(result, to));
}

/** The objects of version A; see `PlaceViews`. */
type SourceObjects = Readonly<Record<"source" | "held" | "sent" | "result", JsonObject>>;

/** Every fault of law 2. `level` adds or removes defaults, so that objects of B that differ only by those are equal. */
function* faultsOf(
  link: EditedLink,
  sides: SourceObjects,
  shown: JsonObject,
  level: (object: JsonObject) => JsonObject,
): Work<Fault[]> {
  const { conversion, from, to } = link;
  const { source, held, sent, result } = sides;
  const [read, edited] = [level(link.read), level(link.edited)];
  const found: Fault[] = [];

  if (!equal(result, sent) && !equal(shown, link.edited)) {
    const expressible = level(yield byRules(sent, to));
    const path = overriddenPlace(conversion.schema(to), { read, sent: edited, expressible, shown: level(shown) });
    if (path) {
      const values = `the client sent ${show(getAt(edited, path))}, and ${from} says ${show(getAt(shown, path))}`;
      found.push({ law: 2, path, message: `a hidden field overrides ${formatPath(path)} of ${to}: ${values}` });
    }
  }

  const before = equal(read, link.read) ? held : kept(link, yield byRules(read, from));
  const after = equal(edited, link.edited) ? sent : kept(link, yield byRules(edited, from));
  const { faults, losses } = judgeHiddenFields(
    { ...link, read, edited },
    { source, held, sent, result, before, after },
  );
  found.push(...faults.map((fault) => ({ ...fault, message: `in ${from}, ${fault.message}` })));

  for (const { path, value } of losses) {
    if (yield* movedToSuccessor(link, sides, { path, value })) continue;
    const fuller = yield byRules(putAt(result, path, value) as JsonObject, to);
    if (!equal(level(fuller), level(shown))) continue;
    const values = `${show(value)} became ${show(getAt(result, path))}`;
    found.push({ law: 2, path, message: `${formatPath(path)} of ${from} was not touched, and yet ${values}` });
  }
  return found;
}

/**
 * Judges law 2 on one link: `source` is the original in A, and `restored` what the edited object became in A. Our
 * annotations are removed first, since an overridden edit would be preserved in them and so go unnoticed.
 * Also judges law 7, given whether the link added annotations.
 */
export function* editFault(
  step: EditedLink,
  source: JsonObject,
  restored: JsonObject,
  annotated: boolean,
): Work<Fault | undefined> {
  const { conversion, from, to } = step;
  const link = { ...step, read: withoutPreserved(step.read), edited: withoutPreserved(step.edited) };
  const result = kept(link, withoutPreserved(restored));
  const sent = kept(link, yield byRules(link.edited, from));
  // If nothing was hidden, converting back what was read gives the source, as law 1 has shown.
  const lossless = link.read === step.read && !link.drops;
  const held = lossless ? source : kept(link, yield byRules(link.read, from));
  if (equal(source, held)) {
    if (annotated) return { law: 7, message: `the object loses nothing in ${to}, and yet it gets an annotation` };
    if (equal(result, sent)) return undefined;
  }
  const sides = { source, held, sent, result };
  const shown = yield byRules(result, to);

  // No client's value counts in a derived field.
  const derived = derivedFields(conversion, to, from);
  const own = (object: JsonObject): JsonObject => withoutDerived(derived, object);

  // "A value equal to a default counts as unedited" can be read by adding defaults or by removing them. The two differ
  // where an edit adds or deletes a default's parent, and only what is wrong by both readings is a fault.
  const adding = yield* faultsOf(link, sides, shown, (object) => withDefaults(conversion.schema(to), own(object)));
  if (adding.length === 0) return undefined;
  const removing = yield* faultsOf(link, sides, shown, (object) =>
    withoutAnyDefaults(conversion, from, to, own(object)),
  );
  return adding.find(({ path }) => removing.some((other) => samePath(other.path ?? [], path ?? [])));
}
