/** A count with its first few examples, so that a report stays short and its memory constant. */
export class Tally {
  count = 0;
  readonly examples: string[] = [];

  add(example: string): void {
    this.count++;
    if (this.examples.length < 10 && !this.examples.includes(example)) this.examples.push(example);
  }

  /** The examples, each on a new indented line. */
  lines(): string {
    const more = this.count > 10 && this.examples.length === 10 ? ["and more"] : [];
    return indented([...this.examples, ...more]);
  }
}

/** Map keys can be part of a path, so the number of paths has no bound of its own. */
const MAX_GROUPS = 200;

export interface Group {
  /** What the objects have in common, such as a path. */
  readonly what: string;
  readonly count: number;
  readonly examples: readonly string[];
}

/** Objects, grouped by what was found in them. */
export class Groups {
  /** How many objects are in at least one group. */
  objects = 0;
  readonly #tallies = new Map<string, Tally>();

  /** Takes all that was found in one object, so that it counts once in each group. */
  add(object: string, found: Iterable<string>): void {
    const counted = new Set<string>();
    for (const what of found) {
      const key = this.#tallies.has(what) || this.#tallies.size < MAX_GROUPS ? what : "(other fields)";
      if (!this.#tallies.has(key)) this.#tallies.set(key, new Tally());
      if (!counted.has(key)) this.#tallies.get(key)?.add(object);
      counted.add(key);
    }
    if (counted.size > 0) this.objects++;
  }

  /** The largest group comes first. */
  toJSON(): Group[] {
    const groups = [...this.#tallies].map(([what, { count, examples }]) => ({ what, count, examples }));
    return groups.sort((a, b) => b.count - a.count);
  }

  /** Each group on a new indented line. */
  lines(): string {
    return indented(this.toJSON().map(describeGroup));
  }
}

export function describeGroup({ what, count, examples }: Group): string {
  return `${what}: ${counted(count, "object")}, such as ${examples.slice(0, 3).join(", ")}`;
}

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `\n    ${line}`).join("");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
