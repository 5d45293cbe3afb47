import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { ownModule } from "../../build/package.ts";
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

/** A step of the work on the kind with this index, or its end. */
export type ThreadMessage = { readonly index: number } & ({ readonly step: string } | { readonly result: KindResult });

/** A new thread takes about as long to load and warm up as a few kinds take to check. */
const KINDS_FOR_A_THREAD = 3;
const WORKER = ownModule("src/authoring/check/worker");
/** Nearly all that a check allocates is soon garbage. With more room for that than the main thread has, less of it is copied. */
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 192 };

function countThreads({ conversions }: OpenTarget): number {
  // Hooks run as processes side by side already, and a thread cannot load the TypeScript source under a test runner.
  if (conversions.some(({ external }) => external) || WORKER.endsWith(".ts")) return 1;
  return Math.min(availableParallelism(), Math.floor(conversions.length / KINDS_FOR_A_THREAD));
}

/** Ends with the last result, or the first failure. */
async function inThreads(count: number, setup: ThreadSetup, hear: (message: ThreadMessage) => void): Promise<void> {
  const threads = Array.from(
    { length: count },
    () => new Worker(WORKER, { workerData: setup, resourceLimits: THREAD_LIMITS }),
  );
  let left = setup.names.length;
  try {
    await new Promise<void>((resolve, reject) => {
      const onMessage = (message: ThreadMessage): void => {
        hear(message);
        if ("result" in message && --left === 0) resolve();
      };
      for (const thread of threads) thread.on("message", onMessage).on("error", reject);
    });
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}

/** Checks each kind, on all processors if there are many. The results are the same, and in order, either way. */
export async function checkKinds(target: OpenTarget, options: RunOptions): Promise<KindResult[]> {
  const { conversions, loaded } = target;
  const results: KindResult[] = [];
  let done = 0;
  const hear = (message: ThreadMessage): void => {
    if ("result" in message) {
      results[message.index] = message.result;
      done++;
      return;
    }
    const tally = conversions.length > 1 ? ` (${done} of ${conversions.length} kinds done)` : "";
    options.onProgress?.(`checking ${conversions[message.index]?.kind}: ${message.step}${tally}`);
  };

  const threads = countThreads(target);
  if (loaded && threads > 1) {
    const { runs, seed, crds } = options;
    const names = conversions.map(({ crd }) => crd.name);
    const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    await inThreads(threads, { path: loaded.index ?? loaded.folder, crds, runs, seed, names, next }, hear);
    return results;
  }
  for (const [index, conversion] of conversions.entries()) {
    hear({ index, result: await checkKind(conversion, target, options, (step) => hear({ index, step })) });
  }
  return results;
}
