import { join } from "node:path";
import { build } from "esbuild";
import { extract } from "tar";

/**
 * A function of this folder on the core of the release 503246a. The archive is a frozen fixture, so that a shallow clone has
 * it too: `git archive 503246a src/index.ts src/core src/define-crd | gzip -9n`.
 */
export async function releasedConverter(definition: string, folder: string) {
  await extract({ file: join(import.meta.dirname, "released.tar.gz"), cwd: folder });
  const outfile = join(folder, `${definition}.mjs`);
  await build({
    entryPoints: [join(import.meta.dirname, `${definition}.ts`)],
    external: ["vitest"],
    alias: { crdshift: join(folder, "src/index.ts") },
    bundle: true,
    format: "esm",
    outfile,
  });
  return (await import(outfile)).converter;
}
