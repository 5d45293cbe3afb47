import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { INJECT_CA_FROM, rivalInjectors, type Wiring, wiredCrd } from "./wired-crd.ts";

/** A strategic merge patch that gives the CRD its conversion block, in place of any that it has. */
export function kustomizePatch(manifest: CrdManifest, wiring: Wiring): JsonObject {
  const crd = wiredCrd(manifest, wiring);
  const annotations: JsonObject = Object.fromEntries(rivalInjectors(manifest, wiring).map((name) => [name, null]));
  if (wiring.injectCaFrom) annotations[INJECT_CA_FROM] = wiring.injectCaFrom;
  const { name } = crd.metadata;
  return {
    ...crd,
    metadata: Object.keys(annotations).length > 0 ? { name, annotations } : { name },
    // A plain merge would leave the base's service reference or CA beside our URL.
    spec: { conversion: { $patch: "replace", ...crd.spec.conversion } },
  };
}
