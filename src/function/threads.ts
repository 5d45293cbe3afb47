import { availableParallelism } from "node:os";
import { parentPort, Worker } from "node:worker_threads";
import { ownModule } from "./package.ts";

/** Nearly all that our threads allocate is soon garbage. With more room for that than the main thread has, less of it is copied. */
const LIMITS = { maxYoungGenerationSizeMb: 192 };

/** What a thread says of the job that it has: how far it has come, or the result. */
type Message<Result> = { readonly step: string } | { readonly result: Result };

export interface ThreadOptions {
  /** Our module that calls `serveJobs`, named as for `ownModule`. */
  readonly module: string;
  readonly threads: number;
  /** Each thread's `workerData`. */
  readonly setup?: unknown;
  onStep?(index: number, step: string): void;
  onDone?(): void;
}

/** How many of the wanted threads can run side by side. None can load the TypeScript source under a test runner. */
export function usableThreads(wanted: number): number {
  return ownModule("src/index").endsWith(".ts") ? 1 : Math.min(availableParallelism(), Math.floor(wanted));
}

/** Gives each job to the next free thread, and the results in order. It ends with the last one, or the first failure. */
export async function mapInThreads<Job, Result>(jobs: readonly Job[], options: ThreadOptions): Promise<Result[]> {
  const results: Result[] = [];
  const queue = jobs.entries();
  const ask = (thread: Worker, index: number, job: Job): Promise<Result> =>
    new Promise<Result>((resolve) => {
      thread.removeAllListeners("message").on("message", (message: Message<Result>) => {
        if ("result" in message) resolve(message.result);
        else options.onStep?.(index, message.step);
      });
      thread.postMessage(job);
    });
  async function keepBusy(thread: Worker): Promise<void> {
    for (const [index, job] of queue) {
      results[index] = await ask(thread, index, job);
      options.onDone?.();
    }
  }

  const threads = Array.from(
    { length: options.threads },
    () => new Worker(ownModule(options.module), { workerData: options.setup, resourceLimits: LIMITS }),
  );
  const failure = new Promise<never>((_, reject) => {
    const ended = (code: number): void => reject(new Error(`A thread ended with exit status ${code} during its work.`));
    for (const thread of threads) thread.on("error", reject).on("exit", ended);
  });
  try {
    await Promise.race([Promise.all(threads.map(keepBusy)), failure]);
    return results;
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}

/** The other end of `mapInThreads`. An exception of `work` fails the whole call. */
export function serveJobs<Job, Result>(
  work: (job: Job, onStep: (step: string) => void) => Result | Promise<Result>,
): void {
  const tell = (message: Message<Result>): void => parentPort?.postMessage(message);
  parentPort?.on("message", async (job: Job) => tell({ result: await work(job, (step) => tell({ step })) }));
}
