import type { CrdManifest } from "../../core/crd/manifest.ts";
import { stringifyJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { guardObjects } from "./guard.ts";
import { helmTemplate } from "./helm.ts";
import { hasInjector, INJECT_CA_FROM, oneForEachXrd, rivalInjectors, type Wiring, wiredCrd } from "./wired-crd.ts";

export type CrdFormat = "yaml" | "json" | "kustomize" | "helm";

/** A strategic merge patch that gives the CRD its conversion block, in place of any that it has. */
function kustomizePatch(manifest: CrdManifest, wiring: Wiring): JsonObject {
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

const DOCUMENT: Record<Exclude<CrdFormat, "json">, (manifest: CrdManifest, wiring: Wiring) => string> = {
  yaml: (manifest, wiring) => stringifyYaml(wiredCrd(manifest, wiring)),
  kustomize: (manifest, wiring) => stringifyYaml(kustomizePatch(manifest, wiring)),
  helm: helmTemplate,
};

/** The text of a function's CRDs with their conversion block, and then their guards. Equal input gives equal bytes. */
export function printCrds(manifests: readonly CrdManifest[], wiring: Wiring, format: CrdFormat): string {
  const guards = wiring.guard ? manifests.flatMap(guardObjects) : [];
  if (format !== "json") {
    const crds = oneForEachXrd(manifests).map((manifest) => DOCUMENT[format](manifest, wiring));
    return [...crds, ...guards.map((object) => stringifyYaml(object))].join("---\n");
  }
  const items = [...oneForEachXrd(manifests).map((manifest) => wiredCrd(manifest, wiring)), ...guards];
  return `${stringifyJson(items.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items }, 2)}\n`;
}

export function wiringWarnings(manifests: readonly CrdManifest[], wiring: Wiring): string[] {
  const { endpoint, injectCaFrom } = wiring;
  const warnings = manifests.flatMap((manifest) =>
    rivalInjectors(manifest, wiring).map(
      (annotation) =>
        `${manifest.metadata.name}: the annotation ${annotation} is left out, since it would replace the CA.`,
    ),
  );
  if (endpoint?.service && !endpoint.ca && !injectCaFrom && !manifests.every(hasInjector)) {
    warnings.push("No public CA vouches for a Service. Give its CA with --ca-file or --inject-ca-from.");
  }
  return warnings;
}
