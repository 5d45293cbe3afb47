import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../files/read.ts";
import { writeAtomically } from "../../files/write.ts";
import { type BundleOptions, bundleFunction, type WrittenBundle } from "../bundle.ts";
import type { LoadedFunction } from "../load.ts";
import { deployedName } from "../names.ts";
import { imageWarnings } from "./dockerfile.ts";
import { type BuiltBundle, MARK, type Wrapping } from "./target.ts";

function digestOf(folder: string, files: readonly string[]): string {
  const hash = createHash("sha256");
  for (const file of [...files].sort()) {
    const content = readFileSync(join(folder, file));
    hash.update(JSON.stringify([file, content.length])).update(content);
  }
  return hash.digest("hex").slice(0, 12);
}

/** Writes a bundle, and beside it what a container platform needs. It replaces no such file of the user's own. */
export async function bundleContainer(
  loaded: LoadedFunction,
  place: Pick<BuiltBundle, "functionPath" | "outDir">,
  wrap: (bundle: BuiltBundle) => Wrapping,
  contents: Omit<BundleOptions, "outDir"> = { runtime: "node" },
): Promise<Pick<WrittenBundle, "files" | "warnings"> & Omit<Wrapping, "files">> {
  const { outDir } = place;
  const known = { ...place, name: deployedName(loaded.name) };
  for (const name of wrap({ ...known, files: [], executables: [], programs: [], digest: "" }).files.keys()) {
    const path = join(outDir, name);
    if (existsSync(path) && !readText(path).includes(MARK)) {
      throw new Error(`${path} was not written by crdshift, and would be replaced. Move it, or choose another --out.`);
    }
  }
  const { files, programs, warnings } = await bundleFunction(loaded, { ...contents, outDir });
  const executables = files.filter((file) => statSync(join(outDir, file)).mode & 0o100);
  const wrapping = wrap({ ...known, files, executables, programs, digest: digestOf(outDir, files) });
  writeAtomically(new Map([...wrapping.files].map(([name, content]) => [join(outDir, name), content])));
  return {
    ...wrapping,
    files: [...files, ...wrapping.files.keys()],
    warnings: [...warnings, ...imageWarnings(programs)],
  };
}
