const AT_ONCE = 8;

/** Hears how many of the items are done. */
export type Counter = (done: number, total: number) => void;

/** Gives the counter for a step of a command, such as "writing CRDs". */
export type StepProgress = (doing: string) => Counter;

/** Hears how many of a CRD's objects are done. `total` is the server's estimate. */
export type ObjectProgress = (name: string, done: number, total: number | undefined) => void;

/**
 * Maps a few items at a time, and gives the results in order. After a failure it starts no more, waits for those that
 * are under way, and throws the error of the earliest item.
 */
export async function concurrently<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  count?: Counter,
): Promise<R[]> {
  const results: R[] = [];
  const failures = new Map<number, unknown>();
  const queue = items.entries();
  let done = 0;
  async function worker(): Promise<void> {
    for (const [index, item] of queue) {
      try {
        results[index] = await work(item);
        count?.(++done, items.length);
      } catch (error) {
        failures.set(index, error);
      }
      if (failures.size > 0) return;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
  return results;
}
