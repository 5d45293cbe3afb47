import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";
import { toCrd } from "../core/crd/crd.ts";
import type { ExternalLink } from "../core/rules/types.ts";
import { type DiscoveredFolder, discoverHooks, findHooksDir, routesFor } from "../hooks/discover.ts";
import { hookLinks } from "../hooks/links.ts";
import type { HookOptions, HookRoute } from "../hooks/types.ts";
import { isAuthors } from "./source-map.ts";

/** One call of `hooks` by a function. */
export interface HookCall {
  readonly crd: string;
  readonly folder: DiscoveredFolder;
  readonly routes: readonly HookRoute[];
}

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
  readonly hookCalls: HookCall[] = [];
  /** Spelled as the function spelled them. */
  readonly reads: Set<string> = new Set();
  readonly warnings: Set<string> = new Set();
  readonly #folders: Map<string, DiscoveredFolder> = new Map();
  readonly #key: string = `crdshift-host-${randomUUID()}`;

  /** Each folder's hooks are asked once, however many CRDs they convert. */
  discover(dir: string, callerDir: string, options: HookOptions = {}): DiscoveredFolder {
    const key = JSON.stringify([dir, options.env]);
    const folder = this.#folders.get(key) ?? discoverHooks(dir, callerDir, options);
    this.#folders.set(key, folder);
    return folder;
  }

  hooks(callerDir: string, crd: object, dir: string | URL, options: HookOptions = {}): ExternalLink[] {
    const compact = toCrd(crd);
    const folder = this.discover(findHooksDir(dir, callerDir), callerDir, options);
    const { routes, warnings } = routesFor(compact, folder);
    for (const warning of warnings) this.warnings.add(warning);
    this.hookCalls.push({ crd: compact.name, folder, routes });
    return hookLinks(compact.group, routes, folder, options);
  }

  watch(read: (path: unknown, ...rest: unknown[]) => unknown): typeof read {
    return (path, ...rest) => {
      if (typeof path === "string" || path instanceof URL)
        this.reads.add(path instanceof URL ? fileURLToPath(path) : path);
      return read(path, ...rest);
    };
  }

  /** Points the function's imports of `crdshift/hooks` and `node:fs` at this host. */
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
          contents: `${prelude}export const hooks = host.hooks.bind(host, ${JSON.stringify(path)});`,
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
