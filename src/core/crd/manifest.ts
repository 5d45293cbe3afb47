import { getOwn, type JsonObject } from "../json/value.ts";

export type CrdVersion = JsonObject & {
  name: string;
  served: boolean;
  storage: boolean;
  schema: { openAPIV3Schema: JsonObject };
  subresources?: { status?: JsonObject };
};

/** A webhook inside the cluster. */
export type ServiceReference = Readonly<{ namespace: string; name: string; port: number; path: string }>;

/** A CRD's `spec.conversion`. */
export type ConversionBlock = JsonObject & {
  strategy?: string;
  webhook?: { clientConfig?: { url?: string; service?: ServiceReference; caBundle?: string } };
};

/** What a CRD and a Crossplane XRD have in common. `readManifest` checks what conversion relies on, and no more. */
export type DefinitionManifest = JsonObject & {
  metadata: JsonObject & { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: JsonObject & {
    group: string;
    names: { kind: string; plural: string };
    versions: CrdVersion[];
    conversion?: ConversionBlock;
  };
};

/** A Crossplane CompositeResourceDefinition, from which Crossplane writes the CRDs of a composite and of its claim. */
export type Xrd = DefinitionManifest & {
  apiVersion: string;
  spec: { claimNames?: { kind: string; plural: string } };
};

/** A CustomResourceDefinition. */
export type CrdManifest = DefinitionManifest & {
  spec: { scope: string };
  /** The XRD from which this CRD was derived. Such a CRD is only ever read: what is printed or written is the XRD. */
  xrd?: Xrd;
};

/** `<plural>.<group>`, also of a manifest that has not been checked yet. */
export function crdName(manifest: unknown): string {
  const spec = getOwn(manifest, "spec");
  const names = getOwn(spec, "names");
  const plural = getOwn(names, "plural");
  return `${typeof plural === "string" ? plural : `${String(getOwn(names, "kind")).toLowerCase()}s`}.${getOwn(spec, "group")}`;
}

export function versionNames(crd: CrdManifest): string[] {
  return crd.spec.versions.map(({ name }) => name);
}

export function servedVersions(crd: CrdManifest): string[] {
  return crd.spec.versions.filter(({ served }) => served).map(({ name }) => name);
}

/** Empty if no version says that it is stored. */
export function storageVersion(crd: CrdManifest): string {
  return crd.spec.versions.find(({ storage }) => storage)?.name ?? "";
}
