import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "../../support/cli.ts";

/** The first release that wrote format 1. */
const RELEASE = "e2dfdc9";

/** A function of this folder on the core of that release, which is taken from the repository's history. */
export async function releasedConverter(definition: string, folder: string) {
  execFileSync("tar", ["-x", "-C", folder], {
    input: execFileSync("git", ["archive", RELEASE, "src/core"], { cwd: ROOT, maxBuffer: 2 ** 24 }),
  });
  const outfile = join(folder, `${definition}.mjs`);
  await build({
    entryPoints: [join(import.meta.dirname, `${definition}.ts`)],
    external: ["vitest"],
    alias: { crdshift: join(folder, "src/core/index.ts") },
    bundle: true,
    format: "esm",
    outfile,
  });
  return (await import(outfile)).converter;
}
