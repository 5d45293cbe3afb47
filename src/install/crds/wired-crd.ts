import { type CrdManifest, crdName, type DefinitionManifest } from "../../core/crd/manifest.ts";
import { XRD_KIND, xrdApiVersion } from "../../core/crd/xrd.ts";
import { isEmptyObject, type JsonObject, mapFields, withField } from "../../core/json/value.ts";
import { conversionBlock, type Endpoint } from "../endpoint.ts";

export const INJECT_CA_FROM = "cert-manager.io/inject-ca-from";

/** With one of these annotations, a controller overwrites the `caBundle`. */
const CA_INJECTORS = /^(cert-manager\.io\/inject-|service\.beta\.openshift\.io\/inject-cabundle$)/;

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const SET_BY_SERVER = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

export interface Wiring {
  /** Absent only in a Helm template, whose values then supply it. */
  readonly endpoint?: Endpoint;
  /** `NAMESPACE/NAME` of the cert-manager Certificate whose CA is to be injected. */
  readonly injectCaFrom?: string;
  /** Whether the admission policies that refuse unconvertible objects come with the CRDs. */
  readonly guard?: boolean;
}

function annotationsOf(manifest: DefinitionManifest): JsonObject {
  return manifest.metadata?.annotations ?? {};
}

/** The annotations of a CRD by which a controller would replace the CA that this wiring needs. */
export function rivalInjectors(manifest: CrdManifest, { endpoint, injectCaFrom }: Wiring): string[] {
  // A Service for which no CA is given relies on the injector that the CRD names.
  if (endpoint?.service && !endpoint.ca && !injectCaFrom) return [];
  const injectors = Object.keys(annotationsOf(manifest)).filter((name) => CA_INJECTORS.test(name));
  return injectors.filter((name) => !(injectCaFrom && name === INJECT_CA_FROM));
}

export function hasInjector(manifest: CrdManifest): boolean {
  return rivalInjectors(manifest, {}).length > 0;
}

/** One XRD defines both a composite and its claim, so this keeps only the first CRD of each XRD. */
export function oneForEachXrd(manifests: readonly CrdManifest[]): CrdManifest[] {
  const names = manifests.map((manifest) => crdName(manifest.xrd ?? manifest));
  return manifests.filter((_, index) => names.indexOf(names[index] as string) === index);
}

/** A CRD, or its XRD, ready to apply: without the metadata that a server sets, and with `spec.conversion` last. */
export function wiredCrd(crd: CrdManifest, wiring: Wiring, moreAnnotations: JsonObject = {}): DefinitionManifest {
  const { xrd } = crd;
  const manifest = xrd ?? crd;
  if (xrd && wiring.injectCaFrom) {
    throw new Error(
      `${crdName(xrd)} is an XRD. cert-manager injects no CA into those, and Crossplane would undo one in its CRDs. Give the CA with --ca-file.`,
    );
  }
  const dropped = [LAST_APPLIED, ...rivalInjectors(crd, wiring)];
  const annotations = {
    ...moreAnnotations,
    ...mapFields(annotationsOf(manifest), (value, name) => (dropped.includes(name) ? undefined : value)),
    ...(wiring.injectCaFrom ? { [INJECT_CA_FROM]: wiring.injectCaFrom } : {}),
  };
  const metadata = mapFields(manifest.metadata ?? {}, (value, key) =>
    SET_BY_SERVER.includes(key) ? undefined : value,
  );
  const spec = withField(manifest.spec, "conversion", undefined);
  if (spec.preserveUnknownFields === true) {
    throw new Error(
      `${metadata.name}: the API server refuses a conversion webhook with spec.preserveUnknownFields: true. ` +
        "Set x-kubernetes-preserve-unknown-fields in the schemas instead.",
    );
  }
  const wired: JsonObject = {
    apiVersion: xrd ? xrdApiVersion(xrd) : "apiextensions.k8s.io/v1",
    kind: xrd ? XRD_KIND : "CustomResourceDefinition",
    metadata: withField(metadata, "annotations", isEmptyObject(annotations) ? undefined : annotations),
    spec: wiring.endpoint ? { ...spec, conversion: conversionBlock(wiring.endpoint) } : spec,
  };
  return wired as DefinitionManifest;
}
