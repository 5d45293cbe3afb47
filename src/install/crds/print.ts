import type { CrdManifest, DefinitionManifest } from "../../core/crd/manifest.ts";
import { stringifyJson } from "../../core/json/text.ts";
import { isEmptyObject, type JsonObject } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { type AdmissionObject, blockPolicy, webhookConfiguration } from "../admission.ts";
import type { Endpoint } from "../endpoint.ts";
import { HELM_PLACEHOLDER, helmTemplate, KEEP_ON_UNINSTALL } from "./helm.ts";
import { oneForEachXrd, rivalInjectors, type Wiring, wantedInjectors, wiredCrd } from "./wired-crd.ts";

export type CrdFormat = "yaml" | "json" | "kustomize" | "helm" | "admission";

const KUSTOMIZE_NOTE = `# A patch cannot add an object. List the output of "crdshift crds --format admission" among the resources.\n`;

// Applying a manifest leaves alone what it omits, if another manager wrote that. So the CA of an earlier injector, and
// the annotation that has it write that CA again, are printed as empty instead of being left out.

function endpointFor(manifest: CrdManifest, wiring: Wiring): Endpoint {
  const { endpoint = HELM_PLACEHOLDER } = wiring;
  return isEmptyObject(wantedInjectors(manifest, wiring)) ? { ...endpoint, ca: endpoint.ca ?? "" } : endpoint;
}

function silencedRivals(manifest: CrdManifest, wiring: Wiring): JsonObject {
  return Object.fromEntries(rivalInjectors(manifest, wiring).map((name) => [name, ""]));
}

function printedCrd(manifest: CrdManifest, wiring: Wiring, annotations: JsonObject): DefinitionManifest {
  const endpoint = endpointFor(manifest, wiring);
  return wiredCrd(manifest, { ...wiring, endpoint }, { ...annotations, ...silencedRivals(manifest, wiring) });
}

/** A strategic merge patch that gives the CRD its conversion block, in place of any that it has. */
function kustomizePatch(manifest: CrdManifest, wiring: Wiring): JsonObject {
  const crd = printedCrd(manifest, wiring, {});
  const annotations = { ...silencedRivals(manifest, wiring), ...wantedInjectors(manifest, wiring) };
  const { name } = crd.metadata;
  return {
    ...crd,
    metadata: isEmptyObject(annotations) ? { name } : { name, annotations },
    // A plain merge would leave the base's service reference or CA beside our URL.
    spec: { conversion: { $patch: "replace", ...crd.spec.conversion } },
  };
}

function annotated(object: AdmissionObject, more: Record<string, string>): AdmissionObject {
  const annotations = { ...object.metadata.annotations, ...more };
  return isEmptyObject(annotations) ? object : { ...object, metadata: { ...object.metadata, annotations } };
}

function admissionObjects(manifests: readonly CrdManifest[], wiring: Wiring): AdmissionObject[] {
  if (wiring.admission === false) return [];
  const configurations = manifests.map((manifest) =>
    annotated(
      webhookConfiguration(manifest, endpointFor(manifest, wiring), wiring.guard),
      wantedInjectors(manifest, wiring),
    ),
  );
  return [...configurations, ...oneForEachXrd(manifests).flatMap((manifest) => blockPolicy(manifest, wiring.guard))];
}

/** The text of a function's CRDs with their conversion block, then of their admission. Equal input gives equal bytes. */
export function printCrds(
  manifests: readonly CrdManifest[],
  wiring: Wiring,
  format: CrdFormat,
  functionName: string = "",
): string {
  const admission = admissionObjects(manifests, wiring);
  const crds = (annotations: JsonObject = {}): DefinitionManifest[] =>
    oneForEachXrd(manifests).map((manifest) => printedCrd(manifest, wiring, annotations));
  const yaml = (objects: readonly JsonObject[]): string => objects.map(stringifyYaml).join("---\n");
  switch (format) {
    case "yaml":
      return yaml([...crds(), ...admission]);
    case "admission":
      return yaml(admission);
    case "helm":
      return helmTemplate(
        crds(KEEP_ON_UNINSTALL),
        admission.map((object) => annotated(object, KEEP_ON_UNINSTALL)),
        wiring.endpoint,
        functionName,
      );
    case "kustomize": {
      const patches = oneForEachXrd(manifests).map((manifest) => kustomizePatch(manifest, wiring));
      // As patches, these objects fail a build that lacks them, and keep their URL in step with the block's.
      return (admission.length > 0 ? KUSTOMIZE_NOTE : "") + yaml([...patches, ...admission]);
    }
    case "json": {
      const items = [...crds(), ...admission];
      return `${stringifyJson(items.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items }, 2)}\n`;
    }
  }
}

export function wiringWarnings(manifests: readonly CrdManifest[], wiring: Wiring): string[] {
  const warnings = manifests.flatMap((manifest) =>
    rivalInjectors(manifest, wiring).map(
      (annotation) =>
        `${manifest.metadata.name}: the annotation ${annotation} is emptied, since it would replace the CA.`,
    ),
  );
  if (wiring.endpoint?.service && manifests.some((manifest) => endpointFor(manifest, wiring).ca === "")) {
    warnings.push("No public CA vouches for a Service. Give its CA with --ca-file or --inject-ca-from.");
  }
  return warnings;
}
