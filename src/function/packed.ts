import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Conversion } from "../core/convert/types.ts";
import { withClaims } from "../core/crd/crd.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { parseJson } from "../core/json/text.ts";
import type { LoadedFunction, LoadOptions } from "./load.ts";
import { PACKED_FILE } from "./names.ts";

/** What a job's folder holds beside the compiled function, in place of the source. */
export interface Packed {
  readonly name: string;
  readonly release: string;
  /** The full CRDs, by name. */
  readonly crds: Readonly<Record<string, CrdManifest>>;
}

/** Loads the function in a folder of `bundle --target job`. That takes no compiler. */
export async function loadPacked(path: string, { select }: Pick<LoadOptions, "select">): Promise<LoadedFunction> {
  const folder = realpathSync(path);
  const index = join(folder, "index.mjs");
  const { name, release, crds } = parseJson(readFileSync(join(folder, PACKED_FILE), "utf8")) as unknown as Packed;
  const all = withClaims<Conversion>((await import(pathToFileURL(index).href)).default);
  const conversions = select?.(all) ?? all;
  const manifestOf = ({ crd }: Conversion): CrdManifest => crds[crd.name] as CrdManifest;
  const manifests = (): CrdManifest[] => conversions.map(manifestOf);
  return { name, folder, index, release, conversions, warnings: [], hookCalls: [], manifestOf, manifests };
}
