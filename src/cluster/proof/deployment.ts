import { type DirectClient, EndpointError } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { KindInfo } from "../../webhook/kinds.ts";

/** What the deployed function says of this kind. Throws if it cannot serve `versions` of it. */
export async function deployedKind(
  direct: DirectClient,
  { group, kind }: Conversion,
  versions: readonly string[],
): Promise<KindInfo> {
  const { kinds } = await direct.info();
  const deployed = kinds.find((each) => each.group === group && each.kind === kind);
  if (!deployed) {
    const others =
      kinds.length > 10 ? `${kinds.length} others` : kinds.map((each) => `${each.kind}.${each.group}`).join(", ");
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
  return deployed;
}

/** What the deployed function was built from that the local one is not, as in "other rules of Widget". */
export function builtOtherwise(deployed: KindInfo, { kind, digest, crd }: Conversion): string | undefined {
  if (deployed.digest === digest) return undefined;
  return `other ${deployed.schemaDigest === crd.digest ? "rules" : "schemas"} of ${kind}`;
}

/** Says how the deployed function differs from the local one for this kind, if it does. Throws as `deployedKind` does. */
export async function findDrift(
  direct: DirectClient,
  conversion: Conversion,
  versions: readonly string[],
): Promise<string | undefined> {
  const source = builtOtherwise(await deployedKind(direct, conversion, versions), conversion);
  return source && `The deployed function has drifted: it was built from ${source} than this one.`;
}

/** Gives the `release` that a bundle of the local function would have. That takes a build, so it is asked only if needed. */
export type LocalRelease = () => Promise<string>;

/** Whether the deployed bundle is another than the local one, if only in custom code or in the crdshift that it holds. */
export async function isOtherBundle(direct: DirectClient, localRelease: LocalRelease): Promise<boolean> {
  const { release } = await direct.info();
  return release !== undefined && release !== (await localRelease());
}
