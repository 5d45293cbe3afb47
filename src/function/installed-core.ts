import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import * as crdshift from "../index.ts";

/**
 * Makes a function that runs in this process import `crdshift` from where it is installed. Compiling the core and its
 * libraries into the function would take longer than the rest of a quick command.
 */
export const installedCore: Plugin = {
  name: "crdshift-installed-core",
  setup(esbuild): void {
    const url = pathToFileURL(createRequire(import.meta.url).resolve("crdshift")).href;
    esbuild.onResolve({ filter: /^crdshift$/ }, ({ path }) => ({ path, namespace: "installed" }));
    // With each export named, the compiler reports a misspelt import at the author's line.
    esbuild.onLoad({ filter: /^/, namespace: "installed" }, () => ({
      contents: `export { ${Object.keys(crdshift).join(", ")} } from ${JSON.stringify(url)};`,
    }));
    esbuild.onResolve({ filter: /^/, namespace: "installed" }, () => ({ external: true }));
  },
};
