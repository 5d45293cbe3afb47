import type { Conversion } from "../../core/convert/types.ts";
import { runAll, type Steps } from "./driver.ts";

export interface Case<Input, Outcome> {
  readonly input: Input;
  readonly outcome: Outcome;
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
export async function minimise<Input, Outcome>(
  conversion: Conversion,
  start: Case<Input, Outcome>,
  smaller: (input: Input) => Iterable<Input>,
  attempt: (input: Input) => Steps<Outcome | undefined>,
): Promise<Case<Input, Outcome>> {
  const mode = conversion.external ? "external" : "local";
  let best = start;
  for (let step = 0, improved = true; improved && step < STEPS[mode]; step++) {
    improved = false;
    for (const batch of inBatches(smaller(best.input), BATCH[mode])) {
      const outcomes = await runAll(conversion, batch.map(attempt));
      const index = outcomes.findIndex((outcome) => outcome !== undefined);
      if (index < 0) continue;
      best = { input: batch[index] as Input, outcome: outcomes[index] as Outcome };
      improved = true;
      break;
    }
  }
  return best;
}
