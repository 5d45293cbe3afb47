import { type CrdManifest, crdName, type DefinitionManifest } from "../../core/crd/manifest.ts";
import { XRD_KIND, xrdApiVersion } from "../../core/crd/xrd.ts";
import { isEmptyObject, type JsonObject, mapFields, withField } from "../../core/json/value.ts";
import { ALLOW_UNWIRE } from "../admission.ts";
import { conversionBlock, type Endpoint } from "../endpoint.ts";

const INJECT_CA_FROM = "cert-manager.io/inject-ca-from";

/** With one of these annotations, a controller overwrites the `caBundle`. */
const CA_INJECTORS = /^(cert-manager\.io\/inject-|service\.beta\.openshift\.io\/inject-cabundle$)/;

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const SET_BY_SERVER = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

export interface Wiring {
  /** Absent only in a Helm template, whose values then supply it. */
  readonly endpoint?: Endpoint;
  /** `NAMESPACE/NAME` of the cert-manager Certificate whose CA is to be injected. */
  readonly injectCaFrom?: string;
  /** With `false`, neither the webhook configuration nor the policy comes with a CRD. */
  readonly admission?: boolean;
  /** Whether writes are refused while the function cannot check them. */
  readonly guard?: boolean;
}

type Annotated = { readonly metadata?: { readonly annotations?: Readonly<Record<string, string>> } };

/** The annotations that have a controller write an object's `caBundle`. An empty one names no CA. */
function injectorsOf({ metadata }: Annotated): Record<string, string> {
  const annotations = Object.entries(metadata?.annotations ?? {});
  return Object.fromEntries(annotations.filter(([name, value]) => value && CA_INJECTORS.test(name)));
}

/** The annotations that get this wiring its CA. A Service for which none is given relies on the CRD's own. */
export function wantedInjectors(manifest: Annotated, { endpoint, injectCaFrom }: Wiring): Record<string, string> {
  if (injectCaFrom) return { [INJECT_CA_FROM]: injectCaFrom };
  return endpoint?.service && !endpoint.ca ? injectorsOf(manifest) : {};
}

/** The annotations of an object by which a controller would replace the CA that this wiring needs. */
export function rivalInjectors(manifest: Annotated, wiring: Wiring): string[] {
  return Object.keys(injectorsOf(manifest)).filter((name) => !(name in wantedInjectors(manifest, wiring)));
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
  const dropped = [LAST_APPLIED, ALLOW_UNWIRE, ...rivalInjectors(crd, wiring)];
  const annotations = {
    ...moreAnnotations,
    ...mapFields(manifest.metadata?.annotations ?? {}, (value, name) => (dropped.includes(name) ? undefined : value)),
    ...wantedInjectors(manifest, wiring),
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
