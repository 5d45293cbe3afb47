import { canonicalJson } from "../json/text.ts";
import type { Steps } from "./direction.ts";
import type { Edit } from "./edit.ts";

/** Restores all but these edits, and gives the places that then depart from what the client sent. */
export type Trial = (withheld: ReadonlySet<Edit>) => Steps<ReadonlySet<string>>;

const UNIT_SIZE = 16;
const MAX_READMISSIONS = 32;
const MAX_ROUNDS = 4;

/** Edits with one parent often act together, so they are tried together. */
function unitsOf(edits: readonly Edit[]): Edit[][] {
  const open = new Map<string, Edit[]>();
  const units: Edit[][] = [];
  for (const edit of edits) {
    const parent = canonicalJson(edit.o ? edit.p : edit.p.slice(0, -1));
    const unit = open.get(parent);
    if (unit && unit.length < UNIT_SIZE) {
      unit.push(edit);
    } else {
      units.push([edit]);
      open.set(parent, units.at(-1) as Edit[]);
    }
  }
  return units;
}

/** Edits that are suspected together, and the places that they are suspected of. */
interface Suspects {
  readonly edits: readonly Edit[];
  readonly places: string[];
}

/**
 * Finds the unit behind each bad place by group testing. For each bit of the units' numbers, one trial withholds those
 * that have it and one those that lack it; the trial that mends a place tells that bit of its culprit.
 */
function* findSuspects(
  units: readonly Edit[][],
  bad: ReadonlySet<string>,
  out: ReadonlySet<Edit>,
  trial: Trial,
): Steps<Suspects[]> {
  const clues = [...bad].map((place) => ({ place, known: 0, bits: 0 }));
  let everyBit = 0;
  for (let bit = 1; bit < units.length; bit *= 2) {
    const half = (set: number): Set<Edit> =>
      new Set([...out, ...units.filter((_, index) => (index & bit) === set).flat()]);
    const [withoutOnes, withoutZeros] = [yield* trial(half(bit)), yield* trial(half(0))];
    everyBit |= bit;
    for (const clue of clues) {
      if (withoutOnes.has(clue.place) === withoutZeros.has(clue.place)) continue;
      clue.known |= bit;
      if (!withoutOnes.has(clue.place)) clue.bits |= bit;
    }
  }
  const suspects = new Map<string, Suspects>();
  for (const { place, known, bits } of clues) {
    const matching = (): Edit[] =>
      known === everyBit ? (units[bits] ?? []) : units.filter((_, index) => (index & known) === bits).flat();
    const group = suspects.get(`${known} ${bits}`) ?? { edits: matching(), places: [] };
    group.places.push(place);
    suspects.set(`${known} ${bits}`, group);
  }
  return [...suspects.values()];
}

/** Withholds all suspects, then takes back one edit of every group in each trial, where that does no harm. */
function* readmit(groups: readonly Suspects[], out: Set<Edit>, trial: Trial): Steps<void> {
  for (const { edits } of groups) for (const edit of edits) out.add(edit);
  // A deletion is often harmless only beside the value that replaces it, so deletions come last.
  const queues = groups.map(({ edits }) =>
    edits.toSorted((a, b) => Number(a.v === undefined) - Number(b.v === undefined)),
  );
  if (queues.every((queue) => queue.length < 2)) return;
  const remaining = yield* trial(out);
  const watched = new Set(groups.flatMap(({ places }) => places));
  for (let turn = 0; turn < MAX_READMISSIONS; turn++) {
    const tried = queues.map((queue) => (queue.length > 1 ? queue[turn] : undefined));
    if (tried.every((edit) => edit === undefined)) return;
    for (const edit of tried) if (edit) out.delete(edit);
    const fresh = new Set([...(yield* trial(out))].filter((place) => !remaining.has(place)));
    const unexplained = [...fresh].some((place) => !watched.has(place));
    tried.forEach((edit, index) => {
      const group = groups[index] as Suspects;
      if (!edit || !(unexplained || group.places.some((place) => fresh.has(place)))) return;
      out.add(edit);
      // It may be harmless beside one that comes after it, so it gets a second turn.
      if (turn < group.edits.length - 1) queues[index]?.push(edit);
    });
  }
}

/**
 * The edits to withhold so that nothing departs from what the client sent. The number of trials grows only with the
 * logarithm of the number of edits. If that does not settle it, all are withheld: the client's edit always wins.
 */
export function* blame(edits: readonly Edit[], departed: ReadonlySet<string>, trial: Trial): Steps<ReadonlySet<Edit>> {
  const out = new Set<Edit>();
  let bad = departed;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const units = unitsOf(edits.filter((edit) => !out.has(edit)));
    const before = out.size;
    yield* readmit(yield* findSuspects(units, bad, out, trial), out, trial);
    // Each edit alone was harmless, and all together are not.
    if (out.size === before) yield* readmit([{ edits: units.flat(), places: [...bad] }], out, trial);
    bad = yield* trial(out);
    if (bad.size === 0) return out;
  }
  return new Set(edits);
}
