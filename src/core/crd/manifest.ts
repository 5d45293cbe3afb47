import { DefinitionError } from "../errors.ts";
import { getOwn, isObject, type JsonObject } from "../json/value.ts";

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

/** A CustomResourceDefinition. `readManifest` checks what conversion relies on, and the API server checks the rest. */
export type CrdManifest = JsonObject & {
  metadata: JsonObject & { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: JsonObject & {
    group: string;
    scope: string;
    names: { kind: string; plural: string };
    versions: CrdVersion[];
    conversion?: ConversionBlock;
  };
};

function requireText(parent: unknown, key: string, where: string): string {
  const value = getOwn(parent, key);
  if (typeof value === "string" && value !== "") return value;
  throw new DefinitionError(
    `The CustomResourceDefinition lacks ${where}. Pass a whole CRD, or a generated module's export.`,
  );
}

/** `<plural>.<group>`, also of a manifest that has not been checked yet. */
export function crdName(manifest: unknown): string {
  const spec = getOwn(manifest, "spec");
  const names = getOwn(spec, "names");
  const plural = getOwn(names, "plural");
  return `${typeof plural === "string" ? plural : `${String(getOwn(names, "kind")).toLowerCase()}s`}.${getOwn(spec, "group")}`;
}

/** Checks a parsed CustomResourceDefinition, and gives the same object with its type. */
export function readManifest(manifest: unknown): CrdManifest {
  if (getOwn(manifest, "apiVersion") === "apiextensions.k8s.io/v1beta1") {
    throw new DefinitionError("The CRD is apiextensions.k8s.io/v1beta1, which no cluster serves. Rewrite it as v1.");
  }
  const spec = getOwn(manifest, "spec");
  requireText(spec, "group", "spec.group");
  requireText(getOwn(spec, "names"), "kind", "spec.names.kind");
  const refuse = (fault: string): DefinitionError => new DefinitionError(`${crdName(manifest)}: ${fault}`);
  const versions = getOwn(spec, "versions");
  if (!Array.isArray(versions) || versions.length === 0) throw refuse("spec.versions lists no version.");
  const seen = new Set<string>();
  for (const version of versions) {
    const name = requireText(version, "name", "a name in spec.versions");
    if (!/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(name)) {
      throw refuse(`${JSON.stringify(name)} is not a version name. Use one like v1beta1.`);
    }
    if (seen.has(name)) throw refuse(`spec.versions lists ${name} twice.`);
    if (!isObject(getOwn(getOwn(version, "schema"), "openAPIV3Schema"))) {
      throw refuse(`version ${name} lacks schema.openAPIV3Schema.`);
    }
    seen.add(name);
  }
  return manifest as CrdManifest;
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
