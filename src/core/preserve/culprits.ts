import { canonicalJson } from "../json/text.ts";
import type { Steps } from "./direction.ts";
import type { Patch } from "./patch.ts";

/** Restores all but these patches, and gives the places that then conflict with what the client sent. */
export type Trial = (withheld: ReadonlySet<Patch>) => Steps<ReadonlySet<string>>;

const UNIT_SIZE = 16;
const MAX_READMISSIONS = 32;
const MAX_ROUNDS = 4;

/** Patches with one parent often act together, so they are tried together. */
function unitsOf(patches: readonly Patch[]): Patch[][] {
  const open = new Map<string, Patch[]>();
  const units: Patch[][] = [];
  for (const patch of patches) {
    const parent = canonicalJson(patch.kind === "reorder" ? patch.path : patch.path.slice(0, -1));
    const unit = open.get(parent);
    if (unit && unit.length < UNIT_SIZE) {
      unit.push(patch);
    } else {
      units.push([patch]);
      open.set(parent, units.at(-1) as Patch[]);
    }
  }
  return units;
}

/** Patches that are suspected together, and the places that they are suspected of. */
interface Suspects {
  readonly patches: readonly Patch[];
  readonly places: string[];
}

/**
 * Finds the unit behind each conflict by group testing. Each bit of the units' numbers splits the units in two halves.
 * If withholding one half ends a conflict, its cause is in that half, which gives one bit of the culprit's number.
 */
function* findSuspects(
  units: readonly Patch[][],
  remaining: ReadonlySet<string>,
  withheld: ReadonlySet<Patch>,
  trial: Trial,
): Steps<Suspects[]> {
  const clues = [...remaining].map((place) => ({ place, known: 0, bits: 0 }));
  let everyBit = 0;
  for (let bit = 1; bit < units.length; bit *= 2) {
    const half = (set: number): Set<Patch> =>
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
    const matching = (): Patch[] =>
      known === everyBit ? (units[bits] ?? []) : units.filter((_, index) => (index & known) === bits).flat();
    const group = suspects.get(`${known} ${bits}`) ?? { patches: matching(), places: [] };
    group.places.push(place);
    suspects.set(`${known} ${bits}`, group);
  }
  return [...suspects.values()];
}

/** Withholds all suspects. Each further trial restores one patch of every group, and keeps it if no conflict follows. */
function* readmit(groups: readonly Suspects[], withheld: Set<Patch>, trial: Trial): Steps<void> {
  for (const { patches } of groups) for (const patch of patches) withheld.add(patch);
  // A deletion is often harmless only beside the value that replaces it, so deletions come last.
  const queues = groups.map(({ patches }) => patches.toSorted((a, b) => Number("value" in b) - Number("value" in a)));
  if (queues.every((queue) => queue.length < 2)) return;
  const remaining = yield* trial(withheld);
  const watched = new Set(groups.flatMap(({ places }) => places));
  for (let turn = 0; turn < MAX_READMISSIONS; turn++) {
    const tried = queues.map((queue) => (queue.length > 1 ? queue[turn] : undefined));
    if (tried.every((patch) => patch === undefined)) return;
    for (const patch of tried) if (patch) withheld.delete(patch);
    const fresh = new Set([...(yield* trial(withheld))].filter((place) => !remaining.has(place)));
    const unexplained = [...fresh].some((place) => !watched.has(place));
    tried.forEach((patch, index) => {
      const group = groups[index] as Suspects;
      if (!patch || !(unexplained || group.places.some((place) => fresh.has(place)))) return;
      withheld.add(patch);
      // The patch may be harmless once a later one is restored, so it gets a second turn.
      if (turn < group.patches.length - 1) queues[index]?.push(patch);
    });
  }
}

/** Groups are tried together, so one conflict may have cost another group a harmless value. If few are withheld, each is tried alone. */
function* withoutBystanders(withheld: Set<Patch>, trial: Trial): Steps<ReadonlySet<Patch>> {
  for (const patch of withheld.size > 1 && withheld.size <= UNIT_SIZE ? [...withheld] : []) {
    if (!("value" in patch)) continue;
    withheld.delete(patch);
    if ((yield* trial(withheld)).size > 0) withheld.add(patch);
  }
  return withheld;
}

/**
 * The patches to withhold so that nothing conflicts with what the client sent. The number of trials grows only with the
 * logarithm of the number of patches. If that does not settle it, all are withheld: the client's edit always wins.
 */
export function* findCulprits(
  patches: readonly Patch[],
  conflicts: ReadonlySet<string>,
  trial: Trial,
): Steps<ReadonlySet<Patch>> {
  const withheld = new Set<Patch>();
  let remaining = conflicts;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const units = unitsOf(patches.filter((patch) => !withheld.has(patch)));
    const before = withheld.size;
    yield* readmit(yield* findSuspects(units, remaining, withheld, trial), withheld, trial);
    // Each patch alone was harmless, and all together are not.
    if (withheld.size === before) yield* readmit([{ patches: units.flat(), places: [...remaining] }], withheld, trial);
    remaining = yield* trial(withheld);
    if (remaining.size === 0) return yield* withoutBystanders(withheld, trial);
  }
  return yield* withoutBystanders(new Set(patches), trial);
}
