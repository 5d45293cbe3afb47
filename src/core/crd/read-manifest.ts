import { DefinitionError } from "../errors.ts";
import { getOwn, isObject } from "../json/value.ts";
import { type CrdManifest, crdName, type Xrd } from "./manifest.ts";
import { deriveCrds, isXrd, XRD_KIND } from "./xrd.ts";

function requireText(parent: unknown, key: string, where: string, what: string): string {
  const value = getOwn(parent, key);
  if (typeof value === "string" && value !== "") return value;
  throw new DefinitionError(`The ${what} lacks ${where}. Pass a whole CRD, or a generated module's export.`);
}

function checkDefinition(manifest: unknown, what: string): void {
  if (getOwn(manifest, "apiVersion") === "apiextensions.k8s.io/v1beta1") {
    throw new DefinitionError("The CRD is apiextensions.k8s.io/v1beta1, which no cluster serves. Rewrite it as v1.");
  }
  const spec = getOwn(manifest, "spec");
  requireText(spec, "group", "spec.group", what);
  requireText(getOwn(spec, "names"), "kind", "spec.names.kind", what);
  const refuse = (fault: string): DefinitionError => new DefinitionError(`${crdName(manifest)}: ${fault}`);
  const versions = getOwn(spec, "versions");
  if (!Array.isArray(versions) || versions.length === 0) throw refuse("spec.versions lists no version.");
  const seen = new Set<string>();
  for (const version of versions) {
    const name = requireText(version, "name", "a name in spec.versions", what);
    if (!/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(name)) {
      throw refuse(`${JSON.stringify(name)} is not a version name. Use one like v1beta1.`);
    }
    if (seen.has(name)) throw refuse(`spec.versions lists ${name} twice.`);
    if (!isObject(getOwn(getOwn(version, "schema"), "openAPIV3Schema"))) {
      throw refuse(`version ${name} lacks schema.openAPIV3Schema.`);
    }
    seen.add(name);
  }
}

/**
 * Checks a parsed CustomResourceDefinition, and gives the same object with its type. An XRD gives the CRD of its
 * composite, so that the code beyond this point knows only CRDs.
 */
export function readManifest(manifest: unknown): CrdManifest {
  checkDefinition(manifest, isXrd(manifest) ? XRD_KIND : "CustomResourceDefinition");
  return isXrd(manifest) ? deriveCrds(manifest as Xrd)[0] : (manifest as CrdManifest);
}
