/** A row of the summary. */
export interface Result {
  readonly measure: string;
  readonly figure: string;
}

export interface Section {
  readonly results: Result[];
  /** Markdown. */
  readonly details: string;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** The ratio of each round: both of its figures met the same state of the machine. */
export function ratios(over: readonly number[], under: readonly number[]): number[] {
  return over.map((value, round) => value / (under[round] as number));
}

/** The median, then the lowest and the highest. */
export function spread(values: readonly number[], digits: number = 2): string {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((n) => n.toFixed(digits));
  return `${middle} (${low} to ${high})`;
}

/** The contestants in the order of this round, so that none always runs first. */
export function rotated<T>(items: readonly T[], round: number): T[] {
  return items.map((_, index) => items[(index + round) % items.length] as T);
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function progress(text: string): void {
  console.error(`bench: ${text}`);
}
