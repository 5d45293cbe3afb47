import { join } from "node:path";
import type { Crd } from "../core/crd/crd.ts";
import type { HookCalls } from "../hooks/calls.ts";
import { noRoutes } from "../hooks/discover.ts";
import type { CrdFiles } from "./manifests.ts";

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
  const bare = (crd: Crd): Crd => ({ ...crd, manifest: undefined, claim: crd.claim && bare(crd.claim) });
  const compact = converted.map((name) => bare(crds.named(name) as Crd));
  return `import { conversion } from "crdshift";
    import { hooks } from "crdshift/hooks";
    export default ${JSON.stringify(compact)}.map((crd) => conversion(crd, hooks(crd, "hooks")));`;
}
