import { parentPort } from "node:worker_threads";
import type { LoadedFunction } from "../function/load.ts";
import { usableThreads, withThreads } from "../function/threads.ts";
import { checkKind, type KindResult } from "./kind.ts";
import type { LawOptions } from "./laws/try-laws.ts";
import type { OpenTarget, TargetOptions } from "./subjects.ts";

/** A conversion holds functions, so each thread loads the function itself and is told only the name of a CRD. */
interface KindJob extends LawOptions {
  readonly path: string;
  readonly crds: readonly string[] | undefined;
  readonly name: string;
}

let loadedInThread: LoadedFunction | undefined;

/** A thread's job: it checks one kind, and tells the main thread of each step. */
export async function inThread({ path, crds, name, ...options }: KindJob): Promise<KindResult> {
  loadedInThread ??= await (await import("../function/load.ts")).loadFunction(path, { crds });
  const conversion = loadedInThread.conversions.find(({ crd }) => crd.name === name);
  if (conversion === undefined) throw new Error(`${path} no longer converts ${name}. Run the check again.`);
  return checkKind(conversion, loadedInThread, options, (step) => parentPort?.postMessage({ name, step }));
}

/** A new thread takes about as long to load and warm up as a few kinds take to check. */
const KINDS_FOR_A_THREAD = 3;

/** Checks each kind, on all processors if there are many. The results are the same, and in order, either way. */
export async function checkKinds(
  target: OpenTarget,
  options: LawOptions & TargetOptions & { readonly onProgress?: (text: string) => void },
): Promise<KindResult[]> {
  const { conversions, loaded } = target;
  let done = 0;
  const onStep = (index: number, step: string): void => {
    const tally = conversions.length > 1 ? ` (${done} of ${conversions.length} kinds done)` : "";
    options.onProgress?.(`checking ${conversions[index]?.kind}: ${step}${tally}`);
  };

  const threads = usableThreads(conversions.length / KINDS_FOR_A_THREAD);
  // Hooks run as processes side by side already.
  if (loaded && threads > 1 && !conversions.some(({ external }) => external)) {
    const { runs, seed, crds } = options;
    const job = { path: loaded.index ?? loaded.folder, crds, runs, seed };
    const names = conversions.map(({ crd }) => crd.name);
    return withThreads("src/check/threads", threads, (pool) => {
      pool.on("message", ({ name, step }) => onStep(names.indexOf(name), step));
      return Promise.all(names.map((name) => pool.run({ ...job, name } satisfies KindJob).finally(() => done++)));
    });
  }
  const results: KindResult[] = [];
  for (const [index, conversion] of conversions.entries()) {
    results.push(await checkKind(conversion, target, options, (step) => onStep(index, step)));
    done++;
  }
  return results;
}
