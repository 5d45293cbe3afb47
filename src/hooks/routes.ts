import type { Crd } from "../core/crd/crd.ts";
import { apiVersionOf } from "./links.ts";
import type { HookHop, HookRoute } from "./types.ts";

function describe({ hook, binding, fromVersion, toVersion }: HookHop): string {
  return `hook ${hook}: binding ${JSON.stringify(binding)}: ${fromVersion} -> ${toVersion}`;
}

/**
 * The routes that hooks offer between the versions of a CRD. A version that the CRD lacks, such as a retired one, can
 * be no end of a link, but a route may pass through it.
 */
export function planRoutes(crd: Crd, declared: readonly HookHop[]): { routes: HookRoute[]; warnings: string[] } {
  const full = (version: string): string => apiVersionOf(version, crd.group);
  const versions = new Map(Object.keys(crd.versions).map((version) => [full(version), version]));
  const warnings: string[] = [];
  const hops = new Map<string, HookHop>();
  for (const hop of declared.filter(({ crdName }) => crdName === crd.name)) {
    const key = JSON.stringify([full(hop.fromVersion), full(hop.toVersion)]);
    const first = hops.get(key);
    if (first) warnings.push(`${describe(hop)} is ignored: ${first.hook} declares it first.`);
    else hops.set(key, hop);
  }

  const routes: HookRoute[] = [];
  for (const [start, from] of versions) {
    // Breadth first: a Map's iterator also visits what is added meanwhile.
    const ways = new Map<string, HookHop[]>([[start, []]]);
    for (const [reached, way] of ways) {
      const to = versions.get(reached);
      if (to !== undefined && reached !== start) {
        routes.push({ from, to, hops: way });
        continue;
      }
      for (const hop of hops.values()) {
        if (full(hop.fromVersion) === reached && !ways.has(full(hop.toVersion)))
          ways.set(full(hop.toVersion), [...way, hop]);
      }
    }
  }

  const used = new Set(routes.flatMap((route) => route.hops));
  const known = `${crd.name} (group ${crd.group}; ${[...versions.values()].join(", ")})`;
  for (const hop of hops.values()) {
    if (!used.has(hop)) warnings.push(`${describe(hop)} is ignored: it is on no way between two versions of ${known}.`);
  }
  return { routes, warnings };
}
