import { createContext, Script } from "node:vm";
import { withEffects } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { formatPath } from "../../core/json/path.ts";
import type { Effect } from "../../core/rules/effects.ts";
import type { CompiledRule } from "../../core/rules/rule.ts";
import { show } from "../laws/violation.ts";

const DEADLINE_MS = 1500;
/** Each `withDeadline` starts a watchdog thread, so `mapWithDeadline` does this much work under one. */
const SLICE_MS = 200;

const script = new Script("run()");
const context = createContext({ run: undefined });

class DeadlineError extends Error {}

/**
 * Runs synchronous work that may never end, such as an author's loop over a count of two billion. At the deadline it
 * is cut off, without running any `catch` or `finally`, and this throws a `DeadlineError`.
 */
function withDeadline<T>(run: () => T): T {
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

/** One of an author's functions, and the direction in which it converts. */
export interface AuthorFunction {
  readonly effect: Effect;
  /** Such as `the codec of spec.size`. */
  readonly name: string;
  readonly from: string;
  readonly to: string;
  /** Whether it only says yes or no, so that its result goes nowhere. */
  readonly isTest?: boolean;
}

export interface AuthorCall extends AuthorFunction {
  readonly args: readonly unknown[];
  run(): unknown;
}

/** The API server waits for each object in turn, so even this would stall a list. */
const LIMIT_MS = 500;
const ATTEMPTS = 3;

export class SlowCodeError extends Error {
  readonly call: AuthorCall;

  constructor(call: AuthorCall) {
    super(`${call.name} takes more than ${LIMIT_MS} ms on ${show(call.args[0])}, from ${call.from} to ${call.to}`);
    this.call = call;
  }
}

type Wrap = <F extends (...args: never[]) => unknown>(run: F, about: Omit<AuthorFunction, "effect">) => F;

/** The effect with each of the author's functions wrapped; the same effect if it has none. */
function wrapFunctions(effect: Effect, { name, link }: CompiledRule, wrap: Wrap): Effect {
  const other = (version: string): string => (version === link.from ? link.to : link.from);
  const leaving = (from: string): { from: string; to: string } => ({ from, to: other(from) });
  switch (effect.effect) {
    case "code": {
      const way = effect.from.version === link.from ? "up" : "down";
      return { ...effect, run: wrap(effect.run, { name: `${name}'s ${way}`, ...leaving(effect.from.version) }) };
    }
    case "supply": {
      const about = {
        name: `the function that ${name}s ${formatPath(effect.path)}`,
        ...leaving(other(effect.version)),
      };
      return typeof effect.value === "function" ? { ...effect, value: wrap(effect.value, about) } : effect;
    }
    case "remove": {
      const about = { name: `the test that hides ${formatPath(effect.path)}`, ...leaving(effect.version) };
      return effect.when ? { ...effect, when: wrap(effect.when, about) } : effect;
    }
    case "pair": {
      const { codec, from, to, when } = effect;
      const about = { name: `the test that folds ${formatPath(from.path)}`, ...leaving(from.version), isTest: true };
      const tested = when ? { ...effect, when: wrap(when, about) } : effect;
      if (codec?.structure.kind !== "code") return tested;
      const up = wrap(codec.up, { name: `the codec of ${formatPath(from.path)}`, ...leaving(from.version) });
      const down = wrap(codec.down, { name: `the codec of ${formatPath(to.path)}`, ...leaving(to.version) });
      return { ...tested, codec: { ...codec, up, down } };
    }
    case "hint":
      return effect;
  }
}

/** Whether any rule holds a function of the author's. */
export function hasAuthorFunctions(conversion: Conversion): boolean {
  return conversion.rules.some((rule) =>
    rule.effects.some((effect) => wrapFunctions(effect, rule, (run) => run) !== effect),
  );
}

/**
 * Does `work` on a copy of the conversion that tells `onResult` what each of the author's functions returns. If one
 * takes too long, this throws a `SlowCodeError` instead of hanging.
 */
export async function watching<Result>(
  conversion: Conversion,
  work: (watched: Conversion) => Promise<Result>,
  onResult?: (call: AuthorCall, result: unknown) => void,
): Promise<Result> {
  if (!hasAuthorFunctions(conversion)) return work(conversion);
  // Set during each call, and cleared if the call ends in time. A call that the deadline cuts off therefore stays here.
  let unfinished: AuthorCall | undefined;
  const timed = (call: AuthorCall): unknown => {
    if (unfinished) throw new SlowCodeError(unfinished);
    unfinished = call;
    const start = performance.now();
    try {
      return withDeadline(call.run);
    } finally {
      if (performance.now() - start < LIMIT_MS) unfinished = undefined;
    }
  };
  const watched = withEffects(conversion, (effect, rule) =>
    wrapFunctions(effect, rule, (run, about) => {
      const wrapped = (...args: never[]): unknown => {
        const call = { ...about, effect, args, run: () => run(...args) };
        const result = timed(call);
        onResult?.(call, result);
        return result;
      };
      // The check searches a function's source for field names, so the wrapper shows the original's.
      return Object.assign(wrapped, { toString: () => String(run) }) as unknown as typeof run;
    }),
  );
  for (let attempt = 1; ; attempt++) {
    try {
      const result = await work(watched);
      if (!unfinished) return result;
    } catch (error) {
      if (!unfinished && !(error instanceof DeadlineError && attempt < ATTEMPTS)) throw error;
    }
    // The machine may only have stalled, so the call gets a second chance by itself.
    const suspect: AuthorCall | undefined = unfinished;
    unfinished = undefined;
    try {
      if (suspect) timed(suspect);
    } catch {
      // The laws report a function that throws.
    }
    if (unfinished) throw new SlowCodeError(unfinished);
  }
}
