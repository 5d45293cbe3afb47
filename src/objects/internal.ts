import { conversion as define } from "../core/convert/conversion.ts";
import type { Conversion } from "../core/convert/types.ts";
import { compactCrd } from "../core/crd/crd.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";

/**
 * The same conversion and CRD with the internal versions as ordinary, unserved ones. Checks go link by link, and so must
 * be able to ask for an object in each of them.
 */
export function exposeInternal(
  conversion: Conversion,
  manifest: CrdManifest,
): { conversion: Conversion; manifest: CrdManifest } {
  const added = Object.entries(conversion.internal).map(([name, openAPIV3Schema]) => ({
    name,
    served: false,
    storage: false,
    schema: { openAPIV3Schema },
  }));
  if (added.length === 0) return { conversion, manifest };
  const whole = {
    ...manifest,
    spec: { ...manifest.spec, versions: [...manifest.spec.versions, ...added] },
  } as CrdManifest;
  // An XRD's claim has no such versions yet, and is exposed in its own turn.
  return { conversion: define({ ...compactCrd(whole), claim: undefined }, conversion.links), manifest: whole };
}
