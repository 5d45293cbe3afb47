function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = (row[j - 1] as number) + (a[i - 1] === b[j - 1] ? 0 : 1);
      next.push(Math.min(replace, (row[j] as number) + 1, (next[j - 1] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** The candidate that is spelled most like `name`, ignoring case. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.slice(0, 200).toLowerCase();
  let best: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const distance = editDistance(wanted, candidate.toLowerCase());
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** Whether about half of their letters agree, or one holds the other. */
function alike(a: string, b: string): boolean {
  return a.includes(b) || b.includes(a) || 2 * editDistance(a, b) <= Math.max(a.length, b.length) + 1;
}

/** A sentence, with its leading space, that offers the nearest candidate; empty if none is like the name. */
export function suggestion(name: string, candidates: Iterable<string>): string {
  const wanted = name.slice(0, 200).toLowerCase();
  const best = nearest(
    name,
    [...candidates].filter((candidate) => alike(wanted, candidate.toLowerCase())),
  );
  return best === undefined ? "" : ` Did you mean ${JSON.stringify(best)}?`;
}
