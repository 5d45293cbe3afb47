import { type CrdFile, type CrdSource, type CrdText, parseCrds } from "../files/crds.ts";
import { usableThreads, withThreads } from "./threads.ts";

/** For less YAML than this, a thread takes longer to start and warm up than it saves. */
const CHARACTERS_FOR_A_THREAD = 3_000_000;
/** The main thread could not take in the results of more. */
const MOST_THREADS = 8;

/** A thread's job. A faulty file gives nothing here: the main thread reports the fault if it needs that file. */
export function inThread(source: CrdText): CrdFile[] | undefined {
  try {
    return parseCrds(source);
  } catch {
    return undefined;
  }
}

/** The same sources. If the wanted ones are a lot of YAML, they have been parsed, on several processors. */
export async function parsedAhead(
  sources: readonly CrdSource[],
  onProgress?: (text: string) => void,
  isWanted: (source: CrdSource) => boolean = () => true,
): Promise<readonly CrdSource[]> {
  const slow = sources.filter((source) => !source.file.endsWith(".json") && isWanted(source));
  const characters = slow.reduce((sum, { text }) => sum + text.length, 0);
  const threads = usableThreads(Math.min(characters / CHARACTERS_FOR_A_THREAD, slow.length, MOST_THREADS));
  if (threads < 2) return sources;
  let done = 0;
  const count = (): void => onProgress?.(`reading CRDs: ${++done} of ${slow.length}`);
  const parsed: (CrdFile[] | undefined)[] = await withThreads("src/function/parse-ahead", threads, (pool) =>
    Promise.all(slow.map(({ text, file }) => pool.run({ text, file }).finally(count))),
  );
  return sources.map((source) => {
    const crds = parsed[slow.indexOf(source)];
    return crds ? { ...source, crds: () => crds } : source;
  });
}
