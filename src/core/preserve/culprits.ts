import { canonicalJson } from "../json/text.ts";
import type { Steps } from "./direction.ts";
import type { Edit } from "./edit.ts";

/** Restores all but these edits, and gives the places that then conflict with what the client sent. */
export type Trial = (withheld: ReadonlySet<Edit>) => Steps<ReadonlySet<string>>;

const UNIT_SIZE = 16;
const MAX_READMISSIONS = 32;
const MAX_ROUNDS = 4;

/** Edits with one parent often act together, so they are tried together. */
function unitsOf(edits: readonly Edit[]): Edit[][] {
  const open = new Map<string, Edit[]>();
  const units: Edit[][] = [];
  for (const edit of edits) {
    const parent = canonicalJson(edit.kind === "reorder" ? edit.path : edit.path.slice(0, -1));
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
 * Finds the unit behind each conflict by group testing. For each bit of the units' numbers, one trial withholds those
 * that have it and one those that lack it; the trial that mends a place tells that bit of its culprit.
 */
function* findSuspects(
  units: readonly Edit[][],
  remaining: ReadonlySet<string>,
  withheld: ReadonlySet<Edit>,
  trial: Trial,
): Steps<Suspects[]> {
  const clues = [...remaining].map((place) => ({ place, known: 0, bits: 0 }));
  let everyBit = 0;
  for (let bit = 1; bit < units.length; bit *= 2) {
    const half = (set: number): Set<Edit> =>
      new Set([...withheld, ...units.filter((_, index) => (index & bit) === set).flat()]);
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
function* readmit(groups: readonly Suspects[], withheld: Set<Edit>, trial: Trial): Steps<void> {
  for (const { edits } of groups) for (const edit of edits) withheld.add(edit);
  // A deletion is often harmless only beside the value that replaces it, so deletions come last.
  const queues = groups.map(({ edits }) => edits.toSorted((a, b) => Number("value" in b) - Number("value" in a)));
  if (queues.every((queue) => queue.length < 2)) return;
  const remaining = yield* trial(withheld);
  const watched = new Set(groups.flatMap(({ places }) => places));
  for (let turn = 0; turn < MAX_READMISSIONS; turn++) {
    const tried = queues.map((queue) => (queue.length > 1 ? queue[turn] : undefined));
    if (tried.every((edit) => edit === undefined)) return;
    for (const edit of tried) if (edit) withheld.delete(edit);
    const fresh = new Set([...(yield* trial(withheld))].filter((place) => !remaining.has(place)));
    const unexplained = [...fresh].some((place) => !watched.has(place));
    tried.forEach((edit, index) => {
      const group = groups[index] as Suspects;
      if (!edit || !(unexplained || group.places.some((place) => fresh.has(place)))) return;
      withheld.add(edit);
      // It may be harmless beside one that comes after it, so it gets a second turn.
      if (turn < group.edits.length - 1) queues[index]?.push(edit);
    });
  }
}

/**
 * The edits to withhold so that nothing conflicts with what the client sent. The number of trials grows only with the
 * logarithm of the number of edits. If that does not settle it, all are withheld: the client's edit always wins.
 */
export function* findCulprits(
  edits: readonly Edit[],
  conflicts: ReadonlySet<string>,
  trial: Trial,
): Steps<ReadonlySet<Edit>> {
  const withheld = new Set<Edit>();
  let remaining = conflicts;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const units = unitsOf(edits.filter((edit) => !withheld.has(edit)));
    const before = withheld.size;
    yield* readmit(yield* findSuspects(units, remaining, withheld, trial), withheld, trial);
    // Each edit alone was harmless, and all together are not.
    if (withheld.size === before) yield* readmit([{ edits: units.flat(), places: [...remaining] }], withheld, trial);
    remaining = yield* trial(withheld);
    if (remaining.size === 0) return withheld;
  }
  return new Set(edits);
}
