import type { Conversion } from "../../core/convert/types.ts";
import { type DirectClient, EndpointError } from "./direct-client.ts";

/**
 * Says how the deployed function differs from the local one for this kind, if it does. Throws if it cannot serve
 * `versions` of the kind at all.
 */
export async function findDrift(
  direct: DirectClient,
  conversion: Conversion,
  versions: readonly string[],
): Promise<string | undefined> {
  const { group, kind, crd } = conversion;
  const kinds = await direct.kinds();
  const deployed = kinds.find((each) => each.group === group && each.kind === kind);
  if (!deployed) {
    const others = kinds.map((each) => `${each.kind}.${each.group}`).join(", ");
    throw new EndpointError(
      `The deployed function does not convert the kind ${kind}.${group}. It has ${others || "no kinds"}.`,
      "Deploy this function there, or name its endpoint.",
    );
  }
  const missing = versions.filter((version) => !deployed.versions.includes(version));
  if (missing.length > 0) {
    throw new EndpointError(
      `The deployed function lacks version ${missing.join(", ")} of ${kind}.`,
      "Deploy a function that has every version of the CRD.",
    );
  }
  if (deployed.digest === conversion.digest) return undefined;
  const what = deployed.schemaDigest === crd.digest ? "rules" : "schemas";
  return `The deployed function has drifted: it was built from other ${what} of ${kind} than this one.`;
}
