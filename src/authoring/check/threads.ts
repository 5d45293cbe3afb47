import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { ownModule } from "../../build/package.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { LawOptions } from "../laws/try-laws.ts";
import type { RunOptions } from "./check.ts";
import { checkKind, type KindResult } from "./kind.ts";
import type { OpenTarget, Subject } from "./subjects.ts";

/** A conversion holds functions, so each thread loads the function itself and is told only which kind to check. */
export interface ThreadSetup extends LawOptions {
  readonly path: string;
  readonly crds: readonly string[] | undefined;
  readonly manifests: readonly CrdManifest[];
  /** Holds the index of the next kind that no thread has taken. */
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

function extraThreads({ subjects }: OpenTarget): number {
  // Hooks run as processes side by side already, and a thread cannot load the TypeScript source under a test runner.
  if (subjects.some(({ conversion }) => conversion.external) || WORKER.endsWith(".ts")) return 0;
  return Math.max(0, Math.min(availableParallelism(), Math.floor(subjects.length / KINDS_FOR_A_THREAD)) - 1);
}

/** Checks each kind, on all processors if there are many. The results are the same, and in order, either way. */
export async function checkKinds(
  target: OpenTarget,
  { runs, seed, crds, onProgress }: RunOptions,
): Promise<KindResult[]> {
  const { subjects, loaded } = target;
  const results: KindResult[] = [];
  const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  let done = 0;
  const threads: Worker[] = [];
  const all = new Promise<void>((resolve, reject) => {
    const record = ([index, result]: ThreadMessage): void => {
      results[index] = result;
      if (++done === subjects.length) resolve();
    };
    for (let count = loaded ? extraThreads(target) : 0; loaded && count > 0; count--) {
      const manifests = subjects.map(({ manifest }) => manifest);
      const workerData: ThreadSetup = { path: loaded.index ?? loaded.folder, crds, runs, seed, manifests, next };
      threads.push(new Worker(WORKER, { workerData }).on("message", record).on("error", reject));
    }
    const work = async (): Promise<void> => {
      for (const index of takeTurns(next, subjects.length)) {
        const subject = subjects[index] as Subject;
        const report = (step: string): void =>
          onProgress?.(`checking ${subject.conversion.kind}, ${step} (${done} of ${subjects.length} kinds done)`);
        record([index, await checkKind(subject, { runs, seed }, report)]);
        // The other threads' results arrive only while this one pauses.
        await setImmediate();
      }
    };
    work().catch(reject);
  });
  try {
    await all;
    return results;
  } finally {
    Atomics.store(next, 0, subjects.length);
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}
