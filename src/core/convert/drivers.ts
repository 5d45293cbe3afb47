import { ConversionError } from "../errors.ts";
import { isObject, type JsonObject } from "../json/value.ts";
import type { ExternalStep, Steps } from "../preserve/direction.ts";
import type { ExternalCall, ExternalLink } from "../rules/links.ts";

/** Runs steps that need no external link. */
export function driveSync<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) {
    step = steps.throw(
      new ConversionError(`${step.value.link.name} is an external converter. Use convertAsync for this route.`),
    );
  }
  return step.value;
}

async function runBatch(link: ExternalLink, objects: JsonObject[], call: ExternalCall): Promise<JsonObject[]> {
  const answers = await link.run(objects, call);
  if (answers.length === objects.length && answers.every(isObject)) return answers;
  throw new ConversionError(`${link.name} did not give one object for each of the ${objects.length} that it got.`);
}

/** Runs the steps of several objects side by side, so that each external link gets all that wait for it at once. */
export async function driveAll<T>(
  all: readonly Steps<T>[],
  callOf: (link: ExternalLink) => ExternalCall,
): Promise<T[]> {
  const states = all.map((steps) => ({ steps, step: steps.next() }));
  for (let first = states.find(({ step }) => !step.done); first; first = states.find(({ step }) => !step.done)) {
    const { link } = first.step.value as ExternalStep;
    const waiting = states.filter(({ step }) => !step.done && step.value.link === link);
    const objects = waiting.map(({ step }) => (step.value as ExternalStep).object);
    const outcome = await runBatch(link, objects, callOf(link)).then(
      (answers) => ({ answers }),
      (error: unknown) => ({ error }),
    );
    waiting.forEach((state, index) => {
      state.step =
        "answers" in outcome
          ? state.steps.next(outcome.answers[index] as JsonObject)
          : state.steps.throw(outcome.error);
    });
  }
  return states.map(({ step }) => step.value as T);
}
