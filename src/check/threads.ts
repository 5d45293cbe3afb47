import { mapInThreads, usableThreads } from "../function/threads.ts";
import { checkKind, type KindResult } from "./kind.ts";
import type { LawOptions } from "./laws/try-laws.ts";
import type { OpenTarget, TargetOptions } from "./subjects.ts";

/** A conversion holds functions, so each thread loads the function itself and is told only the names of CRDs. */
export interface ThreadSetup extends LawOptions {
  readonly path: string;
  readonly crds: readonly string[] | undefined;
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
    const setup: ThreadSetup = { path: loaded.index ?? loaded.folder, crds, runs, seed };
    const names = conversions.map(({ crd }) => crd.name);
    return mapInThreads(names, { module: "src/check/worker", threads, setup, onStep, onDone: () => done++ });
  }
  const results: KindResult[] = [];
  for (const [index, conversion] of conversions.entries()) {
    results.push(await checkKind(conversion, target, options, (step) => onStep(index, step)));
    done++;
  }
  return results;
}
