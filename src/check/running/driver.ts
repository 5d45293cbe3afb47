import type { Conversion } from "../../core/convert/types.ts";
import { isEmptyObject, type JsonObject } from "../../core/json/value.ts";
import { hasAuthorFunctions, mapWithDeadline } from "./watch.ts";

export interface Request {
  readonly object: JsonObject;
  readonly to: string;
  /** False for what the rules alone give. */
  readonly preserve: boolean;
}

/** Work that asks for conversions. A conversion that fails is thrown into it. */
export type Work<Result> = Generator<Request, Result, JsonObject>;

/** Few enough that a hook which starts a process for each object ends within its deadline. */
const LARGEST_BATCH = 100;
const PRESERVING = { preserve: true };
const PLAIN = { preserve: false };

function runOne<Result>(conversion: Conversion, steps: Work<Result>): Result {
  let state = steps.next();
  while (!state.done) {
    const { object, to, preserve } = state.value;
    let converted: JsonObject;
    try {
      converted = conversion.convert(object, to, preserve ? PRESERVING : PLAIN);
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
  state: IteratorResult<Request, Result> | undefined;
}

/** The API server calls no webhook for an object with nothing but its apiVersion and kind. It only changes the version. */
function isEmptyResource({ apiVersion: _, kind: __, metadata = {}, ...rest }: JsonObject): boolean {
  return isEmptyObject(metadata) && isEmptyObject(rest);
}

/** Undefined for a request that was given up. */
type BatchAnswer = { readonly object: JsonObject } | { readonly error: unknown } | undefined;

/** A batch fails as a whole, so it is halved until each object that fails is alone, as long as patience lasts. */
async function answer(conversion: Conversion, requests: Request[], left: { patience: number }): Promise<BatchAnswer[]> {
  const { to, preserve } = requests[0] as Request;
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
    // Each converts alone, so the hook cannot take two at once, as the protocol asks of it.
    left.patience = 0;
    return [{ error }, { error }];
  }
}

/**
 * Runs each piece of work to its end. With external links they advance in step, so that one run of a hook serves all.
 * A failure then takes many runs to trace: after `patience` of them, work in a batch that fails is given up and has no result.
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
      batch.map(({ state }) => state?.value as Request),
      left,
    );
    for (const [index, task] of batch.entries()) {
      const one = answers[index];
      task.state = one && ("error" in one ? task.steps.throw(one.error) : task.steps.next(one.object));
    }
  }
}

export interface Case<Input, Result> {
  readonly input: Input;
  readonly outcome: Result;
}

/** Each step of a search with hooks starts several processes, so it ends sooner. */
const STEPS = { local: 500, external: 12 };
const BATCH = { local: 1, external: 60 };

function* inBatches<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Takes the first smaller input that still has an outcome, until none has. */
export async function minimise<Input, Result>(
  conversion: Conversion,
  start: Case<Input, Result>,
  smaller: (input: Input) => Iterable<Input>,
  attempt: (input: Input) => Work<Result | undefined>,
): Promise<Case<Input, Result>> {
  const mode = conversion.external ? "external" : "local";
  let best = start;
  for (let step = 0, improved = true; improved && step < STEPS[mode]; step++) {
    improved = false;
    for (const batch of inBatches(smaller(best.input), BATCH[mode])) {
      const outcomes = await runAll(conversion, batch.map(attempt));
      const index = outcomes.findIndex((outcome) => outcome !== undefined);
      if (index < 0) continue;
      best = { input: batch[index] as Input, outcome: outcomes[index] as Result };
      improved = true;
      break;
    }
  }
  return best;
}
