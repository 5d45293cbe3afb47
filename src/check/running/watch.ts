import { createContext, Script } from "node:vm";
import { rulesOf, withRules } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { structureOf } from "../../core/rules/codecs/codec.ts";
import type { FlatRule, Link } from "../../core/rules/types.ts";
import { show } from "../laws/violation.ts";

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

/** One of an author's functions, and the direction in which it converts. */
export interface AuthorFunction {
  readonly rule: FlatRule;
  /** Such as `the codec of spec.size`. */
  readonly name: string;
  readonly from: string;
  readonly to: string;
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

type Wrap = <F extends (...args: never[]) => unknown>(run: F, about: Omit<AuthorFunction, "rule">) => F;

/** The rule with each of the author's functions wrapped; the same rule if it has none. */
function wrapFunctions(rule: FlatRule, link: Link, wrap: Wrap): FlatRule {
  const [up, down] = [
    { from: link.from, to: link.to },
    { from: link.to, to: link.from },
  ];
  if (rule.rule === "custom") {
    return {
      ...rule,
      up: rule.up && wrap(rule.up, { name: "custom's up", ...up }),
      down: rule.down && wrap(rule.down, { name: "custom's down", ...down }),
    };
  }
  if (rule.rule === "fill" && typeof rule.value === "function") {
    const name = `the function that fills ${rule.path}`;
    return { ...rule, value: wrap(rule.value, { name, ...(rule.version === link.to ? up : down) }) };
  }
  if (rule.rule === "hide" && rule.when) {
    const name = `the test that hides ${rule.path}`;
    return { ...rule, when: wrap(rule.when, { name, ...(rule.version === link.from ? up : down) }) };
  }
  if (!("codec" in rule) || !rule.codec || structureOf(rule.codec).kind !== "code") return rule;
  const { codec } = rule;
  return {
    ...rule,
    codec: {
      ...codec,
      up: wrap(codec.up.bind(codec), { name: `the codec of ${rule.from}`, ...up }),
      down: wrap(codec.down.bind(codec), { name: `the codec of ${rule.to}`, ...down }),
    },
  };
}

const known = new WeakMap<Conversion, boolean>();

/** Whether any rule holds a function of the author's. */
export function hasAuthorFunctions(conversion: Conversion): boolean {
  const holdsOne = (link: Conversion["links"][number]): boolean =>
    link.crdshift === "link" && rulesOf(link).some((rule) => wrapFunctions(rule, link, (run) => run) !== rule);
  if (!known.has(conversion)) known.set(conversion, conversion.links.some(holdsOne));
  return known.get(conversion) as boolean;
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
  // A call stays here unless it ends in time: one that is cut off has no chance to say so.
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
  const watched = withRules(conversion, (rule, link) =>
    wrapFunctions(rule, link, (run, about) => {
      const wrapped = (...args: never[]): unknown => {
        const call = { ...about, rule, args, run: () => run(...args) };
        const result = timed(call);
        onResult?.(call, result);
        return result;
      };
      // Its source is searched for the fields that it names.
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
