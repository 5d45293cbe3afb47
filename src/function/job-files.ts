import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { stringifyJson } from "../core/json/text.ts";
import type { BundleFiles } from "./companions.ts";
import { requireBanner } from "./compile.ts";
import type { LoadedFunction } from "./load.ts";
import { JOB_PROGRAM, PACKED_FILE } from "./names.ts";
import { PACKAGE_ROOT } from "./package.ts";
import type { Packed } from "./packed.ts";

/** The commands import the compiler, the check and the AWS SDK only when they need them, and in a job they never do. */
const withoutTools: Plugin = {
  name: "crdshift-without-tools",
  setup: (esbuild) =>
    esbuild.onResolve({ filter: /\/(function\/(load|release|parse-ahead)|check\/gate|lambda\/lookup)\.js$/ }, () => ({
      external: true,
    })),
};

/** What a job's folder has beside the compiled function: the command line as one file, and the full CRDs. */
export async function jobFiles(loaded: LoadedFunction, release: string): Promise<BundleFiles> {
  const { outputFiles } = await build({
    entryPoints: [join(PACKAGE_ROOT, "dist/src/cli/job.js")],
    ...{ bundle: true, minify: true, write: false, format: "esm", platform: "node", target: "node20.19" },
    banner: { js: requireBanner("import.meta.url") },
    plugins: [withoutTools],
  });
  const crds = Object.fromEntries(loaded.conversions.map((one) => [one.crd.name, loaded.manifestOf(one)]));
  const packed: Packed = { name: loaded.name, release, crds };
  return new Map([
    [JOB_PROGRAM, { content: outputFiles.map(({ text }) => text).join("") }],
    [PACKED_FILE, { content: stringifyJson(packed) }],
  ]);
}
