import { withoutDefaults } from "../crd/defaults.ts";
import { isConversionError } from "../errors.ts";
import { fingerprint } from "../json/hash.ts";
import type { Path } from "../json/path.ts";
import { putAt, removeAt, updateAt } from "../json/tree.ts";
import { equal, getOwn, type JsonObject } from "../json/value.ts";
import { blame } from "./blame.ts";
import { captureEdits, type Sides } from "./capture.ts";
import { departures } from "./departures.ts";
import type { Direction, Steps } from "./direction.ts";
import type { Edit, OwnedEdits } from "./edit.ts";
import { arrangeEdits } from "./edit-tree.ts";
import { Restorer, type StillThere } from "./restore.ts";
import { runDirection } from "./run-direction.ts";

// The two halves of the three-way merge. In both, `there` is the direction whose source the edits describe, and `home`
// the way back to that source.

/** The fingerprint of all that a link can read of an object. */
function seal(there: Direction, object: JsonObject): string {
  const { metadata, ...content } = there.withoutDefaults(object);
  const maps = ["labels", "annotations"].filter(
    (map) => there.place.opaque || there.place.namesMetadata(map, undefined),
  );
  return fingerprint([content, ...maps.map((map) => getOwn(metadata, map) ?? {})]) as string;
}

/** Fingerprints are of a view that holds nothing which a server defaulted or a rule filled, since no client wrote that. */
function* sidesOf(
  there: Direction,
  target: JsonObject,
  back: JsonObject,
  bare: JsonObject = there.withoutDefaults(target),
): Steps<Sides> {
  const same = bare === target && there.table.source.fills.length === 0;
  const view = same ? back : ((yield* attempt(there.reverse as Direction, bare, true)) ?? back);
  return { target, back, bare, view };
}

/** Converts an object that no client sent. An author's code may refuse it, which then proves nothing. */
function* attempt(direction: Direction, object: JsonObject, unfilled?: boolean): Steps<JsonObject | undefined> {
  try {
    return yield* runDirection(direction, object, unfilled);
  } catch (error) {
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    return undefined;
  }
}

/** What must be stored with `target` so that the way back gives `source`. `forward` is the plain conversion of `source`. */
export function* capture(
  there: Direction,
  source: JsonObject,
  target: JsonObject,
  known: { readonly forward?: JsonObject; readonly back?: JsonObject; readonly dropped?: readonly Path[] },
): Steps<OwnedEdits[]> {
  const home = there.reverse as Direction;
  // A rule may fill a place that the way there drops, and `source` comes without those.
  const back = removeAt(known.back ?? (yield* runDirection(home, target)), known.dropped ?? []);
  if (equal(source, back)) return [];
  const groups = captureEdits(there.place, source, yield* sidesOf(there, target, back));
  if (groups.length === 0) return groups;

  // Where `target` holds restored values, the check of the way back could take them for a client's edits.
  const forward = known.forward ?? (yield* runDirection(there, source));
  if (equal(forward, target)) return groups;
  const { withoutDefaults: bare } = there;
  const plain = (yield* attempt(there, back)) ?? target;
  if (departures(bare(forward), bare(target), bare(plain)).size === 0) return groups;
  return [...groups, { owner: [], edits: [{ p: [], u: seal(there, target) }] }];
}

const MAX_PROBES = 16;

/**
 * Code may map a parent that no rule does. It has if that parent, even when empty, makes something appear that the
 * client's object lacks: then the client has deleted it.
 */
function* findDeletedParents(there: Direction, { target, back }: Sides, restorer: Restorer): Steps<boolean> {
  const plain = yield* attempt(there, back);
  for (const [place, path] of [...restorer.unmapped].slice(0, MAX_PROBES)) {
    const inItem = path.findLastIndex((step) => typeof step !== "string") + 1;
    const empty = place.schema.type === "array" ? [] : {};
    const probe = updateAt(back, path.slice(0, inItem), (item) => putAt(item, path.slice(inItem), empty));
    const result = plain && (yield* attempt(there, probe as JsonObject));
    if (plain && result && departures(result, target, plain).size > 0) restorer.deleted.add(place);
  }
  return restorer.deleted.size > 0;
}

export interface Merged {
  readonly object: JsonObject;
  /** The object converted to the client's version again, if the merge had to do that. */
  readonly back?: JsonObject;
}

/**
 * Restores into `arrived`, the plain conversion of `sent`, all that the client has not edited. The `adopted` edits are
 * of places that the client's version has gained since they were stored: that they now show there is no departure.
 */
export function* merge(
  there: Direction,
  sent: JsonObject,
  arrived: JsonObject,
  edits: readonly Edit[],
  adopted: ReadonlySet<Edit>,
  stillThere?: StillThere,
): Steps<Merged> {
  const tree = arrangeEdits(edits);
  const sides = yield* sidesOf(there, sent, arrived);
  let restorer = new Restorer(tree, there.place, sides, stillThere);
  let all = restorer.restore();
  // Edits that were stored before this or a further version gained a default have that value in their fingerprints.
  const incomplete = sides.bare !== sent && all.applied.length < edits.length;
  for (const bare of incomplete ? [withoutDefaults(there.table.target.schema, sent), sent] : []) {
    if (equal(bare, sides.bare)) continue;
    const earlier = new Restorer(tree, there.place, yield* sidesOf(there, sent, arrived, bare), stillThere);
    const other = earlier.restore();
    if (other.applied.length > all.applied.length) [restorer, all] = [earlier, other];
  }
  if (restorer.unmapped.size > 0 && (yield* findDeletedParents(there, sides, restorer))) all = restorer.restore();
  const doubtful = all.applied.filter((edit) => !adopted.has(edit));
  if (doubtful.length === 0 || edits.some(({ u }) => u !== undefined && u === seal(there, sent)))
    return { object: all.object };

  // A program that fails may succeed next time, so its failure must never cost a hidden field.
  const again = there.external ? runDirection : attempt;
  const back = yield* again(there, all.object);
  if (back && equal(back, sent)) return { object: all.object, back };
  const { withoutDefaults: bare } = there;
  const unrestored = doubtful.length === all.applied.length ? arrived : restorer.restore(new Set(doubtful)).object;
  const [bareSent, barePlain] = [bare(sent), bare((yield* attempt(there, unrestored)) ?? sent)];
  const judge = (result: JsonObject | undefined): ReadonlySet<string> =>
    result ? departures(bare(result), bareSent, barePlain) : new Set([""]);
  const departed = judge(back);
  if (departed.size === 0) return { object: all.object, back };
  const withheld = yield* blame(doubtful, departed, function* trial(out) {
    return judge(yield* again(there, restorer.restore(out).object));
  });
  return { object: restorer.restore(withheld).object };
}
