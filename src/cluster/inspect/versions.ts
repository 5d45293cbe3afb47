import { counted, type Tally } from "../../compare/tally.ts";
import { type CrdManifest, servedVersions, storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { type Finding, finding, RUN_MIGRATE } from "./finding.ts";

/** Orders versions as they are released: v1alpha1, v1beta1, v1, v2alpha1. A name of another form comes first. */
function age(version: string): number[] {
  const [, major = "0", stage = "", minor = "0"] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return [Number(major), ["alpha", "beta", ""].indexOf(stage), Number(minor)];
}

/** Whether a version is on its way out. A served version that is newer than the storage version is not. */
export function isOldVersion(crd: Definition, version: string): boolean {
  const storage = storageVersion(crd);
  if (version === storage) return false;
  if (!servedVersions(crd).includes(version) || storedVersions(crd).includes(version)) return true;
  const [mine, stored] = [age(version), age(storage)];
  return (mine.map((part, index) => part - (stored[index] ?? 0)).find((sign) => sign !== 0) ?? 0) <= 0;
}

/** The versions that `next` would take out of the CRD. */
export function droppedVersions(crd: CrdManifest, next: CrdManifest): string[] {
  return versionNames(crd).filter((version) => !versionNames(next).includes(version));
}

function retireFirst(version: string): string {
  return `Keep it for now, and run "crdshift migrate --retire ${version}" with a function that still has it.`;
}

/** An object that is left in a version which the CRD lacks can be neither read nor deleted. */
export function storedVersionFindings(crd: Definition, next: CrdManifest): Finding[] {
  return droppedVersions(crd, next)
    .filter((version) => storedVersions(crd).includes(version))
    .map((version) => {
      const message = `This would drop ${version}, in which objects may still be stored (status.storedVersions).`;
      return finding("stored-versions", "error", message, retireFirst(version));
    });
}

export function managerFindings(
  crd: Definition,
  next: CrdManifest | undefined,
  version: string,
  { count, examples }: Tally,
): Finding[] {
  if (count === 0) return [];
  const where = `on ${counted(count, "object")} (${examples.join(", ")})`;
  if (next) {
    const message = `This would drop ${version}, which has field managers ${where}. Server-side apply would fail there.`;
    return droppedVersions(crd, next).includes(version)
      ? [finding("managers", "error", message, retireFirst(version))]
      : [];
  }
  if (servedVersions(crd).includes(version)) return [];
  const left = `Field managers are left at ${version} ${where}`;
  return versionNames(crd).includes(version)
    ? [finding("managers", "warning", `${left}, and it is not served.`, `Run "crdshift migrate --retire ${version}".`)]
    : [finding("managers", "error", `${left}, and it is gone: server-side apply fails on them.`, RUN_MIGRATE)];
}
