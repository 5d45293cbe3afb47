import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";
import { HookCalls } from "../hooks/calls.ts";
import { isAuthors } from "./source-map.ts";

function watchedFs(module: string): string {
  const names = module.endsWith("promises") ? ["readFile"] : ["readFileSync", "readFile"];
  return `import fs from "${module}";
    export * from "${module}";
    ${names.map((name) => `export const ${name} = host.watch(fs.${name});`).join("\n")}
    export const promises = fs.promises && { ...fs.promises, readFile: host.watch(fs.promises.readFile) };
    export default Object.create(fs, Object.getOwnPropertyDescriptors({ ${names}, promises }));`;
}

/** Serves a function while it loads, and notes what a bundle must take along: its hooks, and the files that it reads. */
export class Host {
  readonly hooks: HookCalls = new HookCalls();
  /** Spelled as the function spelled them. */
  readonly reads: Set<string> = new Set();
  readonly #key: string = `crdshift-host-${randomUUID()}`;

  watch(read: (path: unknown, ...rest: unknown[]) => unknown): typeof read {
    return (path, ...rest) => {
      if (typeof path === "string" || path instanceof URL)
        this.reads.add(path instanceof URL ? fileURLToPath(path) : path);
      return read(path, ...rest);
    };
  }

  /** While the function loads, its `crdshift/hooks` and `node:fs` report to this host. A bundle has the plain modules. */
  plugin(folder: string): Plugin {
    const prelude = `const host = globalThis[Symbol.for("${this.#key}")];\n`;
    return {
      name: "crdshift-host",
      setup(esbuild): void {
        esbuild.onResolve({ filter: /^crdshift\/hooks$/ }, ({ resolveDir }) => ({
          path: resolveDir,
          namespace: "hooks",
        }));
        esbuild.onLoad({ filter: /^/, namespace: "hooks" }, ({ path }) => ({
          contents: `${prelude}export const hooks = host.hooks.links.bind(host.hooks, ${JSON.stringify(path)});`,
        }));
        esbuild.onResolve({ filter: /^(node:)?fs(\/promises)?$/, namespace: "file" }, ({ path, importer, kind }) =>
          kind === "import-statement" && isAuthors(importer, folder) ? { path, namespace: "watched" } : undefined,
        );
        esbuild.onLoad({ filter: /^/, namespace: "watched" }, ({ path }) => ({ contents: prelude + watchedFs(path) }));
      },
    };
  }

  /** Lets the compiled function find this host for as long as `load` takes. */
  async serving<T>(load: () => Promise<T>): Promise<T> {
    Reflect.set(globalThis, Symbol.for(this.#key), this);
    try {
      return await load();
    } finally {
      Reflect.deleteProperty(globalThis, Symbol.for(this.#key));
    }
  }
}
