import { crossplanePaths } from "../../core/crd/crossplane-fields.ts";
import { type CrdManifest, type CrdVersion, crdName, type Xrd } from "../../core/crd/manifest.ts";
import { propertiesOf } from "../../core/crd/openapi.ts";
import { deriveCrds, roleOf, XRD_GROUP, XRD_KIND } from "../../core/crd/xrd.ts";
import { differences } from "../../core/json/diff.ts";
import { putAt } from "../../core/json/tree.ts";
import { equal, getOwn, type JsonObject, mapFields } from "../../core/json/value.ts";
import type { KubeClient } from "./client.ts";
import { fieldsRemoved } from "./schemas.ts";

const API_VERSIONS = [`${XRD_GROUP}/v1`, `${XRD_GROUP}/v2`];

export function xrdsPath(apiVersion: string): string {
  return `/apis/${apiVersion}/compositeresourcedefinitions`;
}

/** Reads an XRD in the first of these versions that the cluster serves. */
export async function findXrd<T extends Xrd>(
  client: KubeClient,
  name: string,
  apiVersions: readonly string[] = API_VERSIONS,
): Promise<T | undefined> {
  for (const apiVersion of apiVersions) {
    const xrd = await client.find<T>(`${xrdsPath(apiVersion)}/${encodeURIComponent(name)}`);
    if (xrd) return xrd;
  }
  return undefined;
}

/** The name of the XRD for which Crossplane has written this CRD. */
export function owningXrd({ metadata: { ownerReferences } }: CrdManifest): string | undefined {
  const owner = (Array.isArray(ownerReferences) ? ownerReferences : []).find(
    (each) => getOwn(each, "kind") === XRD_KIND,
  );
  return owner === undefined ? undefined : String(getOwn(owner, "name"));
}

/** The names of the CRDs that Crossplane writes for an XRD. */
export function crdNamesOf(xrd: Xrd): string[] {
  return deriveCrds(xrd).flatMap((crd) => (crd ? crdName(crd) : []));
}

export function isClaim({ xrd, spec }: CrdManifest): boolean {
  return xrd !== undefined && roleOf(xrd, spec.names.kind) === "Claim";
}

/** A change of an XRD reaches both of its kinds, so a command that has looked at only one must not make it. */
export function requireWholeXrds(crds: readonly (CrdManifest | undefined)[]): void {
  const names = crds.map((crd) => crd?.metadata.name);
  for (const xrd of crds.flatMap((crd) => crd?.xrd ?? [])) {
    const missing = crdNamesOf(xrd).find((name) => !names.includes(name));
    if (missing) {
      throw new Error(
        `This changes the XRD ${crdName(xrd)}, and with it ${missing}, which the function or the cluster lacks. Build the function from the cluster's XRD.`,
      );
    }
  }
}

/** The CRD of one of an XRD's kinds, as a function that is built from that XRD knows it. */
export function derivedCrd(xrd: Xrd, kind: string): CrdManifest {
  const [composite, claim] = deriveCrds(xrd);
  return claim?.spec.names.kind === kind ? claim : composite;
}

/** A cluster's CRD as its author declared it. That differs only where Crossplane has written it. */
export function asDeclared(live: CrdManifest): CrdManifest {
  return live.xrd ? derivedCrd(live.xrd, live.spec.names.kind) : live;
}

function fieldsOf(version: CrdVersion | undefined, part: string): JsonObject {
  return propertiesOf(propertiesOf(version?.schema.openAPIV3Schema)[part]);
}

/**
 * `next` as the cluster's Crossplane would write it. That may be an older or a newer one than we know, so its own fields
 * are taken from the CRD that it has written, where they are those that the XRD does not declare.
 */
export function withLiveCrossplaneFields(next: CrdManifest, live: CrdManifest): CrdManifest {
  const { xrd } = live;
  if (!xrd) return next;
  const known = crossplanePaths(roleOf(xrd, live.spec.names.kind));
  const written = live.spec.versions.find(({ storage }) => storage);
  const declared = xrd.spec.versions.find(({ name }) => name === written?.name);
  const withFields = (version: CrdVersion, part: string): CrdVersion => {
    const isKnown = (name: string): boolean => known.some((path) => path[0] === part && path[1] === name);
    const isDeclared = (name: string): boolean => !isKnown(name) && Object.hasOwn(fieldsOf(declared, part), name);
    const fields = {
      ...mapFields(fieldsOf(written, part), (node, name) => (isDeclared(name) ? undefined : node)),
      ...mapFields(fieldsOf(version, part), (node, name) => (isKnown(name) ? undefined : node)),
    };
    return putAt(version, ["schema", "openAPIV3Schema", "properties", part, "properties"], fields) as CrdVersion;
  };
  const versions = next.spec.versions.map((version) => withFields(withFields(version, "spec"), "status"));
  return { ...next, spec: { ...next.spec, versions } } as CrdManifest;
}

/** Whether Crossplane has given a CRD the versions, the fields and the conversion block of its XRD. */
export function followsXrd(live: CrdManifest): boolean {
  if (!live.xrd) return true;
  const wanted = withLiveCrossplaneFields(asDeclared(live), live);
  const flags = ({ spec }: CrdManifest) => spec.versions.map(({ name, served, storage }) => [name, served, storage]);
  const blocks = [wanted, live].map(({ spec }) => spec.conversion ?? { strategy: "None" });
  // Only in a CRD does the API server give a service its default port.
  const changes = differences(blocks[0], blocks[1], "byIndex").filter(
    ({ path, before }) => path.at(-1) !== "port" || before !== undefined,
  );
  return changes.length === 0 && equal(flags(wanted), flags(live)) && fieldsRemoved(wanted, live).count === 0;
}
