import { indexesByName } from "./keys.ts";
import type { Sketch } from "./sketch.ts";

// Which item of a list is which after a client's edits. A field on the wrong item is worse than a lost one, so every doubt
// means no match. Position is no evidence: it would give a replaced item's fields to its successor.

/** How alike two items must be in their values, or in the words of their only value. Unrelated texts share words more easily. */
const MIN_SIMILARITY = { leaves: 0.5, words: 0.75 };
type Feature = keyof typeof MIN_SIMILARITY;

/** A leaf that more items share than this suggests no candidates, which keeps the cost linear in the list's length. */
const MAX_SHARERS = 32;

/** The present index of each earlier item that has been found. */
export type Matches = Map<number, number>;

export function contentOf({ leaves, rest = "" }: Sketch): string {
  return leaves.join("") + rest;
}

function nameText({ name }: Sketch): string | undefined {
  return name && `${name.field}${name.hash}`;
}

/** A renamed item is a new item. */
function renamed({ name: a }: Sketch, { name: b }: Sketch): boolean {
  return a !== undefined && b !== undefined && a.field === b.field && a.hash !== b.hash;
}

/** The Dice coefficient: twice the hashes that both have, over the hashes of the two together. */
function similarity(a: readonly string[], b: readonly string[]): number {
  return (2 * a.filter((hash) => b.includes(hash)).length) / (a.length + b.length);
}

/** The one index with the highest score; undefined if there is none, or a tie. */
function uniqueBest(scores: Iterable<readonly [index: number, score: number]>): number | undefined {
  let [best, highest]: [number | undefined, number] = [undefined, 0];
  for (const [index, score] of scores) {
    if (score >= highest) [best, highest] = [score > highest ? index : undefined, score];
  }
  return best;
}

class Matcher {
  readonly matches: Matches;
  readonly #earlier: readonly Sketch[];
  readonly #now: readonly Sketch[];
  /** The present items that are matched, or are known to be no edited item. */
  readonly #taken: Set<number>;

  constructor(earlier: readonly Sketch[], now: readonly Sketch[], unedited: Matches) {
    this.#earlier = earlier;
    this.#now = now;
    this.matches = new Map(unedited);
    this.#taken = new Set(unedited.values());
  }

  #pair(old: number, index: number): void {
    this.matches.set(old, index);
    this.#taken.add(index);
  }

  /** Items that differ from an earlier one at most as a Go client makes them. Equal ones are paired in their order. */
  byContent(): void {
    const present = indexesByName(
      this.#now.map((item, index) => (this.#taken.has(index) ? undefined : contentOf(item))),
    );
    for (const [content, earlier] of indexesByName(this.#earlier.map(contentOf))) {
      const [open, indexes = []] = [earlier.filter((old) => !this.matches.has(old)), present.get(content)];
      for (const [rank, index] of indexes.entries()) {
        // An item with nothing but zero values may as well be a new one, if the list has grown or shrunk.
        const known = content !== "" || this.#earlier.length === this.#now.length;
        if (known && open.length === indexes.length) this.#pair(open[rank] as number, index);
        else this.#taken.add(index);
      }
    }
  }

  /** Items whose name is the only one of its kind, then and now. */
  byName(): void {
    const present = indexesByName(this.#now.map(nameText));
    for (const [name, [old, twin]] of indexesByName(this.#earlier.map(nameText))) {
      const [index, presentTwin] = present.get(name) ?? [];
      if (old === undefined || index === undefined || (twin ?? presentTwin) !== undefined) continue;
      if (!this.matches.has(old) && !this.#taken.has(index)) this.#pair(old, index);
    }
  }

  /** The earlier item that a present one is most like. Matched items take part, so that a pasted copy of one matches no other. */
  #likeliestOrigin(item: Sketch, feature: Feature, candidates: Iterable<number>): number | undefined {
    const scores = [...candidates].map((old): [number, number] => {
      const earlier = this.#earlier[old] as Sketch;
      const sameName = item.name !== undefined && nameText(earlier) === nameText(item);
      return [old, similarity(earlier[feature], item[feature]) + Number(sameName)];
    });
    // Among earlier items with equal content, one that is still unmatched is the origin.
    const content = (old: number): string => contentOf(this.#earlier[old] as Sketch);
    const open = new Set(scores.flatMap(([old]) => (this.matches.has(old) ? [] : [content(old)])));
    return uniqueBest(scores.filter(([old]) => !this.matches.has(old) || !open.has(content(old))));
  }

  /** Items that are more like each other than like any third. */
  bySimilarity(feature: Feature): void {
    const sharers = new Map<string, number[]>();
    for (const [old, earlier] of this.#earlier.entries()) {
      for (const leaf of earlier[feature]) (sharers.get(leaf) ?? sharers.set(leaf, []).get(leaf))?.push(old);
    }
    const telling = (leaf: string): number[] => {
      const olds = sharers.get(leaf) ?? [];
      return olds.length > MAX_SHARERS ? [] : olds;
    };
    const claims = new Map<number, [index: number, score: number][]>();
    for (const [index, item] of this.#now.entries()) {
      if (this.#taken.has(index)) continue;
      const old = this.#likeliestOrigin(item, feature, new Set(item[feature].flatMap(telling)));
      if (old === undefined || this.matches.has(old)) continue;
      const earlier = this.#earlier[old] as Sketch;
      const score = similarity(earlier[feature], item[feature]);
      if (score < MIN_SIMILARITY[feature] || renamed(earlier, item)) continue;
      (claims.get(old) ?? claims.set(old, []).get(old))?.push([index, score]);
    }
    for (const [old, scores] of claims) {
      const index = uniqueBest(scores);
      if (index !== undefined) this.#pair(old, index);
    }
  }
}

/** Extends the matches of the unedited items by those of the edited ones. */
export function matchEditedItems(earlier: readonly Sketch[], now: readonly Sketch[], unedited: Matches): Matches {
  const matcher = new Matcher(earlier, now, unedited);
  matcher.byContent();
  matcher.byName();
  matcher.bySimilarity("leaves");
  matcher.bySimilarity("words");
  return matcher.matches;
}
