import type { CrdFile } from "../../files/crds.ts";
import { startProgress } from "../progress.ts";

/** Every CRD in the files and folders that a command was given. It throws if there is none. */
export async function openCrds(paths: readonly string[]): Promise<CrdFile[]> {
  const { crdSources } = await import("../../files/crds.ts");
  const { parsedAhead } = await import("../../function/parse-ahead.ts");
  const { update, clear } = startProgress();
  try {
    const crds = (await parsedAhead(crdSources(paths), update)).flatMap((source, index, { length }) => {
      update(`reading CRDs: ${index} of ${length}`);
      return source.crds();
    });
    if (crds.length > 0) return crds;
  } finally {
    clear();
  }
  throw new Error(`There is no CustomResourceDefinition in ${paths.join(", ")}.`);
}
