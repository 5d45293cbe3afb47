import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

// The package runs from dist/ as JavaScript, and under a test runner from its TypeScript source.
const EXTENSION = extname(fileURLToPath(import.meta.url));
const CODE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The folder of the running copy of crdshift. */
export const PACKAGE_ROOT: string = join(CODE_ROOT, EXTENSION === ".ts" ? "." : "..", "/");

/** The running copy of one of our modules, named like `src/index`. */
export function ownModule(name: string): string {
  return join(CODE_ROOT, name + EXTENSION);
}

/** Each public entry point, such as `crdshift/node`, with its running copy. */
export function entryPoints(): Map<string, string> {
  const { exports } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  return new Map(
    Object.entries<string>(exports).map(([subpath, file]) => {
      const name = /^\.\/dist\/(.*)\.js$/.exec(file)?.[1];
      return [`crdshift${subpath.slice(1)}`, name ? ownModule(name) : join(PACKAGE_ROOT, file)];
    }),
  );
}
