import {
  dropsAnything,
  exposeInternal,
  hopsOf,
  isReversible,
  partlyDiscarded,
  routedPairs,
  runsCode,
} from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { Shape } from "../../core/crd/openapi.ts";
import type { Path } from "../../core/json/path.ts";
import { stringifyJson } from "../../core/json/text.ts";
import { updateAt } from "../../core/json/tree.ts";
import { isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { lazy } from "../../core/lazy.ts";
import { drawEdits, type Edit } from "../../objects/edits.ts";
import { ruleFocus } from "../../objects/focus.ts";
import { ObjectGenerator } from "../../objects/generator.ts";
import { Random, seedFor } from "../../objects/random.ts";
import { versionShape } from "../../objects/shape.ts";
import { minimise, runAll, type Work } from "../running/driver.ts";
import { smallerCounterexamples } from "./smaller.ts";
import { type Failure, type LawTrial, runTrial, type VersionPair } from "./trial.ts";
import { LAWS, type Violation } from "./violation.ts";

export interface LawOptions {
  /** How many whole objects, and as many partial ones, for each pair of versions and direction. */
  readonly runs?: number;
  readonly seed?: number;
}

export interface LawReport {
  readonly kind: string;
  readonly runs: number;
  readonly seed: number;
  /** How many objects were tried, and how many of them were edited in between. */
  readonly objects: number;
  readonly edited: number;
  /** At most one for each pair of versions and direction. */
  readonly violations: readonly Violation[];
  /** For each direction, the smallest object that a hook refused while it converted others. That breaks no law. */
  readonly refusals: readonly Violation[];
}

export const DEFAULT_SEED = 1;

function namesIn(value: Json | undefined, names: Set<string> = new Set()): Set<string> {
  if (Array.isArray(value)) for (const item of value) namesIn(item, names);
  else if (isObject(value)) for (const name of Object.keys(value)) namesIn(value[name], names.add(name));
  return names;
}

/** What the objects and edits for one pair of versions are drawn from. */
interface Sources {
  readonly generator: ObjectGenerator;
  readonly target: Shape;
  readonly runs: number;
  readonly seed: number;
}

interface Failed extends Failure {
  readonly trial: LawTrial & { readonly partial: boolean };
}

interface TrialCounts {
  objects: number;
  edited: number;
  readonly failed: Failed[];
}

const CHUNK = 100;

/** Runs trials until one breaks a law. Whole objects come first, so a partial one is reported only if it takes one. */
async function runTrials(pair: VersionPair, { generator, target, runs, seed }: Sources): Promise<TrialCounts> {
  const { conversion, from, to } = pair;
  const schema = conversion.schema(to);
  const random = new Random(seedFor(seed, `${conversion.kind} ${from} ${to}`));
  // Where a part of a text is discarded, only the core knows what the rest should be, so objects go without such text.
  const unknowable = partlyDiscarded(conversion, from, to);
  const without = (object: JsonObject, path: Path): JsonObject => updateAt(object, path, () => undefined) as JsonObject;
  const tally: TrialCounts = { objects: 0, edited: 0, failed: [] };
  for (let start = 0; start < 2 * runs && tally.failed.every(({ refused }) => refused); start += CHUNK) {
    const trials = Array.from({ length: Math.min(CHUNK, 2 * runs - start) }, (_, offset) => {
      const partial = start + offset >= runs;
      const object = unknowable.reduce(without, generator.object(random, partial));
      const own = new Random(random.below(2 ** 32));
      const edits = (read: JsonObject): Edit[] => {
        const names = lazy(() => namesIn(object));
        const drawn = drawEdits(read, { random: own, shape: target, schema, partial, names });
        if (drawn.length > 0) tally.edited++;
        return drawn;
      };
      return { object, partial, edits, thorough: conversion.external || offset % 5 === 0 };
    });
    const outcomes = await runAll(
      conversion,
      trials.map((trial) => runTrial(pair, trial)),
      { patience: 12 },
    );
    for (const [index, trial] of trials.entries()) {
      const outcome = outcomes[index];
      if (outcome !== undefined) tally.objects++;
      if (outcome) tally.failed.push({ ...outcome, trial });
    }
  }
  return tally;
}

function shrink(pair: VersionPair, { generator, target }: Sources, failed: Failed): Promise<Failed> {
  return minimise(
    pair.conversion,
    failed,
    ({ trial, edits }) =>
      smallerCounterexamples({ object: trial.object, edits }, generator.shape, target, trial.partial),
    function* ({ object, edits }): Work<Failed | undefined> {
      const trial = { ...failed.trial, object, edits: () => edits };
      const again = yield* runTrial(pair, trial);
      return again?.law === failed.law && !again.refused ? { ...again, trial } : undefined;
    },
  );
}

function toViolation({ from, to }: VersionPair, seed: number, { law, message, edits, trial }: Failed): Violation {
  return { law, name: LAWS[law], from, to, message, object: trial.object, edits, partial: trial.partial, seed };
}

/** Tries the laws on generated objects, for every pair of versions in both directions. */
export async function tryLaws(
  given: Conversion,
  crd: CrdManifest,
  options: LawOptions,
  onPair?: (from: string, to: string) => void,
): Promise<LawReport> {
  const { conversion, manifest } = exposeInternal(given, crd);
  const { runs = conversion.external ? 20 : 500, seed = DEFAULT_SEED } = options;
  if (!Number.isSafeInteger(runs) || runs < 1) throw new RangeError("runs must be a whole number of at least 1.");
  const [violations, refusals]: [Violation[], Violation[]] = [[], []];
  const report = { kind: conversion.kind, runs, seed, objects: 0, edited: 0, violations, refusals };
  const drops = dropsAnything(conversion);
  const generators = new Map<string, ObjectGenerator>();
  for (const [from, to] of routedPairs(given)) {
    onPair?.(from, to);
    const generator =
      generators.get(from) ?? new ObjectGenerator(manifest, from, ruleFocus(conversion, manifest, from));
    generators.set(from, generator);
    const route = conversion.route(from, to) ?? [];
    const code = hopsOf(route).some(([left, right]) => runsCode(conversion, left, right));
    const pair = { conversion, from, to, route, code, drops, reversible: isReversible(conversion, from, to) };
    const sources = { generator, target: versionShape(manifest, to), runs, seed };
    const { objects, edited, failed } = await runTrials(pair, sources);
    report.objects += objects;
    report.edited += edited;
    const broken = failed.find(({ refused }) => !refused);
    const size = ({ trial }: Failed): number => stringifyJson(trial.object).length + (trial.partial ? 1e6 : 0);
    const [refusal] = failed.filter(({ refused }) => refused).sort((a, b) => size(a) - size(b));
    if (broken) violations.push(toViolation(pair, seed, await shrink(pair, sources, broken)));
    else if (refusal) (failed.length < objects ? refusals : violations).push(toViolation(pair, seed, refusal));
  }
  return report;
}
