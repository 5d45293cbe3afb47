import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { ownModule } from "../../build/package.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { LawOptions } from "../laws/try-laws.ts";
import type { RunOptions } from "./check.ts";
import { checkKind, type KindResult } from "./kind.ts";
import type { OpenTarget } from "./subjects.ts";

/** A conversion holds functions, so each thread loads the function itself and is told only which kinds to check. */
export interface ThreadSetup extends LawOptions {
  readonly path: string;
  readonly crds: readonly string[] | undefined;
  /** Of the CRDs. */
  readonly names: readonly string[];
  /** Holds the index of the next name that no thread has taken. */
  readonly next: Int32Array;
}

export type ThreadMessage = readonly [index: number, result: KindResult];

/** A new thread takes about as long to load and warm up as a few kinds take to check. */
const KINDS_FOR_A_THREAD = 3;
const WORKER = ownModule("src/authoring/check/worker");

/** The indexes that this thread gets, each one after the work on the one before is done. */
export function* takeTurns(next: Int32Array, count: number): Generator<number> {
  for (let index = Atomics.add(next, 0, 1); index < count; index = Atomics.add(next, 0, 1)) yield index;
}

function startThreads(
  { conversions, loaded }: OpenTarget,
  { runs, seed, crds }: RunOptions,
  next: Int32Array,
): Worker[] {
  // Hooks run as processes side by side already, and a thread cannot load the TypeScript source under a test runner.
  if (loaded === undefined || conversions.some(({ external }) => external) || WORKER.endsWith(".ts")) return [];
  const threads = Math.min(availableParallelism(), Math.floor(conversions.length / KINDS_FOR_A_THREAD));
  const names = conversions.map(({ crd }) => crd.name);
  const workerData: ThreadSetup = { path: loaded.index ?? loaded.folder, crds, runs, seed, names, next };
  return Array.from({ length: threads - 1 }, () => new Worker(WORKER, { workerData }));
}

/** Checks each kind, on all processors if there are many. The results are the same, and in order, either way. */
export async function checkKinds(target: OpenTarget, options: RunOptions): Promise<KindResult[]> {
  const { conversions } = target;
  const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const threads = startThreads(target, options, next);
  const results: KindResult[] = [];
  let done = 0;

  async function takePart(record: (message: ThreadMessage) => void): Promise<void> {
    for (const index of takeTurns(next, conversions.length)) {
      const conversion = conversions[index] as Conversion;
      const tally = conversions.length > 1 ? ` (${done} of ${conversions.length} kinds done)` : "";
      const onStep = (step: string): void => options.onProgress?.(`checking ${conversion.kind}: ${step}${tally}`);
      record([index, await checkKind(conversion, target, options, onStep)]);
      // The other threads' results arrive only while this one pauses.
      await setImmediate();
    }
  }

  try {
    return await new Promise((resolve, reject) => {
      const record = ([index, result]: ThreadMessage): void => {
        results[index] = result;
        if (++done === conversions.length) resolve(results);
      };
      for (const thread of threads) thread.on("message", record).on("error", reject);
      takePart(record).catch(reject);
    });
  } finally {
    // After a failure nobody takes another kind.
    Atomics.store(next, 0, conversions.length);
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}
