import { defining } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { type GeneratedModule, generateModule } from "./module.ts";

/** The modules of several CRDs, for one folder. A CRD that is given twice counts once. */
export function generateModules(crds: readonly { manifest: JsonObject; file: string }[]): GeneratedModule[] {
  const modules = new Map<string, { module: GeneratedModule; file: string }>();
  for (const { manifest, file } of crds) {
    const module = defining(file, () => generateModule(manifest));
    const earlier = modules.get(module.fileName);
    if (earlier && earlier.module.source !== module.source) {
      throw new Error(
        `Two different CRDs, in ${earlier.file} and in ${file}, would both be written to ${module.fileName}. ` +
          "Generate each into a folder of its own; one function may import from both.",
      );
    }
    modules.set(module.fileName, { module, file });
  }
  return [...modules.values()].map(({ module }) => module);
}
