import type { Conversion } from "../../core/convert/types.ts";
import { isEmptyObject, type JsonObject } from "../../core/json/value.ts";
import { hasAuthorFunctions, mapWithDeadline } from "./watch.ts";

export interface ConvertCall {
  readonly object: JsonObject;
  readonly to: string;
  /** With false, the result has no annotations for hidden fields. */
  readonly preserve: boolean;
}

export function byRules(object: JsonObject, to: string): ConvertCall {
  return { object, to, preserve: false };
}

/**
 * A generator that yields each conversion that it needs, and is resumed with the result or has the error thrown into it.
 * Written that way, the same test runs synchronously on rules, and in batches on hooks.
 */
export type Work<Result> = Generator<ConvertCall, Result, JsonObject>;

/** Few enough that a hook which starts a process for each object ends within its deadline. */
const LARGEST_BATCH = 100;

function runOne<Result>(conversion: Conversion, steps: Work<Result>): Result {
  let state = steps.next();
  while (!state.done) {
    const { object, to, preserve } = state.value;
    let converted: JsonObject;
    try {
      converted = conversion.convert(object, to, { preserve });
    } catch (error) {
      state = steps.throw(error);
      continue;
    }
    state = steps.next(converted);
  }
  return state.value;
}

interface Task<Result> {
  readonly steps: Work<Result>;
  /** Undefined once the task is given up. */
  state: IteratorResult<ConvertCall, Result> | undefined;
}

/** The API server calls no webhook for an object with nothing but its apiVersion and kind. It only changes the version. */
function isEmptyResource({ apiVersion: _, kind: __, metadata = {}, ...rest }: JsonObject): boolean {
  return isEmptyObject(metadata) && isEmptyObject(rest);
}

/** Undefined for a request that was given up. */
type BatchAnswer = { readonly object: JsonObject } | { readonly error: unknown } | undefined;

/** A hook fails a whole batch. Halving finds the objects to blame, and stops once `left.patience` of them are found. */
async function answer(
  conversion: Conversion,
  requests: ConvertCall[],
  left: { patience: number },
): Promise<BatchAnswer[]> {
  const { to, preserve } = requests[0] as ConvertCall;
  try {
    const objects = requests.map((request) => request.object);
    return (await conversion.convertAll(objects, to, { preserve, request: {} })).map((object) => ({ object }));
  } catch (error) {
    if (requests.length === 1) {
      left.patience--;
      return [{ error }];
    }
    if (left.patience <= 0) return requests.map(() => undefined);
    const first = await answer(conversion, requests.slice(0, requests.length >> 1), left);
    const answers = [...first, ...(await answer(conversion, requests.slice(requests.length >> 1), left))];
    if (requests.length > 2 || answers.some((one) => one && "error" in one)) return answers;
    // Both objects convert one at a time, so the fault is that the hook cannot take several, which the protocol requires.
    left.patience = 0;
    return [{ error }, { error }];
  }
}

/**
 * Runs each piece of work to its end. With hooks they advance in step, so that one run of a hook serves all of them.
 * After `patience` failures have been traced to their objects, work in a failing batch is given up and gives undefined.
 */
export async function runAll<Result>(
  conversion: Conversion,
  work: Work<Result>[],
  { patience } = { patience: 1 },
): Promise<(Result | undefined)[]> {
  const run = (steps: Work<Result>): Result => runOne(conversion, steps);
  if (!conversion.external) return hasAuthorFunctions(conversion) ? mapWithDeadline(work, run) : work.map(run);
  const tasks: Task<Result>[] = work.map((steps) => ({ steps, state: steps.next() }));
  for (const left = { patience }; ; ) {
    const batches = new Map<string, Task<Result>[]>();
    for (const task of tasks) {
      while (task.state && !task.state.done && isEmptyResource(task.state.value.object)) {
        const { object, to } = task.state.value;
        task.state = task.steps.next({ ...object, apiVersion: `${conversion.group}/${to}`, metadata: {} });
      }
      if (task.state === undefined || task.state.done) continue;
      const { object, to, preserve } = task.state.value;
      const key = `${object.apiVersion} ${to} ${preserve}`;
      batches.set(key, [...(batches.get(key) ?? []), task]);
    }
    // The fullest batch goes first, while the tasks that skipped a step wait for the others to catch up.
    const [fullest] = [...batches.values()].sort((a, b) => b.length - a.length);
    if (fullest === undefined) return tasks.map((task) => task.state?.value as Result | undefined);
    const batch = fullest.slice(0, LARGEST_BATCH);
    const answers = await answer(
      conversion,
      batch.map(({ state }) => state?.value as ConvertCall),
      left,
    );
    for (const [index, task] of batch.entries()) {
      const one = answers[index];
      task.state = one && ("error" in one ? task.steps.throw(one.error) : task.steps.next(one.object));
    }
  }
}

/** Shrinks a failing case: takes the first of its `smaller` candidates that `retry` fails again, until none does. */
export async function minimise<Candidate, Failing>(
  conversion: Conversion,
  start: Failing,
  smaller: (failing: Failing) => Iterable<Candidate>,
  retry: (candidate: Candidate) => Work<Failing | undefined>,
): Promise<Failing> {
  // Each step with hooks starts several processes, so it tries many candidates at once, and there are fewer steps.
  const [steps, batchSize] = conversion.external ? [12, 60] : [500, 1];
  let best = start;
  for (let step = 0; step < steps; step++) {
    const candidates = [...smaller(best)];
    let next: Failing | undefined;
    while (next === undefined && candidates.length > 0) {
      next = (await runAll(conversion, candidates.splice(0, batchSize).map(retry))).find(Boolean);
    }
    if (next === undefined) break;
    best = next;
  }
  return best;
}
