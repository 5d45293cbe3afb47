import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { packConstraints } from "../core/crd/constraints.ts";
import type { Crd } from "../core/crd/crd.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { HookCalls } from "../hooks/calls.ts";
import { noRoutes } from "../hooks/discover.ts";
import type { CrdFiles } from "./crd-files.ts";

/** Answers the calls of `hooks` that a function makes while it loads, so that a bundle can take those hooks along. */
export class HookHost extends HookCalls {
  /** The compiled function cannot import this object, so it finds this host under a global name. */
  readonly #key: string = `crdshift-host-${randomUUID()}`;

  /** Stands in for `crdshift/hooks`, once for each folder that imports it, since a relative path starts there. */
  readonly plugin: Plugin = {
    name: "crdshift-hooks",
    setup: (esbuild) => {
      esbuild.onResolve({ filter: /^crdshift\/hooks$/ }, ({ resolveDir }) => ({
        path: resolveDir,
        namespace: "hooks",
      }));
      esbuild.onLoad({ filter: /^/, namespace: "hooks" }, ({ path }) => ({
        contents: `const host = globalThis["${this.#key}"];
          export const hooks = host.links.bind(host, ${JSON.stringify(path)});`,
      }));
    },
  };

  async serving<T>(load: () => Promise<T>): Promise<T> {
    Reflect.set(globalThis, this.#key, this);
    return load().finally(() => Reflect.deleteProperty(globalThis, this.#key));
  }
}

/** The index module of a function that is only `crds/` and `hooks/`: one conversion for each CRD that a hook names. */
export function implicitIndex(folder: string, crds: CrdFiles, hooks: HookCalls): string {
  const available = crds.names();
  if (available.length === 0) {
    throw new Error(
      `There is no CRD in ${crds.place}. Put those that the hooks convert there, or name them with --crds.`,
    );
  }
  const found = hooks.discover(join(folder, "hooks"), folder);
  const named = new Set(found.hops.map(({ crdName }) => crdName));
  const converted = available.filter((name) => named.has(name)).sort();
  if (converted.length === 0) throw noRoutes(available.join(" or "), found, found.warnings);
  for (const { hook, crdName } of found.hops.filter((hop) => !available.includes(hop.crdName))) {
    hooks.warnings.add(`hook ${hook}: its conversions of ${crdName} are ignored: that CRD is not in ${crds.place}.`);
  }
  for (const name of available.filter((other) => !named.has(other))) {
    if (Object.keys(crds.named(name)?.versions ?? {}).length > 1)
      hooks.warnings.add(`No hook converts ${name}, so it is left out.`);
  }
  const bare = (crd: Crd): Crd => ({
    ...crd,
    manifest: undefined,
    constraints: packConstraints(crd.manifest as CrdManifest),
    claim: crd.claim && bare(crd.claim),
  });
  const compact = converted.map((name) => bare(crds.named(name) as Crd));
  return `import { conversion } from "crdshift";
    import { hooks } from "crdshift/hooks";
    export default ${JSON.stringify(compact)}.map((crd) => conversion(crd, hooks(crd, "hooks")));`;
}
