import type { CrdFile, CrdSource, CrdText } from "../files/crds.ts";
import { mapInThreads, usableThreads } from "./threads.ts";

/** For less YAML than this, a thread takes longer to start and warm up than it saves. */
const CHARACTERS_FOR_A_THREAD = 3_000_000;
/** The main thread could not take in the results of more. */
const MOST_THREADS = 8;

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
  const parsed = await mapInThreads<CrdText, CrdFile[] | undefined>(
    slow.map(({ text, file }) => ({ text, file })),
    {
      module: "src/function/parse-worker",
      threads,
      onDone: () => onProgress?.(`reading CRDs: ${++done} of ${slow.length}`),
    },
  );
  return sources.map((source) => {
    const crds = parsed[slow.indexOf(source)];
    return crds ? { ...source, crds: () => crds } : source;
  });
}
