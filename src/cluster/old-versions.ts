import { servedVersions, storageVersion } from "../core/crd/manifest.ts";
import { type Definition, storedVersions } from "./api/crds.ts";

/** Orders versions as they are released: v1alpha1, v1beta1, v1, v2alpha1. A name of another form comes first. */
function age(version: string): number[] {
  const [, major = "0", stage = "", minor = "0"] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return [Number(major), ["alpha", "beta", ""].indexOf(stage), Number(minor)];
}

/** Whether field managers should leave a version. A served version that is newer than the storage version keeps them. */
export function isOldVersion(crd: Definition, version: string): boolean {
  const storage = storageVersion(crd);
  if (version === storage) return false;
  if (!servedVersions(crd).includes(version) || storedVersions(crd).includes(version)) return true;
  const [mine, stored] = [age(version), age(storage)];
  return (mine.map((part, index) => part - (stored[index] ?? 0)).find((sign) => sign !== 0) ?? 0) <= 0;
}
