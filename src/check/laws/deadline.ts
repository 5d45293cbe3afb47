import { createContext, Script } from "node:vm";

const DEADLINE_MS = 1500;
/** How long work is added to one run of `withDeadline`, each of which starts a thread. */
const SLICE_MS = 200;

const script = new Script("run()");
const context = createContext({ run: undefined });

export class DeadlineError extends Error {}

/**
 * Runs synchronous work that may never end, such as an author's loop over a count of two billion. At the deadline it
 * is cut off, without running any `catch` or `finally`, and this throws a `DeadlineError`.
 */
export function withDeadline<T>(run: () => T): T {
  if (context.run !== undefined) return run();
  context.run = run;
  try {
    return script.runInContext(context, { timeout: DEADLINE_MS, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new DeadlineError(`A conversion of a small object did not end within ${DEADLINE_MS} ms.`);
  } finally {
    context.run = undefined;
  }
}

/** Like `map`, where no single step may run past the deadline. */
export function mapWithDeadline<Item, Result>(items: readonly Item[], step: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  while (results.length < items.length) {
    withDeadline(() => {
      const end = performance.now() + SLICE_MS;
      do results.push(step(items[results.length] as Item));
      while (results.length < items.length && performance.now() < end);
    });
  }
  return results;
}
